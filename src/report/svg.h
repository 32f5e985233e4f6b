/* Charts that are written straight into a page as SVG, with no other program or file. */
#ifndef BE_REPORT_SVG_H
#define BE_REPORT_SVG_H

#include "report/html.h"
#include "report/labels.h"

enum { BE_SVG_FONT_SIZE = 13, BE_COLOUR_SIZE = 24 };

typedef struct be_axis {
    const char *title;
    double low, high;
    bool is_logarithmic; /* Values below `low` are then drawn at it. */
    bool has_no_ticks;
} be_axis;

/* An area of a picture. Pixels count from the picture's upper left corner. */
typedef struct be_chart {
    be_output *page;
    double left, top, width, height;
    be_axis x, y;
} be_chart;

/* A picture is a figure with this id, and a description for those who cannot see it. */
void be_svg_begin(be_output *page, const char *id, const char *description, double width,
                  double height);
void be_svg_end(be_output *page);
/* `attributes` holds no text from a user. A text of over `most` characters is cut short. */
void be_svg_text(be_output *page, be_spot spot, const char *attributes, const char *text,
                 size_t most);
/* Cuts a text short in the same way. `shortened` has room for four bytes a character, and four
 * more. */
void be_shorten(const char *text, size_t most, char *shortened);

/* Draws the frame, the grid and the titles. */
void be_chart_draw_axes(const be_chart *chart);
be_spot be_chart_spot(const be_chart *chart, double x, double y);

/* Gives a colour for each of any number of series. The first seven suit colour-blind readers. */
const char *be_series_colour(size_t series, char colour[BE_COLOUR_SIZE]);

#endif
