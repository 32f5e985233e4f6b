/* Training's progress on standard error: a bar on a terminal, and ever rarer lines elsewhere. */
#include "print.h"
#include "training.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BAR_WIDTH = 12 };
static const double BAR_SECONDS = 0.1, FIRST_LINE_SECONDS = 1, LONGEST_LINE_SECONDS = 300;

static void describe(const training *job, const be_progress *progress, double now, char *line,
                     size_t size) {
    double turns = (double)(progress->iterations + progress->dropped);
    double seconds = fmax(progress->train_seconds + progress->eval_seconds, 1e-9);
    double left = ((double)progress->planned_iterations - turns) * seconds / fmax(turns, 1);
    if (job->options.time_limit > 0)
        left = fmin(left, fmax(job->started + job->options.time_limit - now, 0));
    bool may_stop_sooner = !isnan(job->options.target) || progress->keeps_best;
    char quality[64] = "";
    if (!isnan(progress->quality))
        format_text(quality, sizeof quality,
                    strcmp(progress->quality_name, "ndcg10") == 0 ? "%s %.4f, " : "%s %.2f%%, ",
                    progress->quality_name, progress->quality);
    uint64_t whole = (uint64_t)ceil(left);
    format_text(line, size, "epoch %" PRIu64 ": %s%.0f it/s, %s%" PRIu64 ":%02" PRIu64 " left",
                progress->epochs, quality,
                (double)progress->iterations / fmax(progress->train_seconds, 1e-9),
                may_stop_sooner ? "up to " : "", whole / 60, whole % 60);
}

void show_progress(const be_progress *progress, void *user) {
    training *job = user;
    /* The eye detector reads its images inside the library's call, so only now is there a run to
     * save. */
    defer_signals();
    if (job->is_quiet)
        return;
    double now = seconds_now();
    if (job->started == 0) {
        job->started = now;
        job->line_interval = FIRST_LINE_SECONDS;
        job->next_line_at = now + FIRST_LINE_SECONDS;
    }
    bool first_measure = !job->has_shown && !isnan(progress->quality);
    if (now < job->next_line_at && !first_measure)
        return;
    job->has_shown = true;
    char text[128], line[160];
    describe(job, progress, now, text, sizeof text);
    if (job->on_terminal) {
        int filled = (int)(BAR_WIDTH * (double)(progress->iterations + progress->dropped) /
                           (double)progress->planned_iterations);
        format_text(line, sizeof line, "[%-*.*s] %s", BAR_WIDTH, filled, "############", text);
        print_status(line);
        job->next_line_at = now + BAR_SECONDS;
    } else {
        fprintf(stderr, "%s\n", text);
        job->next_line_at = now + job->line_interval;
        job->line_interval = fmin(2 * job->line_interval, LONGEST_LINE_SECONDS);
    }
}
