/* The plots that compare configurations. */
#include "base/number.h"
#include "study/report.h"

#include <string.h>

enum { MOST_SERIES = 16, MOST_CURVES = 8 };

static double bound_of(const json_t *one, const char *name, const char *suffix) {
    char key[128];
    be_format(key, sizeof key, "%s%s", name, suffix);
    return isfinite(be_real_at(one, key)) ? be_real_at(one, key) : be_real_at(one, name);
}

/* The configuration on the Pareto front with the least speed-up above `speedup`. */
static const json_t *next_on_front(const be_reporter *self, double speedup) {
    json_t *one, *next = NULL;
    BE_EACH(one, self->configurations) {
        if (be_flag_at(one, "pareto") && be_real_at(one, "speedup") > speedup &&
            (!next || be_real_at(one, "speedup") < be_real_at(next, "speedup")))
            next = one;
    }
    return next;
}

static void add_points(be_reporter *self, bool within, const char *label, const char *style,
                       size_t colour) {
    json_t *one;
    be_plot_series(&self->plotter, label, style, colour);
    BE_EACH(one, self->configurations) {
        if (be_flag_at(one, "within_tolerance") == within)
            BE_PLOT_POINT(&self->plotter, be_real_at(one, "speedup"),
                          be_real_at(one, self->quality), bound_of(one, "speedup", "_low"),
                          bound_of(one, "speedup", "_high"), bound_of(one, self->quality, "_low"),
                          bound_of(one, self->quality, "_high"), (double)one_index);
    }
}

void be_plot_trade_off(be_reporter *self) {
    be_plotter *plot = &self->plotter;
    double middle = be_real_at(json_array_get(self->configurations, 0), self->quality);
    double tolerance = be_real_at(self->summary, "tolerance"), fastest = 1;
    double low = fmin(middle, middle - tolerance), high = fmax(middle, middle + tolerance);
    json_t *one;
    BE_EACH(one, self->configurations) {
        fastest = fmax(fastest, be_real_at(one, "speedup"));
        low =
            isfinite(be_real_at(one, "speedup")) ? fmin(low, be_real_at(one, self->quality)) : low;
        high = isfinite(be_real_at(one, "speedup")) ? fmax(high, be_real_at(one, self->quality))
                                                    : high;
    }
    /* A few wide intervals must not squeeze the points together. */
    double room = high > low ? (high - low) / 4 : fmax(fabs(high) / 100, 1e-9);
    be_plot_begin(plot, "trade-off", "speed-up", self->quality);
    be_plot_set(plot,
                "unset offsets; set errorbars small; set xrange [0:%.9g]; set yrange [%.9g:%.9g]",
                1.2 * fastest, low - room, high + room);
    be_plot_series(plot, "tolerance band",
                   "using 1:2:3 with filledcurves fillstyle transparent solid 0.15 noborder", 3);
    BE_PLOT_POINT(plot, 0, middle - tolerance, middle + tolerance);
    BE_PLOT_POINT(plot, 1.2 * fastest, middle - tolerance, middle + tolerance);
    be_plot_series(plot, "target", "using 1:2 with lines dashtype 2", 0);
    BE_PLOT_POINT(plot, 0, be_real_at(json_object_get(self->record, "work"), "target"));
    BE_PLOT_POINT(plot, 1.2 * fastest, be_real_at(json_object_get(self->record, "work"), "target"));
    for (int within = 0; within < 2; within++)
        add_points(self, within, within ? "95% intervals" : NULL,
                   "using 1:2:3:4:5:6 with xyerrorbars pointtype 0 linewidth 0.6", 7);
    be_plot_series(plot, "Pareto front",
                   "using 1:2 with linespoints linewidth 2 pointtype 6 pointsize 1.3", 1);
    for (const json_t *at = next_on_front(self, 0); at;
         at = next_on_front(self, be_real_at(at, "speedup")))
        BE_PLOT_POINT(plot, be_real_at(at, "speedup"), be_real_at(at, self->quality));
    add_points(self, true, "within tolerance", "using 1:2 with points pointtype 7 pointsize 0.7",
               1);
    add_points(self, false, "outside it", "using 1:2 with points pointtype 9 pointsize 0.9", 2);
    for (int within = 0; within < 2; within++)
        add_points(self, within, NULL, "using 1:2:7 with labels left offset 0.7,0.6", 0);
    be_plot_end(plot);
}

static bool share_series(const json_t *a, const json_t *b) {
    return strcmp(be_text_at(a, "series"), be_text_at(b, "series")) == 0;
}

static bool starts_series(const be_reporter *self, size_t index) {
    const json_t *one = json_array_get(self->configurations, index);
    for (size_t i = 0; i < index; i++)
        if (share_series(json_array_get(self->configurations, i), one))
            return false;
    return index > 0;
}

void be_plot_threads(be_reporter *self) {
    be_plotter *plot = &self->plotter;
    json_t *first, *one;
    size_t most = 1, drawn = 0;
    BE_EACH(one, self->configurations) {
        most = be_max(most, be_min(be_count_at(one, "threads"), BE_MAX_THREADS));
    }
    be_plot_begin(plot, "threads", "threads", "speed-up");
    be_plot_set(plot,
                "set xrange [0.75:%zu.25]; set yrange [0:*]; set xtics %zu; set key font ',11'",
                most, be_divide_up(most, 16));
    BE_EACH(first, self->configurations) {
        if (!starts_series(self, first_index))
            continue;
        char label[BE_OPTIONS_SIZE], style[80];
        be_report_label(self, first, "series", label);
        be_format(style, sizeof style, "using 1:2 with linespoints linewidth 2 pointtype %zu",
                  4 + drawn % 11);
        drawn++;
        be_plot_series(plot, drawn <= MOST_SERIES ? label : NULL, style, drawn);
        for (size_t threads = 1; threads <= most; threads++) {
            BE_EACH(one, self->configurations) {
                if (be_count_at(one, "threads") == threads && share_series(one, first))
                    BE_PLOT_POINT(plot, (double)threads, be_real_at(one, "speedup"));
            }
        }
    }
    be_plot_end(plot);
}

/* With too many to tell apart: the baseline, and those that are best at something, first. */
static size_t prominence(const be_reporter *self, const json_t *one) {
    json_t *other;
    bool has_most_threads = true;
    BE_EACH(other, self->configurations) {
        has_most_threads &= !share_series(one, other) ||
                            be_count_at(other, "threads") <= be_count_at(one, "threads");
    }
    return be_flag_at(one, "baseline") || be_flag_at(one, "pareto") ? 0 : has_most_threads ? 1 : 2;
}

static void add_curve(be_reporter *self, size_t index, size_t colour) {
    char label[BE_OPTIONS_SIZE], numbered[BE_OPTIONS_SIZE];
    be_report_label(self, json_array_get(self->configurations, index), "options", label);
    be_format(numbered, sizeof numbered, "%zu: %s", index, label);
    be_plot_series(&self->plotter, numbered,
                   "using 1:2 with linespoints linewidth 1.5 pointtype 7 pointsize 0.3", colour);
    json_t *run, *point;
    BE_EACH(run, json_object_get(self->record, "runs")) {
        if (be_count_at(run, "configuration") != index)
            continue;
        BE_EACH(point, json_object_get(run, "curve")) {
            BE_PLOT_POINT(&self->plotter, be_json_real(json_array_get(point, 1)),
                          be_json_real(json_array_get(point, 2)));
        }
        break;
    }
}

void be_plot_curves(be_reporter *self) {
    be_plot_begin(&self->plotter, "curves", "seconds of training, in the first round",
                  self->quality);
    be_plot_set(&self->plotter,
                "set logscale x; set offsets 0, 0, graph 0.06, graph 0.06; set key font ',11'");
    size_t drawn = 0;
    json_t *one;
    for (size_t rank = 0; rank < 3; rank++) {
        BE_EACH(one, self->configurations) {
            if (drawn < MOST_CURVES && prominence(self, one) == rank)
                add_curve(self, one_index, drawn++);
        }
    }
    be_plot_end(&self->plotter);
}

void be_plot_breakdown(be_reporter *self) {
    static const char *const ACTIVITIES[] = {"work", "overhead", "waiting"};
    static const size_t COLOURS[] = {1, 2, 7};
    be_plotter *plot = &self->plotter;
    size_t count = json_array_size(self->configurations);
    be_plot_begin(plot, "breakdown", "setting", "per cent of worker time");
    be_plot_set(
        plot,
        "unset offsets; set xrange [-0.6:%zu.6]; set yrange [0:100]; set xtics %zu; set key invert",
        count - 1, be_divide_up(count, 30));
    for (size_t a = 0; a < BE_COUNT(ACTIVITIES); a++) {
        json_t *one, *worker;
        be_plot_series(plot, ACTIVITIES[a],
                       "using 1:2:($1-0.35):($1+0.35):2:3 with boxxyerror fillstyle solid noborder",
                       COLOURS[a]);
        BE_EACH(one, self->configurations) {
            double below = 0, own = 0, total = 0;
            BE_EACH(worker, json_object_get(one, "workers")) {
                for (size_t i = 0; i < BE_COUNT(ACTIVITIES); i++) {
                    total += be_real_at(worker, ACTIVITIES[i]);
                    below += i < a ? be_real_at(worker, ACTIVITIES[i]) : 0;
                }
                own += be_real_at(worker, ACTIVITIES[a]);
            }
            BE_PLOT_POINT(plot, (double)one_index, 100 * below / total,
                          100 * (below + own) / total);
        }
    }
    be_plot_end(plot);
}
