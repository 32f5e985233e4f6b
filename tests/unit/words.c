/* Words and titles. */
#include "corpus/titles.h"
#include "corpus/tokenize.h"
#include "support.h"

static be_status join(const be_token *tokens, size_t count, void *joined) {
    for (size_t i = 0; i < count; i++) {
        const char *word = be_token_text(&tokens[i]);
        be_key key = be_key_of(word, strlen(word));
        ASSERT_SAME_BYTES(&key, &tokens[i].key, sizeof key);
        BE_TRY(be_buffer_append(joined, word, strlen(word)));
        BE_TRY(be_buffer_append(joined, " ", 1));
    }
    return BE_OK;
}

static void expect_words(be_folding folding, const char *text, size_t length,
                         const char *expected) {
    be_buffer joined = {0};
    char *exact = malloc(be_max(length, 1)); /* So that a read past the end shows. */
    ASSERT_OK(be_tokenize(folding, memcpy(exact, text, length), length, join, &joined));
    ASSERT_OK(be_buffer_terminate(&joined));
    ck_assert_str_eq(joined.data, expected);
    be_buffer_free(&joined);
    free(exact);
}

static const char *const CASES[][2] = {
    {"The cat's 2nd-best, a B52", "the cat s 2 nd best a b 52 "},
    {"Pneumonoultramicroscopic fifteenlettersx sixteenlettersxx",
     "pneumonoultramicroscopic fifteenlettersx sixteenlettersxx "},
    {"ÉCOLE e\u0301cole", "école école "},
    {"ΟΔΌΣ οδός", "οδόσ οδόσ "},
    {"Straße ﬁn ＡＢ", "strasse fin ab "},
    {"hy\u00adphen—dash Windows™", "hyphen dash windows "},
    {"caf\xe9 \x93na\xefve\x94", "café naïve "},
    {"東京タワー in日本 木", "東京 京タ タワ ワー in 日本 木 "},
    {"한국어 हिन्दी", "한국어 हिन्दी "},
    {"é e\u0301 x_y @[`{", "é é x y "},
};

START_TEST(words_follow_the_rule) {
    expect_words(BE_FOLD_PLAIN, CASES[_i][0], strlen(CASES[_i][0]), CASES[_i][1]);
}
END_TEST

/* A text, its plain words, and its words as people type them. */
static const char *const MARKED[][3] = {
    {"İzmir I\u0307zmir ILIK", "i\u0307zmir i\u0307zmir ilik ", "izmir izmir ilik "},
    {"Во\u0301лга се\u0300ло сѐло", "во\u0301лга сѐло сѐло ", "волга село село "},
    {"йод ѓавол café ọ\u0301", "йод ѓавол café ọ\u0301 ", "йод ѓавол café ọ\u0301 "},
    {"مَدْرَسَة", "مَدْرَسَة ", "مدرسة "},
    {"جمـــيل ـــ", "جمـــيل ـــ ", "جميل "},
    {"ש\u05b8לו\u05b9ם", "ש\u05b8לו\u05b9ם ", "שלום "},
    {"부산은 물 TV를", "부산은 물 tv를 ", "부 부산 산은 물 tv 를 "},
    {"猫喜欢 木 東タワ", "猫喜 喜欢 木 東タ タワ ", "猫 猫喜 喜 喜欢 欢 木 東 東タ タワ "},
    {"हिन्दी", "हिन्दी ", "हिन्दी "},
};

START_TEST(only_the_typed_folding_drops_marks_and_parts_syllables) {
    expect_words(BE_FOLD_PLAIN, MARKED[_i][0], strlen(MARKED[_i][0]), MARKED[_i][1]);
    expect_words(BE_FOLD_TYPED, MARKED[_i][0], strlen(MARKED[_i][0]), MARKED[_i][2]);
}
END_TEST

START_TEST(a_turkic_capital_i_has_no_dot_even_in_long_text) {
    char text[200];
    memset(text, ' ', sizeof text);
    memcpy(text, "ILIK İki I\u0307ki", strlen("ILIK İki I\u0307ki") + 1);
    expect_words(BE_FOLD_TURKIC, text, sizeof text, "ılık iki iki ");
}
END_TEST

/* Long text takes the fast path, where a word may lie anywhere in a span or across two. */
START_TEST(a_word_is_the_same_wherever_it_stands) {
    be_random random = be_random_stream(7, 0);
    for (int round = 0; round < 20; round++) {
        be_buffer text = {0}, expected = {0};
        for (int i = 0; i < 60; i++) {
            const char *const *chosen = CASES[be_random_below(&random, BE_COUNT(CASES))];
            ASSERT_OK(be_buffer_append(&text, chosen[0], strlen(chosen[0])));
            ASSERT_OK(be_buffer_append(&expected, chosen[1], strlen(chosen[1])));
            for (uint64_t gap = 1 + be_random_below(&random, i % 10 ? 3 : 150); gap > 0; gap--)
                ASSERT_OK(be_buffer_append(&text, &" \n.\0"[gap % 4], 1));
        }
        ASSERT_OK(be_buffer_terminate(&expected));
        expect_words(BE_FOLD_PLAIN, text.data, text.size, expected.data);
        be_buffer_free(&text);
        be_buffer_free(&expected);
    }
}
END_TEST

START_TEST(a_file_name_becomes_a_title) {
    static const char *const NAMES[][2] = {
        {"%C3%89douard_Manet.txt", "Édouard Manet"},
        {"St._Louis", "St. Louis"},
        {"Node.js.TXT.gz", "Node.js"},
        {"100%_%2541.md", "100% %41"},
        {"e\u0301\ttab.txt", "é tab"},
        {"caf%E9", "café"},
    };
    be_buffer title = {0};
    for (size_t i = 0; i < BE_COUNT(NAMES); i++) {
        ASSERT_OK(be_title_from_path(NAMES[i][0], &title));
        ck_assert_str_eq(title.data, NAMES[i][1]);
    }
    be_buffer_free(&title);
}
END_TEST

START_TEST(titles_match_in_any_spelling_but_case) {
    static const char *const TITLES[] = {"São Paulo", "a_b", "a b", "C++", "%41x"};
    static const struct {
        const char *text;
        uint32_t document;
    } SPELLINGS[] = {
        {"S%C3%A3o_Paulo", 0},
        {"Sa\u0303o%20Paulo", 0},
        {"são paulo", BE_NOT_FOUND},
        {"a_b", 1},
        {"a b", 2},
        {"C%2B%2B", 3},
        {"C", BE_NOT_FOUND},
        {"%2541x", 4},
    };
    be_title_index index = {0};
    for (size_t i = 0; i < BE_COUNT(TITLES); i++)
        ASSERT_OK(be_title_index_add(&index, TITLES[i]));
    for (size_t i = 0; i < BE_COUNT(SPELLINGS); i++) {
        uint32_t found;
        const char *text = SPELLINGS[i].text;
        ASSERT_OK(be_title_index_find(&index, (be_text){text, strlen(text)}, &found));
        ck_assert_msg(found == SPELLINGS[i].document, "%s", text);
    }
    be_title_index_free(&index);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, words_follow_the_rule, 0, BE_COUNT(CASES));
    tcase_add_loop_test(tests, only_the_typed_folding_drops_marks_and_parts_syllables, 0,
                        BE_COUNT(MARKED));
    tcase_add_test(tests, a_turkic_capital_i_has_no_dot_even_in_long_text);
    tcase_add_test(tests, a_word_is_the_same_wherever_it_stands);
    tcase_add_test(tests, a_file_name_becomes_a_title);
    tcase_add_test(tests, titles_match_in_any_spelling_but_case);
}
