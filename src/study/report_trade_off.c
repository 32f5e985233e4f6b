/* The plot of quality against speed-up. Its margins and ranges are fixed here and not by gnuplot,
 * so that each point's pixel is known and its label can be placed. */
#include "base/number.h"
#include "report/labels.h"
#include "study/report.h"

enum { HEIGHT = 560, LEFT = 90, RIGHT = 20, TOP = 15, BOTTOM = 125, LABEL_SIZE = 12 };
enum { AREA_WIDTH = BE_PLOT_WIDTH - LEFT - RIGHT, AREA_HEIGHT = HEIGHT - TOP - BOTTOM };
enum { MOST_LABELS = 30, RANKS = 4 };

typedef struct chart {
    be_reporter *reporter;
    be_plotter *plot;
    double slowest, fastest, low, high; /* The ranges of the axes. */
    be_label_map map;
} chart;

static bool is_drawn(const be_standing *one) {
    return one->speedup.mean > 0 && isfinite(one->quality.mean);
}

/* A ratio's interval is even about it on a logarithmic axis, where a wide one also does less harm.
 */
static be_spot spot_of(const chart *self, double speedup, double quality) {
    return (be_spot){AREA_WIDTH * log(speedup / self->slowest) / log(self->fastest / self->slowest),
                     AREA_HEIGHT * (quality - self->low) / (self->high - self->low)};
}

static void find_ranges(chart *self) {
    const be_reporter *report = self->reporter;
    double middle = report->standings[0].quality.mean, tolerance = report->summary->tolerance;
    double low = fmin(fmin(middle, middle - tolerance), report->summary->level);
    double high = fmax(fmax(middle, middle + tolerance), report->summary->level);
    double slowest = 1, fastest = 1;
    for (const be_standing *one = report->standings; one < report->standings + report->count;
         one++) {
        if (!is_drawn(one))
            continue;
        slowest = fmin(slowest, be_with_bounds(one->speedup).low);
        fastest = fmax(fastest, be_with_bounds(one->speedup).high);
        low = fmin(low, be_with_bounds(one->quality).low);
        high = fmax(high, be_with_bounds(one->quality).high);
    }
    /* An untrained baseline that is far away would squeeze the points together. */
    double least = low - (high - low), most = high + (high - low);
    for (size_t i = 0; i < report->record->untrained.count; i++) {
        double quality = report->record->untrained.items[i].quality;
        if (quality >= least && quality <= most) {
            low = fmin(low, quality);
            high = fmax(high, quality);
        }
    }
    double room = high > low ? (high - low) / 14 : fmax(fabs(high) / 100, 1e-9);
    double factor = fmax(pow(fastest / slowest, 0.06), 1.06);
    self->slowest = fmax(slowest / factor, 1e-30);
    self->fastest = fastest * factor;
    self->low = low - room;
    self->high = high + room;
}

/* Ticks stand at round numbers, as many as fit. */
static void set_speedup_ticks(const chart *self) {
    enum { APART = 48 };
    static const double ROUND[] = {1, 2, 5, 3, 1.5, 7, 4, 1.2, 8, 6, 9, 2.5, 1.1, 1.3, 1.7};
    double taken[AREA_WIDTH / APART + 1];
    size_t count = 0;
    be_plot_set(self->plot, "set xtics ('1\u00d7' 1); unset mxtics");
    taken[count++] = spot_of(self, 1, 0).x;
    for (size_t r = 0; r < BE_COUNT(ROUND); r++) {
        for (int power = -6; power <= 6; power++) {
            double value = ROUND[r] * pow(10, power), x = spot_of(self, value, 0).x;
            bool fits = x >= 0 && x <= AREA_WIDTH && count < BE_COUNT(taken);
            for (size_t i = 0; i < count; i++)
                fits &= fabs(x - taken[i]) >= APART;
            if (fits) {
                taken[count++] = x;
                be_plot_set(self->plot, "set xtics add ('%g\u00d7' %g)", value, value);
            }
        }
    }
}

static void add_level(chart *self, const char *label, const char *style, size_t colour,
                      double quality) {
    be_plot_series(self->plot, label, style, colour);
    BE_PLOT_POINT(self->plot, self->slowest, quality);
    BE_PLOT_POINT(self->plot, self->fastest, quality);
    if (quality >= self->low && quality <= self->high)
        be_label_map_add_line(&self->map, spot_of(self, self->slowest, quality),
                              spot_of(self, self->fastest, quality));
}

static void add_levels(chart *self) {
    static const size_t COLOURS[] = {4, 5, 6};
    const be_reporter *report = self->reporter;
    double middle = report->standings[0].quality.mean, tolerance = report->summary->tolerance;
    be_plot_series(self->plot, "tolerance",
                   "using 1:2:3 with filledcurves fillstyle transparent solid 0.13 noborder", 3);
    BE_PLOT_POINT(self->plot, self->slowest, middle - tolerance, middle + tolerance);
    BE_PLOT_POINT(self->plot, self->fastest, middle - tolerance, middle + tolerance);
    add_level(self, "target", "using 1:2 with lines dashtype 2", 0, report->record->work.target);
    for (size_t i = 0; i < report->record->untrained.count; i++) {
        const be_reference *one = &report->record->untrained.items[i];
        char label[200];
        be_format(label, sizeof label, "%.100s: %.*f%s", one->name,
                  be_quality_decimals(report, one->quality), one->quality,
                  one->quality < self->low    ? " \u2193"
                  : one->quality > self->high ? " \u2191"
                                              : "");
        add_level(self, label, "using 1:2 with lines dashtype 4 linewidth 1.5",
                  COLOURS[i % BE_COUNT(COLOURS)], one->quality);
    }
}

static void add_intervals(chart *self) {
    const be_reporter *report = self->reporter;
    be_plot_series(self->plot, NULL,
                   "using 1:2:3:4:5:6 with xyerrorbars pointtype -1 linewidth 0.8", 7);
    for (const be_standing *one = report->standings; one < report->standings + report->count;
         one++) {
        be_estimate x = be_with_bounds(one->speedup), y = be_with_bounds(one->quality);
        if (!is_drawn(one))
            continue;
        BE_PLOT_POINT(self->plot, x.mean, y.mean, x.low, x.high, y.low, y.high);
        be_label_map_add_line(&self->map, spot_of(self, x.low, y.mean),
                              spot_of(self, x.high, y.mean));
        be_label_map_add_line(&self->map, spot_of(self, x.mean, y.low),
                              spot_of(self, x.mean, y.high));
        be_label_map_add_point(&self->map, spot_of(self, x.mean, y.mean));
    }
}

/* Finds the configuration on the Pareto front with the least speed-up above `speedup`. */
static const be_standing *next_on_front(const be_reporter *self, double speedup) {
    const be_standing *next = NULL;
    for (const be_standing *one = self->standings; one < self->standings + self->count; one++)
        if (one->is_pareto && is_drawn(one) && one->speedup.mean > speedup &&
            (!next || one->speedup.mean < next->speedup.mean))
            next = one;
    return next;
}

static void add_front(chart *self) {
    be_plot_series(self->plot, "Pareto front", "using 1:2 with lines linewidth 1.5", 1);
    for (const be_standing *at = next_on_front(self->reporter, 0), *next; at; at = next) {
        next = next_on_front(self->reporter, at->speedup.mean);
        BE_PLOT_POINT(self->plot, at->speedup.mean, at->quality.mean);
        if (next)
            be_label_map_add_line(&self->map, spot_of(self, at->speedup.mean, at->quality.mean),
                                  spot_of(self, next->speedup.mean, next->quality.mean));
    }
}

static void add_points(const chart *self) {
    static const struct {
        const char *label, *style;
        size_t colour;
    } KINDS[] = {
        {"outside the tolerance", "using 1:2 with points pointtype 9 pointsize 1", 2},
        {"within the tolerance", "using 1:2 with points pointtype 7 pointsize 0.7", 1},
        {"recommended", "using 1:2 with points pointtype 6 pointsize 1.2 linewidth 1.5", 0}};
    for (size_t kind = 0; kind < BE_COUNT(KINDS); kind++) {
        be_plot_series(self->plot, KINDS[kind].label, KINDS[kind].style, KINDS[kind].colour);
        for (size_t i = 0; i < self->reporter->count; i++) {
            const be_standing *one = &self->reporter->standings[i];
            if (kind == 2 ? one->is_recommended : one->is_within_tolerance == kind)
                BE_PLOT_POINT(self->plot, one->speedup.mean, one->quality.mean, (double)i);
        }
    }
}

static bool is_crowded(const chart *self, const be_standing *own) {
    enum { ACROSS = 70, UP = 22 };
    be_spot spot = spot_of(self, own->speedup.mean, own->quality.mean);
    for (size_t i = 0; i < self->reporter->count; i++) {
        const be_standing *one = &self->reporter->standings[i];
        be_spot other = spot_of(self, one->speedup.mean, one->quality.mean);
        if (one != own && fabs(other.x - spot.x) < ACROSS && fabs(other.y - spot.y) < UP)
            return true;
    }
    return false;
}

static bool add_label(chart *self, size_t index) {
    const be_standing *one = &self->reporter->standings[index];
    be_spot point = spot_of(self, one->speedup.mean, one->quality.mean);
    char label[BE_OPTIONS_SIZE];
    be_placed_label placed;
    be_report_label(self->reporter, index, NULL, label);
    if (!be_place_label(&self->map, point, label, is_crowded(self, one), &placed))
        return false;
    bool starts_there = placed.anchor.x < placed.middle.x;
    be_plot_set_text(self->plot, "set label", label,
                     "at graph %.4f, graph %.4f %s front font ',%d'",
                     (placed.anchor.x + (starts_there ? 2 : -2)) / AREA_WIDTH,
                     placed.anchor.y / AREA_HEIGHT, starts_there ? "left" : "right", LABEL_SIZE);
    if (placed.needs_leader)
        be_plot_set(self->plot,
                    "set arrow from graph %.4f, %.4f to graph %.4f, %.4f nohead linewidth 0.6 "
                    "linecolor '#1c2430'",
                    point.x / AREA_WIDTH, point.y / AREA_HEIGHT, placed.anchor.x / AREA_WIDTH,
                    placed.anchor.y / AREA_HEIGHT);
    return true;
}

/* The points that matter most choose their places first. Gives how many are left without one. */
static size_t add_labels(chart *self) {
    size_t labelled = 0, drawn = 0;
    for (size_t rank = 0; rank < RANKS; rank++) {
        for (size_t i = 0; i < self->reporter->count; i++) {
            const be_standing *one = &self->reporter->standings[i];
            size_t own = i == 0 || one->is_recommended ? 0
                         : one->is_pareto              ? 1
                         : one->is_tied                ? 2
                                                       : 3;
            if (own != rank || !is_drawn(one))
                continue;
            labelled += drawn++ < MOST_LABELS && add_label(self, i);
        }
    }
    return drawn - labelled;
}

static void draw(chart *self) {
    be_plot_begin_tall(self->plot, "trade-off", "speed-up over the baseline, with 95% intervals",
                       self->reporter->quality_name, HEIGHT);
    be_plot_set(self->plot,
                "set lmargin at screen %.4f; set rmargin at screen %.4f\n"
                "set bmargin at screen %.4f; set tmargin at screen %.4f\n"
                "unset offsets; set errorbars 0.8; set grid linecolor '#e3e7ec' linetype 1\n"
                "set logscale x; set xrange [%.9g:%.9g]; set yrange [%.9g:%.9g]\n"
                "set key at screen 0.53, 0.01 center bottom vertical maxrows 3 font ',%d'",
                (double)LEFT / BE_PLOT_WIDTH, 1 - (double)RIGHT / BE_PLOT_WIDTH,
                (double)BOTTOM / HEIGHT, 1 - (double)TOP / HEIGHT, self->slowest, self->fastest,
                self->low, self->high, LABEL_SIZE);
    set_speedup_ticks(self);
    add_levels(self);
    add_intervals(self);
    add_front(self);
    add_points(self);
    size_t unlabelled = add_labels(self);
    be_plot_end(self->plot);
    if (unlabelled > 0 && !self->plot->lacks_gnuplot)
        be_html_element(self->reporter->page, "p class=\"caption\"",
                        "There is no room to label %zu of the points; the table has them all.",
                        unlabelled);
}

void be_plot_trade_off(be_reporter *reporter) {
    chart self = {.reporter = reporter, .plot = &reporter->plotter};
    if (!is_drawn(reporter->standings) || self.plot->status != BE_OK)
        return;
    find_ranges(&self);
    self.plot->status = be_label_map_create(&self.map, AREA_WIDTH, AREA_HEIGHT, LABEL_SIZE);
    if (self.plot->status == BE_OK)
        draw(&self);
    be_label_map_free(&self.map);
}
