/* Why a run is fast or slow: where each worker's time goes, and what the processor counts. */
#ifndef BESTEFFORT_PROFILE_H
#define BESTEFFORT_PROFILE_H

#include <besteffort/status.h>

#include <stddef.h>

#define BE_MAX_EVENTS 16

/* Give one to a run as be_options.profile. It then describes that run's iterating, and outlives it.
 */
typedef struct be_profile be_profile;

/* Counts cycles, instructions, cache-misses, and any libpfm4 events in `events`, which has commas
 * between them and may be NULL. An event that this machine refuses is no error. */
BE_API be_status be_profile_create(const char *events, be_profile **profile);
BE_API void be_profile_destroy(be_profile *profile);

typedef enum be_activity {
    BE_ACTIVITY_WORK,     /* In the algorithm's steps. */
    BE_ACTIVITY_WAITING,  /* For other workers, or for a row's lock. */
    BE_ACTIVITY_OVERHEAD, /* In the runtime. */
    BE_ACTIVITY_COUNT
} be_activity;

/* A worker's seconds add up to the run's train_seconds. */
BE_API size_t be_profile_workers(const be_profile *profile);
BE_API double be_profile_seconds(const be_profile *profile, size_t worker, be_activity activity);

BE_API size_t be_profile_events(const be_profile *profile);
BE_API const char *be_profile_event_name(const be_profile *profile, size_t event);
/* Why the event is missing; NULL if it is counted. */
BE_API const char *be_profile_refusal(const be_profile *profile, size_t event);
/* Scaled up for the time that the event had to share its counter. NAN if it is missing. */
BE_API double be_profile_count(const be_profile *profile, size_t worker, size_t event);

#endif
