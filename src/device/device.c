#include "device/device.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/plugin.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* Loading a driver and compiling takes up to a second, and looking in vain a tenth of one. */
static const double WORTH_A_GPU_SECONDS = 3;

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

static be_status start(be_device *device, int choice) {
    const be_operations *operations;
    double began = be_now();
    device->has_tried = true;
    BE_TRY(load(&operations));
    be_status status = operations->open(&device->site, choice);
    if (status != BE_OK) {
        operations->close(&device->site);
        return be_fail(status, "%s", device->site.failure);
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
    return status == BE_OK ? BE_OK : be_fail(status, "%s", site.failure);
}

be_device *be_device_for(be_device *device, double cpu_seconds) {
    if (!device)
        return NULL;
    bool is_worthwhile = !device->is_automatic || cpu_seconds >= WORTH_A_GPU_SECONDS;
    if (device->is_automatic && is_worthwhile && !device->has_tried)
        start(device, BE_ONLY_A_GPU);
    device->is_in_use = is_worthwhile && device->operations && !is_driver_inherited();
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
    device->operations->close(&device->site);
    device->operations = NULL;
    device->is_in_use = false;
    return true;
}
