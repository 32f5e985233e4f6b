/* What a program does with arrays and bytes gives the same as it would with files. */
#include "support.h"

#include <math.h>
#include <stdio.h>

enum { DOCUMENTS = 30, LINKS = 2 * DOCUMENTS, DIMENSIONS = 8, MOST_ENTRIES = 1000 };

static char title_text[DOCUMENTS][16], body_text[DOCUMENTS][64];
static const char *titles[DOCUMENTS], *texts[DOCUMENTS];
static be_link pairs[LINKS];

/* Also writes the same documents and links to files. */
static be_corpus_arrays make_texts(void) {
    FILE *records = fopen("documents", "w"), *links = fopen("links", "w");
    for (uint32_t d = 0; d < DOCUMENTS; d++) {
        sprintf(title_text[d], "Page %u", DOCUMENTS - d);
        sprintf(body_text[d], "topic%c Caf\xc3\xa9%c w%c w%c", 'a' + d / 5, 'a' + d % 2,
                'a' + d % 7, 'a' + d % 11);
        titles[d] = title_text[d];
        texts[d] = body_text[d];
        fprintf(records, "{\"title\": \"%s\", \"text\": \"%s\"}\n", titles[d], texts[d]);
        for (uint32_t step = 1; step <= 2; step++) {
            pairs[LINKS - 2 * d - step] = (be_link){d, d - d % 5 + (d + step) % 5};
            fprintf(links, "%u\t%u\n", d, d - d % 5 + (d + step) % 5);
        }
    }
    ck_assert(fclose(records) == 0 && fclose(links) == 0);
    return (be_corpus_arrays){sizeof(be_corpus_arrays), DOCUMENTS,          titles, texts,
                              .links = pairs,           .link_count = LINKS};
}

static be_corpus *make_corpus(void) {
    be_corpus_arrays arrays = make_texts();
    be_corpus *corpus;
    ASSERT_OK(be_corpus_create(&arrays, NULL, &corpus));
    return corpus;
}

static be_ssi_options small_ssi(be_ssi_variant variant) {
    be_ssi_options options;
    be_ssi_options_init(&options, sizeof options);
    options.variant = variant;
    options.dimensions = DIMENSIONS;
    return options;
}

static be_ssi_model *train_ssi(const be_corpus *corpus, be_ssi_variant variant) {
    be_ssi_options own = small_ssi(variant);
    own.drop_read = 0.3; /* Dropping words gives a corpus's mapped pages back. */
    be_options options = options_from("--epochs 1 --threads 1");
    be_ssi_model *model;
    ASSERT_OK(be_ssi_train(corpus, &own, &options, &model));
    return model;
}

/* Releases the bytes. */
static void assert_file_holds(const char *path, void *bytes, size_t size) {
    be_buffer file = read_bytes(path);
    ck_assert_uint_eq(size, file.size);
    ASSERT_SAME_BYTES(bytes, file.data, size);
    be_buffer_free(&file);
    be_free(bytes);
}

START_TEST(texts_give_the_corpus_that_json_lines_do) {
    be_corpus_arrays arrays = make_texts();
    be_corpus_recipe recipe = {
        sizeof recipe, (const char *[]){"documents"},  1,
        "links",       .link_numbering = BE_FROM_ZERO, .vocabulary_size = 12};
    arrays.vocabulary_size = 12;
    be_team *team;
    be_corpus *corpus;
    ASSERT_OK(be_team_create(BE_BACKEND_TBB, 3, &team));
    ASSERT_OK(be_corpus_build(&recipe, NULL, "built"));
    ASSERT_OK(be_corpus_create(&arrays, team, &corpus));
    ASSERT_OK(be_corpus_save(corpus, "saved"));
    be_buffer saved = read_bytes("saved");
    assert_file_holds("built", saved.data, saved.size);
    be_corpus_close(corpus);
    be_team_destroy(team);
}
END_TEST

START_TEST(untitled_texts_can_borrow_a_vocabulary) {
    be_corpus *lender = make_corpus(), *corpus;
    be_corpus_arrays arrays = {sizeof arrays, 2, .texts = texts + 7, .vocabulary_from = lender};
    ASSERT_OK(be_corpus_create(&arrays, NULL, &corpus));
    ck_assert_str_eq(be_corpus_title(corpus, 1), "1");
    be_document expected = be_corpus_document(lender, 8), got = be_corpus_document(corpus, 1);
    ck_assert(got.length == expected.length && be_corpus_link_count(corpus) == 0);
    ASSERT_SAME_BYTES(got.weights, expected.weights, got.length * sizeof(float));

    be_ssi_model *model = train_ssi(lender, BE_SSI_BASIC);
    be_ssi_index *index;
    be_ssi_quality quality[BE_RANKER_COUNT];
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    ASSERT_FAILS(be_ssi_evaluate(index, NULL, be_corpus_links(lender), 1, 0, quality),
                 BE_ERROR_ARGUMENT, "another corpus");
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(model);
    be_corpus_close(corpus);
    be_corpus_close(lender);
}
END_TEST

START_TEST(a_matrix_trains_the_model_that_matrix_market_does) {
    be_corpus *source = make_corpus(), *created, *built;
    size_t starts[DOCUMENTS + 1] = {0}, columns = be_corpus_words(source);
    uint32_t indices[MOST_ENTRIES];
    float values[MOST_ENTRIES];
    const char *words[MOST_ENTRIES];
    FILE *list = fopen("words", "w");
    for (size_t word = 0; word < columns; word++)
        fprintf(list, "%s\n", words[word] = be_corpus_word(source, word));
    ck_assert_int_eq(fclose(list), 0);
    for (size_t d = 0, at = 0; d < DOCUMENTS; starts[++d] = at) {
        be_document row = be_corpus_document(source, d);
        for (size_t i = row.length; i-- > 0; at++) {
            indices[at] = row.words[i];
            values[at] = row.weights[i];
        }
    }
    be_corpus_arrays arrays = {
        sizeof arrays, DOCUMENTS,          titles, NULL, columns, starts, indices, values, words,
        pairs,         .link_count = LINKS};
    ASSERT_OK(be_corpus_create(&arrays, NULL, &created));
    ASSERT_OK(be_corpus_export(source, "."));
    be_corpus_recipe recipe = {sizeof recipe,    (const char *[]){"tfidf.mm"}, 1, "links.tsv",
                               .words = "words", .titles = "titles.txt"};
    ASSERT_OK(be_corpus_build(&recipe, NULL, "built"));
    ASSERT_OK(be_corpus_open("built", &built));
    be_ssi_model *first = train_ssi(created, BE_SSI_FULL), *second = train_ssi(built, BE_SSI_FULL);
    void *bytes;
    size_t size;
    ASSERT_OK(be_ssi_model_to_bytes(first, &bytes, &size));
    ASSERT_OK(be_ssi_model_save(second, "model"));
    assert_file_holds("model", bytes, size);
    be_ssi_model_destroy(first);
    be_ssi_model_destroy(second);
    be_corpus_close(created);

    values[0] = NAN;
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &created), BE_ERROR_INPUT, "row 0: the weight");
    indices[0] = (uint32_t)columns;
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &created), BE_ERROR_ARGUMENT, "row 0: column");
    starts[1] = MOST_ENTRIES;
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &created), BE_ERROR_ARGUMENT, "row 0: its end");
    ck_assert_ptr_null(created);
    be_corpus_close(built);
    be_corpus_close(source);
}
END_TEST

START_TEST(links_and_titles_are_looked_up) {
    be_corpus *corpus = make_corpus();
    size_t found[3], count;
    ASSERT_OK(
        be_corpus_find_titles(corpus, (const char *[]){"Page_1", "none", "Page 30"}, 3, found));
    ck_assert(found[0] == DOCUMENTS - 1 && found[1] == BE_NO_DOCUMENT && found[2] == 0);
    be_links *links;
    ASSERT_OK(be_links_create(corpus, (be_link[]){{5, 1}, {2, 2}, {0, 3}, {5, 1}}, 4, &links));
    ck_assert_uint_eq(be_links_count(links), 2);
    ASSERT_SAME_BYTES(be_links_array(links), ((be_link[]){{0, 3}, {5, 1}}), 2 * sizeof(be_link));
    be_links_destroy(links);
    ASSERT_FAILS(be_links_create(corpus, &(be_link){0, DOCUMENTS}, 1, &links), BE_ERROR_ARGUMENT,
                 "link 0");
    be_link *read;
    write_text("pairs", "Page 1\tPage 30\nPage 30\tPage 30\nPage 1\tPage 30\n");
    ASSERT_OK(be_pairs_read(corpus, "pairs", BE_UNNUMBERED, &read, &count));
    ck_assert_uint_eq(count, 3);
    ASSERT_SAME_BYTES(read, ((be_link[]){{29, 0}, {0, 0}, {29, 0}}), 3 * sizeof *read);
    be_free(read);
    be_corpus_close(corpus);
}
END_TEST

static void assert_array_ends(const char *path, const float *values, size_t rows) {
    be_buffer file = read_bytes(path);
    size_t size = rows * DIMENSIONS * sizeof *values;
    ck_assert_uint_eq(file.size, 128 + size);
    ASSERT_SAME_BYTES(be_buffer_end(&file) - size, values, size);
    be_buffer_free(&file);
}

START_TEST(vectors_of_a_model_from_bytes_are_those_that_are_exported) {
    be_corpus *corpus = make_corpus();
    be_ssi_model *trained = train_ssi(corpus, BE_SSI_FULL), *model;
    be_ssi_index *index;
    ASSERT_OK(be_ssi_index_create(trained, corpus, NULL, &index));
    ASSERT_OK(be_ssi_export(index, "."));
    be_ssi_index_destroy(index);
    void *bytes;
    size_t size;
    ASSERT_OK(be_ssi_model_to_bytes(trained, &bytes, &size));
    ASSERT_FAILS(be_ssi_model_from_bytes(bytes, size - 1, &model), BE_ERROR_INPUT, "damaged");
    ASSERT_OK(be_ssi_model_from_bytes(bytes, size, &model));
    be_free(bytes);

    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    size_t words = be_ssi_model_words(model);
    assert_array_ends("words.npy", be_ssi_word_vectors(model, BE_SSI_DOCUMENT_SIDE), words);
    assert_array_ends("query_words.npy", be_ssi_word_vectors(model, BE_SSI_QUERY_SIDE), words);
    assert_array_ends("documents.npy", be_ssi_document_vectors(index), DOCUMENTS);
    be_ssi_query queries[DOCUMENTS];
    float vectors[DOCUMENTS * DIMENSIONS];
    for (size_t d = 0; d < DOCUMENTS; d++)
        queries[d] = (be_ssi_query){d % 2 ? texts[d] : NULL, d};
    ASSERT_OK(be_ssi_query_vectors(index, queries, DOCUMENTS, vectors));
    assert_array_ends("queries.npy", vectors, DOCUMENTS);
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(model);
    be_ssi_model_destroy(trained);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(an_outline_searches_a_saved_index_and_refuses_the_rest) {
    be_corpus *corpus = make_corpus(), *outline;
    be_ssi_model *model = train_ssi(corpus, BE_SSI_FULL), *other;
    be_ssi_index *index, *saved;
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    ASSERT_OK(be_ssi_index_save(index, "index"));
    ASSERT_OK(be_corpus_save(corpus, "corpus"));
    ASSERT_OK(be_corpus_open_outline("corpus", &outline));
    ASSERT_OK(be_ssi_index_open("index", model, outline, &saved));
    be_ssi_hit expected, hit;
    ASSERT_OK(be_ssi_search(index, NULL, &(be_ssi_query){"topicc", 0}, 1, 1, &expected));
    ASSERT_OK(be_ssi_search(saved, NULL, &(be_ssi_query){"topicc", 0}, 1, 1, &hit));
    ck_assert(hit.document == expected.document && hit.score == expected.score);
    ck_assert(be_corpus_link_count(outline) == LINKS && be_corpus_link_count(corpus) == LINKS);

    ck_assert(!be_corpus_links(outline) && be_corpus_document(outline, 0).length == 0);
    ck_assert(isnan(be_ssi_score(saved, 0, 1)) && isfinite(be_ssi_score(index, 0, 1)));
    ck_assert(isnan(be_ssi_score(index, DOCUMENTS, 0)) && isnan(be_ssi_score(index, 0, DOCUMENTS)));
    ck_assert(!be_corpus_title(corpus, DOCUMENTS) && !be_corpus_document(corpus, DOCUMENTS).words);
    ck_assert_ptr_null(be_corpus_word(corpus, be_corpus_words(corpus)));
    be_ssi_options own = small_ssi(BE_SSI_FULL);
    be_options options = options_from("--epochs 1");
    be_ssi_quality quality[BE_RANKER_COUNT];
    be_ssi_index *none;
    size_t count;
    const be_status statuses[] = {
        be_ssi_search(saved, NULL, &(be_ssi_query){NULL, 0}, 1, 1, &hit),
        be_ssi_evaluate(saved, NULL, be_corpus_links(corpus), 1, 0, quality),
        be_ssi_export(saved, "."),
        be_ssi_index_create(model, outline, NULL, &none),
        be_ssi_train(outline, &own, &options, &other),
        be_corpus_split(outline, 0.5, 1, "a", "b", &count),
        be_corpus_export(outline, "."),
        be_corpus_save(outline, "a")};
    for (size_t i = 0; i < BE_COUNT(statuses); i++)
        ASSERT_FAILS(statuses[i], BE_ERROR_ARGUMENT, "outline");
    be_ssi_index_destroy(saved);
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(model);
    be_corpus_close(outline);
    be_corpus_close(corpus);
}
END_TEST

/* The released files were written by another version, and hold both kinds of classifier. */
START_TEST(classifiers_go_to_and_from_the_bytes_of_their_files) {
    char glvq_path[4096], eyes_path[4096];
    snprintf(glvq_path, sizeof glvq_path, "%s/tests/released/0.1.0/glvq.model",
             getenv("SOURCE_DIR"));
    snprintf(eyes_path, sizeof eyes_path, "%s/tests/released/0.1.0/eyes.model",
             getenv("SOURCE_DIR"));
    be_buffer glvq_file = read_bytes(glvq_path), eyes_file = read_bytes(eyes_path);
    be_glvq_model *glvq;
    be_eye_model *eyes;
    ASSERT_FAILS(be_glvq_model_from_bytes(eyes_file.data, eyes_file.size, &glvq), BE_ERROR_INPUT,
                 "is a besteffort eye model");
    ASSERT_FAILS(be_eye_model_from_bytes("", 0, &eyes), BE_ERROR_INPUT, "is not a besteffort");
    ASSERT_OK(be_glvq_model_from_bytes(glvq_file.data, glvq_file.size, &glvq));
    ASSERT_OK(be_eye_model_from_bytes(eyes_file.data, eyes_file.size, &eyes));
    be_buffer_free(&eyes_file);
    void *bytes;
    size_t size;
    ASSERT_OK(be_glvq_model_to_bytes(glvq, &bytes, &size));
    /* Only the header and the footer tell format 2 from the model that was read. */
    ck_assert_uint_eq(size, glvq_file.size);
    ASSERT_SAME_BYTES((char *)bytes + 64, glvq_file.data + 64, size - 64 - 32);
    be_buffer_free(&glvq_file);
    ASSERT_OK(be_glvq_model_save(glvq, "saved.model"));
    assert_file_holds("saved.model", bytes, size);
    ASSERT_OK(be_eye_model_to_bytes(eyes, &bytes, &size));
    assert_file_holds(eyes_path, bytes, size);
    be_glvq_model_destroy(glvq);
    be_eye_model_destroy(eyes);
}
END_TEST

static be_study *plan_study(const char *folder, const char *knob, const char *values) {
    const char *settings[][2] = {{"study", folder}, {"repeats", "1"},     {"epochs", "1"},
                                 {"threads", "1"},  {"no-profile", NULL}, {knob, values}};
    be_study *study;
    ASSERT_OK(be_study_create(&study));
    for (size_t i = 0; i < BE_COUNT(settings); i++)
        ASSERT_OK(be_study_set(study, settings[i][0], settings[i][1]));
    return study;
}

START_TEST(a_program_studies_ssi_and_glvq) {
    be_corpus *corpus = make_corpus();
    be_ssi_options ssi = small_ssi(BE_SSI_BASIC);
    be_study *study = plan_study("ssi", "drop-read", "0.25");
    ASSERT_OK(be_ssi_study(study, corpus, &ssi));
    ck_assert(strstr(be_study_result(study), "--variant basic"));
    ck_assert(strstr(be_study_result(study), "--drop-read 0.25"));
    be_study_destroy(study);
    be_corpus_close(corpus);

    float values[DOCUMENTS];
    uint32_t labels[DOCUMENTS];
    for (uint32_t i = 0; i < DOCUMENTS; i++)
        values[i] = (float)(100 * (labels[i] = i % 2) + i);
    be_samples samples = {sizeof samples,  DOCUMENTS,    1,
                          values,          .classes = 2, .class_names = (const char *[]){"a", "b"},
                          .labels = labels};
    study = plan_study("glvq", "prototypes", "2,3");
    ASSERT_OK(be_glvq_study(study, &samples, &(be_glvq_options){.size = sizeof(be_glvq_options)}));
    ck_assert(strstr(be_study_result(study), "--prototypes 3"));
    be_study_destroy(study);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, texts_give_the_corpus_that_json_lines_do);
    tcase_add_test(tests, untitled_texts_can_borrow_a_vocabulary);
    tcase_add_test(tests, a_matrix_trains_the_model_that_matrix_market_does);
    tcase_add_test(tests, links_and_titles_are_looked_up);
    tcase_add_test(tests, vectors_of_a_model_from_bytes_are_those_that_are_exported);
    tcase_add_test(tests, an_outline_searches_a_saved_index_and_refuses_the_rest);
    tcase_add_test(tests, classifiers_go_to_and_from_the_bytes_of_their_files);
    tcase_add_test(tests, a_program_studies_ssi_and_glvq);
}
