/* The page's ROC curves, and its check of the probabilities. */
#include "base/number.h"
#include "base/sort.h"
#include "glvq/page.h"

#include <math.h>

enum { SIDE = 340, MARGIN = 62, MOST_NAMED = 10, WORST_NAMED = 7, MOST_GREY = 40, BINS = 10 };

static void draw_diagonal(const be_chart *chart) {
    be_output_print(chart->page,
                    "<path d=\"M%.1f %.1fl%d -%d\" stroke=\"#8a94a3\" stroke-dasharray=\"4 4\"/>\n",
                    chart->left, chart->top + SIDE, SIDE, SIDE);
}

typedef struct pen {
    const be_chart *chart;
    be_spot latest;
} pen;

/* Corners within a pixel of the one before are left out, which bounds the size of the page. */
static void add_corner(double alarms, double hits, void *user) {
    pen *self = user;
    be_spot spot = be_chart_spot(self->chart, alarms, hits);
    if (hits < 1 && fabs(spot.x - self->latest.x) + fabs(spot.y - self->latest.y) < 1)
        return;
    be_output_print(self->chart->page, "L%.1f %.1f", spot.x, spot.y);
    self->latest = spot;
}

static void draw_curve(const be_page *self, const be_chart *chart, size_t label, const char *colour,
                       double width) {
    pen line = {chart, be_chart_spot(chart, 0, 0)};
    be_output_print(self->output,
                    "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%.1f\" d=\"M%.1f %.1f",
                    colour, width, line.latest.x, line.latest.y);
    be_trace_roc(self->assessment, label, add_corner, &line);
    add_corner(1, 1, &line);
    be_output_print(self->output, "\"/>\n");
}

/* Puts the classes that have a curve in `keys`: in order if they are few, or else the worst first.
 */
static size_t order_curves(const be_page *self) {
    const be_evaluation *shown = self->shown;
    size_t count = 0;
    for (size_t c = 0; c < shown->classes; c++)
        if (!isnan(shown->class_auc[c]))
            self->keys[count++] = (uint64_t)be_float_order((float)shown->class_auc[c]) << 32 | c;
    if (count > MOST_NAMED)
        be_sort_keys(self->keys, self->keys + count, count);
    return count;
}

static void draw_curves(const be_page *self, const be_chart *chart, size_t count, size_t named) {
    size_t grey = be_min(count - named, MOST_GREY);
    be_chart_draw_axes(chart);
    for (size_t i = 0; i < grey; i++)
        draw_curve(self, chart, (uint32_t)self->keys[named + i * (count - named) / grey], "#b4bcc8",
                   1);
    for (size_t i = named; i-- > 0;) {
        char colour[BE_COLOUR_SIZE];
        size_t label = (uint32_t)self->keys[i];
        draw_curve(self, chart, label, be_series_colour(named == count ? label : i, colour), 1.8);
    }
}

static void draw_key(const be_page *self, double left, size_t count, size_t named) {
    be_svg_text(self->output, (be_spot){left, 18}, "font-weight=\"bold\"",
                named == count ? "AUC and class" : "The lowest AUCs", BE_LONGEST_NAME);
    for (size_t i = 0; i < named; i++) {
        char colour[BE_COLOUR_SIZE], text[200];
        size_t label = (uint32_t)self->keys[i];
        double y = 42 + 21 * (double)i;
        be_output_print(self->output,
                        "<path d=\"M%.1f %.1fh18\" stroke=\"%s\" stroke-width=\"3\"/>", left, y,
                        be_series_colour(named == count ? label : i, colour));
        be_format(text, sizeof text, "%.4f\u2002%s", self->shown->class_auc[label],
                  self->shown->class_names[label]);
        be_svg_text(self->output, (be_spot){left + 24, y}, "", text, BE_LONGEST_NAME);
    }
}

void be_page_write_roc(const be_page *self) {
    size_t count = order_curves(self), named = count > MOST_NAMED ? WORST_NAMED : count;
    be_html_element(self->output, "h2", "ROC curves");
    if (count == 0) {
        be_html_element(self->output, "p",
                        "A ROC curve needs samples of its class and of another.");
        return;
    }
    double rarest = pow(10, -fmin(fmax(ceil(log10((double)self->shown->samples)), 1), 4));
    be_chart plain = {self->output,
                      MARGIN,
                      10,
                      SIDE,
                      SIDE,
                      {"false positive rate", 0, 1, false, false},
                      {"true positive rate", 0, 1, false, false}};
    be_chart close = plain;
    close.left += SIDE + MARGIN + 16;
    close.x = (be_axis){"false positive rate, logarithmic", rarest, 1, true, false};
    be_svg_begin(self->output, "roc", "ROC curves", BE_PAGE_WIDTH, SIDE + 56);
    draw_diagonal(&plain);
    draw_curves(self, &plain, count, named);
    draw_curves(self, &close, count, named);
    draw_key(self, close.left + SIDE + 22, count, named);
    be_svg_end(self->output);
    be_html_element(self->output, "p class=\"caption\"", "Each class against the rest.%s",
                    count > named + MOST_GREY ? " In grey is an even sample of the other classes."
                    : count > named           ? " The other classes are in grey."
                                              : "");
}

typedef struct tally {
    double count, right, confidence;
} tally;

/* Of the samples whose confidence is known, those from `least` up to `most`. */
static tally count_between(const be_assessment *self, double least, double most) {
    tally sums = {0};
    for (size_t i = 0; i < self->shown.samples; i++) {
        if (self->confidences[i] >= least && self->confidences[i] < most) {
            sums.count++;
            sums.right += self->labels[i] == self->predictions[i];
            sums.confidence += self->confidences[i];
        }
    }
    return sums;
}

/* Gives the sum of the bins' errors, each weighed by its samples. */
static double draw_reliability(const be_page *self) {
    be_chart chart = {self->output,
                      MARGIN,
                      10,
                      SIDE,
                      SIDE,
                      {"probability of the predicted class", 0, 1, false, false},
                      {"share that is right", 0, 1, false, false}};
    double error = 0;
    be_svg_begin(self->output, "reliability", "The reliability of the probabilities",
                 MARGIN + SIDE + 16, SIDE + 56);
    be_chart_draw_axes(&chart);
    draw_diagonal(&chart);
    for (size_t b = 0; b < BINS; b++) {
        tally bin = count_between(self->assessment, (double)b / BINS,
                                  b + 1 < BINS ? (double)(b + 1) / BINS : 2);
        if (bin.count == 0)
            continue;
        double low, high, x = bin.confidence / bin.count;
        be_wilson_interval(bin.right / bin.count, bin.count, &low, &high);
        be_spot spot = be_chart_spot(&chart, x, bin.right / bin.count);
        be_output_print(self->output,
                        "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#0072b2\"/>"
                        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"#0072b2\"><title>%.0f "
                        "samples</title></circle>\n",
                        spot.x, be_chart_spot(&chart, x, low / 100).y,
                        be_chart_spot(&chart, x, high / 100).y, spot.x, spot.y, bin.count);
        error += fabs(bin.right - bin.confidence);
    }
    be_svg_end(self->output);
    return error;
}

void be_page_write_calibration(const be_page *self) {
    static const double THRESHOLDS[] = {0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};
    tally all = count_between(self->assessment, 0, 2);
    be_html_element(self->output, "h2", "Probabilities and rejection");
    be_output_print(self->output, "<div class=\"beside\">");
    double error = draw_reliability(self) / all.count;
    be_html_table(self->output, ">--reject|>Rejected|>Accuracy of the rest");
    for (size_t i = 0; i < BE_COUNT(THRESHOLDS); i++) {
        tally kept = count_between(self->assessment, THRESHOLDS[i], 2);
        be_html_row(self->output);
        be_html_number(self->output, 2, THRESHOLDS[i], "");
        be_html_number(self->output, 1, 100 * (1 - kept.count / all.count), "%");
        be_html_number(self->output, 2, 100 * kept.right / kept.count, "%");
    }
    be_html_end_table(self->output);
    be_output_print(self->output, "</div>\n");
    be_html_element(
        self->output, "p class=\"caption\"",
        "Honest probabilities lie on the diagonal; the bars are 95%% intervals. The expected "
        "calibration error is %.1f points, on %.0f samples.%s",
        100 * error, all.count,
        self->model->sharpness > 0 ? "" : " This model was not calibrated when it was trained.");
}
