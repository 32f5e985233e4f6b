/* Plots for the report. Each is a data file and a gnuplot script in plots/, which users can
 * restyle.
 */
#ifndef BE_REPORT_PLOT_H
#define BE_REPORT_PLOT_H

#include "base/memory.h"
#include "store/output.h"

#include <limits.h>

enum { BE_PLOT_WIDTH = 880, BE_PLOT_HEIGHT = 440, BE_PLOT_FONT_SIZE = 13 }; /* In pixels. */

/* A report's plots, one at a time. The first failure is remembered. */
typedef struct be_plotter {
    be_output *page;
    char folder[PATH_MAX];
    bool wants_pdf, lacks_gnuplot;
    be_status status;

    const char *name;
    be_buffer script, series, data;
    size_t series_count, series_points;
    char pending[2048]; /* A series joins the plot with its first point. */
} be_plotter;

/* Finds out whether gnuplot runs. */
be_status be_plotter_open(be_plotter *plotter, be_output *page, const char *folder, bool wants_pdf);

void be_plot_begin(be_plotter *plotter, const char *name, const char *x_label, const char *y_label);
void be_plot_begin_tall(be_plotter *plotter, const char *name, const char *x_label,
                        const char *y_label, size_t height);
/* Adds a line with a user's text between two parts that hold none. */
void be_plot_set_text(be_plotter *plotter, const char *before, const char *text, const char *format,
                      ...) __attribute__((format(printf, 4, 5)));
/* Adds a line to the script. It must hold no text from a user. */
void be_plot_set(be_plotter *plotter, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* `style` is gnuplot's `using ... with ...`. `label` NULL keeps the series out of the key. */
void be_plot_series(be_plotter *plotter, const char *label, const char *style, size_t colour);
/* The point is left out unless the first two values are finite. */
void be_plot_point(be_plotter *plotter, const double *values, size_t count);
/* Saves the files, and puts the picture in the page. */
void be_plot_end(be_plotter *plotter);

#define BE_PLOT_POINT(plotter, ...)                                                                \
    be_plot_point(plotter, (const double[]){__VA_ARGS__}, BE_COUNT(((const double[]){__VA_ARGS__})))

#endif
