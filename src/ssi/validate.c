#include "ssi/validate.h"

#include "ssi/basic.h"

/* A group's vectors take at most this share of the model's memory. */
enum { MODEL_SHARE = 4, FEWEST_DOCUMENTS = 256 };

/* `places` holds, for each document, one past its latest place in validator->documents. */
static void form_groups(be_validator *self, size_t limit, uint32_t *places) {
    size_t listed = 0;
    be_triple_group *group = self->groups;
    for (size_t i = 0; i < self->count; i++) {
        if (listed - group->first_document + 3 > limit)
            *++group = (be_triple_group){i, listed};
        be_triple *triple = &self->triples[i];
        uint32_t *members[] = {&triple->query, &triple->relevant, &triple->random};
        for (size_t m = 0; m < BE_COUNT(members); m++) {
            uint32_t document = *members[m];
            if (places[document] <= group->first_document) {
                self->documents[listed++] = document;
                places[document] = (uint32_t)listed;
            }
            *members[m] = places[document] - 1 - (uint32_t)group->first_document;
        }
        self->most_documents = be_max(self->most_documents, listed - group->first_document);
    }
    *++group = (be_triple_group){self->count, listed};
    self->group_count = (size_t)(group - self->groups);
}

/* Also numbers the queries apart from the documents, as be_embed_fn has them. */
static be_status score_signals(be_validator *self, const be_full *full) {
    float *scratch;
    BE_TRY(BE_NEW(scratch, full->task.words));
    be_matcher matcher = be_matcher_make(&full->task, scratch);
    for (size_t i = 0; i < self->count; i++) {
        be_triple *triple = &self->triples[i];
        self->exact_margins[i] =
            be_full_pair_signals(full, &matcher, triple->query, triple->relevant) -
            be_full_pair_signals(full, &matcher, triple->query, triple->random);
        triple->query += (uint32_t)full->task.corpus->documents;
    }
    free(scratch);
    return BE_OK;
}

be_status be_validator_create(be_validator *validator, const be_ssi_task *task, const be_full *full,
                              const be_links *held_out) {
    validator->parts = task->columns / BE_BLOCK;
    BE_TRY(BE_NEW(validator->triples, BE_TEST_TRIPLES));
    BE_TRY(be_draw_test_triples(task->corpus, held_out, BE_DEFAULT_SEED, validator->triples,
                                &validator->count));
    validator->embed = full ? be_full_embed : be_basic_embed;
    BE_TRY(BE_NEW(validator->exact_margins, validator->count));
    if (full)
        BE_TRY(score_signals(validator, full));
    BE_TRY(BE_NEW(validator->documents, 3 * validator->count));
    BE_TRY(BE_NEW(validator->groups, 3 * validator->count / (FEWEST_DOCUMENTS - 2) + 2));
    uint32_t *places;
    BE_TRY(BE_NEW(places, (full ? 2 : 1) * task->corpus->documents));
    form_groups(validator, be_max(task->words / MODEL_SHARE, FEWEST_DOCUMENTS), places);
    free(places);
    /* A rank touches only its own columns. */
    validator->vectors =
        be_allocate_untouched(validator->most_documents * task->columns, sizeof(float));
    if (!validator->vectors)
        return BE_ERROR_MEMORY;
    return BE_NEW(validator->margins, validator->parts * validator->count);
}

void be_validator_destroy(be_validator *validator) {
    free(validator->triples);
    free(validator->exact_margins);
    free(validator->documents);
    free(validator->groups);
    free(validator->vectors);
    free(validator->margins);
}

static be_status measure_parts(const be_view *view, void *results, void *user) {
    const be_validator *self = user;
    const be_ssi_task *task = view->user;
    size_t columns = view->tables[0].columns, parts = view->end_part - view->first_part;
    float *vectors = self->vectors + view->tables[0].first_column * self->most_documents;
    float difference[BE_SSI_MAX_DIMENSIONS], margins[BE_SSI_MAX_DIMENSIONS / BE_BLOCK];
    for (const be_triple_group *group = self->groups; group < self->groups + self->group_count;
         group++) {
        self->embed(view, self->documents + group->first_document,
                    group[1].first_document - group->first_document, vectors);
        for (size_t i = group->first_triple; i < group[1].first_triple; i++) {
            be_triple triple = self->triples[i];
            task->kernels->block_margins(margins, difference, vectors + triple.query * columns,
                                         vectors + triple.relevant * columns,
                                         vectors + triple.random * columns, parts);
            for (size_t part = 0; part < parts; part++)
                ((float *)results)[part * self->count + i] = margins[part];
        }
    }
    return BE_OK;
}

static be_status count_wins(size_t first, size_t end, double *wins, void *user) {
    const be_validator *self = user;
    for (size_t i = first; i < end; i++) {
        float margin = self->exact_margins[i];
        for (size_t part = 0; part < self->parts; part++)
            margin += self->margins[part * self->count + i];
        *wins += margin > 0;
    }
    return BE_OK;
}

be_status be_validate(be_validator *validator, be_run *run, double *accuracy) {
    double wins;
    BE_TRY(be_parallel_gather(run, measure_parts, validator, validator->margins,
                              validator->count * sizeof(float)));
    BE_TRY(be_parallel_reduce(be_run_team(run), validator->count, 1, count_wins, validator, &wins));
    *accuracy = 100 * wins / (double)validator->count;
    return BE_OK;
}
