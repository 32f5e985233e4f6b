/* The report's answer to: is this workload forgiving? */
#include "base/number.h"
#include "study/report.h"

static void write_distribution(be_reporter *self, const char *name, const char *what, double scale,
                               const be_distribution *bins) {
    double width = bins->count > 0 ? scale * bins->items[0].to : NAN, left = 1;
    be_plot_begin(&self->plotter, name, what, "per cent");
    be_plot_set(&self->plotter, "unset offsets; set yrange [0:*]; set xrange [0:*]");
    be_plot_series(&self->plotter, NULL, "using 1:2:3 with boxes fillstyle solid 0.8", 1);
    for (size_t i = 0; i < bins->count; i++)
        BE_PLOT_POINT(&self->plotter, scale * bins->items[i].from + width / 2,
                      100 * bins->items[i].share, 0.9 * width);
    be_plot_end(&self->plotter);
    be_html_table(self->page, "At least");
    for (size_t i = 0; i < bins->count; i++)
        be_html_element(self->page, "th class=\"number\"", "%.3g", scale * bins->items[i].from);
    be_html_row(self->page);
    be_html_element(self->page, "td", "Share");
    for (size_t i = 0; i < bins->count; i++) {
        be_html_number(self->page, 1, 100 * fmax(left, 0), "%");
        left -= bins->items[i].share;
    }
    be_html_end_table(self->page);
}

static void write_collisions(be_reporter *self, const be_collisions *rows, size_t count) {
    const char *style = "using 1:2 with linespoints linewidth 2 pointtype 7";
    be_html_element(self->page, "h3", "How often writes collide");
    be_plot_begin(&self->plotter, "collisions", "iterations in a batch", "per cent");
    be_plot_set(&self->plotter, "unset offsets; set logscale x 2; set yrange [0:100]");
    be_plot_series(&self->plotter, "writes to a row already written", style, 1);
    for (size_t i = 0; i < count; i++)
        BE_PLOT_POINT(&self->plotter, (double)rows[i].batch, 100 * rows[i].writes_colliding);
    be_plot_series(&self->plotter, "written rows with several writers", style, 2);
    for (size_t i = 0; i < count; i++)
        BE_PLOT_POINT(&self->plotter, (double)rows[i].batch, 100 * rows[i].rows_shared);
    be_plot_end(&self->plotter);
    be_html_table(self->page,
                  ">Batch|>Writes to a row already written|>Written rows with several writers");
    for (size_t i = 0; i < count; i++) {
        be_html_row(self->page);
        be_html_number(self->page, 0, (double)rows[i].batch, "");
        be_html_number(self->page, 1, 100 * rows[i].writes_colliding, "%");
        be_html_number(self->page, 1, 100 * rows[i].rows_shared, "%");
    }
    be_html_end_table(self->page);
}

static void write_writes(be_reporter *self, const be_write_findings *writes) {
    be_html_element(self->page, "h3", "How much an iteration writes");
    if (!isfinite(writes->share_of_model)) {
        be_html_element(self->page, "p",
                        "None of the iterations traced named a row that it writes.");
        return;
    }
    be_html_element(self->page, "p",
                    "Of %zu iterations early in a sequential run, %.1f%% wrote, and those wrote "
                    "%.3g%% of the model's rows on average.",
                    writes->iterations, 100 * writes->share_that_write,
                    100 * writes->share_of_model);
    write_distribution(self, "writes", "per cent of the rows that an iteration writes", 100,
                       &writes->distribution);
    write_collisions(self, writes->collisions.items, writes->collisions.count);
}

/* The first row is the unperturbed run. Of the others, only the largest magnitudes are drawn. */
static void plot_perturbations(be_reporter *self, const be_perturbation *rows, size_t count) {
    enum { LARGEST_DRAWN = 6 };
    be_plot_begin(&self->plotter, "recovery", "iterations after the disturbance",
                  self->quality_name);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i + LARGEST_DRAWN < count)
            continue;
        char label[40] = "undisturbed";
        if (i > 0)
            be_format(label, sizeof label, "%zu updates", rows[i].magnitude);
        be_plot_series(&self->plotter, label,
                       "using 1:2 with linespoints linewidth 2 pointtype 7 pointsize 0.5",
                       i > 0 ? count - i : 0);
        const be_recovery_point *points = rows[i].recovery.items;
        for (size_t p = 0; p < rows[i].recovery.count; p++)
            BE_PLOT_POINT(&self->plotter, (double)points[p].iterations, points[p].quality);
    }
    be_plot_end(&self->plotter);
    be_plot_begin(&self->plotter, "wrong-choices", "disturbance of every row, in usual updates",
                  "per cent of choices that change");
    be_plot_set(&self->plotter, "unset offsets; set logscale x 2; set yrange [0:100]");
    be_plot_series(&self->plotter, NULL, "using 1:2 with linespoints linewidth 2 pointtype 7", 1);
    for (size_t i = 1; i < count; i++)
        BE_PLOT_POINT(&self->plotter, (double)rows[i].magnitude, 100 * rows[i].wrong_choices);
    be_plot_end(&self->plotter);
}

static void write_perturbations(be_reporter *self, const be_perturbation_findings *found) {
    const be_perturbation *rows = found->magnitudes.items;
    size_t count = found->magnitudes.count;
    if (count == 0)
        return;
    be_html_element(self->page, "h3", "Recovery from a disturbance");
    be_html_element(self->page, "p",
                    "A usual update moves a row by %.3g. The rows that one iteration wrote were "
                    "moved by a multiple of that, in random directions, and training went on. "
                    "Apart from that, all rows were moved, to see how many iterations then choose "
                    "other rows to write: in GLVQ, a wrong prototype.",
                    found->usual_update);
    plot_perturbations(self, rows, count);
    be_html_table(self->page, ">Updates|>Choices changed");
    for (size_t p = 0; p < rows[0].recovery.count; p++)
        be_html_element(self->page, "th class=\"number\"", "%s after %zu", self->quality_name,
                        rows[0].recovery.items[p].iterations);
    for (size_t i = 0; i < count; i++) {
        be_html_row(self->page);
        be_html_number(self->page, 0, (double)rows[i].magnitude, "");
        be_html_number(self->page, 1, 100 * rows[i].wrong_choices, "%");
        for (size_t p = 0; p < rows[i].recovery.count; p++) {
            if (isfinite(rows[i].recovery.items[p].quality))
                be_report_quality(self, rows[i].recovery.items[p].quality);
            else
                be_html_element(self->page, "td class=\"warning\"", "diverged");
        }
    }
    be_html_end_table(self->page);
}

static void write_traffic(const be_reporter *self, const be_traffic_findings *traffic) {
    const double scalings[] = {traffic->as_is, traffic->without_memory, traffic->without_coherence,
                               (double)traffic->threads};
    static const char *const LABELS[] = {
        "As it is", "Without memory traffic: a few iterations, repeated in cache",
        "Without coherence traffic too: a model for each thread", "Ideal"};
    be_html_element(self->page, "h3", "Memory and coherence traffic");
    be_html_element(
        self->page, "p",
        "The relaxed mode on %zu threads against one, as medians of 5 rounds. Repeating a few "
        "iterations also makes threads meet on the same rows more often, so that step can be "
        "negative.",
        traffic->threads);
    be_html_table(self->page, "Run|>Scaling|>Gain from this step");
    for (size_t i = 0; i < BE_COUNT(scalings); i++) {
        be_html_row(self->page);
        be_html_element(self->page, "td", "%s", LABELS[i]);
        be_html_number(self->page, 2, scalings[i], "\u00d7");
        be_html_number(self->page, 2, i > 0 ? scalings[i] - scalings[i - 1] : NAN, "");
    }
    be_html_end_table(self->page);
}

static void write_batches(be_reporter *self, const be_batch_quality *rows, size_t count) {
    /* The axis goes this many times beyond the smallest and the largest batch. */
    static const double LEFT_MARGIN = 0.7, RIGHT_MARGIN = 6000.0 / 4096;
    if (count == 0)
        return;
    be_html_element(self->page, "h3", "The %s against the batch", self->quality_name);
    be_html_element(
        self->page, "p",
        "Lockstep gives the same model on any number of threads, so this is what the staleness of "
        "a machine with that many cores would cost. All epochs ran, with nothing dropped.");
    be_plot_begin(&self->plotter, "batches", "iterations in a batch", self->quality_name);
    be_plot_set(
        &self->plotter,
        "set logscale x 4; set offsets 0, 0, graph 0.06, graph 0.06; set xrange [%.9g:%.9g]",
        LEFT_MARGIN * (double)rows[0].batch, RIGHT_MARGIN * (double)rows[count - 1].batch);
    be_plot_series(&self->plotter, "mean and range",
                   "using 1:2:3:4 with yerrorlines linewidth 2 pointtype 7", 1);
    for (size_t i = 0; i < count; i++)
        BE_PLOT_POINT(&self->plotter, (double)rows[i].batch, rows[i].quality, rows[i].least,
                      rows[i].most);
    be_plot_end(&self->plotter);
    be_html_table(self->page, ">Batch|>Mean|>Least|>Most|>Runs that diverged");
    for (size_t i = 0; i < count; i++) {
        be_html_row(self->page);
        be_html_number(self->page, 0, (double)rows[i].batch, "");
        be_report_quality(self, rows[i].quality);
        be_report_quality(self, rows[i].least);
        be_report_quality(self, rows[i].most);
        be_html_number(self->page, 0, (double)rows[i].diverged, "");
    }
    be_html_end_table(self->page);
}

void be_report_character(be_reporter *self) {
    const be_findings *findings = &self->record->findings;
    if (findings->finished_count == 0)
        return;
    be_html_element(self->page, "h2", "Is this workload forgiving?");
    if (be_findings_have(findings, BE_EXPERIMENT_WRITES))
        write_writes(self, &findings->writes);
    if (be_findings_have(findings, BE_EXPERIMENT_PERTURBATIONS))
        write_perturbations(self, &findings->perturbations);
    if (be_findings_have(findings, BE_EXPERIMENT_WRITES)) {
        be_html_element(self->page, "h3", "The distribution of the %s's weights",
                        findings->writes.weights_of);
        write_distribution(self, "weights", "size of a weight", 1, &findings->writes.weights);
    }
    if (be_findings_have(findings, BE_EXPERIMENT_TRAFFIC))
        write_traffic(self, &findings->traffic);
    if (be_findings_have(findings, BE_EXPERIMENT_BATCHES))
        write_batches(self, findings->batches.items, findings->batches.count);
}
