/* The plots that compare configurations. */
#include "base/number.h"
#include "study/report.h"

#include <string.h>

enum { MOST_SERIES = 16, MOST_CURVES = 8 };

/* An estimate from one round has no interval, and is drawn as a point. */
static be_estimate with_bounds(be_estimate estimate) {
    return (be_estimate){estimate.mean, isfinite(estimate.low) ? estimate.low : estimate.mean,
                         isfinite(estimate.high) ? estimate.high : estimate.mean};
}

/* Finds the configuration on the Pareto front with the least speed-up above `speedup`. */
static const be_standing *next_on_front(const be_reporter *self, double speedup) {
    const be_standing *next = NULL;
    for (const be_standing *one = self->standings; one < self->standings + self->count; one++)
        if (one->is_pareto && one->speedup.mean > speedup &&
            (!next || one->speedup.mean < next->speedup.mean))
            next = one;
    return next;
}

static void add_points(be_reporter *self, bool within, const char *label, const char *style,
                       size_t colour) {
    be_plot_series(&self->plotter, label, style, colour);
    for (size_t i = 0; i < self->count; i++) {
        const be_standing *one = &self->standings[i];
        be_estimate x = with_bounds(one->speedup), y = with_bounds(one->quality);
        if (one->is_within_tolerance == within)
            BE_PLOT_POINT(&self->plotter, x.mean, y.mean, x.low, x.high, y.low, y.high, (double)i);
    }
}

void be_plot_trade_off(be_reporter *self) {
    be_plotter *plot = &self->plotter;
    double middle = self->standings[0].quality.mean;
    double tolerance = self->summary->tolerance, fastest = 1;
    double low = fmin(middle, middle - tolerance), high = fmax(middle, middle + tolerance);
    for (const be_standing *one = self->standings; one < self->standings + self->count; one++) {
        if (!isfinite(one->speedup.mean))
            continue;
        fastest = fmax(fastest, one->speedup.mean);
        low = fmin(low, one->quality.mean);
        high = fmax(high, one->quality.mean);
    }
    /* A few wide intervals must not squeeze the points together. */
    double room = high > low ? (high - low) / 4 : fmax(fabs(high) / 100, 1e-9);
    be_plot_begin(plot, "trade-off", "speed-up", self->quality_name);
    be_plot_set(plot,
                "unset offsets; set errorbars small; set xrange [0:%.9g]; set yrange [%.9g:%.9g]",
                1.2 * fastest, low - room, high + room);
    be_plot_series(plot, "tolerance band",
                   "using 1:2:3 with filledcurves fillstyle transparent solid 0.15 noborder", 3);
    BE_PLOT_POINT(plot, 0, middle - tolerance, middle + tolerance);
    BE_PLOT_POINT(plot, 1.2 * fastest, middle - tolerance, middle + tolerance);
    be_plot_series(plot, "target", "using 1:2 with lines dashtype 2", 0);
    BE_PLOT_POINT(plot, 0, self->record->work.target);
    BE_PLOT_POINT(plot, 1.2 * fastest, self->record->work.target);
    for (int within = 0; within < 2; within++)
        add_points(self, within, within ? "95% intervals" : NULL,
                   "using 1:2:3:4:5:6 with xyerrorbars pointtype 0 linewidth 0.6", 7);
    be_plot_series(plot, "Pareto front",
                   "using 1:2 with linespoints linewidth 2 pointtype 6 pointsize 1.3", 1);
    for (const be_standing *at = next_on_front(self, 0); at;
         at = next_on_front(self, at->speedup.mean))
        BE_PLOT_POINT(plot, at->speedup.mean, at->quality.mean);
    add_points(self, true, "within tolerance", "using 1:2 with points pointtype 7 pointsize 0.7",
               1);
    add_points(self, false, "outside it", "using 1:2 with points pointtype 9 pointsize 0.9", 2);
    for (int within = 0; within < 2; within++)
        add_points(self, within, NULL, "using 1:2:7 with labels left offset 0.7,0.6", 0);
    be_plot_end(plot);
}

static bool share_series(const be_configuration *a, const be_configuration *b) {
    return strcmp(a->series, b->series) == 0;
}

static bool starts_series(const be_reporter *self, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (share_series(self->standings[i].configuration, self->standings[index].configuration))
            return false;
    return index > 0;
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
    for (size_t i = 0; i < self->count; i++) {
        if (!starts_series(self, i))
            continue;
        const be_configuration *first = self->standings[i].configuration;
        char label[BE_OPTIONS_SIZE], style[80];
        be_report_label(self, first->name, first->series, label);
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
    if (index == 0 || self->standings[index].is_pareto)
        return 0;
    for (size_t i = 0; i < self->count; i++) {
        const be_configuration *other = self->standings[i].configuration;
        if (share_series(own, other) && other->threads > own->threads)
            return 2;
    }
    return 1;
}

static void add_curve(be_reporter *self, size_t index, size_t colour) {
    const be_configuration *configuration = self->standings[index].configuration;
    char label[BE_OPTIONS_SIZE], numbered[BE_OPTIONS_SIZE];
    be_report_label(self, configuration->name, configuration->options, label);
    be_format(numbered, sizeof numbered, "%zu: %s", index, label);
    be_plot_series(&self->plotter, numbered,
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
    size_t drawn = 0;
    for (size_t priority = 0; priority < 3; priority++)
        for (size_t i = 0; i < self->count && drawn < MOST_CURVES; i++)
            if (curve_priority(self, i) == priority)
                add_curve(self, i, drawn++);
    be_plot_end(&self->plotter);
}

void be_plot_breakdown(be_reporter *self) {
    static const be_activity STACKED[] = {BE_ACTIVITY_WORK, BE_ACTIVITY_OVERHEAD,
                                          BE_ACTIVITY_WAITING};
    static const size_t COLOURS[] = {1, 2, 7};
    be_plotter *plot = &self->plotter;
    size_t count = self->count;
    be_plot_begin(plot, "breakdown", "setting", "per cent of worker time");
    be_plot_set(
        plot,
        "unset offsets; set xrange [-0.6:%zu.6]; set yrange [0:100]; set xtics %zu; set key invert",
        count - 1, be_divide_up(count, 30));
    for (size_t a = 0; a < BE_COUNT(STACKED); a++) {
        be_plot_series(plot, BE_ACTIVITY_NAMES[STACKED[a]],
                       "using 1:2:($1-0.35):($1+0.35):2:3 with boxxyerror fillstyle solid noborder",
                       COLOURS[a]);
        for (size_t index = 0; index < count; index++) {
            double below = 0, own = 0, total = 0;
            for (size_t i = 0; i < BE_COUNT(STACKED); i++) {
                double seconds = be_total_seconds(&self->standings[index].workers, STACKED[i]);
                total += seconds;
                below += i < a ? seconds : 0;
                own += i == a ? seconds : 0;
            }
            BE_PLOT_POINT(plot, (double)index, 100 * below / total, 100 * (below + own) / total);
        }
    }
    be_plot_end(plot);
}
