/* What a corpus gives typed search: terms, counts, order, ids and leads. */
#include "corpus/corpus.h"
#include "corpus/lead.h"
#include "support.h"

#include <stdio.h>

enum { DOCUMENTS = 4 };

static const char *const IDS[DOCUMENTS] = {"v1", "Lakes", "band", "v2"};
static const char *const TITLES[DOCUMENTS] = {"Volcanoes", "", "The Who", "Lakes"};
static const char *const TEXTS[DOCUMENTS] = {
    "The volcanic islands and the island of 1883, islands all. Common",
    "Willing swimmers will swim. Common", "Who played loudly? Common",
    "A lake on islands, common volcano"};

static be_corpus_arrays make_arrays(const char *language) {
    return (be_corpus_arrays){.size = sizeof(be_corpus_arrays),
                              .documents = DOCUMENTS,
                              .titles = TITLES,
                              .texts = TEXTS,
                              .ids = IDS,
                              .language = language};
}

static be_corpus *create(be_corpus_arrays arrays) {
    be_corpus *corpus;
    ASSERT_OK(be_corpus_create(&arrays, NULL, &corpus));
    return corpus;
}

static uint32_t term_of(const be_corpus *corpus, const char *word) {
    be_analyzer analyzer = {0};
    uint32_t term;
    ASSERT_OK(be_find_word(be_corpus_dictionary(corpus), word, &analyzer, &term));
    be_analyzer_free(&analyzer);
    return term;
}

static uint32_t count_of(const be_corpus *corpus, be_term_counts counts, const char *word) {
    for (size_t i = 0; i < counts.count; i++) {
        ck_assert(i == 0 || counts.terms[i - 1] < counts.terms[i]);
        if (counts.terms[i] == term_of(corpus, word))
            return counts.counts[i];
    }
    return 0;
}

static void expect_spelt(const be_corpus *corpus, const be_buffer *terms, const char *expected) {
    char joined[256] = "";
    for (size_t i = 0, used = 0; i < terms->size / sizeof(uint32_t); i++)
        used += (size_t)sprintf(joined + used, "%s ",
                                be_corpus_spelling(corpus, ((uint32_t *)terms->data)[i]));
    ck_assert_str_eq(joined, expected);
}

/* With a vocabulary of 2, nearly every term is an extra. */
START_TEST(counts_cover_title_and_text_whatever_the_vocabulary) {
    be_corpus_arrays arrays = make_arrays(NULL);
    arrays.vocabulary_size = _i == 0 ? 0 : 2;
    be_corpus *corpus = create(arrays);
    be_buffer storage = {0};
    be_term_counts counts;
    ASSERT_OK(be_corpus_count_terms(corpus, 0, &storage, &counts));
    ck_assert_uint_eq(count_of(corpus, counts, "island"), 3);
    ck_assert_uint_eq(count_of(corpus, counts, "volcano"), 1);
    ck_assert_uint_eq(count_of(corpus, counts, "the"), 2);
    ck_assert_uint_eq(count_of(corpus, counts, "1883"), 1);
    ck_assert_uint_eq(count_of(corpus, counts, "common"), 1);
    ck_assert_uint_eq(counts.length, 7);
    ck_assert_uint_eq(be_corpus_frequency(corpus, term_of(corpus, "islands")), 2);
    ck_assert_uint_eq(be_corpus_frequency(corpus, term_of(corpus, "volcano")), 2);
    ck_assert_uint_eq(be_corpus_frequency(corpus, term_of(corpus, "lake")), 1);
    ck_assert(be_corpus_is_stop(corpus, term_of(corpus, "will")));
    ck_assert(!be_corpus_is_stop(corpus, term_of(corpus, "willing")));
    ASSERT_OK(be_corpus_text_terms(corpus, 0, &storage));
    expect_spelt(corpus, &storage, "volcanic islands islands 1883 islands common ");
    ASSERT_OK(be_corpus_title_terms(corpus, 2, &storage));
    expect_spelt(corpus, &storage, "the who ");
    be_buffer_free(&storage);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(typed_words_have_their_terms_and_places) {
    static const char TYPED[] = "Is ISLANDS1883, Zébra?";
    static const struct {
        const char *place, *folded, *same_term;
        bool is_stop;
    } WORDS[] = {{"Is", "is", NULL, true},
                 {"ISLANDS", "islands", "island", false},
                 {"1883", "1883", "1883", false},
                 {"Zébra", "zébra", NULL, false}};
    be_corpus *corpus = create(make_arrays("en-GB"));
    be_analyzer analyzer = {0};
    ASSERT_OK(be_analyze(be_corpus_dictionary(corpus), be_text_of("other words"), &analyzer));
    ASSERT_OK(be_analyze(be_corpus_dictionary(corpus), be_text_of(TYPED), &analyzer));
    ck_assert_uint_eq(analyzer.count, BE_COUNT(WORDS));
    for (size_t i = 0; i < BE_COUNT(WORDS); i++) {
        be_typed_word word = analyzer.words[i];
        ck_assert(be_text_equals((be_text){TYPED + word.start, word.length}, WORDS[i].place));
        ck_assert_str_eq(word.folded, WORDS[i].folded);
        ck_assert(word.is_stop == WORDS[i].is_stop);
        ck_assert((word.term != BE_NOT_FOUND) == (WORDS[i].same_term != NULL));
        ck_assert(!WORDS[i].same_term || word.term == term_of(corpus, WORDS[i].same_term));
    }
    be_analyzer_free(&analyzer);
    be_corpus_close(corpus);
}
END_TEST

/* A matrix of a corpus's weights stands in for format 1, which has no more than those. */
START_TEST(counts_are_worked_back_from_weights) {
    be_corpus *text = create(make_arrays("none"));
    size_t starts[DOCUMENTS + 1] = {0};
    uint32_t indices[64];
    float values[64];
    const char *words[64];
    for (size_t d = 0; d < DOCUMENTS; d++) {
        be_document row = be_corpus_document(text, d);
        memcpy(indices + starts[d], row.words, row.length * sizeof *indices);
        memcpy(values + starts[d], row.weights, row.length * sizeof *values);
        starts[d + 1] = starts[d] + row.length;
    }
    for (size_t word = 0; word < be_corpus_words(text); word++)
        words[word] = be_corpus_word(text, word);
    be_corpus *matrix = create((be_corpus_arrays){.size = sizeof(be_corpus_arrays),
                                                  .documents = DOCUMENTS,
                                                  .titles = TITLES,
                                                  .ids = IDS,
                                                  .columns = be_corpus_words(text),
                                                  .starts = starts,
                                                  .indices = indices,
                                                  .values = values,
                                                  .words = words});
    be_buffer storage = {0};
    be_term_counts counts;
    ASSERT_OK(be_corpus_count_terms(matrix, 0, &storage, &counts));
    ck_assert_uint_eq(count_of(matrix, counts, "islands"), 2);
    ck_assert_uint_eq(count_of(matrix, counts, "island"), 1);
    ck_assert_uint_eq(count_of(matrix, counts, "volcanoes"), 1);
    size_t length = counts.length;
    ASSERT_OK(be_corpus_text_terms(matrix, 0, &storage));
    ck_assert_uint_eq(storage.size / sizeof(uint32_t), length - 1);
    const char *lead;
    ASSERT_OK(be_corpus_lead(matrix, 0, &lead));
    ck_assert_str_eq(lead, "");
    ck_assert_str_eq(be_corpus_language(matrix), "none");
    ck_assert_str_eq(be_corpus_id(matrix, 2), "band");
    be_buffer_free(&storage);
    be_corpus_close(matrix);
    be_corpus_close(text);
}
END_TEST

START_TEST(ids_from_memory_are_those_from_a_file) {
    FILE *records = fopen("documents", "w");
    for (size_t d = 0; d < DOCUMENTS; d++)
        fprintf(records, "{\"key\": \"%s\", \"title\": \"%s\", \"text\": \"%s\"}\n", IDS[d],
                TITLES[d], TEXTS[d]);
    ck_assert(fclose(records) == 0);
    be_corpus_recipe recipe = {.size = sizeof recipe,
                               .inputs = (const char *[]){"documents"},
                               .input_count = 1,
                               .id_key = "key",
                               .language = "French"};
    ASSERT_OK(be_corpus_build(&recipe, NULL, "built"));
    be_corpus *corpus = create(make_arrays("fr"));
    be_buffer built = read_bytes("built");
    ck_assert_uint_eq(built.size, corpus->file->size);
    ASSERT_SAME_BYTES(built.data, corpus->file->bytes, built.size);
    be_buffer_free(&built);
    be_corpus_close(corpus);

    ASSERT_OK(be_corpus_open_outline("built", &corpus));
    ck_assert_str_eq(be_corpus_language(corpus), "french");
    ck_assert_str_eq(be_corpus_title(corpus, 1), "");
    static const char *const NAMES[] = {"Lakes", "band", "The_Who", ""};
    size_t found[BE_COUNT(NAMES)];
    ASSERT_OK(be_corpus_find_ids(corpus, NAMES, BE_COUNT(NAMES), found));
    ASSERT_SAME_BYTES(found, ((size_t[]){1, 2, 2, BE_NO_DOCUMENT}), sizeof found);
    ASSERT_OK(be_corpus_find_titles(corpus, NAMES, BE_COUNT(NAMES), found));
    ASSERT_SAME_BYTES(found, ((size_t[]){3, 2, 2, BE_NO_DOCUMENT}), sizeof found);
    ASSERT_OK(be_corpus_find_title(corpus, "v2", found));
    ck_assert_uint_eq(found[0], 3);
    ASSERT_FAILS(be_corpus_find_title(corpus, "", found), BE_ERROR_INPUT, "title or id");
    const char *lead;
    ASSERT_OK(be_corpus_lead(corpus, 2, &lead));
    ck_assert_str_eq(lead, TEXTS[2]);
    ASSERT_FAILS(be_corpus_lead(corpus, DOCUMENTS, &lead), BE_ERROR_ARGUMENT, "not below");
    ASSERT_FAILS(be_corpus_text_terms(corpus, 0, &built), BE_ERROR_ARGUMENT, "outline");
    be_corpus_close(corpus);
}
END_TEST

START_TEST(misuse_is_refused) {
    be_corpus *corpus;
    be_corpus_arrays arrays = make_arrays("klingon");
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &corpus), BE_ERROR_ARGUMENT, "turkish, yiddish");
    arrays = make_arrays(NULL);
    arrays.ids = (const char *[]){"a", "b", "a", "c"};
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &corpus), BE_ERROR_INPUT, "'a' is given to more");
    arrays.ids = (const char *[]){"a", " ", "b", "c"};
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &corpus), BE_ERROR_INPUT, "id 1 is empty");
    arrays.ids = (const char *[]){"a", NULL, "b", "c"};
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &corpus), BE_ERROR_ARGUMENT, "id 1 is NULL");
    arrays.ids = NULL;
    ASSERT_FAILS(be_corpus_create(&arrays, NULL, &corpus), BE_ERROR_INPUT, "title 1 is empty");
    ck_assert(!be_corpus_id(NULL, 0) && !be_corpus_language(NULL));
    ck_assert(be_corpus_lead(NULL, 0, &(const char *){0}) == BE_ERROR_ARGUMENT);
    ck_assert(be_corpus_find_ids(NULL, IDS, 1, &(size_t){0}) == BE_ERROR_ARGUMENT);
}
END_TEST

static const char *const LEADS[][2] = {
    {"Siege\nThe chief speaks to his council.\n\nDate    1763\n\nThe siege was long and bitter.",
     "The siege was long and bitter."},
    {"Area 374\nCurrency Euro\nCode 269\nShared with its neighbours.\n\nIt is an island off "
     "Africa.",
     "It is an island off Africa."},
    {"Area 374\nCurrency Euro\nCode 269\nShared with its neighbours.",
     "Shared with its neighbours."},
    {"Achilles (Akhilleus, , ; Achilleus, ) was a hero.",
     "Achilles (Akhilleus; Achilleus) was a hero."},
    {"#notice\r\n\r\nHeading\r\n\r\n  The otter is a\r\n  mammal.\r\n\r\nIt\tswims",
     "The otter is a mammal. It swims"},
    {"no sentence\n\nat all", "no sentence at all"},
    {"An otter lives in rivers.\n\n== Food ==\nFish", "An otter lives in rivers."},
    {"caf\xe9 \x1b[2J", "café [2J"},
    {"", ""},
};

START_TEST(a_lead_is_one_line_of_prose) {
    be_buffer lead = {0};
    ASSERT_OK(be_make_lead(be_text_of(LEADS[_i][0]), &lead));
    ck_assert_str_eq(lead.data, LEADS[_i][1]);
    be_buffer_free(&lead);
}
END_TEST

START_TEST(a_long_lead_is_cut_between_words_or_characters) {
    static const char *const UNITS[][2] = {
        {"otters ", " otters…"}, {"猫é", "猫é…"}, {"a猫猫", "a猫…"}};
    be_buffer text = {0}, lead = {0};
    while (text.size < 1000)
        ASSERT_OK(be_buffer_append(&text, UNITS[_i][0], strlen(UNITS[_i][0])));
    ASSERT_OK(be_make_lead((be_text){text.data, text.size}, &lead));
    ck_assert(lead.size > 280 && lead.size <= 303);
    ASSERT_SAME_BYTES(lead.data, text.data, lead.size - strlen("…"));
    ck_assert_str_eq(be_buffer_end(&lead) - strlen(UNITS[_i][1]), UNITS[_i][1]);
    be_buffer_free(&text);
    be_buffer_free(&lead);
}
END_TEST

START_TEST(sequences_come_back_and_damaged_ones_are_refused) {
    static const uint32_t TERMS[] = {0, 127, 128, 16383, 16384, 2097151, 2097152, 1U << 30};
    be_buffer bytes = {0}, storage = {0};
    be_sequence back, sent = {{TERMS, 2}, {TERMS, BE_COUNT(TERMS)}, {TERMS + 2, 4}};
    ASSERT_OK(be_sequence_encode(sent, &bytes));
    uint64_t starts[] = {0, bytes.size};
    be_sequences stored = {bytes.data, starts, bytes.size};
    ASSERT_OK(be_sequence_decode(&stored, 0, SIZE_MAX, &storage, &back));
    ck_assert(back.title.count == 2 && back.stops.count == 4 && back.text.count == BE_COUNT(TERMS));
    ASSERT_SAME_BYTES(back.text.values, TERMS, sizeof TERMS);
    ASSERT_SAME_BYTES(back.stops.values, TERMS + 2, 4 * sizeof *TERMS);
    ck_assert(be_sequence_decode(&stored, 0, 1U << 30, &storage, &back) == BE_ERROR_INPUT);
    for (starts[1] = 0; starts[1] < 14; starts[1]++)
        ck_assert(be_sequence_decode(&stored, 0, SIZE_MAX, &storage, &back) == BE_ERROR_INPUT);
    starts[1] = bytes.size + 1;
    ck_assert(be_sequence_decode(&stored, 0, SIZE_MAX, &storage, &back) == BE_ERROR_INPUT);
    be_buffer_free(&bytes);
    be_buffer_free(&storage);
}
END_TEST

/* Copies a corpus with one more section, and one key of its description set. */
static void write_later_version(const be_corpus *corpus, const char *key, const char *path) {
    const be_container *file = corpus->file;
    be_writer *writer;
    ASSERT_OK(be_writer_open(path, BE_KIND_CORPUS, &writer));
    for (const be_section_entry *at = file->entries; at < file->entries + file->entry_count; at++)
        if (strcmp(at->name, "meta") != 0)
            be_writer_section(writer, at->name, file->bytes + at->offset, at->size);
    be_writer_section(writer, "later", "more", 4);
    json_t *meta = json_copy(file->meta);
    json_object_set_new(meta, key, json_string("later"));
    ASSERT_OK(be_writer_finish(writer, be_writer_meta(writer, meta)));
}

START_TEST(later_additions_are_carried_but_an_unknown_folding_is_refused) {
    be_corpus_arrays arrays = make_arrays(NULL);
    arrays.links = (const be_link[]){{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}, {1, 3}};
    arrays.link_count = 6;
    be_corpus *corpus = create(arrays);
    write_later_version(corpus, "encoding", "grown");
    write_later_version(corpus, "folding", "foreign");
    be_corpus_close(corpus);
    ASSERT_FAILS(be_corpus_open("foreign", &corpus), BE_ERROR_INPUT, "from a newer besteffort");
    ASSERT_OK(be_corpus_open("grown", &corpus));
    ASSERT_OK(be_corpus_split(corpus, 0.5, 1, "split", "held", &(size_t){0}));
    be_corpus_close(corpus);
    ASSERT_OK(be_corpus_open("split", &corpus));
    ASSERT_OK(be_container_array(corpus->file, "later", 4, 1, &(const void *){0}));
    ck_assert_str_eq(json_string_value(json_object_get(corpus->file->meta, "encoding")), "later");
    be_corpus_close(corpus);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, counts_cover_title_and_text_whatever_the_vocabulary, 0, 2);
    tcase_add_test(tests, typed_words_have_their_terms_and_places);
    tcase_add_test(tests, counts_are_worked_back_from_weights);
    tcase_add_test(tests, ids_from_memory_are_those_from_a_file);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_loop_test(tests, a_lead_is_one_line_of_prose, 0, BE_COUNT(LEADS));
    tcase_add_loop_test(tests, a_long_lead_is_cut_between_words_or_characters, 0, 3);
    tcase_add_test(tests, sequences_come_back_and_damaged_ones_are_refused);
    tcase_add_test(tests, later_additions_are_carried_but_an_unknown_folding_is_refused);
}
