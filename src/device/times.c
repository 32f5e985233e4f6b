/* The time that a device costs beside its computation. */
#include "device/device.h"

#include <besteffort/info.h>

double be_device_startup_seconds(const be_device *device) {
    return device ? device->site.startup_seconds : 0;
}

double be_device_transfer_seconds(const be_device *device) {
    return device ? device->site.transfer_seconds : 0;
}
