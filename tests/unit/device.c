/* How `auto` chooses between the CPU and a GPU that is already open. */
#include "device/device.h"
#include "support.h"

#include <stdio.h>

typedef struct contest {
    double guess, cpu_seconds, device_seconds;
    bool differs, fails, lacks_doubles, device_wins;
    const char *note;
} contest;

static const contest CONTESTS[] = {
    {.guess = 10, .cpu_seconds = 1, .device_seconds = 0.2, .device_wins = true},
    {.guess = 10, .cpu_seconds = 1, .device_seconds = 1.5},
    {.guess = 0.5, .cpu_seconds = 1, .device_seconds = 0.2},
    {.guess = 10, .cpu_seconds = 0.02, .device_seconds = 0.01},
    {.guess = 10, .cpu_seconds = 1, .device_seconds = 0.2, .lacks_doubles = true},
    {.guess = 10,
     .cpu_seconds = 1,
     .device_seconds = 0.2,
     .differs = true,
     .note = "not the CPU's"},
    {.guess = 10, .cpu_seconds = 1, .device_seconds = 0.2, .fails = true, .note = "it broke"},
};

static char noted[256];

static void keep_note(const char *message, void *user) {
    (void)user;
    snprintf(noted, sizeof noted, "%s", message);
}

static be_status run_sample(be_device *device, const void *user, be_sample *sample) {
    const contest *self = user;
    /* A sample asks for its device as any work does. */
    ck_assert_ptr_eq(be_device_for(device, NULL), device);
    *sample =
        (be_sample){device ? self->device_seconds : self->cpu_seconds, device && self->differs};
    return device && self->fails ? be_fail(BE_ERROR_SYSTEM, "it broke") : BE_OK;
}

static void close_nothing(be_site *site) {
    (void)site;
}

START_TEST(auto_takes_only_a_faster_device_with_the_same_results) {
    const contest *self = &CONTESTS[_i];
    static const be_operations OPERATIONS = {.close = close_nothing};
    be_device device = {.is_automatic = true,
                        .has_tried = true,
                        .operations = &OPERATIONS,
                        .site.has_doubles = !self->lacks_doubles};
    noted[0] = '\0';
    be_set_note_handler(keep_note, NULL);
    be_trial trial = {BE_GPU_FOR_MAPS, self->guess, 0.1, run_sample, self};
    ck_assert_ptr_eq(be_device_for(&device, &trial), self->device_wins ? &device : NULL);
    ck_assert(self->note ? strstr(noted, self->note) && !device.operations : noted[0] == '\0');
    ck_assert_ptr_null(be_device_for_counting(&device));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, auto_takes_only_a_faster_device_with_the_same_results, 0,
                        sizeof CONTESTS / sizeof *CONTESTS);
}
