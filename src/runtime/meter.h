/* How the engines fill a profile. Every function accepts NULL, which is a run without one.
 *
 * Waits are always timed, since the worker has nothing better to do. The rest is divided into work
 * and overhead as it is in a sample of the tasks, spaced so that the clock costs next to nothing.
 */
#ifndef BE_RUNTIME_METER_H
#define BE_RUNTIME_METER_H

#include "base/memory.h"
#include "runtime/events.h"

#include <besteffort/profile.h>

#include <jansson.h>
#include <stdalign.h>

typedef struct be_meter {
    alignas(BE_APART) bool is_sampling;
    size_t tasks_to_skip, last_gap;
    double present, waited, alone[BE_ACTIVITY_COUNT], sampled[BE_ACTIVITY_COUNT];
    double sample_start, mark; /* By a clock that stands still during waits. */
    const int *descriptors;
    be_reading counts[BE_MAX_EVENTS];
    bool lacks[BE_MAX_EVENTS];
} be_meter;

be_status be_profile_reset(be_profile *profile, size_t workers);
/* Adds a stretch's seconds: before the engine ran, while it did, and ending the epoch. */
void be_profile_add_stretch(be_profile *profile, double planning, double executing, double ending);

/* Bracket a worker's time in an engine, on its own thread. */
be_meter *be_meter_enter(be_profile *profile, size_t worker);
void be_meter_leave(be_profile *profile, be_meter *meter);

void be_meter_record(be_meter *meter, be_activity activity);
void be_meter_switch(be_meter *meter);

/* What has passed since the last lap was this activity. */
static inline void be_meter_lap(be_meter *meter, be_activity activity) {
    if (meter && meter->is_sampling)
        be_meter_record(meter, activity);
}

static inline void be_meter_next_task(be_meter *meter) {
    if (meter && meter->tasks_to_skip-- == 0)
        be_meter_switch(meter);
}

/* Bracket a wait of the calling thread. */
void be_wait_begin(void);
void be_wait_end(void);

/* {"workers": [{"work", "waiting", "overhead", "events"}], "events": {name: total or null},
 * "missing_events": {name: why}} */
json_t *be_profile_describe(const be_profile *profile);
/* A note for each reason that events are missing. */
void be_profile_note_refusals(const be_profile *profile);

#endif
