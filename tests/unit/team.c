/* Teams and their loops. */
#include "base/cpus.h"
#include "base/path.h"
#include "support.h"

#include <math.h>

/* Terms of wildly different sizes, so that any other order gives other bits. */
static be_status add_terms(size_t first, size_t end, double *sums, void *user) {
    (void)user;
    for (size_t i = first; i < end; i++) {
        be_random random = be_random_stream(5, i);
        sums[0] += ldexp(be_random_unit(&random) - 0.5, (int)(i % 50));
        sums[1] += (double)i;
    }
    return BE_OK;
}

START_TEST(a_reduction_has_the_same_bits_on_any_team) {
    static const size_t COUNTS[] = {0, 1, 63, 64, 65, 100003}, THREADS[] = {1, 2, 3, 8};
    for (size_t t = 0; t < BE_COUNT(THREADS); t++) {
        be_team *team;
        ASSERT_OK(be_team_create((be_backend)_i, THREADS[t], &team));
        for (size_t c = 0; c < BE_COUNT(COUNTS); c++) {
            double got[2], expected[2], count = (double)COUNTS[c];
            ASSERT_OK(be_parallel_reduce(NULL, COUNTS[c], 2, add_terms, NULL, expected));
            ASSERT_OK(be_parallel_reduce(team, COUNTS[c], 2, add_terms, NULL, got));
            ASSERT_SAME_BYTES(got, expected, sizeof got);
            ck_assert_double_eq(got[1], count * (count - 1) / 2);
        }
        be_team_destroy(team);
    }
}
END_TEST

static be_status meet_the_others(size_t index, size_t worker, void *user) {
    (void)index, (void)worker;
    atomic_size_t *arrived = user;
    ++*arrived;
    await(arrived, 8);
    return *arrived == 8 ? BE_OK : be_fail(BE_ERROR_CALLBACK, "not all came");
}

START_TEST(a_team_has_all_its_threads_even_past_the_cores) {
    be_team *team;
    atomic_size_t arrived = 0;
    ASSERT_OK(be_team_create((be_backend)_i, 8, &team));
    ASSERT_OK(be_parallel_for(team, 8, meet_the_others, &arrived));
    be_team_destroy(team);
}
END_TEST

static be_status fail_silently(size_t first, size_t end, double *sums, void *user) {
    (void)sums, (void)user;
    return first <= 700 && 700 < end ? BE_ERROR_CALLBACK : BE_OK;
}

START_TEST(a_failure_in_a_reduction_reaches_the_caller) {
    be_team *team;
    double sum;
    ASSERT_OK(be_team_create((be_backend)_i, 3, &team));
    be_fail(BE_ERROR_INPUT, "an old message");
    ASSERT_FAILS(be_parallel_reduce(team, 1000, 1, fail_silently, NULL, &sum), BE_ERROR_CALLBACK,
                 "a callback failed");
    be_team_destroy(team);
}
END_TEST

START_TEST(control_groups_limit_the_cpus) {
    ASSERT_OK(be_path_make_folder("mount/a/b"));
    ASSERT_OK(be_path_make_folder("mount/cpu/old"));
    write_text("mount/a/b/cpu.max", "max 100000\n");
    write_text("unified", "0::/a/b\n");
    ck_assert_uint_eq(be_cgroup_cpus("unified", "mount"), SIZE_MAX);
    write_text("mount/a/cpu.max", "250000 100000\n");
    ck_assert_uint_eq(be_cgroup_cpus("unified", "mount"), 3);
    write_text("mount/cpu/old/cpu.cfs_quota_us", "50000\n");
    write_text("mount/cpu/old/cpu.cfs_period_us", "100000\n");
    write_text("legacy", "5:cpuset:/\n4:cpu,cpuacct:/old\n");
    ck_assert_uint_eq(be_cgroup_cpus("legacy", "mount"), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_reduction_has_the_same_bits_on_any_team, 0, 2);
    tcase_add_loop_test(tests, a_team_has_all_its_threads_even_past_the_cores, 0, 2);
    tcase_add_loop_test(tests, a_failure_in_a_reduction_reaches_the_caller, 0, 2);
    tcase_add_test(tests, control_groups_limit_the_cpus);
}
