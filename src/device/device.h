#ifndef BE_DEVICE_DEVICE_H
#define BE_DEVICE_DEVICE_H

#include "base/error.h"
#include "device/operations.h"

struct be_device {
    bool is_automatic, has_tried, is_in_use;
    const be_operations *operations; /* NULL until it is open. */
    be_site site;
};

/* The device for work that would take the CPU about this long, or NULL for the CPU. */
be_device *be_device_for(be_device *device, double cpu_seconds);

/* Passes on an operation's status, with its message. */
be_status be_device_outcome(const be_device *device, be_status status);

/* After a failure: whether the CPU should do the work instead, of which the user is then told. */
bool be_device_gives_way(be_device *device);

/* Counting takes less time than sending the pixels would, so `auto` keeps it on the CPU. */
static inline be_device *be_device_for_counting(be_device *device) {
    return be_device_for(device, 0);
}

/* Runs an operation on a device. If that is NULL, runs `on_cpu` with a team. */
#define BE_OPERATE(device, cpu_team, operation, on_cpu, ...)                                       \
    ((device) ? be_device_outcome(device,                                                          \
                                  (device)->operations->operation(&(device)->site, __VA_ARGS__))   \
              : on_cpu(&(be_site){.team = (cpu_team)}, __VA_ARGS__))

#endif
