/* The report's answer to: is this workload forgiving? */
#include "base/number.h"
#include "study/report.h"

static void write_distribution(be_reporter *self, const char *name, const char *what, double scale,
                               const json_t *bins) {
    json_t *bin;
    double width = scale * be_real_at(json_array_get(bins, 0), "to"), left = 1;
    be_plot_begin(&self->plotter, name, what, "per cent");
    be_plot_set(&self->plotter, "unset offsets; set yrange [0:*]; set xrange [0:*]");
    be_plot_series(&self->plotter, NULL, "using 1:2:3 with boxes fillstyle solid 0.8", 1);
    BE_EACH(bin, bins) {
        BE_PLOT_POINT(&self->plotter, scale * be_real_at(bin, "from") + width / 2,
                      100 * be_real_at(bin, "share"), 0.9 * width);
    }
    be_plot_end(&self->plotter);
    be_html_table(self->page, "At least");
    BE_EACH(bin, bins) {
        be_html_element(self->page, "th", "%.3g", scale * be_real_at(bin, "from"));
    }
    be_html_row(self->page);
    be_html_element(self->page, "td", "Share");
    BE_EACH(bin, bins) {
        be_html_number(self->page, 1, 100 * fmax(left, 0), "%");
        left -= be_real_at(bin, "share");
    }
    be_html_end_table(self->page);
}

static void write_writes(be_reporter *self, const json_t *writes, const json_t *collisions) {
    static const char *const KEYS[] = {"writes_colliding", "rows_shared"};
    static const char *const LABELS[] = {"writes to a row already written",
                                         "written rows with several writers"};
    be_html_element(self->page, "h3", "How much an iteration writes");
    if (!isfinite(be_real_at(writes, "share_of_model"))) {
        be_html_element(self->page, "p",
                        "None of the iterations traced named a row that it writes.");
        return;
    }
    be_html_element(self->page, "p",
                    "Of %zu iterations early in a sequential run, %.1f%% wrote, and those wrote "
                    "%.3g%% of the model's rows on average.",
                    be_count_at(writes, "iterations"), 100 * be_real_at(writes, "share_that_write"),
                    100 * be_real_at(writes, "share_of_model"));
    write_distribution(self, "writes", "per cent of the rows that an iteration writes", 100,
                       json_object_get(writes, "distribution"));
    be_html_element(self->page, "h3", "How often writes collide");
    json_t *row;
    be_plot_begin(&self->plotter, "collisions", "iterations in a batch", "per cent");
    be_plot_set(&self->plotter, "unset offsets; set logscale x 2; set yrange [0:100]");
    for (size_t i = 0; i < BE_COUNT(KEYS); i++) {
        be_plot_series(&self->plotter, LABELS[i],
                       "using 1:2 with linespoints linewidth 2 pointtype 7", i + 1);
        BE_EACH(row, collisions) {
            BE_PLOT_POINT(&self->plotter, be_real_at(row, "batch"), 100 * be_real_at(row, KEYS[i]));
        }
    }
    be_plot_end(&self->plotter);
    be_html_table(self->page,
                  "Batch|Writes to a row already written|Written rows with several writers");
    BE_EACH(row, collisions) {
        be_html_row(self->page);
        be_html_number(self->page, 0, be_real_at(row, "batch"), "");
        for (size_t i = 0; i < BE_COUNT(KEYS); i++)
            be_html_number(self->page, 1, 100 * be_real_at(row, KEYS[i]), "%");
    }
    be_html_end_table(self->page);
}

static void plot_perturbations(be_reporter *self, const json_t *rows) {
    json_t *row, *point;
    be_plot_begin(&self->plotter, "recovery", "iterations after the disturbance", self->quality);
    BE_EACH(row, rows) {
        if (row_index > 0 && row_index + 6 < json_array_size(rows))
            continue;
        char label[40] = "undisturbed";
        if (row_index > 0)
            be_format(label, sizeof label, "%zu updates", be_count_at(row, "magnitude"));
        be_plot_series(&self->plotter, label,
                       "using 1:2 with linespoints linewidth 2 pointtype 7 pointsize 0.5",
                       row_index > 0 ? json_array_size(rows) - row_index : 0);
        BE_EACH(point, json_object_get(row, "recovery")) {
            BE_PLOT_POINT(&self->plotter, be_json_real(json_array_get(point, 0)),
                          be_json_real(json_array_get(point, 1)));
        }
    }
    be_plot_end(&self->plotter);
    be_plot_begin(&self->plotter, "wrong-choices", "disturbance of every row, in usual updates",
                  "per cent of choices that change");
    be_plot_set(&self->plotter, "unset offsets; set logscale x 2; set yrange [0:100]");
    be_plot_series(&self->plotter, NULL, "using 1:2 with linespoints linewidth 2 pointtype 7", 1);
    BE_EACH(row, rows) {
        if (row_index > 0)
            BE_PLOT_POINT(&self->plotter, be_real_at(row, "magnitude"),
                          100 * be_real_at(row, "wrong_choices"));
    }
    be_plot_end(&self->plotter);
}

static void write_perturbations(be_reporter *self, const json_t *rows, double usual) {
    be_html_element(self->page, "h3", "Recovery from a disturbance");
    be_html_element(self->page, "p",
                    "A usual update moves a row by %.3g. The rows that one iteration wrote were "
                    "moved by a multiple of "
                    "that, in random directions, and training went on. Apart from that, all rows "
                    "were moved, to see how many "
                    "iterations then choose other rows to write: in GLVQ, a wrong prototype.",
                    usual);
    plot_perturbations(self, rows);
    json_t *row, *point;
    be_html_table(self->page, "Updates|Choices changed");
    BE_EACH(point, json_object_get(json_array_get(rows, 0), "recovery")) {
        be_html_element(self->page, "th", "%s after %.0f", self->quality,
                        be_json_real(json_array_get(point, 0)));
    }
    BE_EACH(row, rows) {
        be_html_row(self->page);
        be_html_number(self->page, 0, be_real_at(row, "magnitude"), "");
        be_html_number(self->page, 1, 100 * be_real_at(row, "wrong_choices"), "%");
        BE_EACH(point, json_object_get(row, "recovery")) {
            if (json_is_number(json_array_get(point, 1)))
                be_report_quality(self, be_json_real(json_array_get(point, 1)));
            else
                be_html_element(self->page, "td class=\"warning\"", "diverged");
        }
    }
    be_html_end_table(self->page);
}

static void write_traffic(const be_reporter *self, const json_t *traffic) {
    static const char *const KEYS[] = {"as_is", "without_memory", "without_coherence", "threads"};
    static const char *const LABELS[] = {
        "As it is", "Without memory traffic: a few iterations, repeated in cache",
        "Without coherence traffic too: a model for each thread", "Ideal"};
    be_html_element(self->page, "h3", "Memory and coherence traffic");
    be_html_element(
        self->page, "p",
        "The relaxed mode on %zu threads against one, as medians of 5 rounds. Repeating a few "
        "iterations also makes threads meet on the same rows more often, so that step can be "
        "negative.",
        be_count_at(traffic, "threads"));
    be_html_table(self->page, "Run|Scaling|Gain from this step");
    for (size_t i = 0; i < BE_COUNT(KEYS); i++) {
        be_html_row(self->page);
        be_html_element(self->page, "td", "%s", LABELS[i]);
        be_html_number(self->page, 2, be_real_at(traffic, KEYS[i]), "\u00d7");
        be_html_number(
            self->page, 2,
            i > 0 ? be_real_at(traffic, KEYS[i]) - be_real_at(traffic, KEYS[i - 1]) : NAN, "");
    }
    be_html_end_table(self->page);
}

static void write_batches(be_reporter *self, const json_t *rows) {
    json_t *row;
    be_html_element(self->page, "h3", "The %s against the batch", self->quality);
    be_html_element(
        self->page, "p",
        "Lockstep gives the same model on any number of threads, so this is what the staleness of "
        "a machine with that many cores would cost. All epochs ran, with nothing dropped.");
    be_plot_begin(&self->plotter, "batches", "iterations in a batch", self->quality);
    be_plot_set(
        &self->plotter,
        "set logscale x 4; set offsets 0, 0, graph 0.06, graph 0.06; set xrange [0.7:6000]");
    be_plot_series(&self->plotter, "mean and range",
                   "using 1:2:3:4 with yerrorlines linewidth 2 pointtype 7", 1);
    BE_EACH(row, rows) {
        BE_PLOT_POINT(&self->plotter, be_real_at(row, "batch"), be_real_at(row, "quality"),
                      be_real_at(row, "least"), be_real_at(row, "most"));
    }
    be_plot_end(&self->plotter);
    be_html_table(self->page, "Batch|Mean|Least|Most|Runs that diverged");
    BE_EACH(row, rows) {
        be_html_row(self->page);
        be_html_number(self->page, 0, be_real_at(row, "batch"), "");
        be_report_quality(self, be_real_at(row, "quality"));
        be_report_quality(self, be_real_at(row, "least"));
        be_report_quality(self, be_real_at(row, "most"));
        be_html_number(self->page, 0, be_real_at(row, "diverged"), "");
    }
    be_html_end_table(self->page);
}

void be_report_character(be_reporter *self) {
    const json_t *character = json_object_get(self->record, "character"), *part;
    if (json_object_size(character) == 0)
        return;
    be_html_element(self->page, "h2", "Is this workload forgiving?");
    if ((part = json_object_get(character, "writes")))
        write_writes(self, part, json_object_get(character, "collisions"));
    if (json_array_size(part = json_object_get(character, "perturbations")) > 0)
        write_perturbations(self, part, be_real_at(character, "usual_update"));
    if ((part = json_object_get(character, "weights"))) {
        be_html_element(self->page, "h3", "The distribution of the %s's weights",
                        be_text_at(part, "of"));
        write_distribution(self, "weights", "size of a weight", 1,
                           json_object_get(part, "distribution"));
    }
    if ((part = json_object_get(character, "traffic")))
        write_traffic(self, part);
    if ((part = json_object_get(character, "batches")))
        write_batches(self, part);
}
