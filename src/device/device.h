#ifndef BE_DEVICE_DEVICE_H
#define BE_DEVICE_DEVICE_H

#include "base/error.h"
#include "device/operations.h"

struct be_device {
    bool is_automatic, has_tried, is_in_use;
    const be_operations *operations; /* NULL until it is open. */
    be_site site;
};

/* A sample of some work, done on one side. Both sides must give the same digest. */
typedef struct be_sample {
    double seconds;
    uint64_t digest;
} be_sample;

typedef struct be_trial {
    int choice;             /* Which GPUs can do it. */
    double guessed_seconds; /* The whole work's on the CPU, to tell whether a trial is worth its
                               time. */
    double share;           /* The sample's part of the whole. */
    be_status (*run)(be_device *device, const void *user, be_sample *sample);
    const void *user;
} be_trial;

/* The device for some work, or NULL for the CPU. `auto` decides by the trial; with none it keeps
 * to the CPU. */
be_device *be_device_for(be_device *device, const be_trial *trial);

/* Whether a driver is installed that no ICD file names. If so, says how to name it. */
bool be_find_unnamed_driver(char advice[BE_DEVICE_TEXT]);

/* Passes on an operation's status, with its message. */
be_status be_device_outcome(const be_device *device, be_status status);

/* After a failure: whether the CPU should do the work instead, of which the user is then told. */
bool be_device_gives_way(be_device *device);

/* Counting takes less time than sending the pixels would, so `auto` keeps it on the CPU. */
static inline be_device *be_device_for_counting(be_device *device) {
    return be_device_for(device, NULL);
}

/* Runs an operation on a device. If that is NULL, runs `on_cpu` with a team. */
#define BE_OPERATE(device, cpu_team, operation, on_cpu, ...)                                       \
    ((device) ? be_device_outcome(device,                                                          \
                                  (device)->operations->operation(&(device)->site, __VA_ARGS__))   \
              : on_cpu(&(be_site){.team = (cpu_team)}, __VA_ARGS__))

#endif
