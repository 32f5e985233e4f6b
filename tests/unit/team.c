/* Teams and their loops. */
#include "base/cgroup.h"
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

static be_status count_calls(size_t index, size_t worker, void *user) {
    (void)index, (void)worker;
    ++*(volatile sig_atomic_t *)user;
    return BE_OK;
}

START_TEST(an_interrupt_stops_a_loop_before_its_next_index) {
    be_team *team;
    sig_atomic_t calls = 0;
    ASSERT_OK(be_team_create(BE_BACKEND_TBB, 1, &team));
    be_team_watch(team, &calls);
    ASSERT_FAILS(be_parallel_for(team, 9, count_calls, &calls), BE_ERROR_SYSTEM, "interrupted");
    ck_assert_int_eq(calls, 1);
    be_team_watch(team, NULL);
    be_team_watch(NULL, &calls);
    ASSERT_OK(be_parallel_for(team, 9, count_calls, &calls));
    ck_assert_int_eq(calls, 10);
    be_team_destroy(team);
}
END_TEST

START_TEST(control_groups_limit_the_cpus) {
    ASSERT_OK(be_path_make_folder("mount/a/b"));
    ASSERT_OK(be_path_make_folder("mount/cpu/old"));
    write_text("mount/a/b/cpu.max", "max 100000\n");
    write_text("unified", "0::/a/b\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_CPUS, "unified", "mount"), SIZE_MAX);
    write_text("mount/a/cpu.max", "250000 100000\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_CPUS, "unified", "mount"), 3);
    write_text("mount/cpu/old/cpu.cfs_quota_us", "50000\n");
    write_text("mount/cpu/old/cpu.cfs_period_us", "100000\n");
    write_text("legacy", "5:cpuset:/\n4:cpu,cpuacct:/old\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_CPUS, "legacy", "mount"), 1);
}
END_TEST

START_TEST(the_tightest_control_group_on_the_path_limits_the_memory) {
    ASSERT_OK(be_path_make_folder("root/slice/job/step"));
    ASSERT_OK(be_path_make_folder("root/memory/slurm/job"));
    write_text("root/slice/job/step/memory.max", "max\n");
    write_text("v2", "0::/slice/job/step\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_MEMORY, "v2", "root"), SIZE_MAX);
    write_text("root/slice/job/memory.max", "5000\n");
    write_text("root/slice/memory.max", "7000\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_MEMORY, "v2", "root"), 5000);
    write_text("root/memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_text("root/memory/slurm/memory.limit_in_bytes", "3000\n");
    write_text("v1", "5:cpu:/\n4:blkio,memory:/slurm/job\n0::/\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_MEMORY, "v1", "root"), 3000);
    /* A container sees its own group at the root, under a name that is not there. */
    write_text("root/memory/memory.limit_in_bytes", "4000\n");
    write_text("container", "4:memory:/docker/1f\n3:cpu:/slurm\n");
    ck_assert_uint_eq(be_cgroup_limit(BE_RESOURCE_MEMORY, "container", "root"), 4000);
}
END_TEST

START_TEST(a_team_has_the_size_asked_for_and_refuses_null) {
    be_team *team;
    ASSERT_OK(be_team_create(BE_BACKEND_TBB, 0, &team));
    ck_assert_uint_eq(be_team_size(team), be_min(be_available_cpus(), BE_MAX_THREADS));
    ck_assert_uint_eq(be_team_size(NULL), 1);
    ck_assert_uint_eq(be_rank(), 0);
    double sums[2];
    ASSERT_FAILS(be_team_create(BE_BACKEND_TBB, 2, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_parallel_for(team, 4, NULL, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_parallel_reduce(team, 4, 2, NULL, NULL, sums), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_parallel_reduce(team, 4, 2, add_terms, NULL, NULL), BE_ERROR_ARGUMENT, "NULL");
    be_team_destroy(team);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_tightest_control_group_on_the_path_limits_the_memory);
    tcase_add_test(tests, a_team_has_the_size_asked_for_and_refuses_null);
    tcase_add_loop_test(tests, a_reduction_has_the_same_bits_on_any_team, 0, 2);
    tcase_add_loop_test(tests, a_team_has_all_its_threads_even_past_the_cores, 0, 2);
    tcase_add_loop_test(tests, a_failure_in_a_reduction_reaches_the_caller, 0, 2);
    tcase_add_test(tests, an_interrupt_stops_a_loop_before_its_next_index);
    tcase_add_test(tests, control_groups_limit_the_cpus);
}
