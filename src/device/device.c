#include "device/device.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/plugin.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* Loading a driver and compiling takes up to a second, and looking in vain a tenth of one. */
static const double WORTH_A_TRIAL_SECONDS = 2;

/* A driver's threads stay behind in a fork, and the child would wait for them for ever. */
static _Atomic pid_t driver_process;

static bool is_driver_inherited(void) {
    return driver_process != 0 && driver_process != getpid();
}

static be_status load(const be_operations **operations) {
    if (is_driver_inherited())
        return BE_FAIL(BE_ERROR_SYSTEM, "a forked child cannot use OpenCL once its parent has");
    BE_TRY(be_plugin_load("opencl", "be_device_plugin", BE_DEVICE_ABI, "ocl-icd-opencl-dev",
                          (const void **)operations));
    driver_process = getpid();
    return BE_OK;
}

/* Where a driver lacks its ICD file, that is the likely cause of finding no device. */
static be_status fail_to_find(be_status status, const be_site *site) {
    char advice[BE_DEVICE_TEXT];
    return be_find_unnamed_driver(advice) ? be_fail(status, "%s. %s", site->failure, advice)
                                          : be_fail(status, "%s", site->failure);
}

static be_status start(be_device *device, int choice) {
    const be_operations *operations;
    double began = be_now();
    device->has_tried = true;
    BE_TRY(load(&operations));
    be_status status = operations->open(&device->site, choice);
    if (status != BE_OK) {
        operations->close(&device->site);
        return fail_to_find(status, &device->site);
    }
    device->operations = operations;
    device->site.startup_seconds += be_now() - began;
    return BE_OK;
}

be_status be_device_open(const char *name, be_device **device) {
    BE_REQUIRE(device);
    *device = NULL;
    BE_REQUIRE(name);
    uint64_t number = 0;
    bool is_numbered = strncmp(name, "opencl:", 7) == 0 &&
                       be_parse_count(name + 7, strlen(name + 7), &number) && number < 1000;
    bool is_opencl = is_numbered || strcmp(name, "opencl") == 0;
    if (!is_opencl && strcmp(name, "auto") != 0 && strcmp(name, "cpu") != 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--device takes cpu, opencl, opencl:N or auto, not '%s'",
                       name);
    BE_TRY(BE_NEW(*device, 1));
    (*device)->is_automatic = strcmp(name, "auto") == 0;
    be_status status =
        is_opencl ? start(*device, is_numbered ? (int)number : BE_ANY_DEVICE) : BE_OK;
    if (status != BE_OK) {
        be_device_close(*device);
        *device = NULL;
    }
    return status;
}

void be_device_close(be_device *device) {
    if (device && device->operations && !is_driver_inherited())
        device->operations->close(&device->site);
    free(device);
}

const char *be_device_name(const be_device *device) {
    return device && device->is_in_use ? device->site.name : "cpu";
}

be_status be_devices_list(be_note_fn *found, void *user) {
    BE_REQUIRE(found);
    const be_operations *operations;
    be_site site = {0};
    BE_TRY(load(&operations));
    be_status status = operations->list(&site, found, user);
    char advice[BE_DEVICE_TEXT];
    if (status == BE_OK && be_find_unnamed_driver(advice))
        be_note("%s", advice);
    return status == BE_OK ? BE_OK : fail_to_find(status, &site);
}

static bool is_ready(const be_device *device) {
    return device->operations && !is_driver_inherited();
}

static void give_up(be_device *device) {
    device->operations->close(&device->site);
    device->operations = NULL;
}

/* The device's first sample is not timed, since a driver finishes compiling in the first launch. */
static bool wins_trial(be_device *device, const be_trial *trial) {
    be_sample on_cpu, on_device;
    if (trial->run(NULL, trial->user, &on_cpu) != BE_OK || on_cpu.seconds < trial->share)
        return false;
    be_site before = device->site;
    double began = be_now();
    device->is_automatic = false;
    be_status status = trial->run(device, trial->user, &on_device);
    if (status == BE_OK)
        status = trial->run(device, trial->user, &on_device);
    device->is_automatic = true;
    device->site = before;
    device->site.startup_seconds += be_now() - began;
    if (status != BE_OK)
        be_note("%s; using the CPU instead", be_last_error());
    else if (on_device.digest != on_cpu.digest)
        be_note("%s: its results are not the CPU's; using the CPU instead", before.name);
    else
        return on_device.seconds < on_cpu.seconds;
    give_up(device);
    return false;
}

static bool is_worthwhile(be_device *device, const be_trial *trial) {
    if (!trial || trial->guessed_seconds < WORTH_A_TRIAL_SECONDS)
        return false;
    if (!device->has_tried)
        start(device, trial->choice);
    return is_ready(device) &&
           (trial->choice == BE_GPU_FOR_MAPS ? device->site.has_doubles
                                             : device->site.has_exact_floats) &&
           wins_trial(device, trial);
}

be_device *be_device_for(be_device *device, const be_trial *trial) {
    if (!device)
        return NULL;
    device->is_in_use = device->is_automatic ? is_worthwhile(device, trial) : is_ready(device);
    return device->is_in_use ? device : NULL;
}

be_status be_device_outcome(const be_device *device, be_status status) {
    return status == BE_OK ? BE_OK
                           : be_fail(status, "%s: %s", device->site.name, device->site.failure);
}

bool be_device_gives_way(be_device *device) {
    if (!device || !device->is_automatic || !device->is_in_use || !device->site.failure[0])
        return false;
    be_note("%s; using the CPU instead", be_last_error());
    give_up(device);
    device->is_in_use = false;
    return true;
}
