/* The public calls that an algorithm of the user's own is made of: kernels, readers and options. */
#include "support.h"

#include <math.h>

enum { ROWS = 70, COLUMNS = 32 };
static float table[ROWS][COLUMNS], column[ROWS];
static unsigned char locks[ROWS];

/* Row r holds r + c in column c. */
static be_view view_with(bool locking) {
    for (size_t row = 0; row < ROWS; row++) {
        column[row] = (float)row;
        for (size_t i = 0; i < COLUMNS; i++)
            table[row][i] = (float)(row + i);
    }
    return (be_view){.tables = {{0, ROWS, 0, COLUMNS, COLUMNS, table[0], locks},
                                {0, ROWS, 0, 1, 1, column, locks}},
                     .locks_reads = locking,
                     .locks_writes = locking};
}

START_TEST(the_batch_kernels_give_the_same_with_locks_and_without) {
    be_view view = view_with(_i);
    const uint32_t rows[] = {1, 2, 3, 5, 69};
    const float weights[] = {2, 0, 0, 0, -1};
    float dense[COLUMNS] = {0}, results[2 * ROWS];
    be_sparse_op op = {rows, weights, 5, dense, 0.5F, 0};
    ASSERT_OK(be_batch_gather(&view, 0, &op, 1));
    ck_assert(dense[0] == -67 && dense[31] == -36);

    const float first[ROWS] = {1}, second[ROWS] = {0, 3, 1}, *vectors[] = {first, second};
    ASSERT_OK(be_batch_products(&view, 0, vectors, 2, results));
    ck_assert(results[69] == 69 && results[ROWS] == 5 && results[ROWS + 69] == 3 * 70 + 71);
    memset(results, 0, sizeof results);
    ASSERT_OK(be_batch_combine(&view, 0, 2, vectors, 2, results));
    ck_assert(results[7] == 7 && results[COLUMNS + 7] == 3 * 8);

    ASSERT_OK(be_batch_scatter(&view, 0, &op, 1));
    ck_assert(table[1][0] == 1 - 67 && table[69][31] == 100 + 18 && table[4][0] == 4);

    ck_assert_float_eq(be_sparse_dot(&view, 1, rows, weights, 5), -67);
    be_sparse_add(&view, 1, rows, weights, 5, 0.5F, 3);
    ck_assert(column[1] == 6.5F && column[2] == 1 && column[4] == 4 && column[69] == 31.5F);
    ck_assert(memchr(locks, 1, ROWS) == NULL);
}
END_TEST

START_TEST(the_batch_kernels_refuse_what_the_view_lacks) {
    be_view view = view_with(false);
    float dense[ROWS] = {0};
    const float *vectors[] = {dense};
    be_sparse_op op = {(const uint32_t[]){ROWS}, dense, 1, dense, 1, 0};
    ASSERT_FAILS(be_batch_gather(&view, 0, &op, 1), BE_ERROR_ARGUMENT, "no row 70");
    ASSERT_FAILS(be_batch_scatter(&view, 2, &op, 1), BE_ERROR_ARGUMENT, "no table 2");
    ASSERT_FAILS(be_batch_scatter(NULL, 0, &op, 1), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_batch_products(&view, 1, vectors, 1, dense), BE_ERROR_ARGUMENT,
                 "multiple of 16");
    ASSERT_FAILS(be_batch_combine(&view, 0, 71, vectors, 1, dense), BE_ERROR_ARGUMENT, "not 71");
    ck_assert(isnan(be_sparse_dot(&view, 9, op.rows, dense, 1)) &&
              isnan(be_vector_dot(NULL, dense, 1)));
    ck_assert_uint_eq(be_vector_argmin(NULL, 3), SIZE_MAX);
}
END_TEST

START_TEST(samples_score_alike_whether_sparse_or_dense) {
    write_text("sparse", "1 1:1 69:2\n1 2:3\n");
    write_text("dense", "1 1:10 2:1\n1 1:14 2:1\n");
    be_view view = view_with(false);
    be_dataset *data;
    ASSERT_OK(be_dataset_read(_i ? "dense" : "sparse", &data));
    ASSERT_OK(be_dataset_centre_if_dense(data));
    ck_assert((data->dense != NULL) == _i && data->squares == (_i ? 8 : 14));
    float scores[2 * COLUMNS], sum[ROWS] = {0};
    view.tables[0].end_row = data->features + 1;
    ASSERT_OK(be_batch_scores(&view, 0, data, (const uint32_t[]){1, 0}, 2, scores));
    ck_assert_float_eq(scores[5], _i ? 7 + 2 * 5 : 74 + 3 * 6);
    ck_assert_float_eq(scores[COLUMNS + 5], _i ? 7 - 2 * 5 : 74 + 5 + 2 * 73);
    ASSERT_FAILS(be_batch_scores(&view, 0, data, (const uint32_t[]){2}, 1, scores),
                 BE_ERROR_ARGUMENT, "no sample 2");
    be_dataset_add_sample(data, 0, 2, sum);
    ck_assert(sum[0] == (_i ? -4 : 2) && sum[1] == 0 && sum[68] == (_i ? 0 : 4));
    be_dataset_destroy(data);
}
END_TEST

START_TEST(rows_step_from_their_old_values) {
    float row[] = {1, 2}, other[] = {3, -1}, sigmoid;
    be_vector_sigmoids(row, (float *[]){other}, 1, 2, &sigmoid);
    ck_assert_float_eq_tol(sigmoid, 0.7310586F, 1e-5F);
    be_vector_cross_add_many(row, (float *[]){other}, (float[]){2}, 1, 2);
    ck_assert(row[0] == 7 && row[1] == 0 && other[0] == 5 && other[1] == 3);
    ck_assert_uint_eq(be_vector_argmin(row, 2), 1);
}
END_TEST

/* Narrow rows are not padded, and take another path than wide ones. */
START_TEST(a_span_steps_a_cell_and_gives_the_next_product) {
    size_t width = _i ? 16 : 2;
    float users[32] = {1, 2}, films[32] = {3, -1};
    films[width] = 1;
    be_view view = {.tables = {{0, 2, 0, 2, width, users, NULL}, {0, 2, 0, 2, width, films, NULL}}};
    const be_cell cells[2 + BE_LOOKAHEAD] = {{{0, 0}, 0}, {{0, 1}, 0}};
    be_span span = {.count = 2, .cells = cells};
    ck_assert_float_eq(be_span_first_product(&view, &span), 1);
    ck_assert_float_eq(be_span_step(&view, &span, 0, 0.5F, 2), 6.5F);
    ck_assert(users[1] == -1 && films[0] == 3.5F);
    ck_assert(isnan(be_span_step(&view, &span, 2, 1, 1)) &&
              isnan(be_span_first_product(&view, NULL)));
}
END_TEST

START_TEST(ratings_read_alike_however_they_were_saved) {
    static const char *const FILES[] = {
        "0\t2\t3.5\n4\t1\t5\n",
        "\xef\xbb\xbfuserId,movieId,rating,timestamp\r\n0,2,3.5,9\r\n\r\n4,1,5.0,9",
        "# stars\n0 2  3.5\n4 1 5\n",
        "\"user\";\"item\";\"rating\"\n0;2;3,5\n4;1;5\n",
        "0::2::3.5::9\n4::1::5::9\n",
        ",rating,time,movie,user\n0,3.5,9,2,0\n1,5,9,1,4\n",
        "0.0e+00 2.0 3.5\n4.0 1.0 5\n"};
    const be_cell expected[] = {{{0, 2}, 3.5F}, {{4, 1}, 5}};
    be_ratings *ratings;
    write_text("ratings", FILES[_i]);
    ASSERT_OK(be_ratings_read("ratings", &ratings));
    ck_assert(ratings->count == 2 && ratings->rows[0] == 5 && ratings->rows[1] == 3);
    ASSERT_SAME_BYTES(ratings->cells, expected, sizeof expected);
    be_ratings_destroy(ratings);
}
END_TEST

START_TEST(bad_ratings_are_refused_with_their_place) {
    static const char *const CASES[][2] = {
        {"0\t1\t3\n0\t1\n", "ratings:2: expected a user"},
        {"0\t1\t3\n-1\t1\t3\n", "ratings:2: the user must"},
        {"0\t1\t3\n0\t1\tNA\n", "ratings:2: the rating must"},
        {"0,1,3\n0,1,3,5\n", "ratings:2: has 4 cells"},
        {"0,1,3\n#N/A,1,3\n", "not '#N/A'"},
        {"%%MatrixMarket matrix\n2 2 1\n1 1 3\n", "is Matrix Market"},
        {"user,time,item,rating\n1,2,3,\n", "has no rating"},
        {"user,item,rating\n", "has no ratings"}};
    be_ratings *ratings;
    for (size_t i = 0; i < BE_COUNT(CASES); i++) {
        write_text("ratings", CASES[i][0]);
        ASSERT_FAILS(be_ratings_read("ratings", &ratings), BE_ERROR_INPUT, CASES[i][1]);
        ck_assert_ptr_null(ratings);
    }
}
END_TEST

START_TEST(sentences_lose_their_rare_words_and_are_cut_when_long) {
    be_buffer text = {0};
    const char *start = "caf\xc3\xa9 rare  the\r\nonce\n\ncaf\xc3\xa9\t";
    ASSERT_OK(be_buffer_append(&text, start, strlen(start)));
    for (size_t i = 0; i < BE_MAX_SENTENCE; i++)
        ASSERT_OK(be_buffer_append(&text, "the ", 4));
    write_bytes("text", text.data, text.size);
    be_buffer_free(&text);
    be_sentences *read;
    ASSERT_OK(be_sentences_read("text", 2, &read));
    ck_assert(read->words == 2 && read->frequencies[0] == BE_MAX_SENTENCE + 1 &&
              read->frequencies[1] == 2);
    ck_assert_str_eq(read->spellings[1], "caf\xc3\xa9");
    const size_t starts[] = {0, 2, 2 + BE_MAX_SENTENCE, 3 + BE_MAX_SENTENCE};
    ck_assert_uint_eq(read->count, 3);
    ASSERT_SAME_BYTES(read->starts, starts, sizeof starts);
    ck_assert(read->tokens[0] == 1 && read->tokens[1] == 0 && read->tokens[2] == 1);
    be_sentences_destroy(read);
    ASSERT_FAILS(be_sentences_read("text", 5000, &read), BE_ERROR_INPUT,
                 "no word that occurs 5000");
}
END_TEST

START_TEST(a_programs_own_options_are_taken_and_the_rest_left) {
    size_t rank = 1;
    double decay = 0;
    const be_parameter own[] = {{"rank", &rank, NULL, 1, 9}, {"decay", NULL, &decay, 0, 1}, {0}};
    char *words[] = {"p", "--rank", "7", "--resume", "file", "--decay=0.5", "--ranks", NULL};
    int count = 7;
    ASSERT_OK(be_parameters_parse(own, &count, words));
    ck_assert(rank == 7 && decay == 0.5 && count == 4 && !words[4]);
    ck_assert(!strcmp(words[1], "--resume") && !strcmp(words[2], "file") &&
              !strcmp(words[3], "--ranks"));
    ASSERT_FAILS(be_parameters_parse(own, &(int){2}, (char *[]){"p", "--rank=10"}),
                 BE_ERROR_ARGUMENT, "from 1 to 9");
    ASSERT_FAILS(be_parameters_parse(own, &(int){2}, (char *[]){"p", "--decay=2"}),
                 BE_ERROR_ARGUMENT, "from 0 to 1");
    ASSERT_FAILS(be_parameters_parse(own, &(int){2}, (char *[]){"p", "--rank"}), BE_ERROR_ARGUMENT,
                 "needs a value");
}
END_TEST

START_TEST(a_new_option_does_not_overrun_an_old_struct) {
    be_options old;
    memset(&old, 0, sizeof old);
    be_options_init(&old, offsetof(be_options, lanes));
    ASSERT_FAILS(be_options_set(&old, "grid", "3"), BE_ERROR_ARGUMENT, "older version");
    ASSERT_FAILS(be_options_set(&old, "count-conflicts", NULL), BE_ERROR_ARGUMENT, "older version");
    ck_assert(old.grid == 0 && !old.count_conflicts);
}
END_TEST

START_TEST(a_launcher_is_told_by_its_nearest_sign) {
    setenv("SLURM_STEP_NUM_TASKS", "4", 1);
    ck_assert_str_eq(be_launcher_sign(), "SLURM_STEP_NUM_TASKS");
    setenv("PMI_SIZE", "1", 1);
    ck_assert_ptr_null(be_launcher_sign());
}
END_TEST

START_TEST(the_runtime_refuses_null) {
    be_run *run;
    be_options options = options_from("--threads 1");
    ASSERT_FAILS(be_run_create(NULL, &options, &run), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_run_converge(NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_parallel_iterate(NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_parallel_gather(NULL, NULL, NULL, NULL, 0), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_run_read_table(NULL, 0, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_options_set(&options, NULL, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_options_parse(&options, NULL, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_options_check(NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_share_out(NULL, 1, NULL, NULL), BE_ERROR_ARGUMENT, "NULL");
    ck_assert(!be_run_progress(NULL) && !be_run_summary(NULL) && !be_run_global(NULL));
    be_profile *profile;
    ASSERT_OK(be_profile_create(NULL, &profile));
    ck_assert(isnan(be_profile_seconds(profile, 0, BE_ACTIVITY_WORK)) &&
              isnan(be_profile_count(profile, 0, 0)));
    ck_assert(!be_profile_event_name(profile, 99) && !be_profile_refusal(NULL, 0));
    be_profile_destroy(profile);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_batch_kernels_give_the_same_with_locks_and_without, 0, 2);
    tcase_add_test(tests, the_batch_kernels_refuse_what_the_view_lacks);
    tcase_add_loop_test(tests, samples_score_alike_whether_sparse_or_dense, 0, 2);
    tcase_add_test(tests, rows_step_from_their_old_values);
    tcase_add_loop_test(tests, a_span_steps_a_cell_and_gives_the_next_product, 0, 2);
    tcase_add_loop_test(tests, ratings_read_alike_however_they_were_saved, 0, 7);
    tcase_add_test(tests, bad_ratings_are_refused_with_their_place);
    tcase_add_test(tests, sentences_lose_their_rare_words_and_are_cut_when_long);
    tcase_add_test(tests, a_programs_own_options_are_taken_and_the_rest_left);
    tcase_add_test(tests, a_new_option_does_not_overrun_an_old_struct);
    tcase_add_test(tests, a_launcher_is_told_by_its_nearest_sign);
    tcase_add_test(tests, the_runtime_refuses_null);
}
