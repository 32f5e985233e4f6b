/* TF-IDF, SSI's gradient and its measures, against their definitions. */
#include "ssi/basic.h"
#include "ssi/full.h"
#include "ssi/index.h"
#include "ssi/trainer.h"
#include "ssi/triples.h"
#include "support.h"

#include <math.h>
#include <stdio.h>

enum { DOCUMENTS = 60, WORDS = 26, DIMENSIONS = 12, COLUMNS = 16 };

static be_corpus *build(const char *input, const char *links) {
    be_corpus_recipe recipe = {
        .size = sizeof recipe, .inputs = &input, .input_count = 1, .links = links};
    be_corpus *corpus;
    ASSERT_OK(be_corpus_build(&recipe, NULL, "corpus"));
    ASSERT_OK(be_corpus_open("corpus", &corpus));
    return corpus;
}

static be_corpus *random_corpus(void) {
    FILE *documents = fopen("documents", "w"), *links = fopen("links", "w"),
         *test = fopen("test", "w");
    be_random random = be_random_stream(11, 0);
    for (int d = 0; d < DOCUMENTS; d++) {
        fprintf(documents, "{\"title\": \"d%d\", \"text\": \"", d);
        for (int i = 0; i < 12; i++)
            fprintf(documents, "w%c ", 'a' + (d / 3 + (int)be_random_below(&random, 8)) % WORDS);
        fprintf(documents, "\"}\n");
        fprintf(links, "d%d\td%d\nd%d\td%d\n", d, (d + 1) % DOCUMENTS, d, d / 10 * 10);
        if (d % 10 > 0 && d % 10 < 7)
            fprintf(test, "d%d\td%d\nd%d\td%d\n", d, d + 2, d, d + 3);
    }
    ck_assert(fclose(documents) == 0 && fclose(links) == 0 && fclose(test) == 0);
    be_corpus *corpus = build("documents", "links");
    ck_assert_uint_eq(be_corpus_words(corpus), WORDS);
    return corpus;
}

START_TEST(weights_are_tf_idf_of_length_one) {
    write_text("documents", "{\"title\": \"A\", \"text\": \"all two rare rare zz\"}\n"
                            "{\"title\": \"B\", \"text\": \"All two yy\"}\n"
                            "{\"title\": \"C\", \"text\": \"all\"}\n");
    be_corpus *corpus = build("documents", NULL);
    static const char *const RANKED[] = {"all", "two", "rare", "yy", "zz"};
    for (size_t word = 0; word < BE_COUNT(RANKED); word++)
        ck_assert_str_eq(be_corpus_word(corpus, word), RANKED[word]);
    double raw[] = {log(1.5), 2 * log(3), log(3)}, length = hypot(hypot(raw[0], raw[1]), raw[2]);
    be_document stored = be_corpus_document(corpus, 0);
    be_weigher weigher = {0};
    be_buffer storage = {0};
    be_terms typed;
    ASSERT_OK(be_weigher_create(&weigher, BE_COUNT(RANKED)));
    ASSERT_OK(be_weigh_text(be_corpus_dictionary(corpus), "ZZ rare, unknown two RARE", &weigher,
                            &storage, &typed));
    ck_assert(stored.length == 3 && typed.words.length == 3 &&
              be_corpus_document(corpus, 2).length == 0);
    ck_assert(stored.words[0] == 1 && stored.words[1] == 2 && stored.words[2] == 4);
    for (size_t i = 0; i < 3; i++) {
        ck_assert_double_eq_tol(stored.weights[i], raw[i] / length, 1e-6);
        ck_assert_double_eq_tol(typed.words.weights[i], raw[i] / length, 1e-6);
    }
    be_weigher_destroy(&weigher);
    be_buffer_free(&storage);
    be_corpus_close(corpus);
}
END_TEST

static be_step_fn *real_draw;
static size_t drawn[3];

static be_status watch_draw(const be_view *view, be_iteration *iteration) {
    BE_TRY(real_draw(view, iteration));
    memcpy(drawn, iteration->data, sizeof drawn);
    return BE_OK;
}

/* The hinge loss of the drawn triple. Words under `write` take their rows from `fixed`. */
static double loss(const be_corpus *corpus, const be_ssi_options *options, const double *moved,
                   const float *fixed) {
    double vectors[3][DIMENSIONS], margin = 0;
    for (size_t c = 0; c < DIMENSIONS; c++) {
        for (size_t role = 0; role < 3; role++) {
            be_document x = be_corpus_document(corpus, drawn[role]);
            vectors[role][c] = 0.1 * moved[(size_t)WORDS * COLUMNS + c];
            for (size_t i = 0; i < x.length; i++) {
                size_t place = (size_t)x.words[i] * COLUMNS + c;
                if (x.weights[i] >= options->drop_read)
                    vectors[role][c] +=
                        x.weights[i] *
                        (x.weights[i] >= options->drop_write ? moved[place] : fixed[place]);
            }
        }
        margin += vectors[0][c] * (vectors[1][c] - vectors[2][c]);
    }
    return fmax(0, 1 - margin);
}

static void check_step(const be_corpus *corpus, const be_ssi_options *options, const float *before,
                       const float *after) {
    double moved[(WORDS + 1) * COLUMNS];
    for (size_t i = 0; i < BE_COUNT(moved); i++)
        moved[i] = before[i];
    for (size_t i = 0; i < BE_COUNT(moved); i++) {
        moved[i] = before[i] + 1e-7;
        double above = loss(corpus, options, moved, before);
        moved[i] = before[i] - 1e-7;
        double gradient = (above - loss(corpus, options, moved, before)) / 2e-7;
        moved[i] = before[i];
        if (!(fabs(after[i] - before[i] + 0.25 * gradient) < 2e-6))
            ck_abort_msg("weight %zu moved by %g, against a gradient of %g", i,
                         (double)(after[i] - before[i]), gradient);
    }
}

START_TEST(a_step_follows_the_finite_difference_gradient) {
    be_corpus *corpus = random_corpus();
    be_ssi_options ssi = {
        .dimensions = DIMENSIONS, .drop_read = _i > 0 ? 0.2 : 0, .drop_write = _i > 1 ? 0.35 : 0};
    be_ssi_task basic;
    ASSERT_OK(be_ssi_task_create(&basic, corpus, corpus->links, &ssi));
    be_algorithm algorithm = be_basic_algorithm(&basic, 0.25);
    algorithm.epoch_length = 1;
    real_draw = algorithm.draw;
    algorithm.draw = watch_draw;
    be_options options = options_from("--mode sequential --rate 0.25");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    for (int step = 0; step < 80; step++) {
        float before[(WORDS + 1) * COLUMNS], after[(WORDS + 1) * COLUMNS];
        ASSERT_OK(be_run_read_table(run, 0, before));
        ASSERT_OK(be_parallel_iterate(run));
        ASSERT_OK(be_run_read_table(run, 0, after));
        check_step(corpus, &ssi, before, after);
    }
    uint64_t settled = be_run_progress(run)->settled;
    ck_assert_msg(settled > 0 && settled < 70, "both sides of the hinge must occur");
    be_run_destroy(run);
    be_ssi_task_destroy(&basic);
    be_corpus_close(corpus);
}
END_TEST

enum { FULL_VALUES = 2 * WORDS * COLUMNS, PARTS = COLUMNS / BE_BLOCK };
static be_group drawn_group;

static be_status watch_group(const be_view *view, be_iteration *iteration) {
    BE_TRY(real_draw(view, iteration));
    drawn_group = ((be_minibatch *)iteration->data)->group;
    return BE_OK;
}

static double full_score(const be_full *full, const double *weights, uint32_t query,
                         uint32_t document, bool is_target) {
    const be_corpus *corpus = full->task.corpus;
    be_terms q = be_corpus_terms(corpus, query);
    be_document d = be_corpus_document(corpus, document);
    double links_in = -(double)is_target, score = 0;
    for (size_t i = 0; i < corpus->links->count; i++)
        links_in += corpus->links->array[i].target == document;
    for (size_t c = 0; c < DIMENSIONS; c++) {
        double left = 0, right = 0;
        for (size_t i = 0; i < q.words.length; i++)
            left += q.scale * q.words.weights[i] *
                    weights[((size_t)WORDS + q.words.words[i]) * COLUMNS + c];
        for (size_t i = 0; i < d.length; i++)
            right += d.weights[i] * weights[(size_t)d.words[i] * COLUMNS + c];
        score += left * right;
    }
    return score + be_exact_score(full->signal_weights, be_overlap_of(corpus, q, 0, document),
                                  (float)log(1 + links_in));
}

/* How many times as likely a document is to be drawn as a negative as if all were uniform. */
static double relative_chance(const be_full *full, uint32_t document) {
    const be_links *links = full->task.links;
    double share = (double)full->grouping.popular / (double)full->grouping.negatives, links_in = 0;
    for (size_t i = 0; i < links->count; i++)
        links_in += links->array[i].target == document;
    return 1 - share + share * links_in * DOCUMENTS / (double)links->count;
}

static double group_loss(const be_full *full, const double *weights) {
    double sum = 0;
    for (size_t q = 0; q < drawn_group.query_count; q++) {
        uint32_t query = drawn_group.queries[q];
        double negatives = 0;
        for (size_t i = 0; i < full->grouping.negatives; i++) {
            uint32_t negative = drawn_group.negatives[i];
            if (negative != query && !be_links_contain(full->task.links, query, negative))
                negatives += exp(full_score(full, weights, query, negative, false)) /
                             relative_chance(full, negative);
        }
        for (size_t link = drawn_group.starts[q]; link < drawn_group.starts[q + 1]; link++)
            sum += log(1 + negatives / exp(full_score(full, weights, query,
                                                      drawn_group.targets[link], true)));
    }
    return sum;
}

static void check_block(const be_full *full, const float *before, const float *after, size_t block,
                        double sum_before, double sum_after) {
    double moved[FULL_VALUES], slopes[BE_BLOCK], sum = sum_before;
    for (size_t i = 0; i < FULL_VALUES; i++)
        moved[i] = before[i];
    for (size_t i = 0, place = block * BE_BLOCK; i < BE_BLOCK; i++, place++) {
        moved[place] += 1e-6;
        double above = group_loss(full, moved);
        moved[place] = before[place];
        slopes[i] = (above - group_loss(full, moved)) / 1e-6;
        sum += slopes[i] * slopes[i] / BE_BLOCK;
    }
    ck_assert_double_eq_tol(sum_after, sum, 1e-4 * (1 + sum));
    for (size_t i = 0, place = block * BE_BLOCK; i < BE_BLOCK; i++, place++)
        ck_assert_double_eq_tol(after[place] - before[place],
                                -0.5 * slopes[i] / sqrt(sum + BE_ADAGRAD_FLOOR), 1e-4);
}

START_TEST(a_group_takes_adagrads_step_on_its_softmax_loss) {
    be_corpus *corpus = random_corpus();
    be_full full = {0};
    ASSERT_OK(be_ssi_task_create(&full.task, corpus, corpus->links,
                                 &(be_ssi_options){.dimensions = DIMENSIONS}));
    ASSERT_OK(be_full_create(&full, false));
    full.task.most_uses = 200; /* So that the rows are written in several rounds. */
    if (_i == 1) {             /* As in a larger corpus. */
        full.grouping.run = 4;
        full.grouping.popular = 20;
    }
    be_algorithm algorithm = be_full_algorithm(&full, BE_MODE_SEQUENTIAL, 0.5);
    algorithm.epoch_length = 1;
    algorithm.default_patience = 0;
    real_draw = algorithm.draw;
    algorithm.draw = watch_group;
    be_options options = options_from("--mode sequential --rate 0.5");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    float values[2][FULL_VALUES], sums[2][2 * WORDS * PARTS];
    for (int step = 0; step < 4; step++) {
        ASSERT_OK(be_parallel_iterate(run));
        ASSERT_OK(be_run_read_table(run, 0, values[step % 2]));
        ASSERT_OK(be_run_read_table(run, 1, sums[step % 2]));
    }
    ck_assert(_i == 0 || drawn_group.query_count < drawn_group.links);
    for (size_t block = 0; block < BE_COUNT(sums[0]); block += 9)
        check_block(&full, values[0], values[1], block, sums[0][block], sums[1][block]);
    ck_assert(memcmp(values[0], values[1], sizeof values[0]) != 0);
    be_run_destroy(run);
    be_full_destroy(&full);
    be_ssi_task_destroy(&full.task);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(a_pass_deals_out_every_link_once) {
    be_corpus *corpus = random_corpus();
    be_ssi_task task = {.corpus = corpus, .links = corpus->links, .words = WORDS};
    be_grouping grouping;
    ASSERT_OK(be_grouping_create(&grouping, &task, false));
    grouping.run = 1 + 3 * (size_t)_i;
    bool is_dealt[DOCUMENTS][DOCUMENTS] = {{false}};
    size_t dealt = 0;
    for (size_t index = 0; index < grouping.groups; index++) {
        be_group *group = &drawn_group;
        be_group_draw(&grouping, 5, 1, index, &(be_random){index}, group);
        for (size_t q = 0; q < group->query_count; q++) {
            for (size_t link = group->starts[q]; link < group->starts[q + 1]; link++, dealt++) {
                ck_assert(be_links_contain(task.links, group->queries[q], group->targets[link]));
                ck_assert(!is_dealt[group->queries[q]][group->targets[link]]);
                is_dealt[group->queries[q]][group->targets[link]] = true;
            }
        }
    }
    ck_assert_uint_eq(dealt, task.links->count);
    free(grouping.popularity);
    be_corpus_close(corpus);
}
END_TEST

/* As 200 dimensions make the model large, the task then copies the heavy words. */
static be_progress train_dropping(const be_corpus *corpus, bool is_copied, float *values) {
    be_full full = {0};
    be_ssi_options ssi = {.variant = BE_SSI_FULL,
                          .dimensions = is_copied ? 200 : DIMENSIONS,
                          .drop_read = 0.2,
                          .drop_write = 0.35};
    ASSERT_OK(be_ssi_task_create(&full.task, corpus, corpus->links, &ssi));
    ck_assert(is_copied == (full.task.read.owned != NULL));
    full.task.dimensions = DIMENSIONS;
    full.task.columns = COLUMNS;
    ASSERT_OK(be_full_create(&full, false));
    be_algorithm algorithm = be_full_algorithm(&full, BE_MODE_LOCKSTEP, 0);
    algorithm.default_patience = 0;
    be_options options = options_from("--threads 2 --batch 2 --epochs 2");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_OK(be_run_converge(run));
    ASSERT_OK(be_run_read_table(run, 0, values));
    be_progress progress = *be_run_progress(run);
    be_run_destroy(run);
    be_full_destroy(&full);
    be_ssi_task_destroy(&full.task);
    return progress;
}

START_TEST(words_dropped_as_they_come_give_the_bytes_of_a_copy) {
    be_corpus *corpus = random_corpus();
    float got[FULL_VALUES], expected[FULL_VALUES];
    be_progress copied = train_dropping(corpus, true, expected);
    be_progress in_place = train_dropping(corpus, false, got);
    ASSERT_SAME_BYTES(got, expected, sizeof got);
    ASSERT_SAME_BYTES(in_place.counters, copied.counters, sizeof copied.counters);
    ck_assert(copied.counters[BE_READS_DROPPED] > 0 && in_place.conflicts == copied.conflicts);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(the_map_has_levelled_off_when_a_gain_is_small_beside_the_largest) {
    be_map_history history = {.gain = 0.01, .largest_gain = 0.08};
    be_ssi_trainer trainer = {.options.variant = BE_SSI_FULL, .history = &history};
    be_algorithm algorithm = {0};
    ck_assert(be_ssi_trainer_follow_map(&trainer, &(be_options){.target = NAN}, &algorithm));
    be_progress progress = {.best_epoch = 2, .iterations = 400};
    ck_assert(algorithm.converged(&progress, &trainer));
    ck_assert(!algorithm.converged(&(be_progress){.best_epoch = 2, .iterations = 128}, &trainer));
    history.gain = 0.02;
    ck_assert(!algorithm.converged(&progress, &trainer));
}
END_TEST

static double naive_score(const be_ssi_index *index, be_ssi_ranker ranker, size_t query,
                          size_t document) {
    if (ranker == BE_RANKER_MODEL)
        return be_ssi_score(index, query, document);
    const be_corpus *corpus = index->corpus;
    be_document q = be_corpus_document(corpus, query), d = be_corpus_document(corpus, document);
    double match = 0, links_in = 0;
    for (size_t i = 0; i < q.length; i++)
        for (size_t j = 0; j < d.length; j++)
            match += q.words[i] == d.words[j] ? (double)q.weights[i] * d.weights[j] : 0;
    for (size_t i = 0; i < corpus->links->count; i++)
        links_in += corpus->links->array[i].target == document;
    return ranker == BE_RANKER_TFIDF ? match : log(match + 0.001) + 0.35 * log(1 + links_in);
}

static be_ssi_quality naive_quality(const be_ssi_index *index, be_ssi_ranker ranker,
                                    const be_links *test) {
    double scores[DOCUMENTS][DOCUMENTS], queries = 0;
    be_ssi_quality sum = {0};
    for (uint32_t q = 0; q < DOCUMENTS; q++) {
        bool taken[DOCUMENTS];
        for (uint32_t d = 0; d < DOCUMENTS; d++) {
            scores[q][d] = naive_score(index, ranker, q, d);
            taken[d] = d == q || be_links_contain(index->corpus->links, q, d);
        }
        double relevant = (double)(test->starts[q + 1] - test->starts[q]), found = 0;
        queries += relevant > 0;
        for (int rank = 1; found < relevant; rank++) {
            uint32_t best = DOCUMENTS;
            for (uint32_t d = 0; d < DOCUMENTS; d++)
                if (!taken[d] && (best == DOCUMENTS || scores[q][d] > scores[q][best]))
                    best = d;
            ck_assert_uint_lt(best, DOCUMENTS);
            taken[best] = true;
            if (be_links_contain(test, q, best)) {
                sum.map += ++found / rank / relevant;
                sum.p10 += rank <= 10 ? 0.1 : 0;
            }
        }
    }
    static be_triple triples[BE_TEST_TRIPLES];
    size_t count, improper = 0;
    ASSERT_OK(be_draw_test_triples(index->corpus, test, BE_DEFAULT_SEED, triples, &count));
    for (const be_triple *one = triples; one < triples + count; one++) {
        improper += one->random == one->query || be_links_contain(test, one->query, one->random) ||
                    be_links_contain(index->corpus->links, one->query, one->random);
        sum.accuracy += scores[one->query][one->relevant] > scores[one->query][one->random];
    }
    ck_assert(count == BE_TEST_TRIPLES && improper == 0);
    return (be_ssi_quality){100 * sum.accuracy / (double)count, sum.map / queries,
                            sum.p10 / queries};
}

static void check_search(const be_ssi_index *index) {
    be_ssi_hit all[DOCUMENTS], few[5];
    be_ssi_query query = {.document = 7};
    ASSERT_OK(be_ssi_search(index, NULL, &query, 1, DOCUMENTS, all));
    ASSERT_OK(be_ssi_search(index, NULL, &query, 1, BE_COUNT(few), few));
    for (size_t i = 0; i < DOCUMENTS - 1; i++) {
        ck_assert(all[i].document != 7 && all[i].score >= all[i + 1].score);
        ck_assert_float_eq(all[i].score, be_ssi_score(index, 7, all[i].document));
        ck_assert(i >= BE_COUNT(few) || few[i].document == all[i].document);
    }
    ck_assert_uint_eq(all[DOCUMENTS - 1].document, BE_NO_DOCUMENT);
}

START_TEST(measures_and_search_match_their_definitions) {
    be_corpus *corpus = random_corpus();
    be_links *test;
    ASSERT_OK(be_links_read(corpus, "test", BE_UNNUMBERED, &test));
    be_ssi_options ssi;
    be_ssi_options_init(&ssi, sizeof ssi);
    ssi.variant = (be_ssi_variant)_i;
    ssi.dimensions = 21;
    ssi.drop_read = 0.15;
    ssi.validation = test;
    be_options options = options_from("--epochs 1 --threads 2");
    be_ssi_model *model;
    be_ssi_index *index;
    be_ssi_quality got[BE_RANKER_COUNT];
    ASSERT_OK(be_ssi_train(corpus, &ssi, &options, &model));
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    ASSERT_OK(be_ssi_evaluate(index, NULL, test, BE_DEFAULT_SEED, 0, got));
    for (be_ssi_ranker ranker = 0; ranker < BE_RANKER_COUNT; ranker++) {
        be_ssi_quality expected = naive_quality(index, ranker, test);
        ck_assert_double_eq_tol(got[ranker].accuracy, expected.accuracy, 1e-9);
        ck_assert_double_eq_tol(got[ranker].map, expected.map, 1e-9);
        ck_assert_double_eq_tol(got[ranker].p10, expected.p10, 1e-9);
    }
    ck_assert_double_eq_tol(got[BE_RANKER_MODEL].accuracy, be_ssi_model_progress(model)->quality,
                            1e-9);
    const json_t *map = json_object_get(json_object_get(model->meta, "training"), "validation_map");
    if (ssi.variant == BE_SSI_FULL) /* Training keeps the signals to 8 fraction bits. */
        ck_assert_double_eq_tol(json_real_value(map), got[BE_RANKER_MODEL].map, 2e-3);
    check_search(index);
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(model);
    be_links_destroy(test);
    be_corpus_close(corpus);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, weights_are_tf_idf_of_length_one);
    tcase_add_loop_test(tests, a_step_follows_the_finite_difference_gradient, 0, 3);
    tcase_add_loop_test(tests, a_group_takes_adagrads_step_on_its_softmax_loss, 0, 2);
    tcase_add_loop_test(tests, a_pass_deals_out_every_link_once, 0, 3);
    tcase_add_test(tests, words_dropped_as_they_come_give_the_bytes_of_a_copy);
    tcase_add_test(tests, the_map_has_levelled_off_when_a_gain_is_small_beside_the_largest);
    tcase_add_loop_test(tests, measures_and_search_match_their_definitions, BE_SSI_BASIC,
                        BE_SSI_FULL + 1);
}
