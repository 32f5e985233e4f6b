/* Which setting a study recommends, and the sentences that say so.
 *
 * The highest of many noisy means is partly luck, so settings are ranked by the lower ends of their
 * intervals. Racing is recommended only where it is clearly worth giving up a repeatable result. */
#include "base/number.h"
#include "study/summary.h"

#include <string.h>

enum { TEXT_SIZE = 3 * BE_OPTIONS_SIZE };

const char *be_measure_title(const char *quality_name) {
    return strcmp(quality_name, "map") == 0      ? "MAP"
           : strcmp(quality_name, "ndcg10") == 0 ? "nDCG@10"
                                                 : quality_name;
}

/* One round gives no interval. */
static double lower_end(const be_standing *one) {
    return isfinite(one->speedup.low) ? one->speedup.low : one->speedup.mean;
}

static bool overlap(const be_standing *a, const be_standing *b) {
    return a->speedup.low <= b->speedup.high && b->speedup.low <= a->speedup.high;
}

static bool is_candidate(const be_standing *one) {
    return one->is_within_tolerance && one->speedup.mean > 1;
}

/* A setting must not win a tie through an interval so wide that it may be no faster at all. */
static bool may_replace(const be_standing *one, const be_standing *racing) {
    return one->is_deterministic && overlap(one, racing) &&
           (lower_end(one) > 1 || lower_end(racing) <= 1);
}

/* Looks among all candidates or, unless `racing` is NULL, among those that may replace it. */
static be_standing *find_best(const be_summary *summary, const be_standing *racing) {
    be_standing *best = NULL;
    for (size_t i = 1; i < summary->standings.count; i++) {
        be_standing *one = &summary->standings.items[i];
        if (is_candidate(one) && (!racing || may_replace(one, racing)) &&
            (!best || lower_end(one) > lower_end(best)))
            best = one;
    }
    return best;
}

__attribute__((format(printf, 2, 3))) static void add(char *text, const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    be_vformat(text + length, TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

static const char *baseline_name(const be_record *record) {
    return record->work.has_own_code ? "the serial code" : "sequential";
}

static void describe_best(const be_record *record, const be_summary *summary,
                          const be_standing *best, char *text) {
    static const char *const MEASURES[] = {"at equal work", "to the target", "to convergence"};
    char interval[64] = "from one round";
    if (isfinite(best->speedup.low))
        be_format(interval, sizeof interval, "95%% interval %.2f to %.2f", best->speedup.low,
                  best->speedup.high);
    add(text,
        "The %s setting %s, %s, is %.2f times as fast as %s %s (%s%s), with %s %.4g against %.4g.",
        best->speedup.low > 1 ? "recommended" : "most promising",
        summary->comparison == BE_AT_EQUAL_QUALITY ? "that always reaches the target"
                                                   : "within the tolerance",
        best->configuration->options, best->speedup.mean, baseline_name(record),
        MEASURES[summary->comparison], interval,
        best->speedup.low <= 1 ? ", so perhaps no faster" : "",
        be_measure_title(record->work.quality_name), best->quality.mean,
        summary->standings.items[0].quality.mean);
}

static void mark_ties(const be_summary *summary, const be_standing *best, char *text) {
    size_t ties = 0, repeats = best->runs; /* The baseline may have run more often. */
    for (size_t i = 0; i < summary->standings.count; i++) {
        be_standing *one = &summary->standings.items[i];
        one->is_tied = one != best && one->is_within_tolerance && overlap(one, best);
        ties += one->is_tied;
        repeats = one->is_tied && one->runs < repeats ? one->runs : repeats;
    }
    if (!isfinite(best->speedup.low))
        add(text, " One round cannot tell settings apart; give more --repeats.");
    else if (ties > 0)
        add(text,
            " These %zu repeats cannot tell its speed apart from that of %zu other setting%s.",
            repeats, ties, be_plural(ties));
}

static void recommend(const be_record *record, const be_summary *summary, char *text) {
    be_standing *best = find_best(summary, NULL);
    if (!best) {
        summary->standings.items[0].is_recommended = true;
        add(text, "No setting that stays within the tolerance is faster than %s.",
            baseline_name(record));
        mark_ties(summary, summary->standings.items, text);
        return;
    }
    be_standing *deterministic = best->is_deterministic ? NULL : find_best(summary, best);
    best = deterministic ? deterministic : best;
    best->is_recommended = true;
    describe_best(record, summary, best, text);
    mark_ties(summary, best, text);
    if (deterministic)
        add(text, " Among those it is preferred because it is deterministic.");
}

be_status be_recommend(be_arena *arena, const be_record *record, be_summary *summary) {
    be_verdict verdict = summary->standings.items[0].verdict;
    char text[TEXT_SIZE] = "";
    if (verdict == BE_VERDICT_OK)
        recommend(record, summary, text);
    else
        add(text, "No speed-up can be given, since the baseline itself %s.",
            verdict == BE_VERDICT_MISSED     ? "missed the target"
            : verdict == BE_VERDICT_DIVERGED ? "diverged"
                                             : "has not run");
    for (size_t i = 0; i < record->untrained.count; i++) {
        const be_reference *one = &record->untrained.items[i];
        if (be_reaches_level(record, summary, one->quality)) {
            add(text, " That quality needs no training: %s has %.4g.", one->name, one->quality);
            break;
        }
    }
    return be_arena_text(arena, text, &summary->conclusion);
}
