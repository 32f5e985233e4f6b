/* Teams in the child of a process that has used threads. */
#include "base/sanitizer.h"
#include "toy.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3 };

static be_status meet(size_t index, size_t worker, void *arrived) {
    (void)index, (void)worker;
    atomic_fetch_add((atomic_size_t *)arrived, 1);
    await(arrived, WORKERS);
    return *(atomic_size_t *)arrived == WORKERS ? BE_OK : BE_ERROR_CALLBACK;
}

static bool works_in_parallel(be_team *team) {
    atomic_size_t arrived = 0;
    return be_parallel_for(team, WORKERS, meet, &arrived) == BE_OK;
}

static bool has_succeeded(pid_t child) {
    int outcome;
    return waitpid(child, &outcome, 0) == child && outcome == 0;
}

/* Gives 0 in the child, which a hang then kills. */
static pid_t fork_with_alarm(void) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(60);
    }
    return child;
}

START_TEST(inherited_and_new_teams_work_in_a_child_and_in_its_child) {
    be_team *used, *idle, *fresh;
    ASSERT_OK(be_team_create((be_backend)_i, WORKERS, &used));
    ASSERT_OK(be_team_create((be_backend)_i, WORKERS, &idle));
    ck_assert(works_in_parallel(used) && works_in_parallel(idle));
    pid_t child = fork_with_alarm();
    if (child == 0) {
        be_team_destroy(idle);
        bool works = works_in_parallel(used) &&
                     be_team_create((be_backend)_i, WORKERS, &fresh) == BE_OK &&
                     works_in_parallel(fresh);
        pid_t grandchild = fork_with_alarm();
        works = works && works_in_parallel(used) && (grandchild == 0 || has_succeeded(grandchild));
        be_team_destroy(used);
        _exit(!works);
    }
    ck_assert(has_succeeded(child));
    ck_assert(works_in_parallel(used));
    be_team_destroy(used);
    be_team_destroy(idle);
}
END_TEST

START_TEST(a_child_trains_the_same_model) {
    be_algorithm algorithm = toy_algorithm();
    be_options options = options_from("--threads 3 --owners 3 --backend %s", _i ? "openmp" : "tbb");
    toy_result expected = toy_train(&algorithm, options);
    pid_t child = fork_with_alarm();
    if (child == 0) {
        toy_result got = toy_train(&algorithm, options);
        _exit(memcmp(got.weights, expected.weights, sizeof got.weights) != 0);
    }
    ck_assert(has_succeeded(child));
}
END_TEST

static be_status need_openmp(size_t index, size_t worker, void *user) {
    (void)index, (void)worker, (void)user;
    int (*in_parallel)(void) = dlsym(RTLD_DEFAULT, "omp_in_parallel");
    return in_parallel && in_parallel() ? BE_OK : be_fail(BE_ERROR_CALLBACK, "this is not OpenMP");
}

/* Check forks for every test, so the others rely on this to be testing the back ends at all. */
START_TEST(the_child_of_a_process_with_no_threads_keeps_its_back_end) {
    be_team *team;
    ASSERT_OK(be_team_create(BE_BACKEND_OPENMP, 2, &team));
    ASSERT_OK(be_parallel_for(team, 2, need_openmp, NULL));
    be_team_destroy(team);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_child_of_a_process_with_no_threads_keeps_its_back_end);
    if (BE_THREAD_SANITIZER) /* It ends a child of several threads that starts another. */
        return;
    tcase_add_loop_test(tests, inherited_and_new_teams_work_in_a_child_and_in_its_child, 0, 2);
    tcase_add_loop_test(tests, a_child_trains_the_same_model, 0, 2);
}
