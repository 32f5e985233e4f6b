#include "corpus/candidates.h"

#include <stdalign.h>
#include <string.h>

enum { WORDS_A_TASK = 4096, DOCUMENTS_A_TASK = 128, AHEAD = 12 };

typedef struct sighting {
    uint32_t latest; /* The last document to have had it, plus one. */
    uint32_t in_texts, in_titles_alone;
} sighting;

typedef struct worker_state {
    alignas(BE_APART) be_stemmer stemmer;
    be_buffer record;
    sighting *sightings; /* By candidate. */
} worker_state;

typedef struct finder {
    be_draft *draft;
    be_candidates *candidates;
    worker_state *workers;
    size_t columns;
    be_strings *stems; /* For each task, its words' terms; empty where a word is its own. */
    size_t tasks;
    uint32_t *map; /* By column: the column that spells its term, and then its candidate. */
} finder;

static be_status take_title_words(const be_token *tokens, size_t count, void *user) {
    be_draft *draft = user;
    for (size_t i = 0; i < count; i++) {
        const char *word = be_token_text(&tokens[i]);
        uint32_t column;
        BE_TRY(be_lexicon_intern(&draft->columns, word, strlen(word), &column));
        BE_TRY(be_buffer_append(&draft->title_words, &column, sizeof column));
    }
    return BE_OK;
}

static be_status read_titles(be_draft *draft) {
    BE_TRY(be_buffer_reserve(&draft->title_words, 0));
    BE_TRY(be_buffer_append(&draft->title_starts, &(size_t){0}, sizeof(size_t)));
    for (size_t document = 0; document < draft->titles.count; document++) {
        bool is_untitled = ((const bool *)draft->are_untitled.data)[document];
        const char *title = is_untitled ? "" : be_strings_get(&draft->titles, document);
        BE_TRY(be_tokenize(draft->rules->folding, title, strlen(title), take_title_words, draft));
        size_t end = draft->title_words.size / sizeof(uint32_t);
        BE_TRY(be_buffer_append(&draft->title_starts, &end, sizeof end));
    }
    return BE_OK;
}

static be_status stem_words(size_t task, size_t worker, void *user) {
    const finder *self = user;
    size_t end = be_min((task + 1) * WORDS_A_TASK, self->columns);
    for (size_t column = task * WORDS_A_TASK; column < end; column++) {
        const char *word = be_strings_get(&self->draft->columns.strings, column);
        be_text term;
        BE_TRY(be_make_term(self->draft->rules, word, &self->workers[worker].stemmer, &term));
        BE_TRY(be_strings_add(&self->stems[task], term.data,
                              strcmp(term.data, word) == 0 ? 0 : term.length));
    }
    return BE_OK;
}

static const char *stem_of(const finder *self, size_t column) {
    return be_strings_get(&self->stems[column / WORDS_A_TASK], column % WORDS_A_TASK);
}

/* Stems join the words' own lexicon, so a word that is its own stem costs no look-up. */
static be_status stem_columns(finder *self, be_team *team) {
    self->columns = self->draft->columns.strings.count;
    BE_TRY(BE_NEW(self->map, self->columns));
    BE_TRY(BE_NEW(self->stems, be_divide_up(self->columns, WORDS_A_TASK)));
    self->tasks = be_divide_up(self->columns, WORDS_A_TASK);
    BE_TRY(be_parallel_for(team, self->tasks, stem_words, self));
    for (uint32_t column = 0; column < self->columns; column++) {
        const char *ahead = stem_of(self, be_min(column + AHEAD, self->columns - 1));
        be_lexicon_prefetch(&self->draft->columns, be_key_of(ahead, strlen(ahead)));
        const char *term = stem_of(self, column);
        self->map[column] = column;
        if (term[0] != '\0')
            BE_TRY(
                be_lexicon_intern(&self->draft->columns, term, strlen(term), &self->map[column]));
    }
    return BE_OK;
}

/* `most` is the amount of the candidate's spelling so far. */
static void join(be_candidate *one, uint64_t *most, const char *word, uint64_t amount,
                 bool is_count) {
    if (!one->spelling || amount > *most || (amount == *most && strcmp(word, one->spelling) < 0)) {
        one->spelling = word;
        *most = amount;
    }
    /* A matrix does not say how its columns overlap, so the most frequent stands for them all. */
    if (is_count)
        one->total += amount;
    else
        one->frequency = (uint32_t)*most;
}

static be_status group_columns(finder *self) {
    const be_draft *draft = self->draft;
    const be_strings *words = &draft->columns.strings;
    be_candidates *all = self->candidates;
    BE_TRY(BE_NEW(all->array, self->columns));
    struct {
        uint64_t most;
        be_candidate *candidate;
    } * groups;
    BE_TRY(BE_NEW(groups, words->count));
    size_t from_bodies = draft->amounts.size / sizeof(uint64_t);
    for (size_t column = 0; column < self->columns; column++) {
        uint32_t stem = self->map[column];
        if (!groups[stem].candidate) {
            groups[stem].candidate = &all->array[all->count];
            *groups[stem].candidate = (be_candidate){.term = be_strings_get(words, stem),
                                                     .number = (uint32_t)all->count++};
            all->from_bodies += column < from_bodies;
        }
        join(groups[stem].candidate, &groups[stem].most, be_strings_get(words, column),
             column < from_bodies ? ((const uint64_t *)draft->amounts.data)[column] : 0,
             draft->has_texts);
        self->map[column] = groups[stem].candidate->number;
    }
    free(groups);
    return BE_OK;
}

static void remap(uint32_t *numbers, size_t count, const uint32_t *map) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = map[numbers[i]];
}

void be_draft_remap(be_draft *draft, const uint32_t *map) {
    for (size_t i = 0; i < BE_COUNT(draft->numberings); i++)
        remap(draft->numberings[i].map, draft->numberings[i].count, map);
    remap(draft->title_words.data, draft->title_words.size / sizeof(uint32_t), map);
}

static be_status survey_documents(size_t task, size_t worker, void *user) {
    const finder *self = user;
    const be_draft *draft = self->draft;
    worker_state *mine = &self->workers[worker];
    if (!mine->sightings)
        BE_TRY(BE_NEW(mine->sightings, self->candidates->count));
    size_t end = be_min((task + 1) * DOCUMENTS_A_TASK, draft->titles.count);
    for (size_t document = task * DOCUMENTS_A_TASK; document < end; document++) {
        BE_TRY(be_draft_read_text(draft, document, &mine->record));
        const uint32_t *words = mine->record.data, mark = (uint32_t)document + 1;
        size_t length = ((const be_draft_document *)draft->documents.data)[document].length;
        for (size_t i = 0; i < length; i++) {
            sighting *seen = &mine->sightings[words[i]];
            seen->in_texts += seen->latest != mark;
            seen->latest = mark;
        }
        be_numbers title = be_draft_title_words(draft, document);
        for (size_t i = 0; i < title.count; i++) {
            sighting *seen = &mine->sightings[title.values[i]];
            seen->in_titles_alone += seen->latest != mark;
            seen->latest = mark;
        }
    }
    return BE_OK;
}

/* A document with two forms of a word counts once, so this has to wait for the stems. */
static be_status count_frequencies(finder *self, be_team *team) {
    BE_TRY(be_parallel_for(team, be_divide_up(self->draft->titles.count, DOCUMENTS_A_TASK),
                           survey_documents, self));
    for (size_t worker = 0; worker < be_team_size(team); worker++) {
        const sighting *seen = self->workers[worker].sightings;
        for (size_t i = 0; seen && i < self->candidates->count; i++) {
            self->candidates->array[i].frequency += seen[i].in_texts;
            self->candidates->array[i].match_frequency +=
                seen[i].in_texts + seen[i].in_titles_alone;
        }
    }
    return BE_OK;
}

static be_status find(finder *self, be_team *team) {
    BE_TRY(read_titles(self->draft));
    BE_TRY(stem_columns(self, team));
    BE_TRY(group_columns(self));
    be_draft_remap(self->draft, self->map);
    return self->draft->has_texts ? count_frequencies(self, team) : BE_OK;
}

be_status be_candidates_find(be_draft *draft, be_team *team, be_candidates *candidates) {
    finder self = {.draft = draft, .candidates = candidates};
    BE_TRY(BE_NEW(self.workers, be_team_size(team)));
    be_status status = find(&self, team);
    for (size_t worker = 0; worker < be_team_size(team); worker++) {
        be_stemmer_free(&self.workers[worker].stemmer);
        be_buffer_free(&self.workers[worker].record);
        free(self.workers[worker].sightings);
    }
    for (size_t task = 0; task < self.tasks; task++)
        be_strings_free(&self.stems[task]);
    free(self.workers);
    free(self.stems);
    free(self.map);
    return status;
}
