/* Walks the lists of counts. */
#include "base/hash.h"
#include "ssi/count_lists.h"

enum { TERMS_A_TASK = 64 };

uint32_t be_count_list_checksum(const be_count_lists *lists, size_t term) {
    return (uint32_t)XXH3_64bits(lists->bytes + be_list_start(lists, term),
                                 be_list_start(lists, term + 1) - be_list_start(lists, term));
}

static inline uint32_t take_number(const unsigned char **at, const unsigned char *end) {
    uint32_t number = 0;
    for (unsigned shift = 0; *at < end && shift < 32; shift += 7) {
        unsigned char byte = *(*at)++;
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

typedef struct cursor {
    const unsigned char *at, *end;
    size_t document;
    uint32_t times;
} cursor;

static cursor open_list(const be_count_lists *lists, uint32_t term) {
    return (cursor){lists->bytes + be_list_start(lists, term),
                    lists->bytes + be_list_start(lists, term + 1), SIZE_MAX, 0};
}

static inline bool advance(cursor *self) {
    const unsigned char *at = self->at;
    uint32_t code;
    /* Most entries have one byte for each number, and need no branch on whether both come. */
    if (self->end - at > 1 && (at[0] | (at[1] & -(at[0] & 1))) < 0x80) {
        code = at[0];
        self->times = 1 + ((at[1] - 1U) & -(code & 1));
        self->at += 1 + (code & 1);
    } else if (at < self->end) {
        code = take_number(&self->at, self->end);
        self->times = code & 1 ? take_number(&self->at, self->end) : 1;
    } else {
        return false;
    }
    self->document += 1 + code / 2;
    return true;
}

bool be_terms_meet(const be_count_lists *lists, uint32_t term, uint32_t other) {
    cursor a = open_list(lists, term), b = open_list(lists, other);
    bool goes_on = advance(&a) && advance(&b);
    while (goes_on && a.document != b.document)
        goes_on = advance(a.document < b.document ? &a : &b);
    return goes_on;
}

typedef struct skipping {
    const be_count_lists *lists;
    size_t terms;
} skipping;

static be_status mark_skips(size_t task, size_t worker, void *user) {
    (void)worker;
    const skipping *job = user;
    const be_count_lists *lists = job->lists;
    for (size_t term = task * TERMS_A_TASK; term < be_min((task + 1) * TERMS_A_TASK, job->terms);
         term++) {
        cursor entry = open_list(lists, (uint32_t)term);
        for (size_t skip = be_list_start(lists, term) / BE_BYTES_A_SKIP + 1;
             skip * BE_BYTES_A_SKIP < be_list_start(lists, term + 1); skip++) {
            const unsigned char *mark = lists->bytes + skip * BE_BYTES_A_SKIP;
            while (entry.at < mark)
                advance(&entry);
            ((be_skip *)lists->skips)[skip] =
                (be_skip){(uint32_t)(entry.document + 1), (uint32_t)(entry.at - mark)};
        }
    }
    return BE_OK;
}

be_status be_count_lists_add_skips(be_count_lists *lists, size_t terms, be_team *team) {
    BE_TRY(BE_NEW(lists->skips, be_skip_count(lists, terms)));
    return be_parallel_for(team, be_divide_up(terms, TERMS_A_TASK), mark_skips,
                           &(skipping){lists, terms});
}

/* Starts at the last skip that passes over nothing from `document` on. */
static cursor open_list_near(const be_count_lists *lists, uint32_t term, size_t document) {
    cursor entry = open_list(lists, term);
    size_t start = be_list_start(lists, term), end = be_list_start(lists, term + 1);
    size_t low = start / BE_BYTES_A_SKIP, high = be_divide_up(end, BE_BYTES_A_SKIP);
    while (lists->skips && low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(lists->skips[middle].next_document <= document ? &low : &high) = middle;
    }
    if (lists->skips && low * BE_BYTES_A_SKIP > start) {
        entry.at = lists->bytes + be_min(low * BE_BYTES_A_SKIP + lists->skips[low].overhang, end);
        entry.document = (size_t)lists->skips[low].next_document - 1;
    }
    return entry;
}

static inline void add_list(const be_count_lists *lists, uint32_t term, float weight,
                            bool saturates, be_score_range range) {
    const float *norms = lists->norms;
    for (cursor entry = open_list_near(lists, term, range.first);
         advance(&entry) && entry.document < range.first + range.count;) {
        if (entry.document < range.first)
            continue;
        float norm = norms[entry.document], times = (float)entry.times;
        range.scores[entry.document - range.first] +=
            weight * (saturates ? times / (times + norm) : norm);
    }
}

void be_add_bm25(const be_count_lists *lists, uint32_t term, float weight, be_score_range range) {
    add_list(lists, term, weight, true, range);
}

void be_add_matches(const be_count_lists *lists, uint32_t term, float weight,
                    be_score_range range) {
    add_list(lists, term, weight, false, range);
}
