/* MAP, P@20 and the bull's-eye score. An item that is a query counts as relevant to itself. */
#include "base/number.h"
#include "rerank/steps.h"

#include <math.h>

enum { MAP, P20, BULLSEYE, JUDGED, SUMS };

typedef struct judging {
    be_lists lists;
    const uint32_t *query_classes, *item_classes;
    uint32_t *sizes;
} judging;

/* The positions of the next few of a class's items, found with no branch on them. */
static size_t find_hits(const judging *job, const uint32_t *list, size_t first, size_t end,
                        uint32_t class, uint32_t *positions) {
    size_t count = 0;
    for (size_t position = first; position < end; position++) {
        positions[count] = (uint32_t)position;
        count += job->item_classes[list[position]] == class;
    }
    return count;
}

static void add_query(const judging *job, size_t query, double *sums) {
    enum { STRIDE = 64 };
    uint32_t class = job->query_classes[query], positions[STRIDE] = {0};
    size_t length = job->lists.length, size = class < job->lists.items ? job->sizes[class] : 0;
    size_t hits = 0, in_twenty = 0, in_bullseye = 0;
    double precisions = 0;
    if (size == 0)
        return;
    for (size_t first = 0; first < length && hits < size; first += STRIDE) {
        size_t count = find_hits(job, job->lists.entries + query * length, first,
                                 be_min(first + STRIDE, length), class, positions);
        for (size_t i = 0; i < count; i++) {
            precisions += (double)(uint32_t)++hits / (positions[i] + 1);
            in_twenty += positions[i] < 20;
            in_bullseye += positions[i] < 2 * size;
        }
    }
    sums[MAP] += precisions / (double)be_min(length, size);
    sums[P20] += (double)in_twenty / (double)be_min(length, 20);
    sums[BULLSEYE] += (double)in_bullseye / (double)size;
    sums[JUDGED]++;
}

static be_status add_queries(size_t first, size_t end, double *sums, void *user) {
    for (size_t query = first; query < end; query++)
        add_query(user, query, sums);
    return BE_OK;
}

be_status be_measure_retrieval(be_lists lists, const uint32_t *query_classes,
                               const uint32_t *item_classes, be_team *team,
                               be_retrieval_quality *quality) {
    *quality = (be_retrieval_quality){NAN, NAN, NAN};
    if (!query_classes || !item_classes)
        return BE_OK;
    judging job = {lists, query_classes, item_classes, NULL};
    BE_TRY(BE_NEW(job.sizes, lists.items));
    for (size_t i = 0; i < lists.items; i++)
        job.sizes[item_classes[i]]++;
    double sums[SUMS];
    be_status status = be_parallel_reduce(team, lists.queries, SUMS, add_queries, &job, sums);
    if (status == BE_OK && sums[JUDGED] > 0)
        *quality = (be_retrieval_quality){sums[MAP] / sums[JUDGED], sums[P20] / sums[JUDGED],
                                          sums[BULLSEYE] / sums[JUDGED]};
    free(job.sizes);
    return status;
}

void be_warn_if_worse(be_retrieval_quality before, be_retrieval_quality after) {
    const struct {
        const char *name;
        double before, after;
    } measures[] = {{"MAP", before.map, after.map},
                    {"P@20", before.p20, after.p20},
                    {"the bull's-eye score", before.bullseye, after.bullseye}};
    char fallen[BE_MESSAGE_SIZE];
    size_t length = 0;
    for (size_t i = 0; i < BE_COUNT(measures); i++)
        if (round(1e4 * measures[i].after) < round(1e4 * measures[i].before))
            length += be_format(fallen + length, sizeof fallen - length, "%s%s from %.4f to %.4f",
                                length > 0 ? ", " : "", measures[i].name, measures[i].before,
                                measures[i].after);
    if (length > 0)
        be_note("warning: re-ranking made the lists worse: %s; try another --method, or "
                "--neighbors below the size of a class",
                fallen);
}
