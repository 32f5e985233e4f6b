/* As much of Check as the kernels' tests use, for a cross compiler that has no libraries. */
#ifndef BE_TESTS_CROSS_CHECK_H
#define BE_TESTS_CROSS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

typedef struct TCase {
    int passed;
} TCase;

#define START_TEST(name) static void name(void)
#define END_TEST
#define tcase_add_test(tests, name) (name(), (tests)->passed++)

#define ck_abort_msg(...)                                                                          \
    (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), exit(EXIT_FAILURE))
#define ck_assert_msg(holds, ...) ((holds) ? (void)0 : ck_abort_msg(__VA_ARGS__))
#define ck_assert(holds) ck_assert_msg(holds, "%s\n", #holds)
#define ck_assert_uint_eq(a, b) ck_assert((a) == (b))
#define ck_assert_float_eq(a, b) ck_assert((a) == (b))
#define ck_assert_float_eq_tol(a, b, tolerance) ck_assert(fabsf((a) - (b)) < (tolerance))

#endif
