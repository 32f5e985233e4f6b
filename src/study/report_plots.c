/* The plots of speed-up against threads, and of quality against time. */
#include "base/number.h"
#include "study/report.h"

#include <string.h>

enum { MOST_SERIES = 16, MOST_CURVES = 8 };

static bool share_series(const be_configuration *a, const be_configuration *b) {
    return strcmp(a->series, b->series) == 0;
}

static bool starts_series(const be_reporter *self, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (share_series(self->standings[i].configuration, self->standings[index].configuration))
            return false;
    return !be_setting_is(&self->standings[index].configuration->setting, "mode", "sequential");
}

void be_plot_threads(be_reporter *self) {
    be_plotter *plot = &self->plotter;
    const be_standing *end = self->standings + self->count;
    size_t most = 1, drawn = 0;
    for (const be_standing *one = self->standings; one < end; one++)
        most = be_max(most, be_min(one->configuration->threads, BE_MAX_THREADS));
    be_plot_begin(plot, "threads", "threads", "speed-up");
    be_plot_set(plot,
                "set xrange [0.75:%zu.25]; set yrange [0:*]; set xtics %zu; set key font ',11'",
                most, be_divide_up(most, 16));
    be_plot_series(plot, "the baseline", "using 1:2 with lines dashtype 2", 0);
    BE_PLOT_POINT(plot, 0.75, 1);
    BE_PLOT_POINT(plot, (double)most + 0.25, 1);
    for (size_t i = 0; i < self->count; i++) {
        if (!starts_series(self, i))
            continue;
        const be_configuration *first = self->standings[i].configuration;
        char label[BE_OPTIONS_SIZE], style[80];
        be_report_label(self, i, "threads", label);
        be_format(style, sizeof style, "using 1:2 with linespoints linewidth 2 pointtype %zu",
                  4 + drawn % 11);
        drawn++;
        be_plot_series(plot, drawn <= MOST_SERIES ? label : NULL, style, drawn);
        for (size_t threads = 1; threads <= most; threads++)
            for (const be_standing *one = self->standings; one < end; one++)
                if (one->configuration->threads == threads &&
                    share_series(one->configuration, first))
                    BE_PLOT_POINT(plot, (double)threads, one->speedup.mean);
    }
    be_plot_end(plot);
}

/* Only a few curves can be told apart. The baseline and the Pareto front come first (0), then the
 * most threads of each series (1), and then the rest (2). */
static size_t curve_priority(const be_reporter *self, size_t index) {
    const be_configuration *own = self->standings[index].configuration;
    if (index == 0 || self->standings[index].is_pareto || self->standings[index].is_recommended)
        return 0;
    for (size_t i = 0; i < self->count; i++) {
        const be_configuration *other = self->standings[i].configuration;
        if (share_series(own, other) && other->threads > own->threads)
            return 2;
    }
    return 1;
}

static void add_curve(be_reporter *self, size_t index, size_t colour) {
    char label[BE_OPTIONS_SIZE];
    be_report_label(self, index, NULL, label);
    be_plot_series(&self->plotter, label,
                   "using 1:2 with linespoints linewidth 1.5 pointtype 7 pointsize 0.3", colour);
    for (size_t i = 0; i < self->record->runs.count; i++) {
        const be_recorded_run *run = &self->record->runs.items[i];
        if (run->configuration != index)
            continue;
        for (size_t p = 0; p < run->measured.curve.count; p++) {
            const be_curve_point *point = &run->measured.curve.items[p];
            BE_PLOT_POINT(&self->plotter, point->train_seconds, point->quality);
        }
        break;
    }
}

void be_plot_curves(be_reporter *self) {
    be_plot_begin(&self->plotter, "curves", "seconds of training, in the first round",
                  self->quality_name);
    be_plot_set(&self->plotter,
                "set logscale x; set offsets 0, 0, graph 0.06, graph 0.06; set key font ',11'");
    be_plot_set(&self->plotter, "set autoscale xfix");
    size_t drawn = 0;
    for (size_t priority = 0; priority < 3; priority++)
        for (size_t i = 0; i < self->count && drawn < MOST_CURVES; i++)
            if (curve_priority(self, i) == priority)
                add_curve(self, i, drawn++);
    be_plot_end(&self->plotter);
}
