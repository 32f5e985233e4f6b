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

void be_report_label(const be_reporter *self, const json_t *configuration, const char *key,
                     char label[BE_OPTIONS_SIZE]) {
    const char *common = be_text_at(json_object_get(self->record, "work"), "baseline");
    const char *name = be_text_at(configuration, "name");
    size_t length = be_min(be_format(label, BE_OPTIONS_SIZE, "%s", name), BE_OPTIONS_SIZE - 1);
    for (const char *at = be_text_at(configuration, key), *end; strncmp(at, "--", 2) == 0;
         at = end + (*end != 0)) {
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
    be_html_number(self->page, strcmp(self->quality, "accuracy") == 0 ? 2 : decimals, quality, "");
}

static void write_interval(const be_reporter *self, const json_t *one, const char *name,
                           const char *unit) {
    char low[128], high[128];
    be_format(low, sizeof low, "%s_low", name);
    be_format(high, sizeof high, "%s_high", name);
    if (!isfinite(be_real_at(one, name))) {
        be_html_number(self->page, 0, NAN, "");
        return;
    }
    be_output_print(self->page, "<td class=\"number\">");
    be_html_element(self->page, "span", unit[0] ? "%.2f%s" : "%#.4g%s", be_real_at(one, name),
                    unit);
    if (isfinite(be_real_at(one, low))) {
        be_output_print(self->page, "<br>");
        be_html_element(self->page, "small", unit[0] ? "%.2f to %.2f" : "%#.4g to %#.4g",
                        be_real_at(one, low), be_real_at(one, high));
    }
    be_output_print(self->page, "</td>");
}

static void write_verdict(const be_reporter *self, const json_t *one) {
    be_output *page = self->page;
    const char *warning = "div class=\"warning\"";
    size_t runs = be_count_at(one, "runs");
    be_output_print(page, "<td>");
    if (be_count_at(one, "diverged") > 0)
        be_html_element(page, warning, "Diverged in %zu of %zu runs", be_count_at(one, "diverged"),
                        runs);
    if (be_count_at(one, "missed") > 0)
        be_html_element(page, warning, "Missed the target in %zu of %zu runs",
                        be_count_at(one, "missed"), runs);
    if (be_trial_is(one, "ok"))
        be_html_element(page, be_flag_at(one, "within_tolerance") ? "div" : warning, "%s%s",
                        be_flag_at(one, "baseline")           ? "Baseline"
                        : be_flag_at(one, "within_tolerance") ? "Within tolerance"
                                                              : "Outside tolerance",
                        be_flag_at(one, "pareto") ? "; Pareto" : "");
    if (runs == 0)
        be_html_element(page, warning, "Not run");
    if (be_flag_at(one, "oversubscribed"))
        be_html_element(page, warning, "More threads than cores");
    if (!be_flag_at(one, "equal_work") &&
        strcmp(be_text_at(self->summary, "comparison"), "equal work") == 0)
        be_html_element(page, warning, "Not equal work: ran %.0f%% of the iterations",
                        100 * be_real_at(one, "work_share"));
    be_output_print(page, "</td>");
}

static void write_setting(const be_reporter *self, const json_t *one, size_t index) {
    be_html_row(self->page);
    be_html_number(self->page, 0, (double)index, "");
    be_output_print(self->page, "<td>");
    be_html_element(self->page, "b", "%s", be_text_at(one, "name"));
    for (const char *at = be_text_at(one, "options"), *end; *at; at = end + (*end != '\0')) {
        end = end_of_option(at);
        be_html_element(self->page, "code", "%.*s", (int)(end - at), at);
    }
    be_output_print(self->page, "</td>");
}

static void write_method(const be_reporter *self) {
    const char *comparison = be_text_at(self->summary, "comparison");
    double level = be_real_at(self->summary, "level"),
           tolerance = be_real_at(self->summary, "tolerance");
    if (strcmp(comparison, "equal quality") == 0)
        be_html_element(
            self->page, "p",
            "Equal %s: every run stops once it reaches %.6g, and a speed-up is a ratio of "
            "training times to that point.",
            self->quality, level);
    else if (strcmp(comparison, "equal work") == 0)
        be_html_element(
            self->page, "p",
            "Equal work: every run is given the same epochs, and a speed-up is a ratio of "
            "training times for each iteration that really ran, so skipping iterations gains "
            "nothing there. "
            "The speed-up to the level shows what it does gain.");
    else
        be_html_element(
            self->page, "p",
            "Every run goes on until it converges, and a speed-up is a ratio of training times.");
    if (isfinite(tolerance))
        be_html_element(
            self->page, "p",
            "The tolerance, %.3g, is the range of the %s over %zu runs of the baseline in "
            "different "
            "orders. The level to reach is %.6g. Small figures are 95%% confidence intervals.",
            tolerance, self->quality, be_count_at(json_array_get(self->configurations, 0), "runs"),
            level);
}

static void write_trade_off(be_reporter *self) {
    char header[256];
    be_html_element(self->page, "h2", "The trade-off");
    be_plot_trade_off(self);
    write_method(self);
    be_format(header, sizeof header,
              "#|Setting|Speed-up|%.60s|Speed-up to the level|Seconds|Epochs|Verdict",
              self->quality);
    be_html_table(self->page, header);
    json_t *one;
    BE_EACH(one, self->configurations) {
        write_setting(self, one, one_index);
        write_interval(self, one, "speedup", "\u00d7");
        write_interval(self, one, self->quality, "");
        write_interval(self, one, "speedup_to_level", "\u00d7");
        be_html_number(self->page, 3, be_real_at(one, "train_seconds"), "");
        be_html_number(self->page, 1, be_real_at(one, "epochs"), "");
        write_verdict(self, one);
    }
    be_html_end_table(self->page);
}

static void write_workers(const be_reporter *self, const json_t *one, size_t index,
                          json_t *events) {
    static const char *const ACTIVITIES[] = {"work", "waiting", "overhead"};
    json_t *worker, *unused;
    const char *name;
    BE_EACH(worker, json_object_get(one, "workers")) {
        char label[BE_OPTIONS_SIZE];
        be_report_label(self, one, "options", label);
        be_html_row(self->page);
        be_html_number(self->page, 0, (double)index, "");
        be_html_element(self->page, "td", "%s", worker_index == 0 ? label : "");
        be_html_number(self->page, 0, (double)worker_index, "");
        for (size_t i = 0; i < BE_COUNT(ACTIVITIES); i++)
            be_html_number(
                self->page, 1,
                100 * be_real_at(worker, ACTIVITIES[i]) / be_real_at(one, "train_seconds"), "%");
        be_html_number(self->page, 0, worker_index == 0 ? be_real_at(one, "conflicts") : NAN, "");
        be_html_number(self->page, 0, worker_index == 0 ? be_real_at(one, "rescheduled") : NAN, "");
        json_object_foreach(events, name, unused) {
            double count = be_real_at(json_object_get(worker, "events"), name);
            be_html_element(self->page, "td class=\"number\"", isfinite(count) ? "%.4g" : "missing",
                            count);
        }
    }
}

static void write_breakdown(be_reporter *self) {
    json_t *one, *events = json_object();
    const char *name;
    BE_EACH(one, self->configurations) {
        json_object_update(events, json_object_get(one, "events"));
    }
    be_html_element(self->page, "h2", "Where the time goes");
    if (json_object_size(events) == 0) {
        be_html_element(self->page, "p", "These runs were not profiled.");
    } else {
        be_plot_breakdown(self);
        be_html_element(
            self->page, "p",
            "Work is time in the algorithm's steps, with their cache misses. Waiting is for other "
            "workers or for locks. Overhead is time in the runtime. Counts are means for a run.");
        be_html_table(self->page, "#|Setting|Worker|Work|Waiting|Overhead|Conflicts|Rescheduled");
        json_object_foreach(events, name, one) {
            be_html_element(self->page, "th", "%s", name);
        }
        BE_EACH(one, self->configurations) {
            write_workers(self, one, one_index, events);
        }
        be_html_end_table(self->page);
    }
    json_t *missing = json_object_get(self->summary, "missing_events");
    json_object_foreach(missing, name, one) {
        be_html_element(self->page, "div class=\"warning\"", "%s is missing: %s.", name,
                        be_text_at(missing, name));
    }
    json_decref(events);
}

static void write_provenance(const be_reporter *self) {
    json_t *one;
    be_html_element(self->page, "h2", "Machine and commands");
    BE_EACH(one, json_object_get(self->record, "machines")) {
        be_html_element(self->page, "p", "%s, %zu CPUs, %s kernels; %s; besteffort %s.",
                        be_text_at(one, "processor"), be_count_at(one, "cpus"),
                        be_text_at(one, "instruction_set"), be_text_at(one, "system"),
                        be_text_at(one, "besteffort"));
    }
    BE_EACH(one, json_object_get(self->record, "commands")) {
        be_html_element(self->page, "pre", "%s", json_is_string(one) ? json_string_value(one) : "");
    }
    be_html_element(
        self->page, "p",
        "After a warm-up, each round ran every setting once, in a random order and with one seed. "
        "Speed-ups are geometric means of ratios within a round. runs.csv has every run with its "
        "seed, and "
        "plots/ has each plot's data and script.");
}

static void write_page(be_reporter *self) {
    be_output *page = self->page;
    char title[256];
    be_format(title, sizeof title, "Study of %.200s",
              be_text_at(json_object_get(self->record, "work"), "algorithm"));
    be_html_begin(page, title);
    be_html_element(page, "h1", "%s", be_text_at(self->summary, "conclusion"));
    if (!be_flag_at(self->summary, "complete"))
        be_html_element(page, "p class=\"warning\"",
                        "The study was interrupted, and some of its runs are missing.");
    if (json_array_size(json_object_get(self->record, "machines")) > 1)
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
        be_html_element(page, "h2", "The %s against time", self->quality);
    be_plot_curves(self);
    write_breakdown(self);
    be_report_character(self);
    write_provenance(self);
    be_html_end(page);
}

be_status be_report(const be_study *study) {
    char path[PATH_MAX];
    be_reporter self = {.record = study->record,
                        .summary = study->summary,
                        .configurations = json_object_get(study->summary, "configurations"),
                        .quality = be_text_at(study->summary, "quality")};
    BE_TRY(be_path_join(be_study_folder(study), "report.html", path));
    BE_TRY(be_output_open(path, &self.page));
    be_status status =
        be_plotter_open(&self.plotter, self.page, be_study_folder(study), study->wants_pdf);
    if (status == BE_OK) {
        write_page(&self);
        status = self.plotter.status;
    }
    return be_output_finish(self.page, status);
}
