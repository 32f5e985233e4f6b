/* A draft's terms before they are numbered: its columns, grouped by their stems. */
#ifndef BE_CORPUS_CANDIDATES_H
#define BE_CORPUS_CANDIDATES_H

#include "corpus/draft.h"

typedef struct be_candidate {
    const char *term, *spelling;
    uint64_t total;           /* Its count in texts; 0 in a matrix. */
    uint32_t frequency;       /* The texts or rows that have it. */
    uint32_t match_frequency; /* The documents whose text or title has it. */
    uint32_t number;          /* Its place before any sorting, to which the draft's maps lead. */
} be_candidate;

/* Start from zero, and free `array`. Those that only titles have come last. */
typedef struct be_candidates {
    be_candidate *array;
    size_t count, from_bodies;
} be_candidates;

/* Reads the titles' words, stems each distinct word once, and counts the frequencies. */
be_status be_candidates_find(be_draft *draft, be_team *team, be_candidates *candidates);

/* Sends the draft's numberings and title words on through another map. */
void be_draft_remap(be_draft *draft, const uint32_t *map);

#endif
