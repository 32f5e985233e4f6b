/* report.html: its text and tables. */
#include "study/report.h"

#include "base/number.h"
#include "base/path.h"

#include <string.h>

static const char *end_of_option(const char *option) {
    const char *next = strstr(option, " --");
    return next ? next : option + strlen(option);
}

static bool has_option(const char *options, const char *option, size_t length) {
    for (const char *at = options; (at = memmem(at, strlen(at), option, length)); at++)
        if (at[length] == '\0' || at[length] == ' ')
            return true;
    return false;
}

void be_report_label(const be_reporter *self, const char *name, const char *options,
                     char label[BE_OPTIONS_SIZE]) {
    const char *common = self->record->work.baseline;
    size_t length = be_min(be_format(label, BE_OPTIONS_SIZE, "%s", name), BE_OPTIONS_SIZE - 1);
    for (const char *at = options, *end; strncmp(at, "--", 2) == 0; at = end + (*end != 0)) {
        end = end_of_option(at);
        bool is_mode = strncmp(at, "--mode ", 7) == 0;
        bool is_in_name = name[0] && (is_mode || strncmp(at, "--mitigate ", 11) == 0 ||
                                      strncmp(at, "--drop-", 7) == 0);
        if (is_in_name || (!is_mode && has_option(common, at, (size_t)(end - at))))
            continue;
        at += is_mode ? 7 : 2;
        length += be_format(label + length, BE_OPTIONS_SIZE - length, "%s%.*s", length ? ", " : "",
                            (int)(end - at), at);
        length = be_min(length, BE_OPTIONS_SIZE - 1);
    }
}

void be_report_quality(const be_reporter *self, double quality) {
    int decimals = quality == 0 ? 0 : (int)fmax(0, fmin(12, 3 - floor(log10(fabs(quality)))));
    be_html_number(self->page, strcmp(self->quality_name, "accuracy") == 0 ? 2 : decimals, quality,
                   "");
}

static void write_estimate(const be_reporter *self, be_estimate estimate, const char *unit) {
    if (!isfinite(estimate.mean)) {
        be_html_number(self->page, 0, NAN, "");
        return;
    }
    be_output_print(self->page, "<td class=\"number\">");
    be_html_element(self->page, "span", unit[0] ? "%.2f%s" : "%#.4g%s", estimate.mean, unit);
    if (isfinite(estimate.low)) {
        be_output_print(self->page, "<br>");
        be_html_element(self->page, "small", unit[0] ? "%.2f to %.2f" : "%#.4g to %#.4g",
                        estimate.low, estimate.high);
    }
    be_output_print(self->page, "</td>");
}

static void write_verdict(const be_reporter *self, const be_standing *one) {
    be_output *page = self->page;
    const char *warning = "div class=\"warning\"";
    be_output_print(page, "<td>");
    if (one->diverged > 0)
        be_html_element(page, warning, "Diverged in %zu of %zu runs", one->diverged, one->runs);
    if (one->missed > 0)
        be_html_element(page, warning, "Missed the target in %zu of %zu runs", one->missed,
                        one->runs);
    if (one->verdict == BE_VERDICT_OK)
        be_html_element(page, one->is_within_tolerance ? "div" : warning, "%s%s",
                        one == self->standings     ? "Baseline"
                        : one->is_within_tolerance ? "Within tolerance"
                                                   : "Outside tolerance",
                        one->is_pareto ? "; Pareto" : "");
    if (one->runs == 0)
        be_html_element(page, warning, "Not run");
    if (one->configuration->is_oversubscribed)
        be_html_element(page, warning, "More threads than cores");
    if (!one->did_equal_work && self->summary->comparison == BE_AT_EQUAL_WORK)
        be_html_element(page, warning, "Not equal work: ran %.0f%% of the iterations",
                        100 * one->work_share);
    be_output_print(page, "</td>");
}

static void write_setting(const be_reporter *self, size_t index) {
    const be_configuration *configuration = self->standings[index].configuration;
    be_html_row(self->page);
    be_html_number(self->page, 0, (double)index, "");
    be_output_print(self->page, "<td>");
    be_html_element(self->page, "b", "%s", configuration->name);
    for (const char *at = configuration->options, *end; *at; at = end + (*end != '\0')) {
        end = end_of_option(at);
        be_html_element(self->page, "code", "%.*s", (int)(end - at), at);
    }
    be_output_print(self->page, "</td>");
}

static void write_method(const be_reporter *self) {
    double level = self->summary->level, tolerance = self->summary->tolerance;
    if (self->summary->comparison == BE_AT_EQUAL_QUALITY)
        be_html_element(
            self->page, "p",
            "Equal %s: every run stops once it reaches %.6g, and a speed-up is a ratio of "
            "training times to that point.",
            self->quality_name, level);
    else if (self->summary->comparison == BE_AT_EQUAL_WORK)
        be_html_element(
            self->page, "p",
            "Equal work: every run is given the same epochs, and a speed-up is a ratio of "
            "training times for each iteration that really ran, so skipping iterations gains "
            "nothing there. The speed-up to the level shows what it does gain.");
    else
        be_html_element(
            self->page, "p",
            "Every run goes on until it converges, and a speed-up is a ratio of training times.");
    if (isfinite(tolerance))
        be_html_element(
            self->page, "p",
            "The tolerance, %.3g, is the range of the %s over %zu runs of the baseline in "
            "different orders. The level to reach is %.6g. Small figures are 95%% confidence "
            "intervals.",
            tolerance, self->quality_name, self->standings[0].runs, level);
}

static void write_trade_off(be_reporter *self) {
    char header[256];
    be_html_element(self->page, "h2", "The trade-off");
    be_plot_trade_off(self);
    write_method(self);
    be_format(header, sizeof header,
              "#|Setting|Speed-up|%.60s|Speed-up to the level|Seconds|Epochs|Verdict",
              self->quality_name);
    be_html_table(self->page, header);
    for (size_t i = 0; i < self->count; i++) {
        const be_standing *one = &self->standings[i];
        write_setting(self, i);
        write_estimate(self, one->speedup, "\u00d7");
        write_estimate(self, one->quality, "");
        write_estimate(self, one->speedup_to_level, "\u00d7");
        be_html_number(self->page, 3, one->train_seconds, "");
        be_html_number(self->page, 1, one->epochs, "");
        write_verdict(self, one);
    }
    be_html_end_table(self->page);
}

static void write_workers(const be_reporter *self, size_t index) {
    const be_standing *one = &self->standings[index];
    const be_event_counts *columns = &self->summary->events;
    char label[BE_OPTIONS_SIZE];
    be_report_label(self, one->configuration->name, one->configuration->options, label);
    for (size_t w = 0; w < one->workers.count; w++) {
        const be_worker_profile *worker = &one->workers.items[w];
        be_html_row(self->page);
        be_html_number(self->page, 0, (double)index, "");
        be_html_element(self->page, "td", "%s", w == 0 ? label : "");
        be_html_number(self->page, 0, (double)w, "");
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            be_html_number(self->page, 1, 100 * worker->seconds[a] / one->train_seconds, "%");
        be_html_number(self->page, 0, w == 0 ? one->conflicts : NAN, "");
        be_html_number(self->page, 0, w == 0 ? one->rescheduled : NAN, "");
        for (size_t i = 0; i < columns->count; i++) {
            double count = be_event_count_of(&worker->events, columns->items[i].name);
            be_html_element(self->page, "td class=\"number\"", isfinite(count) ? "%.4g" : "missing",
                            count);
        }
    }
}

static void write_breakdown(be_reporter *self) {
    const be_event_counts *events = &self->summary->events;
    be_html_element(self->page, "h2", "Where the time goes");
    if (events->count == 0) {
        be_html_element(self->page, "p", "These runs were not profiled.");
    } else {
        be_plot_breakdown(self);
        be_html_element(
            self->page, "p",
            "Work is time in the algorithm's steps, with their cache misses. Waiting is for other "
            "workers or for locks. Overhead is time in the runtime. Counts are means for a run.");
        be_html_table(self->page, "#|Setting|Worker|Work|Waiting|Overhead|Conflicts|Rescheduled");
        for (size_t i = 0; i < events->count; i++)
            be_html_element(self->page, "th", "%s", events->items[i].name);
        for (size_t i = 0; i < self->count; i++)
            write_workers(self, i);
        be_html_end_table(self->page);
    }
    const be_missing_events *missing = &self->summary->missing_events;
    for (size_t i = 0; i < missing->count; i++)
        be_html_element(self->page, "div class=\"warning\"", "%s is missing: %s.",
                        missing->items[i].name, missing->items[i].reason);
}

static void write_provenance(const be_reporter *self) {
    const be_record *record = self->record;
    be_html_element(self->page, "h2", "Machine and commands");
    for (size_t i = 0; i < record->machines.count; i++) {
        const be_machine *one = &record->machines.items[i];
        be_html_element(self->page, "p", "%s, %zu CPUs, %s kernels; %s; besteffort %s.",
                        one->processor, one->cpus, one->instruction_set, one->system, one->version);
    }
    for (size_t i = 0; i < record->commands.count; i++)
        be_html_element(self->page, "pre", "%s", record->commands.items[i]);
    be_html_element(
        self->page, "p",
        "After a warm-up, each round ran every setting once, in a random order and with one seed. "
        "Speed-ups are geometric means of ratios within a round. runs.csv has every run with its "
        "seed, and plots/ has each plot's data and script.");
}

static void write_page(be_reporter *self) {
    be_output *page = self->page;
    char title[256];
    be_format(title, sizeof title, "Study of %.200s", self->record->work.algorithm);
    be_html_begin(page, title);
    be_html_element(page, "h1", "%s", self->summary->conclusion);
    if (!self->record->is_complete)
        be_html_element(page, "p class=\"warning\"",
                        "The study was interrupted, and some of its runs are missing.");
    if (self->record->machines.count > 1)
        be_html_element(page, "p class=\"warning\"", "These runs come from different machines.");
    if (self->plotter.lacks_gnuplot)
        be_html_element(page, "p class=\"warning\"",
                        "gnuplot was not found, so this report has tables but no plots. "
                        "Install it, and run besteffort study --from on this folder.");
    write_trade_off(self);
    if (!self->plotter.lacks_gnuplot)
        be_html_element(page, "h2", "Speed-up against threads");
    be_plot_threads(self);
    if (!self->plotter.lacks_gnuplot)
        be_html_element(page, "h2", "The %s against time", self->quality_name);
    be_plot_curves(self);
    write_breakdown(self);
    be_report_character(self);
    write_provenance(self);
    be_html_end(page);
}

be_status be_write_report(const be_record *record, const be_summary *summary, const char *folder,
                          bool wants_pdf) {
    char path[PATH_MAX];
    be_reporter self = {.record = record,
                        .summary = summary,
                        .standings = summary->standings.items,
                        .count = summary->standings.count,
                        .quality_name = record->work.quality_name};
    BE_TRY(be_path_join(folder, "report.html", path));
    BE_TRY(be_output_open(path, &self.page));
    be_status status = be_plotter_open(&self.plotter, self.page, folder, wants_pdf);
    if (status == BE_OK) {
        write_page(&self);
        status = self.plotter.status;
    }
    return be_output_finish(self.page, status);
}
