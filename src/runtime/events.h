/* The kernel's performance events, named through libpfm4. */
#ifndef BE_RUNTIME_EVENTS_H
#define BE_RUNTIME_EVENTS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct be_event {
    char name[128];
    char refusal[160]; /* Empty if it can be counted. */
    struct perf_event_attr attributes;
} be_event;

typedef struct be_reading {
    uint64_t value, enabled, running; /* The last two are nanoseconds. */
} be_reading;

/* Encodes the named event, and tries it: libpfm4 knows events that a virtual machine lacks. */
void be_event_prepare(be_event *event);

/* Starts counting the calling thread. Gives a descriptor, or -1 with errno set. */
int be_event_open(const be_event *event);
bool be_event_read(int descriptor, be_reading *reading);

/* What would have been counted had the event never left its counter. NAN if it never had one. */
double be_reading_scaled(be_reading reading);

#endif
