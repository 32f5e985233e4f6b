/* What a device has cost so far. */
#include "device/device.h"

#include <besteffort/info.h>

double be_device_startup_seconds(const be_device *device) {
    return device ? device->site.startup_seconds : 0;
}

double be_device_transfer_seconds(const be_device *device) {
    return device ? device->site.transfer_seconds : 0;
}

double be_device_kernel_seconds(const be_device *device) {
    return device ? device->site.kernel_seconds : 0;
}

uint64_t be_device_transfer_bytes(const be_device *device) {
    return device ? device->site.transfer_bytes : 0;
}
