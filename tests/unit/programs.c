/* What the library offers to a program like the command: files, text, options and descriptions. */
#include "base/number.h"
#include "support.h"

#include <jansson.h>
#include <unistd.h>

static char seen[1024];

static void assert_holds(const char *path, const char *text) {
    be_buffer file = read_bytes(path);
    ASSERT_OK(be_buffer_terminate(&file));
    ck_assert_str_eq(file.data, text);
    be_buffer_free(&file);
}

START_TEST(an_outfile_replaces_its_file_only_on_success) {
    be_outfile *file;
    write_text("out", "old");
    for (int succeeds = 0; succeeds < 2; succeeds++) {
        ASSERT_OK(be_outfile_open("out", &file));
        fprintf(be_outfile_stream(file), "new %d", 7);
        ASSERT_OK(be_outfile_flush(file));
        fputs("!", be_outfile_stream(file));
        assert_holds("out", "old");
        be_status status = succeeds ? BE_OK : BE_ERROR_CALLBACK;
        ck_assert_int_eq(be_outfile_finish(file, status), status);
    }
    assert_holds("out", "new 7!");
    ASSERT_OK(be_outfile_open("/dev/full", &file));
    fputs("lost", be_outfile_stream(file));
    ASSERT_FAILS(be_outfile_flush(file), BE_ERROR_SYSTEM, "No space left");
    ASSERT_FAILS(be_outfile_finish(file, BE_OK), BE_ERROR_SYSTEM, "No space left");

    ASSERT_FAILS(be_outfile_check("a/b/c"), BE_ERROR_SYSTEM, "cannot write");
    ASSERT_OK(be_path_make_folder("a/b"));
    ASSERT_OK(be_outfile_check("a/b/c"));
    ck_assert(access("a/b/c", F_OK) != 0);
    ck_assert(be_path_same("out", "a/../out") && !be_path_same("out", "a/out"));
    ck_assert(be_outfile_kind_of("out") == BE_OUTFILE_ORDINARY &&
              be_outfile_kind_of("-") == BE_OUTFILE_STANDARD &&
              be_outfile_kind_of("/dev/null") == BE_OUTFILE_SPECIAL);
}
END_TEST

START_TEST(an_outfile_is_made_only_when_it_is_written) {
    be_outfile *file;
    ASSERT_OK(be_path_make_folder("gone"));
    ASSERT_OK(be_outfile_open("gone/out", &file));
    ck_assert_int_eq(rmdir("gone"), 0);
    fputs("lost", be_outfile_stream(file));
    ASSERT_FAILS(be_outfile_flush(file), BE_ERROR_SYSTEM, "gone/out: cannot write");
    ASSERT_OK(be_path_make_folder("gone"));
    ASSERT_FAILS(be_outfile_finish(file, BE_OK), BE_ERROR_SYSTEM, "gone/out: cannot write");
    ASSERT_OK(be_outfile_open("gone/out", &file));
    ASSERT_OK(be_outfile_finish(file, BE_OK));
    assert_holds("gone/out", "");
}
END_TEST

START_TEST(an_array_that_a_program_writes_is_read_back) {
    static const float VALUES[] = {1, 2, 3, 4, 5, 6};
    be_outfile *file;
    be_samples *samples;
    ASSERT_OK(be_outfile_open("array", &file));
    ASSERT_FAILS(be_outfile_begin_npy(file, "float32", 2, 3), BE_ERROR_ARGUMENT, "such as <f4");
    ASSERT_OK(be_outfile_begin_npy(file, "<f4", 2, 3));
    fwrite(VALUES, sizeof VALUES, 1, be_outfile_stream(file));
    ASSERT_OK(be_outfile_finish(file, BE_OK));
    be_samples_recipe recipe = {sizeof recipe, "array", .unlabelled = true};
    ASSERT_OK(be_samples_read(&recipe, &samples));
    ck_assert(samples->count == 2 && samples->features == 3 && samples->values[5] == 6);
    be_samples_destroy(samples);
}
END_TEST

START_TEST(text_stays_text) {
    static const char *const EXPECTED[] = {[BE_TEXT_UTF8] = "=é,\"\n",
                                           [BE_TEXT_PRINTABLE] = "=é,\" ",
                                           [BE_TEXT_CSV] = "\"'=\xe9,\"\"\n\""};
    char *text;
    ASSERT_OK(be_text_convert("=\xe9,\"\n", (be_text_form)_i, &text));
    ck_assert_str_eq(text, EXPECTED[_i]);
    be_free(text);
}
END_TEST

START_TEST(a_named_encoding_reaches_a_reader) {
    be_samples *samples;
    be_samples_recipe recipe = {sizeof recipe, "table", .header = BE_NO};
    write_text("table", "1,\"\xe4\xe0\"\n2,\xed\xe5\xf2\n");
    ASSERT_FAILS(be_set_encoding("no such"), BE_ERROR_ARGUMENT, "'no such' is not");
    ASSERT_OK(be_set_encoding("UTF-8"));
    ASSERT_FAILS(be_samples_read(&recipe, &samples), BE_ERROR_INPUT, "table:1: is not UTF-8");
    const char *const encodings[] = {"CP1251", NULL}, *const classes[] = {"да", "äà"};
    for (size_t i = 0; i < BE_COUNT(encodings); i++) {
        ASSERT_OK(be_set_encoding(encodings[i]));
        ASSERT_OK(be_samples_read(&recipe, &samples));
        ck_assert_str_eq(samples->class_names[0], classes[i]);
        be_samples_destroy(samples);
    }
}
END_TEST

static be_status see_path(const char *path, void *user) {
    (void)user;
    be_format(seen + strlen(seen), 100, "%s;", path);
    return BE_OK;
}

static be_status see_query(const be_query_line *line, void *user) {
    (void)user;
    be_format(seen + strlen(seen), 100, "%s:%zu:%s;", line->file, line->number,
              line->text ? line->text : "answer");
    return BE_OK;
}

START_TEST(images_and_queries_come_in_order) {
    ASSERT_OK(be_path_make_folder("photos/old"));
    write_text("photos/notes.png", "no image");
    ASSERT_FAILS(be_images_find("photos", see_path, NULL), BE_ERROR_INPUT, "holds no images");
    write_text("photos/old/a", "P2 1 1 255 0");
    write_text("photos/b", "P2 1 1 255 0");
    seen[0] = '\0';
    ASSERT_OK(be_images_find("photos", see_path, NULL));
    ck_assert_str_eq(seen, "photos/b;photos/old/a;");

    seen[0] = '\0';
    write_text("q", "# A comment\n\n caf\xe9\tnoir \r\n#1\n");
    ASSERT_OK(be_queries_read("q", see_query, NULL));
    ck_assert_str_eq(seen, "q:3:café noir;q:4:#1;q:4:answer;");
    char *clean;
    ASSERT_OK(be_query_clean(" caf\xe9\tnoir ", &clean));
    ck_assert_str_eq(clean, "café noir");
    be_free(clean);
}
END_TEST

START_TEST(options_and_classes_are_read_from_text) {
    static const char *const NAMES[] = {"-1", "1"};
    size_t value;
    double share;
    ASSERT_OK(be_option_count("rank", "64", 1, 64, &value));
    ck_assert_uint_eq(value, 64);
    ASSERT_FAILS(be_option_count("rank", "65", 1, 64, &value), BE_ERROR_ARGUMENT, "--rank takes");
    ASSERT_OK(be_option_real("share", "0.25", BE_RANGE_SHARE, &share));
    ck_assert(share == 0.25);
    ASSERT_OK(be_option_choice("sign", "1", NAMES, 2, &value));
    ck_assert_uint_eq(value, 1);
    be_spell_command(seen, sizeof seen, 4, (char *[]){"a", "b c", "it's", NULL});
    ck_assert_str_eq(seen, "a 'b c' 'it'\\''s'");

    be_samples samples = {sizeof samples, .features = 1, .classes = 2, .class_names = NAMES};
    ASSERT_OK(be_samples_find_class(&samples, " -1.0", &value));
    ck_assert_uint_eq(value, 0);
    ASSERT_FAILS(be_samples_find_class(&samples, "2", &value), BE_ERROR_INPUT, "is unknown");
}
END_TEST

START_TEST(numbers_are_those_of_the_c_library) {
    be_random random = be_random_stream(5, 0);
    for (int i = 0; i < 50000; i++) {
        char text[64] = "", *end;
        size_t length = 1 + be_random_below(&random, 26);
        for (size_t at = 0; at < length; at++)
            text[at] = "01234567890123456789000.-+e"[be_random_below(&random, at % 3 ? 23 : 27)];
        double expected = strtod(text, &end), got;
        bool is_number = end == text + length && expected - expected == 0;
        text[length] = '7'; /* The parser must not look past its length. */
        if (be_parse_real(text, length, &got) != is_number || (is_number && got != expected))
            ck_abort_msg("%.*s", (int)length, text);
    }
    double value;
    ck_assert(be_parse_real("18446744073709551616", 20, &value) && value == 0x1p64);
}
END_TEST

static json_t *parse(char *text) {
    json_t *object = json_loads(text, 0, NULL);
    be_free(text);
    ck_assert(json_is_object(object));
    return object;
}

static void count_note(const char *message, void *count) {
    *(size_t *)count += strstr(message, "cannot count") != NULL;
}

START_TEST(the_machine_a_file_and_a_profile_are_described) {
    char *text;
    ASSERT_OK(be_info_machine(&text));
    json_t *facts = parse(text);
    ck_assert_str_eq(json_string_value(json_object_get(facts, "version")), be_version());
    ck_assert_int_eq(json_integer_value(json_object_get(facts, "cpus")), (int)be_available_cpus());
    json_decref(facts);

    be_format(seen, sizeof seen, "%s/tests/released/0.1.0/full.model", getenv("SOURCE_DIR"));
    ASSERT_OK(be_info_file(seen, &text));
    facts = parse(text);
    ck_assert_str_eq(json_string_value(json_object_get(facts, "kind")), "ssi model");
    ck_assert_str_eq(json_string_value(json_object_get(facts, "variant")), "full");
    json_decref(facts);

    be_profile *profile;
    size_t notes = 0, refusals = 0;
    ASSERT_OK(be_profile_create(NULL, &profile));
    ASSERT_OK(be_info_profile(profile, &text));
    facts = parse(text);
    for (size_t i = 0; i < be_profile_events(profile); i++)
        refusals += be_profile_refusal(profile, i) != NULL;
    ck_assert_uint_eq(json_object_size(json_object_get(facts, "missing_events")), refusals);
    be_set_note_handler(count_note, &notes);
    be_profile_note_missing(profile);
    be_set_note_handler(NULL, NULL);
    ck_assert((notes > 0) == (refusals > 0));
    json_decref(facts);
    be_profile_destroy(profile);
}
END_TEST

START_TEST(one_process_on_the_cpu_has_no_costs_and_agrees_with_itself) {
    be_device *device;
    ASSERT_OK(be_device_open("cpu", &device));
    ck_assert(be_device_startup_seconds(device) == 0 && be_device_transfer_seconds(device) == 0);
    ck_assert(be_device_kernel_seconds(device) == 0 && be_device_transfer_bytes(device) == 0);
    ck_assert(be_device_startup_seconds(NULL) == 0 && be_device_transfer_seconds(NULL) == 0);
    be_device_close(device);
    ASSERT_OK(be_ranks_agree(BE_OK));
    ASSERT_FAILS(be_ranks_agree(be_fail(BE_ERROR_INPUT, "mine")), BE_ERROR_INPUT, "mine");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_outfile_replaces_its_file_only_on_success);
    tcase_add_test(tests, an_outfile_is_made_only_when_it_is_written);
    tcase_add_test(tests, an_array_that_a_program_writes_is_read_back);
    tcase_add_loop_test(tests, text_stays_text, 0, 3);
    tcase_add_test(tests, a_named_encoding_reaches_a_reader);
    tcase_add_test(tests, images_and_queries_come_in_order);
    tcase_add_test(tests, options_and_classes_are_read_from_text);
    tcase_add_test(tests, numbers_are_those_of_the_c_library);
    tcase_add_test(tests, the_machine_a_file_and_a_profile_are_described);
    tcase_add_test(tests, one_process_on_the_cpu_has_no_costs_and_agrees_with_itself);
}
