/* A corpus of more than one stretch, whose search goes through sketches and skips. */
#include "ssi/typed.h"
#include "support.h"

#include <stdio.h>

enum { DOCUMENTS = BE_STRETCH + 1001, WORDS = 400, TOPICS = 40, LENGTH = 8, DIMENSIONS = 14 };
enum { TOP = 10, QUERIES = 40, HITS = QUERIES * TOP };

static char texts[DOCUMENTS][4 * LENGTH + 1];

static be_corpus *make_corpus(void) {
    static const char *pointers[DOCUMENTS];
    static be_link links[DOCUMENTS];
    be_random random = be_random_stream(3, 0);
    for (uint32_t d = 0; d < DOCUMENTS; d++) {
        for (size_t i = 0; i < LENGTH; i++) {
            size_t word = (size_t)pow(WORDS, be_random_unit(&random)) - 1;
            word = i % 2 ? word : (word % 10 + (size_t)(d % TOPICS) * 10);
            sprintf(texts[d] + 4 * i, "w%c%c ", (char)('a' + word / 20), (char)('a' + word % 20));
        }
        pointers[d] = texts[d];
        links[d] = (be_link){d, (d + TOPICS * (1 + d % 3)) % DOCUMENTS};
    }
    be_corpus_arrays arrays = {sizeof arrays,           DOCUMENTS,
                               .texts = pointers,       .links = links,
                               .link_count = DOCUMENTS, .language = "none"};
    be_corpus *corpus;
    ASSERT_OK(be_corpus_create(&arrays, NULL, &corpus));
    return corpus;
}

static be_ssi_model *train(const be_corpus *corpus, be_ssi_variant variant) {
    be_ssi_options ssi;
    be_ssi_options_init(&ssi, sizeof ssi);
    ssi.variant = variant;
    ssi.dimensions = DIMENSIONS;
    be_options options = options_from("--epochs 1 --threads 1");
    be_ssi_model *model;
    ASSERT_OK(be_ssi_train(corpus, &ssi, &options, &model));
    return model;
}

static void search(const be_ssi_index *index, be_team *team, be_ssi_hit *hits) {
    static bool allowed[DOCUMENTS];
    be_ssi_query queries[QUERIES];
    for (size_t q = 0; q < QUERIES; q++) {
        size_t document = (q + 1) * (DOCUMENTS - 1) / QUERIES;
        queries[q] = (be_ssi_query){q % 2 ? texts[document] + 4 * (q % LENGTH) : NULL, document};
    }
    queries[1].text = be_corpus_title(index->corpus, DOCUMENTS - 2);
    for (size_t document = 0; document < DOCUMENTS; document++)
        allowed[document] = document % 7 > 0;
    be_ssi_search_options options = {sizeof options, .allowed = allowed};
    ASSERT_OK(be_ssi_search_with(index, team, &options, queries, QUERIES, TOP, hits));
}

/* The lists are walked from their start for be_score_bm25, and from a skip for a search. */
static void check_skips(const be_ssi_index *index) {
    static float scores[DOCUMENTS];
    be_text_reader reader = {0};
    be_text_query query = {0};
    ASSERT_OK(be_score_bm25(index, "waa wab wdk", &reader, scores));
    ASSERT_OK(be_read_text_query(index, (be_ssi_query){"waa wab wdk", 0}, true, &reader, &query));
    for (size_t stretch = 0; stretch < 2; stretch++)
        ASSERT_OK(be_match_text_query(index, stretch, &reader, &query));
    ASSERT_SAME_BYTES(scores, query.bm25, sizeof scores);
    be_text_query_free(&query);
    be_text_reader_free(&reader);
}

static void check_damage(const be_ssi_index *index, size_t document) {
    static float vectors[DOCUMENTS * DIMENSIONS];
    be_ssi_index damaged = *index;
    damaged.vectors = memcpy(vectors, index->vectors, sizeof vectors);
    vectors[document * DIMENSIONS + 3] += 1;
    be_ssi_query query = {NULL, (DOCUMENTS - 1) / QUERIES};
    be_ssi_hit hits[TOP];
    ASSERT_FAILS(be_ssi_search(&damaged, NULL, &query, 1, TOP, hits), BE_ERROR_INPUT, "checksum");
    ck_assert(!be_ssi_document_vectors(&damaged) && isnan(be_ssi_score(&damaged, 0, document)));
}

static void keep_share(double share, void *user) {
    ck_assert(share > *(double *)user);
    *(double *)user = share;
}

START_TEST(a_sketched_search_gives_the_exact_hits) {
    be_corpus *corpus = make_corpus();
    be_ssi_model *model = train(corpus, (be_ssi_variant)_i);
    be_ssi_index *index, *opened;
    be_team *team;
    ASSERT_OK(be_team_create(BE_BACKEND_TBB, 3, &team));
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    ASSERT_OK(be_ssi_index_save(index, "index"));
    ASSERT_OK(be_ssi_index_open("index", model, corpus, &opened));
    ck_assert(opened->sketch.axes);
    be_ssi_index unsketched = *index;
    unsketched.sketch = unsketched.text_sketch = (be_sketch){0};
    be_ssi_hit exact[HITS], screened[HITS], from_file[HITS];
    search(&unsketched, NULL, exact);
    search(index, NULL, screened);
    search(opened, team, from_file);
    size_t same = 0;
    for (size_t i = 0; i < HITS; i++) {
        ck_assert(screened[i].document == from_file[i].document &&
                  screened[i].score == from_file[i].score);
        ck_assert(screened[i].score == exact[i].score ||
                  fabsf(screened[i].score - exact[i].score) < 1e-5F);
        same += screened[i].document == exact[i].document;
    }
    /* Typed text sums its exact products in another order, which may turn a near tie. */
    ck_assert_uint_ge(same, HITS - 2);
    if (model->search_weights)
        check_skips(opened);
    check_damage(opened, exact[0].document);

    double share = 0;
    be_ssi_search_options options = {sizeof options, .max_queries = 3, .on_progress = keep_share,
                                     .progress_user = &share};
    be_links *held_out;
    be_ssi_quality quality[BE_RANKER_COUNT];
    ASSERT_OK(be_links_create(corpus, (be_link[]){{1, 9}, {2, 8}}, 2, &held_out));
    ASSERT_OK(be_ssi_evaluate_with(opened, team, &options, held_out, 1, quality));
    ck_assert(share == 1);
    be_links_destroy(held_out);
    be_team_destroy(team);
    be_ssi_index_destroy(opened);
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(model);
    be_corpus_close(corpus);
}
END_TEST

/* Dimensions differ widely in their means and spreads, and so do documents in their lengths. */
START_TEST(a_ceiling_is_a_little_above_each_product) {
    enum { WIDTH = 61 };
    static float vectors[DOCUMENTS][WIDTH], ceilings[DOCUMENTS];
    be_random random = be_random_stream(4, 0);
    float query[WIDTH];
    for (size_t d = 0; d < WIDTH; d++) {
        query[d] = (float)be_random_unit(&random) - 0.5F;
        for (size_t i = 0; i < DOCUMENTS; i++)
            vectors[i][d] =
                (float)((be_random_unit(&random) - 0.5) * (double)(1 + d % 9) * (double)(i % 5) +
                        (double)(d % 3) * 20);
    }
    be_sketch sketch;
    be_sketch_probe probe = {0};
    ASSERT_OK(be_sketch_create(vectors[0], DOCUMENTS, WIDTH, NULL, &sketch));
    ASSERT_OK(be_sketch_aim(&sketch, query, &probe));
    be_sketch_ceilings(&sketch, &probe, 0, DOCUMENTS, ceilings);
    float least = INFINITY, most = -INFINITY, excess = 0;
    size_t passed = 0;
    for (size_t i = 0; i < DOCUMENTS; i++) {
        float product = be_vector_dot(vectors[i], query, WIDTH);
        passed += product > ceilings[i];
        excess += (ceilings[i] - product) / DOCUMENTS;
        least = fminf(least, product);
        most = fmaxf(most, product);
    }
    ck_assert(passed == 0 && excess < (most - least) / 20);
    free(probe.factors);
    be_sketch_free(&sketch);
}
END_TEST

START_TEST(the_ceiling_of_the_signals_is_a_little_above_them) {
    be_random random = be_random_stream(5, 0);
    size_t wrong = 0;
    for (size_t i = 0; i < 10000; i++) {
        float weights[BE_SIGNALS], draws[3];
        for (size_t w = 0; w < BE_SIGNALS; w++)
            weights[w] = (float)(3 * be_random_unit(&random) - 1);
        for (size_t d = 0; d < 3; d++)
            draws[d] = i % (d + 3) ? (float)pow(1e-4, be_random_unit(&random)) : (float)(i % 2);
        be_overlap overlap = {draws[0], draws[1], draws[2]};
        float gap = be_exact_ceiling(weights, overlap, 2) - be_exact_score(weights, overlap, 2);
        wrong += !(gap >= 0 && gap < 0.25F);
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_sketched_search_gives_the_exact_hits, BE_SSI_DEFAULT,
                        BE_SSI_SEARCH + 1);
    tcase_add_test(tests, a_ceiling_is_a_little_above_each_product);
    tcase_add_test(tests, the_ceiling_of_the_signals_is_a_little_above_them);
}
