/* Typed search: BM25 and the gradient against their definitions, and its public calls. */
#include "ssi/typed.h"
#include "ssi/options.h"
#include "ssi/search_trainer.h"
#include "support.h"

#include <stdio.h>

enum { MANY = 700, FEW = 9, WORDS = 20, DIMENSIONS = 8 };

static size_t counts[MANY][WORDS];

/* Later words are rarer, so lists have long gaps; and some counts need two bytes. */
static be_corpus *make_corpus(size_t documents) {
    static char texts[MANY][1024];
    const char *pointers[MANY];
    be_link links[MANY];
    be_random random = be_random_stream(5, 0);
    memset(counts, 0, sizeof counts);
    for (uint32_t d = 0; d < documents; d++) {
        char *end = texts[d];
        for (size_t i = 0; i < (d == MANY - 1 ? 200 : 6 + d % 7); i++) {
            size_t word = i > 12 ? 0 : (size_t)(WORDS * pow(be_random_unit(&random), 1 + d / 20.0));
            counts[d][word]++;
            end += sprintf(end, "w%c ", (char)('a' + word));
        }
        pointers[d] = texts[d];
        links[d] = (be_link){d, (d + 1) % (uint32_t)documents};
    }
    be_corpus_arrays arrays = {sizeof arrays,           documents,
                               .texts = pointers,       .links = links,
                               .link_count = documents, .language = "none"};
    be_corpus *corpus;
    ASSERT_OK(be_corpus_create(&arrays, NULL, &corpus));
    return corpus;
}

static be_ssi_options small_options(be_ssi_variant variant) {
    be_ssi_options options;
    be_ssi_options_init(&options, sizeof options);
    options.variant = variant;
    options.dimensions = DIMENSIONS;
    return options;
}

/* The number that stands in for a title is no term. */
static double length_of(size_t document) {
    double length = 0;
    for (size_t word = 0; word < WORDS; word++)
        length += (double)counts[document][word];
    return length;
}

START_TEST(bm25_matches_its_definition_on_any_team) {
    be_ssi_index index = {.corpus = make_corpus(MANY)};
    be_team *team;
    be_text_reader reader = {0};
    ASSERT_OK(be_team_create(BE_BACKEND_TBB, (size_t)_i, &team));
    ASSERT_OK(be_count_lists_create(index.corpus, BE_FIELD_WHOLE, team, index.counts));
    double mean = 0;
    for (size_t d = 0; d < MANY; d++)
        mean += length_of(d) / MANY;
    for (size_t word = 0; word < WORDS; word++) {
        float scores[MANY];
        double frequency = 0;
        ASSERT_OK(be_score_bm25(&index, (char[]){'w', (char)('a' + word), 0}, &reader, scores));
        for (size_t d = 0; d < MANY; d++)
            frequency += counts[d][word] > 0;
        for (size_t d = 0; d < MANY; d++) {
            double tf = (double)counts[d][word],
                   idf = log(1 + (MANY - frequency + 0.5) / (frequency + 0.5));
            ck_assert(fabs(scores[d] -
                           idf * tf / (tf + 1.5 * (0.25 + 0.75 * length_of(d) / mean))) < 1e-5);
        }
    }
    be_text_reader_free(&reader);
    be_count_lists_free(index.counts);
    be_team_destroy(team);
    be_corpus_close((be_corpus *)index.corpus);
}
END_TEST

static double log_likelihood(const be_pair *pairs, const float *table) {
    double vectors[2 * FEW][DIMENSIONS] = {{0}}, lengths[2 * FEW] = {0}, sum = 0;
    for (size_t slot = 0; slot < BE_COUNT(vectors); slot++) {
        be_document bag = be_slot_words(pairs, slot);
        for (size_t c = 0; c < DIMENSIONS; c++) {
            for (size_t i = 0; i < bag.length; i++)
                vectors[slot][c] +=
                    (double)bag.weights[i] * table[(size_t)bag.words[i] * DIMENSIONS + c];
            lengths[slot] = hypot(lengths[slot], vectors[slot][c]);
        }
    }
    for (size_t q = 0; q < FEW; q++) {
        double total = 0;
        for (size_t d = 0; d < FEW; d++) {
            double score = 0;
            for (size_t c = 0; c < DIMENSIONS; c++)
                score += vectors[2 * q][c] * vectors[2 * d + 1][c];
            score /= 0.2 * lengths[2 * q] * lengths[2 * d + 1];
            total += exp(score);
            sum += d == q ? score : 0;
        }
        sum -= log(total);
    }
    return sum;
}

START_TEST(a_step_is_adagrads_on_the_softmax_of_cosines) {
    be_corpus *corpus = make_corpus(FEW);
    be_ssi_options given = small_options(BE_SSI_SEARCH), ssi;
    be_options options = options_from("--threads 3 --owners 3 --rate 0.01 --precision 32");
    be_search_trainer trainer;
    be_algorithm algorithm;
    be_run *run;
    bool adds_search;
    static be_pair pairs[FEW];
    float before[WORDS * DIMENSIONS], after[WORDS * DIMENSIONS];
    ASSERT_OK(be_ssi_options_resolve(&given, corpus, &ssi, &adds_search));
    ASSERT_OK(be_search_trainer_create(&trainer, corpus, &ssi));
    ASSERT_OK(be_search_trainer_algorithm(&trainer, &options, &algorithm));
    algorithm.items = 1;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_OK(be_run_read_table(run, 0, before));
    ASSERT_OK(be_parallel_iterate(run));
    ASSERT_OK(be_run_read_table(run, 0, after));
    ASSERT_OK(
        be_examples_draw(&trainer.contrastive.examples, options.seed, 0, false, 0, FEW, pairs));
    for (size_t first = 0; first < be_corpus_words(corpus) * DIMENSIONS; first += DIMENSIONS) {
        double gradient[DIMENSIONS], squares = 0;
        for (size_t c = 0; c < DIMENSIONS; c++) {
            float value = before[first + c], high = value + 1e-4F, low = value - 1e-4F;
            before[first + c] = high;
            gradient[c] = log_likelihood(pairs, before);
            before[first + c] = low;
            gradient[c] = (gradient[c] - log_likelihood(pairs, before)) / (high - low);
            before[first + c] = value;
            squares += gradient[c] * gradient[c] / DIMENSIONS;
        }
        for (size_t c = 0; c < DIMENSIONS; c++)
            ck_assert_double_eq_tol(after[first + c] - before[first + c],
                                    0.01 * gradient[c] / sqrt(squares + 1e-6), 1e-5);
    }
    be_run_destroy(run);
    be_search_trainer_destroy(&trainer);
    be_corpus_close(corpus);
}
END_TEST

static volatile sig_atomic_t interrupt;

static void count_down(const be_progress *progress, void *reports_left) {
    (void)progress;
    interrupt = --*(int *)reports_left == 0;
}

static be_stop train_to_bytes(const be_corpus *corpus, const be_options *options,
                              be_buffer *bytes) {
    be_ssi_options ssi = small_options(BE_SSI_DEFAULT);
    be_ssi_model *model;
    ASSERT_OK(be_ssi_train(corpus, &ssi, options, &model));
    be_stop stop = be_ssi_model_progress(model)->stop;
    be_free(bytes->data);
    ASSERT_OK(be_ssi_model_to_bytes(model, &bytes->data, &bytes->size));
    be_ssi_model_destroy(model);
    return stop;
}

START_TEST(interrupts_all_through_both_stages_change_no_byte) {
    be_corpus *corpus = make_corpus(FEW);
    be_options options = options_from("--threads 1 --epochs 4 --patience 9 --checkpoint saved");
    be_buffer expected = {0}, got = {0};
    train_to_bytes(corpus, &options, &expected);
    int reports_left, runs = 0;
    options.interrupt = &interrupt;
    options.on_progress = count_down;
    options.progress_user = &reports_left;
    do {
        ck_assert_int_lt(runs, 100);
        options.resume = runs++ > 0;
        interrupt = 0;
        reports_left = 1;
    } while (train_to_bytes(corpus, &options, &got) == BE_STOP_INTERRUPTED);
    ck_assert_int_gt(runs, BE_SEARCH_EPOCHS + 2);
    ck_assert_uint_eq(got.size, expected.size);
    ASSERT_SAME_BYTES(got.data, expected.data, got.size);
    be_free(got.data);
    be_free(expected.data);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(a_narrowed_model_answers_and_is_measured_from_memory) {
    be_corpus *corpus = make_corpus(FEW);
    be_ssi_options ssi = small_options(BE_SSI_DEFAULT);
    be_options options = options_from("--threads 1 --epochs 1");
    be_ssi_model *model;
    be_ssi_index *index;
    be_ssi_hit hits[2][FEW];
    be_ssi_query query = {"wb wc", 0};
    ASSERT_OK(be_ssi_train(corpus, &ssi, &options, &model));
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    ASSERT_OK(be_ssi_search(index, NULL, &query, 1, FEW, hits[0]));
    be_ssi_index_destroy(index);
    ASSERT_FAILS(be_ssi_model_narrow(model, BE_SSI_BASIC), BE_ERROR_ARGUMENT, "full and search");
    ASSERT_OK(be_ssi_model_narrow(model, BE_SSI_SEARCH));
    ASSERT_OK(be_ssi_model_save(model, "model"));
    be_ssi_model_destroy(model);
    ASSERT_OK(be_ssi_model_open("model", &model));
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));

    bool allowed[FEW] = {0};
    size_t listed;
    char names[32];
    be_ssi_parts parts[FEW];
    float vector[DIMENSIONS];
    snprintf(names, sizeof names, "%zu\n", hits[0][2].document);
    write_text("names", names);
    ASSERT_OK(be_documents_mark(corpus, "names", true, allowed, &listed));
    be_ssi_search_options filter = {sizeof filter, .allowed = allowed, .parts = parts};
    ASSERT_OK(be_ssi_search_with(index, NULL, &filter, &query, 1, FEW, hits[1]));
    ck_assert(listed == 1 && hits[1][1].document == BE_NO_DOCUMENT && !parts[1].names);
    ck_assert(hits[1][0].document == hits[0][2].document && hits[1][0].score == hits[0][2].score);
    ASSERT_OK(be_ssi_query_vectors(index, &query, 1, vector));
    const float *document = be_ssi_document_vectors(index) + hits[1][0].document * DIMENSIONS;
    ck_assert(be_vector_dot(document, vector, DIMENSIONS) == parts[0].values[1]);

    be_judgements *judgements;
    be_judgement third = {1, (uint32_t)hits[0][2].document, 2};
    be_ssi_relevance got = {.size = sizeof got};
    ASSERT_OK(be_judgements_create(corpus, (const char *[]){"unjudged", query.text}, 2,
                                   (be_judgement[]){third, third}, 2, &judgements));
    ck_assert_uint_eq(be_judgements_queries(judgements), 1);
    ASSERT_OK(be_ssi_evaluate_queries(index, NULL, NULL, judgements, &got, NULL));
    ck_assert(got.ndcg10 == 0.5 && got.mrr == 1.0 / 3 && got.map == 1.0 / 3 && got.recall100 == 1);
    ASSERT_FAILS(
        be_ssi_evaluate_queries(index, NULL, NULL, judgements, NULL, &(be_ssi_relevance){0}),
        BE_ERROR_ARGUMENT, "size");
    be_judgements_destroy(judgements);
    ASSERT_FAILS(be_judgements_create(corpus, &query.text, 1, &third, 1, &judgements),
                 BE_ERROR_ARGUMENT, "judgement 0 is out of range");
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(model);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(null_is_refused) {
    be_judgements *judgements;
    const be_status statuses[] = {be_topics_read(NULL, false, NULL, NULL),
                                  be_judgements_read(NULL, "a", "b", &judgements),
                                  be_judgements_create(NULL, NULL, 1, NULL, 1, &judgements),
                                  be_documents_mark(NULL, "a", true, NULL, NULL),
                                  be_ssi_model_narrow(NULL, BE_SSI_FULL),
                                  be_ssi_search_with(NULL, NULL, NULL, NULL, 1, 1, NULL),
                                  be_ssi_evaluate_queries(NULL, NULL, NULL, NULL, NULL, NULL)};
    for (size_t i = 0; i < BE_COUNT(statuses); i++)
        ck_assert_int_eq(statuses[i], BE_ERROR_ARGUMENT);
    ck_assert(!judgements && be_judgements_queries(NULL) == 0);
    be_judgements_destroy(NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, bm25_matches_its_definition_on_any_team, 1, 4);
    tcase_add_test(tests, a_step_is_adagrads_on_the_softmax_of_cosines);
    tcase_add_test(tests, interrupts_all_through_both_stages_change_no_byte);
    tcase_add_test(tests, a_narrowed_model_answers_and_is_measured_from_memory);
    tcase_add_test(tests, null_is_refused);
}
