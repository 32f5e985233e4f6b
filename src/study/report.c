/* report.html: its text and tables. */
#include "study/report.h"

#include "base/number.h"
#include "base/path.h"

#include <string.h>

int be_quality_decimals(const be_reporter *self, double quality) {
    if (strcmp(self->quality_name, "accuracy") == 0)
        return 2;
    if (strcmp(self->quality_name, self->record->work.quality_name) != 0)
        return 4; /* A ranking measure, from 0 to 1. */
    return quality == 0 ? 0 : (int)fmax(0, fmin(12, 3 - floor(log10(fabs(quality)))));
}

void be_report_quality(const be_reporter *self, double quality) {
    be_html_number(self->page, be_quality_decimals(self, quality), quality, "");
}

static void write_estimate(const be_reporter *self, be_estimate estimate, int decimals,
                           bool is_signed, const char *unit) {
    if (!isfinite(estimate.mean)) {
        be_html_number(self->page, 0, NAN, "");
        return;
    }
    be_output_print(self->page, "<td class=\"number\">");
    be_html_element(self->page, "span", is_signed ? "%+.*f%s" : "%.*f%s", decimals, estimate.mean,
                    unit);
    if (estimate.low < estimate.high) {
        be_output_print(self->page, "<br>");
        be_html_element(self->page, "small", is_signed ? "%+.*f to %+.*f" : "%.*f to %.*f",
                        decimals, estimate.low, decimals, estimate.high);
    }
    be_output_print(self->page, "</td>");
}

static void write_verdict(const be_reporter *self, const be_standing *one) {
    be_output *page = self->page;
    const char *warning = "div class=\"warning\"";
    be_output_print(page, "<td>");
    if (one->is_recommended)
        be_html_element(page, "b", "Recommended");
    if (one->saturated > 0)
        be_html_element(page, warning, "Saturated in %zu of %zu runs", one->saturated, one->runs);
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
    if (one->is_tied)
        be_html_element(page, "small", "Tied with the recommended");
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
    be_output_print(self->page, "</tr><tr%s><td>",
                    self->standings[index].is_recommended ? " class=\"best\"" : "");
    if (configuration->name[0]) {
        be_html_element(self->page, "b", "%s", configuration->name);
        be_output_print(self->page, "<br>");
    }
    for (size_t i = 0; i < configuration->setting.count; i++) {
        const be_option_value *option = &configuration->setting.options[i];
        if (be_is_telling_option(self, configuration, option))
            be_html_element(self->page, "code", "--%s %s", option->name, option->value);
    }
    be_output_print(self->page, "</td>");
}

static bool is_first_with(const be_reporter *self, size_t index, const char *name) {
    for (size_t i = 0; i < index; i++)
        if (be_setting_has(&self->standings[i].configuration->setting, name))
            return false;
    return true;
}

static void write_shared_options(const be_reporter *self) {
    bool has_begun = false;
    for (size_t c = 0; c < self->count; c++) {
        const be_setting *setting = &self->standings[c].configuration->setting;
        for (const be_option_value *one = setting->options; one < setting->options + setting->count;
             one++) {
            if (strcmp(one->name, "mode") == 0 || !is_first_with(self, c, one->name) ||
                (c > 0 && !be_is_shared_option(self, one)))
                continue;
            if (!has_begun)
                be_output_print(self->page, "<p class=\"caption\">Unless a row says otherwise, and "
                                            "where they apply, the options are\n");
            has_begun = true;
            be_html_element(self->page, "code", "--%s %s", one->name, one->value);
        }
    }
    if (has_begun)
        be_output_print(self->page, "</p>\n");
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
            "The tolerance, %.3g, is the range of the %s over %zu runs of the baseline with "
            "different seeds. The level to reach is %.4g. Small figures are 95%% confidence "
            "intervals, and a change is from the baseline's run with the same seed. The "
            "recommended "
            "setting is the one whose interval of speed-up starts highest, unless it races and "
            "overlaps a deterministic one.",
            tolerance, self->quality_name, self->standings[0].runs, level);
}

/* Under a target that column would repeat the speed-up. */
static bool shows_speedup_to_level(const be_reporter *self) {
    bool has_any = false;
    for (size_t i = 1; i < self->count; i++)
        has_any |= isfinite(self->standings[i].speedup_to_level.mean);
    return has_any && self->summary->comparison != BE_AT_EQUAL_QUALITY;
}

static void write_standings(const be_reporter *self) {
    const char *second = self->record->work.second_name;
    bool to_level = shows_speedup_to_level(self);
    int decimals = be_quality_decimals(self, self->standings[0].quality.mean);
    char header[256];
    be_format(header, sizeof header,
              "Setting|>Speed-up|>%.60s|>Change%s%.60s%s|>Seconds|>Epochs|Verdict",
              strcmp(self->quality_name, "accuracy") == 0 ? "Accuracy" : self->quality_name,
              second[0] ? "|>" : "", strcmp(second, "accuracy") == 0 ? "Accuracy" : second,
              to_level ? "|>To the level" : "");
    be_html_table(self->page, header);
    for (size_t i = 0; i < self->count; i++) {
        const be_standing *one = &self->standings[i];
        write_setting(self, i);
        write_estimate(self, one->speedup, 2, false, "\u00d7");
        write_estimate(self, one->quality, decimals, false, "");
        write_estimate(self, i > 0 ? one->quality_change : (be_estimate){NAN, NAN, NAN}, decimals,
                       true, "");
        if (second[0])
            be_html_number(self->page, 2, one->second_quality.mean, "");
        if (to_level)
            write_estimate(self, one->speedup_to_level, 2, false, "\u00d7");
        be_html_number(self->page, 3, one->train_seconds, "");
        be_html_number(self->page, 1, one->epochs, "");
        write_verdict(self, one);
    }
    for (size_t i = 0; i < self->record->untrained.count; i++) {
        const be_reference *one = &self->record->untrained.items[i];
        double change = one->quality - self->standings[0].quality.mean;
        be_html_row(self->page);
        be_html_element(self->page, "td colspan=\"2\"", "Untrained: %s", one->name);
        be_html_number(self->page, decimals, one->quality, "");
        write_estimate(self, (be_estimate){change, NAN, NAN}, decimals, true, "");
        be_output_print(self->page, "<td colspan=\"%d\"></td>", 2 + (second[0] != 0) + to_level);
        be_html_element(
            self->page, "td class=\"warning\"", "%s",
            be_reaches_level(self->record, self->summary, one->quality) ? "Reaches the level" : "");
    }
    be_html_end_table(self->page);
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
    const be_work *work = &self->record->work;
    char title[512];
    be_format(title, sizeof title, "Study of %.200s%s%.200s", work->algorithm,
              work->data_name[0] ? " on " : "", work->data_name);
    be_html_begin(page, title);
    be_html_element(page, "h1", "%s", title);
    be_html_element(page, "p class=\"lead\"", "%s", self->summary->conclusion);
    if (!self->record->is_complete)
        be_html_element(page, "p class=\"warning\"",
                        "The study was interrupted, and some of its runs are missing.");
    if (self->record->machines.count > 1)
        be_html_element(page, "p class=\"warning\"", "These runs come from different machines.");
    if (self->plotter.lacks_gnuplot)
        be_html_element(page, "p class=\"warning\"",
                        "gnuplot was not found, so this report has tables but no plots. "
                        "Install it, and run besteffort study --from on this folder.");
    be_html_element(page, "h2", "The trade-off");
    be_plot_trade_off(self);
    write_standings(self);
    write_shared_options(self);
    write_method(self);
    if (!self->plotter.lacks_gnuplot)
        be_html_element(page, "h2", "Speed-up against threads");
    be_plot_threads(self);
    if (!self->plotter.lacks_gnuplot)
        be_html_element(page, "h2", "The %s against time", self->quality_name);
    be_plot_curves(self);
    be_report_profile(self);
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
                        .quality_name = be_measure_title(record->work.quality_name)};
    BE_TRY(be_path_join(folder, "report.html", path));
    BE_TRY(be_output_open(path, &self.page));
    be_status status = be_plotter_open(&self.plotter, self.page, folder, wants_pdf);
    if (status == BE_OK) {
        write_page(&self);
        status = self.plotter.status;
    }
    return be_output_finish(self.page, status);
}
