/* The relaxed mode under forced conflicts. Each scenario runs with its mitigation, where the harm
 * must not occur, and without, where it must: so none of these checks can pass by accident. */
#include "support.h"

enum { ITERATIONS = 300, BATCH = 6, PAUSE = 200 };
static const char *const BACKENDS[] = {"tbb", "openmp"};

typedef struct scene {
    atomic_size_t draws, harms, most_lead, writers;
    atomic_size_t drawn[ITERATIONS], written[ITERATIONS];
    _Atomic uint64_t first_draws[ITERATIONS];
    be_progress progress;
    float row[2];
} scene;

/* The first iteration waits for company, however late the back end starts its threads. */
static be_status draw(const be_view *view, be_iteration *iteration) {
    scene *self = view->user;
    uint64_t value = be_random_next(&iteration->random) ^ iteration->item;
    if (self->drawn[iteration->number]++ == 0)
        self->first_draws[iteration->number] = value;
    else if (self->first_draws[iteration->number] != value)
        return be_fail(BE_ERROR_CALLBACK, "a retry drew something else");
    self->draws++;
    await(&self->draws, 2);
    return BE_OK;
}

static be_status name_the_row(const be_view *view, be_iteration *iteration) {
    static const uint32_t ROW = 0;
    (void)view;
    be_will_write(iteration, &ROW, 1);
    return BE_OK;
}

static void play(scene *self, be_steps_fn *read, be_steps_fn *write, be_options options) {
    be_algorithm algorithm = {.size = sizeof algorithm,
                              .user = self,
                              .items = ITERATIONS,
                              .tables = {{.rows = 1, .columns = 2}},
                              .draw = draw,
                              .read = read,
                              .decide = name_the_row,
                              .write = write};
    be_run *run;
    memset(self, 0, sizeof *self);
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_OK(be_parallel_iterate(run));
    ASSERT_OK(be_run_read_table(run, 0, self->row));
    self->progress = *be_run_progress(run);
    be_run_destroy(run);
}

static be_options racing(const char *mitigation, int backend) {
    return options_from(
        "--mode relaxed --threads 4 --batch 100 --mitigate %s --backend %s --count-conflicts",
        mitigation, BACKENDS[backend]);
}

/* Now and then an iteration lingers, while the others run as far ahead of it as they may. */
static be_status linger(const be_view *view, be_iteration *const *iterations, size_t count) {
    (void)count;
    scene *self = view->user;
    size_t number = iterations[0]->number;
    if (number % 20 == 0)
        pause_microseconds(5000);
    for (size_t later = number + 1; later < ITERATIONS; later++) {
        size_t most = self->most_lead;
        while (self->drawn[later] && later - number > most &&
               !atomic_compare_exchange_weak(&self->most_lead, &most, later - number))
            continue;
    }
    return BE_OK;
}

START_TEST(iterations_overlap_up_to_the_batch_and_no_further) {
    scene self;
    const char *dropping = _i / 2 ? "--drop-share 0.2" : "";
    play(&self, NULL, linger,
         options_from("--mode relaxed --threads 4 --batch %d --backend %s %s", BATCH,
                      BACKENDS[_i % 2], dropping));
    ck_assert_uint_ge(self.most_lead, 1);
    ck_assert_uint_le(self.most_lead, BATCH - 1);
    play(&self, NULL, linger, racing("none", _i % 2));
    ck_assert_uint_gt(self.most_lead, BATCH - 1);
}
END_TEST

static be_status add_one_slowly(const be_view *view, be_iteration *const *iterations,
                                size_t count) {
    (void)iterations, (void)count;
    float *row = be_write_begin(view, 0, 0), next = be_load(&row[0]) + 1;
    pause_microseconds(PAUSE);
    be_store(&row[0], next);
    pause_microseconds(PAUSE);
    be_store(&row[1], next);
    be_write_end(view, 0, 0);
    return BE_OK;
}

START_TEST(atomic_write_loses_no_update) {
    scene self;
    play(&self, NULL, add_one_slowly, racing("atomic-write", _i));
    ck_assert_float_eq(self.row[0], ITERATIONS);
    ck_assert_uint_gt(self.progress.conflicts, 0);
    play(&self, NULL, add_one_slowly, racing("none", _i));
    ck_assert_float_lt(self.row[0], ITERATIONS);
    ck_assert_uint_gt(self.progress.conflicts, 0);
    play(&self, NULL, add_one_slowly, options_from("--mode relaxed --threads 4"));
    ck_assert(self.progress.conflicts == 0 && !self.progress.counts_conflicts);
}
END_TEST

/* It returns with the row still locked, as a BE_TRY between begin and end does. */
static be_status fail_while_holding(const be_view *view, be_iteration *const *iterations,
                                    size_t count) {
    (void)iterations, (void)count;
    be_write_begin(view, 0, 0);
    pause_microseconds(10L * PAUSE);
    return be_fail(BE_ERROR_CALLBACK, "the write broke");
}

START_TEST(a_callback_that_fails_while_it_holds_a_row_ends_the_run) {
    scene self = {0};
    be_algorithm algorithm = {.size = sizeof algorithm,
                              .user = &self,
                              .items = ITERATIONS,
                              .tables = {{.rows = 1, .columns = 1}},
                              .draw = draw,
                              .write = fail_while_holding};
    be_options options = racing("atomic-write", _i);
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_FAILS(be_run_converge(run), BE_ERROR_CALLBACK, "the write broke");
    be_run_destroy(run);
}
END_TEST

static be_status look_for_tears(const be_view *view, be_iteration *const *iterations,
                                size_t count) {
    (void)count;
    const float *row = be_read_begin(view, 0, 0);
    /* Looks of unequal length keep the threads from reading and writing in step. */
    for (uint64_t look = 0; look <= iterations[0]->number % 7; look++) {
        ((scene *)view->user)->harms += be_load(&row[0]) != be_load(&row[1]);
        pause_microseconds(PAUSE / 2);
    }
    be_read_end(view, 0, 0);
    return BE_OK;
}

START_TEST(atomic_shows_no_torn_row) {
    scene self;
    play(&self, look_for_tears, add_one_slowly, racing("atomic", _i));
    ck_assert_uint_eq(self.harms, 0);
    ck_assert_float_eq(self.row[0], ITERATIONS);
    play(&self, look_for_tears, add_one_slowly, racing("atomic-write", _i));
    ck_assert_uint_gt(self.harms, 0);
    play(&self, look_for_tears, add_one_slowly, racing("none", _i));
    ck_assert_uint_gt(self.harms, 0);
}
END_TEST

/* Takes no lock, so that only the claim protects the row. */
static be_status add_one_unlocked(const be_view *view, be_iteration *const *iterations,
                                  size_t count) {
    (void)count;
    scene *self = view->user;
    self->harms += self->writers++ > 0;
    float *row = be_row(view, 0, 0), next = be_load(row) + 1;
    pause_microseconds(PAUSE);
    be_store(row, next);
    self->written[iterations[0]->number]++;
    self->writers--;
    return BE_OK;
}

START_TEST(reschedule_makes_each_iteration_take_effect_exactly_once) {
    scene self;
    play(&self, NULL, add_one_unlocked, racing("reschedule", _i));
    for (size_t number = 0; number < ITERATIONS; number++)
        ck_assert_uint_eq(self.written[number], 1);
    ck_assert_float_eq(self.row[0], ITERATIONS);
    ck_assert_uint_eq(self.harms, 0);
    ck_assert_uint_eq(self.progress.iterations, ITERATIONS);
    ck_assert_uint_gt(self.progress.rescheduled, 0);
    ck_assert_uint_eq(self.draws, ITERATIONS + self.progress.rescheduled);

    play(&self, NULL, add_one_unlocked, racing("none", _i));
    ck_assert_float_lt(self.row[0], ITERATIONS);
    ck_assert_uint_gt(self.harms, 0);
    ck_assert_uint_eq(self.progress.rescheduled, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, iterations_overlap_up_to_the_batch_and_no_further, 0, 4);
    tcase_add_loop_test(tests, atomic_write_loses_no_update, 0, 2);
    tcase_add_loop_test(tests, a_callback_that_fails_while_it_holds_a_row_ends_the_run, 0, 2);
    tcase_add_loop_test(tests, atomic_shows_no_torn_row, 0, 2);
    tcase_add_loop_test(tests, reschedule_makes_each_iteration_take_effect_exactly_once, 0, 2);
}
