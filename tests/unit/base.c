/* Numbers, orders and safe files. */
#include "base/lexicon.h"
#include "base/number.h"
#include "base/shuffle.h"
#include "base/sort.h"
#include "store/output.h"
#include "stream/encoding.h"
#include "support.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(numbers_parse_as_strtod_parses_them) {
    be_random random = be_random_stream(1, 0);
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value, number = (be_random_unit(&random) - 0.5) * (double)(1 << i % 24);
        size_t length = i % 2 ? be_format(text, sizeof text, "%.*f", i % 19, number)
                              : be_format(text, sizeof text, "%.*e", i % 19, number);
        if (!be_parse_real(text, length, &value) || value != strtod(text, NULL))
            ck_abort_msg("%s", text);
    }
    double value;
    ck_assert(be_parse_real("0,25", 4, &value) && value == 0.25);
    static const char *const BAD[] = {"",      "-",    ".",     "nan", "inf",
                                      "1e999", "0x10", "1.2.3", "1 ",  "1,000.5"};
    for (size_t i = 0; i < BE_COUNT(BAD); i++)
        ck_assert_msg(!be_parse_real(BAD[i], strlen(BAD[i]), &value), "%s", BAD[i]);
    uint64_t count;
    ck_assert(be_parse_count("18446744073709551615", 20, &count) && count == UINT64_MAX);
    ck_assert(!be_parse_count("18446744073709551616", 20, &count));
}
END_TEST

START_TEST(a_shuffle_sorts_back_to_every_number_once) {
    enum { MOST = 600 };
    for (uint64_t count = 1; count <= MOST; count++) {
        uint64_t keys[MOST], spare[MOST], unmoved = 0, wrong = 0;
        be_shuffle shuffle = be_shuffle_make(count, 3, count);
        for (uint64_t i = 0; i < count; i++) {
            unmoved += be_shuffle_at(&shuffle, i) == i;
            keys[i] = be_shuffle_at(&shuffle, i) << count % 50;
        }
        be_sort_keys(keys, spare, count);
        for (uint64_t i = 0; i < count; i++)
            wrong += keys[i] != i << count % 50;
        ck_assert_uint_eq(wrong, 0);
        ck_assert_uint_lt(unmoved, 12);
    }
}
END_TEST

START_TEST(a_sort_by_the_high_bits_keeps_the_order_of_equals) {
    enum { MOST = 100 };
    for (uint64_t count = 2; count <= MOST; count++) {
        uint64_t keys[MOST], spare[MOST], wrong = 0;
        for (uint64_t i = 0; i < count; i++)
            keys[i] = i * 7 % 5 * 100 << 32 | (MOST - i);
        be_sort_keys_from(32, keys, spare, count);
        for (uint64_t i = 1; i < count; i++)
            wrong += (keys[i - 1] ^ UINT32_MAX) > (keys[i] ^ UINT32_MAX);
        ck_assert_uint_eq(wrong, 0);
    }
}
END_TEST

START_TEST(utf8_is_checked_at_every_place_in_a_text) {
    static const char *const GOOD[] = {"\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x98\x80"};
    static const char *const BAD[] = {"\xe9", "\xc0\xaf", "\xed\xa0\x80"};
    char text[100];
    for (size_t place = 0; place + 4 <= sizeof text; place++) {
        for (size_t i = 0; i < BE_COUNT(GOOD); i++) {
            memcpy((char *)memset(text, 'a', sizeof text) + place, GOOD[i], strlen(GOOD[i]));
            ck_assert(be_is_utf8(text, sizeof text) && !be_is_utf8(text, place + i + 1));
            memcpy((char *)memset(text, 'a', sizeof text) + place, BAD[i], strlen(BAD[i]));
            ck_assert(!be_is_utf8(text, sizeof text));
        }
    }
}
END_TEST

START_TEST(a_lexicon_numbers_short_and_long_strings) {
    be_lexicon lexicon = {0};
    for (uint32_t i = 0; i < 2 * 5000; i++) {
        char text[64];
        uint32_t number, expected = i % 5000;
        size_t length = be_format(text, sizeof text, "%0*u", (int)(expected % 30), expected);
        ASSERT_OK(be_lexicon_intern(&lexicon, text, length, &number));
        ck_assert_uint_eq(number, expected);
        ck_assert_str_eq(be_strings_get(&lexicon.strings, number), text);
    }
    ck_assert_uint_eq(be_lexicon_find(&lexicon, be_key_of("x", 1)), BE_NOT_FOUND);
    be_lexicon_free(&lexicon);
}
END_TEST

static be_status replace_with(const char *path, size_t size, be_status status) {
    be_output *output;
    ASSERT_OK(be_output_open(path, &output));
    be_output_print(output, "%*s", (int)size, "new");
    return be_output_finish(output, status);
}

static void expect_contents(const char *path, const char *expected) {
    be_buffer got = read_bytes(path);
    ck_assert_str_eq(got.data, expected);
    be_buffer_free(&got);
}

START_TEST(a_failed_write_leaves_the_old_file_whole) {
    ck_assert_int_eq(mkdir("folder", 0777), 0);
    write_text("folder/file", "old");
    ck_assert_int_eq(replace_with("folder/file", 3, BE_ERROR_INPUT), BE_ERROR_INPUT);
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    ASSERT_FAILS(replace_with("folder/file", 2 << 20, BE_OK), BE_ERROR_SYSTEM,
                 "folder/file: cannot write");
    expect_contents("folder/file", "old");
    ck_assert_msg(unlink("folder/file") == 0 && rmdir("folder") == 0, "something was left behind");
}
END_TEST

START_TEST(replacing_keeps_links_and_permissions) {
    struct stat file;
    write_text("target", "old");
    ck_assert(chmod("target", 0600) == 0 && symlink("target", "link") == 0);
    ASSERT_OK(replace_with("link", 3, BE_OK));
    expect_contents("target", "new");
    ck_assert(stat("target", &file) == 0 && (file.st_mode & 0777) == 0600);
}
END_TEST

START_TEST(a_result_that_cannot_be_put_in_place_is_kept) {
    be_output *outputs[2];
    ASSERT_OK(be_output_open_folder("pair", (const char *[]){"first", "second"}, 2, outputs));
    be_output_print(outputs[0], "one");
    be_output_print(outputs[1], "two");
    ck_assert_int_eq(mkdir("pair/first", 0777), 0);
    char kept[64];
    be_format(kept, sizeof kept, "pair/first.kept-%ld", (long)getpid());
    ASSERT_FAILS(be_output_finish_all(outputs, 2, BE_OK), BE_ERROR_SYSTEM, kept);
    expect_contents(kept, "one");
    expect_contents("pair/second", "two");
}
END_TEST

static void keep_note(const char *message, void *kept) {
    be_format(kept, BE_MESSAGE_SIZE, "%s", message);
}

START_TEST(notes_reach_the_handler_while_it_is_set) {
    char kept[BE_MESSAGE_SIZE] = "";
    be_set_note_handler(keep_note, kept);
    be_note("skipped %d lines", 3);
    be_set_note_handler(NULL, NULL);
    be_note("unheard");
    ck_assert_str_eq(kept, "skipped 3 lines");
    ck_assert_str_eq(be_version(), PACKAGE_VERSION);
}
END_TEST

START_TEST(a_message_cannot_steer_a_terminal) {
    be_fail(BE_ERROR_INPUT, "%s", "a\033[2J\nb\302\233c");
    ck_assert_str_eq(be_last_error(), "a?[2J?b??c");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, numbers_parse_as_strtod_parses_them);
    tcase_add_test(tests, a_shuffle_sorts_back_to_every_number_once);
    tcase_add_test(tests, a_sort_by_the_high_bits_keeps_the_order_of_equals);
    tcase_add_test(tests, utf8_is_checked_at_every_place_in_a_text);
    tcase_add_test(tests, a_lexicon_numbers_short_and_long_strings);
    tcase_add_test(tests, a_failed_write_leaves_the_old_file_whole);
    tcase_add_test(tests, replacing_keeps_links_and_permissions);
    tcase_add_test(tests, a_result_that_cannot_be_put_in_place_is_kept);
    tcase_add_test(tests, notes_reach_the_handler_while_it_is_set);
    tcase_add_test(tests, a_message_cannot_steer_a_terminal);
}
