/* The report's account of where the workers' time goes. */
#include "base/number.h"
#include "report/labels.h"
#include "study/report.h"

#include <string.h>

enum { MOST_BARS = 40, BAR_HEIGHT = 26, AXIS_HEIGHT = 100 };

static void plot_breakdown(be_reporter *self) {
    static const be_activity STACKED[] = {BE_ACTIVITY_WORK, BE_ACTIVITY_OVERHEAD,
                                          BE_ACTIVITY_WAITING};
    static const size_t COLOURS[] = {1, 2, 7};
    be_plotter *plot = &self->plotter;
    size_t count = be_min(self->count, MOST_BARS);
    double widest = 0;
    be_plot_begin_tall(plot, "breakdown", "per cent of worker time", "",
                       AXIS_HEIGHT + BAR_HEIGHT * count);
    be_plot_set(plot,
                "unset offsets; unset grid; set xrange [0:100]; set yrange [%zu.6:-0.6]\n"
                "set ytics ('' 0) scale 0",
                count - 1);
    for (size_t i = 0; i < count; i++) {
        char label[BE_OPTIONS_SIZE];
        be_report_label(self, i, NULL, label);
        be_plot_set_text(plot, "set ytics add (", label, "%zu)", i);
        widest = fmax(widest, be_text_width(label, BE_PLOT_FONT_SIZE));
    }
    be_plot_set(plot, "set lmargin at screen %.4f", fmin((widest + 20) / BE_PLOT_WIDTH, 0.7));
    for (size_t a = 0; a < BE_COUNT(STACKED); a++) {
        be_plot_series(plot, BE_ACTIVITY_NAMES[STACKED[a]],
                       "using 2:1:2:3:($1-0.35):($1+0.35) with boxxyerror fillstyle solid noborder",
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

/* Which of the table's columns have something to show. */
typedef struct columns {
    bool conflicts, rescheduled;
} columns;

static bool was_counted(const be_reporter *self, size_t event) {
    const char *name = self->summary->events.items[event].name;
    for (size_t i = 0; i < self->count; i++)
        if (isfinite(be_event_count_of(&self->standings[i].events, name)))
            return true;
    return false;
}

static void write_workers(const be_reporter *self, size_t index, columns shown) {
    const be_standing *one = &self->standings[index];
    const be_event_counts *events = &self->summary->events;
    char label[BE_OPTIONS_SIZE];
    be_report_label(self, index, NULL, label);
    for (size_t w = 0; w < one->workers.count; w++) {
        const be_worker_profile *worker = &one->workers.items[w];
        be_html_row(self->page);
        be_html_element(self->page, "td", "%s", w == 0 ? label : "");
        be_html_number(self->page, 0, (double)w, "");
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            be_html_number(self->page, 1, 100 * worker->seconds[a] / one->train_seconds, "%");
        if (shown.conflicts)
            be_html_number(self->page, 0, w == 0 ? one->conflicts : NAN, "");
        if (shown.rescheduled)
            be_html_number(self->page, 0, w == 0 ? one->rescheduled : NAN, "");
        for (size_t i = 0; i < events->count; i++) {
            double count = be_event_count_of(&worker->events, events->items[i].name);
            if (was_counted(self, i))
                be_html_element(self->page, "td class=\"number\"",
                                isfinite(count) ? "%.4g" : "\u2013", count);
        }
    }
}

static void write_table(const be_reporter *self) {
    const be_event_counts *events = &self->summary->events;
    columns shown = {0};
    for (size_t i = 0; i < self->count; i++) {
        shown.conflicts |= self->standings[i].conflicts > 0;
        shown.rescheduled |= self->standings[i].rescheduled > 0;
    }
    char header[128];
    be_format(header, sizeof header, "Setting|>Worker|>Work|>Waiting|>Overhead%s%s",
              shown.conflicts ? "|>Conflicts" : "", shown.rescheduled ? "|>Rescheduled" : "");
    be_html_table(self->page, header);
    for (size_t i = 0; i < events->count; i++)
        if (was_counted(self, i))
            be_html_element(self->page, "th class=\"number\"", "%s", events->items[i].name);
    for (size_t i = 0; i < self->count; i++)
        write_workers(self, i, shown);
    be_html_end_table(self->page);
}

/* Events that are missing for one reason share a sentence. */
static void write_missing_events(const be_reporter *self) {
    const be_missing_event *events = self->summary->missing_events.items;
    size_t count = self->summary->missing_events.count;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(events[i].reason, events[i - 1].reason) != 0)
            be_output_print(self->page, "<p class=\"caption\">Not counted: ");
        be_html_text(self->page, events[i].name);
        if (i + 1 < count && strcmp(events[i].reason, events[i + 1].reason) == 0) {
            be_output_print(self->page, ", ");
            continue;
        }
        be_output_print(self->page, " (");
        be_html_text(self->page, events[i].reason);
        be_output_print(self->page, ").</p>\n");
    }
}

void be_report_profile(be_reporter *self) {
    if (self->summary->events.count == 0)
        return;
    be_html_element(self->page, "h2", "Where the time goes");
    plot_breakdown(self);
    be_html_element(
        self->page, "p class=\"caption\"",
        "Work is time in the algorithm's steps, with their cache misses. Waiting is for other "
        "workers or for locks. Overhead is time in the runtime. Counts are means for a run.");
    write_table(self);
    write_missing_events(self);
}
