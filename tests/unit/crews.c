/* Owners who share a shard give the bytes of one owner, and do each piece of work once. */
#include "many_cpus.h"
#include "store/container.h"
#include "toy.h"

static const size_t OWNERS[] = {2, 5, 6, 16};
static be_step_fn *toy_draw;
static atomic_size_t draws;

static be_status count_draw(const be_view *view, be_iteration *iteration) {
    draws++;
    return toy_draw(view, iteration);
}

START_TEST(shared_iterations_are_drawn_by_at_most_two_shards) {
    be_algorithm toy = toy_algorithm();
    toy_draw = toy.draw;
    toy.draw = count_draw;
    const char *flags = "--batch 40 --drop-share 0.2 --drop-settled 2";
    toy_result expected = toy_train(&toy, options_from("%s --threads 1", flags));
    toy.sharing = BE_SHARE_ITERATIONS;
    for (size_t i = 0; i < BE_COUNT(OWNERS); i++) {
        draws = 0;
        toy_result got = toy_train(&toy, options_from("%s --threads %zu --backend %s", flags,
                                                      OWNERS[i], _i ? "openmp" : "tbb"));
        ASSERT_SAME_MODEL(got, expected);
        ck_assert_uint_eq(got.progress.workers, OWNERS[i]);
        ck_assert_uint_le(draws, 2 * got.progress.iterations);
    }
}
END_TEST

enum { TASKS = 9 };

typedef struct meeting {
    atomic_size_t arrivals, runs[TASKS];
    const void *step_scratch;
    bool fails;
} meeting;

/* No task ends before a second has begun, so this passes only if a helper comes. */
static be_status meet(const be_view *view, size_t index, void *user) {
    meeting *self = user;
    self->arrivals++;
    await(&self->arrivals, 2);
    self->runs[index] += self->arrivals >= 2 && view->scratch != self->step_scratch;
    *(size_t *)view->scratch = index;
    pause_microseconds(200);
    if (*(size_t *)view->scratch != index)
        return be_fail(BE_ERROR_CALLBACK, "the scratch is shared");
    return self->fails && index == 4 ? be_fail(BE_ERROR_CALLBACK, "task 4 broke") : BE_OK;
}

static be_status call_meeting(const be_view *view, be_iteration *const *iterations, size_t count) {
    (void)iterations, (void)count;
    ((meeting *)view->user)->step_scratch = view->scratch;
    return be_share_out(view, TASKS, meet, view->user);
}

START_TEST(tasks_run_once_each_and_together_and_their_failure_is_passed_on) {
    meeting self = {.fails = _i};
    be_algorithm algorithm = {.size = sizeof algorithm,
                              .user = &self,
                              .items = 1,
                              .tables = {{.rows = 1, .columns = 1}},
                              .scratch_size = 1,
                              .task_scratch_size = sizeof(size_t),
                              .sharing = BE_SHARE_STEPS,
                              .write = call_meeting};
    be_options options = options_from("--threads 3");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ck_assert_ptr_null(be_run_view(run));
    if (self.fails)
        ASSERT_FAILS(be_parallel_iterate(run), BE_ERROR_CALLBACK, "task 4 broke");
    else
        ASSERT_OK(be_parallel_iterate(run));
    for (size_t task = 0; !self.fails && task < TASKS; task++)
        ck_assert_uint_eq(self.runs[task], 1);
    be_run_destroy(run);
}
END_TEST

enum { DOCUMENTS = 60, WORDS_A_DOCUMENT = 120, LINKS = 600, COLUMNS = 300 };

static be_corpus *random_corpus(void) {
    static size_t starts[DOCUMENTS + 1];
    static uint32_t indices[DOCUMENTS * WORDS_A_DOCUMENT];
    static float values[BE_COUNT(indices)];
    static be_link links[LINKS];
    be_random random = be_random_stream(3, 0);
    for (size_t i = 0; i < BE_COUNT(indices); i++) {
        starts[i / WORDS_A_DOCUMENT + 1] = i + 1;
        indices[i] = (uint32_t)(2 * (i % WORDS_A_DOCUMENT) + be_random_below(&random, 2));
        values[i] = 0.1F + (float)be_random_unit(&random);
    }
    for (uint32_t i = 0; i < LINKS; i++)
        links[i] = (be_link){i % DOCUMENTS, (i + 1 + i / DOCUMENTS) % DOCUMENTS};
    be_corpus *corpus;
    be_corpus_arrays arrays = {.size = sizeof arrays,
                               .documents = DOCUMENTS,
                               .columns = COLUMNS,
                               .starts = starts,
                               .indices = indices,
                               .values = values,
                               .links = links,
                               .link_count = LINKS};
    ASSERT_OK(be_corpus_create(&arrays, NULL, &corpus));
    return corpus;
}

/* The checkpoint has the weights as they are, where a model may be an earlier and better one. */
static be_buffer weights_in(const char *path) {
    be_container *file;
    const void *weights;
    size_t size;
    be_buffer copy = {0};
    ASSERT_OK(be_container_open(path, BE_KIND_CHECKPOINT, &file));
    ASSERT_OK(be_container_section(file, "table.0", 1, &weights, &size));
    ASSERT_OK(be_buffer_append(&copy, weights, size));
    be_container_close(file);
    return copy;
}

static be_progress train_subject(int subject, size_t owners) {
    be_options options =
        options_from("--threads %zu --epochs 1 --checkpoint c --batch %d --drop-share %g", owners,
                     subject == 2 ? 2 : 64, subject == 1 ? 0.95 : 0.5);
    be_corpus *corpus = random_corpus();
    be_progress progress;
    if (subject > 0) {
        be_ssi_options ssi;
        be_ssi_options_init(&ssi, sizeof ssi);
        ssi.variant = subject == 1 ? BE_SSI_BASIC : BE_SSI_FULL;
        ssi.dimensions = 36;
        be_ssi_model *model;
        ASSERT_OK(be_ssi_train(corpus, &ssi, &options, &model));
        progress = *be_ssi_model_progress(model);
        be_ssi_model_destroy(model);
    } else {
        static float values[LINKS * 4];
        static uint32_t labels[LINKS];
        for (size_t i = 0; i < BE_COUNT(values); i++) {
            size_t label = labels[i / 4] = i / 4 % 2;
            values[i] = (float)(label + i * i % 17) / 8;
        }
        be_samples samples = {.size = sizeof samples,
                              .count = LINKS,
                              .features = 4,
                              .values = values,
                              .classes = 2,
                              .class_names = (const char *[]){"a", "b"},
                              .labels = labels};
        be_glvq_model *model;
        ASSERT_OK(be_glvq_train(&samples,
                                &(be_glvq_options){sizeof(be_glvq_options), .prototypes = 20},
                                &options, &model));
        progress = *be_glvq_model_progress(model);
        be_glvq_model_destroy(model);
    }
    be_corpus_close(corpus);
    return progress;
}

START_TEST(glvq_and_both_variants_of_ssi_give_the_bytes_of_one_owner) {
    be_progress expected = train_subject(_i, 1);
    be_buffer expected_weights = weights_in("c");
    ck_assert_uint_gt(expected.conflicts, 0);
    for (size_t i = 1; i < BE_COUNT(OWNERS); i++) {
        be_progress got = train_subject(_i, OWNERS[i]);
        be_buffer weights = weights_in("c");
        ASSERT_SAME_BYTES(weights.data, expected_weights.data, weights.size);
        ck_assert_uint_eq(got.workers, OWNERS[i]);
        ck_assert_uint_eq(got.conflicts, expected.conflicts);
        ASSERT_SAME_BYTES(got.counters, expected.counters, sizeof got.counters);
        be_buffer_free(&weights);
    }
    be_buffer_free(&expected_weights);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, shared_iterations_are_drawn_by_at_most_two_shards, 0, 2);
    tcase_add_loop_test(tests, tasks_run_once_each_and_together_and_their_failure_is_passed_on, 0,
                        2);
    tcase_add_loop_test(tests, glvq_and_both_variants_of_ssi_give_the_bytes_of_one_owner, 0, 3);
}
