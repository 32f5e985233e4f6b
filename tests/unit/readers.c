/* Files as people save them: link lists and LIBSVM data. */
#include "corpus/pairs.h"
#include "support.h"

#define BYTES(text) text, sizeof(text) - 1

static be_status read_pairs(const char *bytes, size_t size, be_numbering numbering,
                            be_buffer *pairs) {
    static const char *const TITLES[] = {"Café",   "Paris, Texas", "#",    "source",
                                         "target", "\"Hi\" there", "Texas"};
    be_title_index titles = {0};
    for (size_t i = 0; i < BE_COUNT(TITLES); i++)
        ASSERT_OK(be_title_index_add(&titles, TITLES[i]));
    write_bytes("links", bytes, size);
    be_stream *stream;
    be_status status = be_stream_open_text("links", &stream);
    if (status != BE_OK)
        be_stream_close(stream);
    else
        status = be_read_pairs(stream, &titles, numbering, BE_UNKNOWN_IS_SKIPPED, pairs);
    be_title_index_free(&titles);
    return status;
}

static const struct {
    const char *bytes;
    size_t size;
    be_numbering numbering;
} SAME_LINKS[] = {
    {BYTES("Café\tParis, Texas\n#\t\"Hi\" there\n"), BE_UNNUMBERED},
    {BYTES("\xef\xbb\xbf"
           "Café\tParis, Texas\r\n\r\n#\t\"Hi\" there"),
     BE_UNNUMBERED},
    {BYTES("Caf\xe9;Paris, Texas;\r;;\r#;\"\"\"Hi\"\" there\"\r\x1a"), BE_UNNUMBERED},
    {BYTES("My links, 2024\n\nSOURCE,Target\nCafé, \"Paris, Texas\"\n# note, "
           "here\n#,%22Hi%22_there\n"),
     BE_UNNUMBERED},
    {BYTES("Caf%C3%A9   Paris,_Texas\n%23 \"Hi\"_there # why\n"), BE_UNNUMBERED},
    {BYTES("sep=|\nweight|to|from\n1|Paris, Texas|Café\n2|Nowhere|Café\n3|\"Hi\" there|#\n"),
     BE_UNNUMBERED},
    {BYTES("% KONECT\na b\n0 1\n2 5\n"), BE_FROM_ZERO},
    {BYTES("\xff\xfe"
           "1\0,\0"
           "2\0\r\0\n\0"
           "3\0,\0"
           "6\0"),
     BE_FROM_ONE},
    {BYTES("\0"
           "1\0\t\0"
           "2\0\n\0"
           "3\0\t\0"
           "6\0\n"),
     BE_FROM_ONE},
};

START_TEST(a_link_list_reads_the_same_however_it_was_saved) {
    static const be_link EXPECTED[] = {{0, 1}, {2, 5}};
    be_buffer pairs = {0};
    ASSERT_OK(
        read_pairs(SAME_LINKS[_i].bytes, SAME_LINKS[_i].size, SAME_LINKS[_i].numbering, &pairs));
    ck_assert_uint_eq(pairs.size, sizeof EXPECTED);
    ASSERT_SAME_BYTES(pairs.data, EXPECTED, sizeof EXPECTED);
    be_buffer_free(&pairs);
}
END_TEST

static const struct {
    const char *text;
    be_numbering numbering;
    const char *message;
} BAD_LINKS[] = {
    {"", BE_UNNUMBERED, "links: is empty"},
    {"Café\tTexas\nCafé\n", BE_UNNUMBERED, "links:2: expected two documents"},
    {"Café,Texas\nCafé,Paris, Texas\n", BE_UNNUMBERED, "links:2: has 3 columns"},
    {"0 1\n1 2\n", BE_UNNUMBERED, "give --link-base"},
    {"1 2\n0 1\n", BE_FROM_ONE, "links:2: '0' is not a row number from 1 to 7"},
    {"1 2\n7 1\n", BE_FROM_ZERO, "links:2: '7' is not a row number from 0 to 6"},
    {"\x1f\x8b\x08", BE_UNNUMBERED, "truncated"},
};

START_TEST(a_bad_link_list_gets_its_place_and_cause) {
    be_buffer pairs = {0};
    const char *text = BAD_LINKS[_i].text;
    ASSERT_FAILS(read_pairs(text, strlen(text), BAD_LINKS[_i].numbering, &pairs), BE_ERROR_INPUT,
                 BAD_LINKS[_i].message);
    be_buffer_free(&pairs);
}
END_TEST

START_TEST(a_dataset_counts_from_one_or_from_zero) {
    write_text("data", _i ? "+1 0:0.5 2:-2 # why\n\n-1\n-1 qid:3 1:1e1\n"
                          : "# header\r\n+1 1:0,5\t3:-2\r\n-1\r\n-1 2:10");
    static const float EXPECTED[3][4] = {{0.5F, 0, -2, 1}, {0, 0, 0, 1}, {0, 10, 0, 1}};
    be_dataset *data;
    ASSERT_OK(be_dataset_read("data", &data));
    ASSERT_OK(be_dataset_add_constant(data));
    ck_assert(data->samples == 3 && data->features == 4);
    ck_assert(data->labels[0] == 1 && data->labels[1] == -1);
    for (size_t sample = 0; sample < 3; sample++) {
        float values[4];
        be_dataset_sample(data, sample, values);
        ASSERT_SAME_BYTES(values, EXPECTED[sample], sizeof values);
    }
    be_dataset_destroy(data);
}
END_TEST

START_TEST(a_bad_dataset_gets_its_place_and_cause) {
    static const char *const BAD[][2] = {
        {"1 1:1\n1 2:nan\n", "data:2: 'nan' is not a finite number"},
        {"1 2:1 1:1\n", "data:1: index 1 follows 2"},
        {"1 1:1 2\n", "data:1: expected index:value"},
        {"cat 1:1\n", "data:1: expected a numeric label"},
        {"1 99999999999:1\n", "over the limit"},
        {"\n", "no sample"},
    };
    be_dataset *data;
    for (size_t i = 0; i < BE_COUNT(BAD); i++) {
        write_text("data", BAD[i][0]);
        ASSERT_FAILS(be_dataset_read("data", &data), BE_ERROR_INPUT, BAD[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_link_list_reads_the_same_however_it_was_saved, 0,
                        BE_COUNT(SAME_LINKS));
    tcase_add_loop_test(tests, a_bad_link_list_gets_its_place_and_cause, 0, BE_COUNT(BAD_LINKS));
    tcase_add_loop_test(tests, a_dataset_counts_from_one_or_from_zero, 0, 2);
    tcase_add_test(tests, a_bad_dataset_gets_its_place_and_cause);
}
