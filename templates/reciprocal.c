/* Re-ranking with an update step of your own: two items come closer the higher each ranks the
 * other.
 *
 *     reciprocal INPUT LISTS [NAMES CLASSES]
 *
 * The library does the rest: the first lists, symmetry, sorting, threads and the measures. */
#include <besteffort/besteffort.h>

#include <stdio.h>

enum { DEPTH = 40 };

static size_t position_of(const be_ranking *ranking, size_t list, size_t item) {
    size_t position = 0;
    while (position < DEPTH && position < be_ranking_length(ranking) &&
           be_ranking_list(ranking, list)[position] != item)
        position++;
    return position;
}

static be_status update(const be_ranking *ranking, size_t iteration, size_t query, float *distances,
                        void *user) {
    (void)iteration;
    (void)user;
    const uint32_t *list = be_ranking_list(ranking, query);
    for (size_t position = 0; position < be_ranking_length(ranking); position++)
        distances[position] =
            (float)(position +
                    (position < DEPTH ? position_of(ranking, list[position], query) : DEPTH));
    return BE_OK;
}

typedef struct job {
    be_team *team;
    be_collection *collection;
    be_rerank_input *input;
    be_reranking *result;
} job;

static be_status rerank(job *self, int argc, char **argv) {
    if (argc != 3 && argc != 5)
        return be_fail(BE_ERROR_ARGUMENT, "usage: reciprocal INPUT LISTS [NAMES CLASSES]");
    be_samples_recipe file = {.size = sizeof file, .path = argv[1]};
    BE_TRY(be_team_create(BE_BACKEND_TBB, 0, &self->team));
    BE_TRY(be_collection_read(argc == 5 ? argv[3] : NULL, argc == 5 ? argv[4] : NULL,
                              &self->collection));
    BE_TRY(be_rerank_input_read(&file, BE_INPUT_AUTO, self->collection, self->team, &self->input));
    be_rerank_options options = {.size = sizeof options,
                                 .method = BE_RERANK_OWN,
                                 .update = update,
                                 .iterations = 2,
                                 .classes = self->collection->classes};
    BE_TRY(be_rerank((const be_rerank_input *[]){self->input}, 1, &options, self->team,
                     &self->result));
    if (options.classes)
        printf("MAP %.4f before, %.4f after\n", self->result->before.map, self->result->after.map);
    return be_ranking_write_lists(self->result->ranking, self->team, 0, argv[2]);
}

int main(int argc, char **argv) {
    job self = {0};
    be_status status = rerank(&self, argc, argv);
    if (status != BE_OK)
        fprintf(stderr, "reciprocal: %s\n", be_last_error());
    be_reranking_destroy(self.result);
    be_rerank_input_destroy(self.input);
    be_collection_destroy(self.collection);
    be_team_destroy(self.team);
    return status == BE_OK ? 0 : 1;
}
