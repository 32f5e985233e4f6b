#include "runtime/meter.h"

#include "base/clock.h"
#include "base/number.h"

#include <besteffort/team.h>

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 2 * BE_MAX_THREADS };
static const double SAMPLE_SPACING = 100e-6;

/* A back end may run a worker on any thread, and an event counts one thread. */
typedef struct counted_thread {
    pid_t id;
    int descriptors[BE_MAX_EVENTS];
} counted_thread;

struct be_profile {
    be_event events[BE_MAX_EVENTS];
    size_t event_count;
    be_meter *meters;
    size_t workers;
    double seconds;
    pthread_mutex_t mutex;
    counted_thread threads[MOST_THREADS];
    size_t thread_count;
};

static _Thread_local be_meter *own_meter;

static be_status add_events(be_profile *profile, const char *list) {
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        list += strspn(list, " ");
        length = strcspn(list, ",");
        be_event event;
        if (be_format(event.name, sizeof event.name, "%.*s", (int)length, list) >=
                sizeof event.name ||
            length == 0 ||
            strspn(event.name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                               "0123456789_-.:=") != length)
            return BE_FAIL(BE_ERROR_ARGUMENT, "--events: '%s' is not an event's name", event.name);
        size_t place = 0;
        while (place < profile->event_count && strcmp(profile->events[place].name, event.name) != 0)
            place++;
        if (place == BE_MAX_EVENTS)
            return BE_FAIL(BE_ERROR_ARGUMENT, "--events takes at most %d", BE_MAX_EVENTS - 3);
        be_event_prepare(&event);
        profile->events[place] = event;
        profile->event_count = be_max(profile->event_count, place + 1);
    }
    return BE_OK;
}

be_status be_profile_create(const char *events, be_profile **profile) {
    BE_REQUIRE(profile);
    BE_TRY(BE_NEW(*profile, 1));
    pthread_mutex_init(&(*profile)->mutex, NULL);
    be_status status = add_events(*profile, "cycles,instructions,cache-misses");
    if (status == BE_OK)
        status = add_events(*profile, events);
    if (status != BE_OK) {
        be_profile_destroy(*profile);
        *profile = NULL;
    }
    return status;
}

static void close_events(be_profile *profile) {
    for (size_t i = 0; i < profile->thread_count; i++)
        for (size_t event = 0; event < profile->event_count; event++)
            if (profile->threads[i].descriptors[event] >= 0)
                close(profile->threads[i].descriptors[event]);
    profile->thread_count = 0;
}

void be_profile_destroy(be_profile *profile) {
    if (!profile)
        return;
    close_events(profile);
    pthread_mutex_destroy(&profile->mutex);
    free(profile->meters);
    free(profile);
}

be_status be_profile_reset(be_profile *profile, size_t workers) {
    if (!profile)
        return BE_OK;
    if (profile->thread_count > MOST_THREADS / 2)
        close_events(profile);
    free(profile->meters);
    profile->seconds = 0;
    profile->workers = 0;
    BE_TRY(BE_NEW(profile->meters, workers));
    profile->workers = workers;
    return BE_OK;
}

void be_profile_add_stretch(be_profile *profile, double planning, double executing, double ending) {
    if (!profile)
        return;
    profile->seconds += planning + executing + ending;
    profile->meters[0].alone[BE_ACTIVITY_OVERHEAD] += planning;
    profile->meters[0].alone[BE_ACTIVITY_WORK] += ending;
}

static const int *own_descriptors(be_profile *profile) {
    pid_t id = gettid();
    pthread_mutex_lock(&profile->mutex);
    size_t place = 0;
    while (place < profile->thread_count && profile->threads[place].id != id)
        place++;
    if (place == profile->thread_count && place < MOST_THREADS) {
        counted_thread *thread = &profile->threads[profile->thread_count++];
        thread->id = id;
        for (size_t i = 0; i < profile->event_count; i++)
            thread->descriptors[i] =
                profile->events[i].refusal[0] ? -1 : be_event_open(&profile->events[i]);
    }
    pthread_mutex_unlock(&profile->mutex);
    return place < MOST_THREADS ? profile->threads[place].descriptors : NULL;
}

/* Unsigned sums wrap, so taking away the first reading and adding the second leaves the change. */
static void add_readings(const be_profile *profile, be_meter *meter, uint64_t sign) {
    for (size_t i = 0; i < profile->event_count; i++) {
        be_reading now = {0};
        meter->lacks[i] |= !meter->descriptors || !be_event_read(meter->descriptors[i], &now);
        meter->counts[i].value += sign * now.value;
        meter->counts[i].enabled += sign * now.enabled;
        meter->counts[i].running += sign * now.running;
    }
}

be_meter *be_meter_enter(be_profile *profile, size_t worker) {
    if (!profile)
        return NULL;
    be_meter *meter = own_meter = &profile->meters[worker];
    meter->descriptors = own_descriptors(profile);
    add_readings(profile, meter, UINT64_MAX);
    meter->present -= be_now();
    return meter;
}

void be_meter_leave(be_profile *profile, be_meter *meter) {
    if (!meter)
        return;
    if (meter->is_sampling)
        be_meter_switch(meter);
    meter->present += be_now();
    add_readings(profile, meter, 1);
    own_meter = NULL;
}

void be_meter_record(be_meter *meter, be_activity activity) {
    double now = be_now() - meter->waited;
    meter->sampled[activity] += now - meter->mark;
    meter->mark = now;
}

void be_meter_switch(be_meter *meter) {
    meter->tasks_to_skip = 0;
    if (meter->is_sampling) {
        be_meter_record(meter, BE_ACTIVITY_OVERHEAD);
        size_t gap = (size_t)(SAMPLE_SPACING / fmax(meter->mark - meter->sample_start, 1e-8));
        /* It grows slowly, or one unusually short task would leave many long ones unseen. */
        meter->tasks_to_skip = meter->last_gap = be_min(gap, 2 * meter->last_gap + 1);
    } else {
        meter->sample_start = meter->mark = be_now() - meter->waited;
    }
    meter->is_sampling = !meter->is_sampling;
}

void be_wait_begin(void) {
    if (own_meter)
        own_meter->waited -= be_now();
}

void be_wait_end(void) {
    if (own_meter)
        own_meter->waited += be_now();
}

size_t be_profile_workers(const be_profile *profile) {
    return profile ? profile->workers : 0;
}

double be_profile_seconds(const be_profile *profile, size_t worker, be_activity activity) {
    if (worker >= be_profile_workers(profile) || (unsigned)activity >= BE_ACTIVITY_COUNT)
        return NAN;
    const be_meter *meter = &profile->meters[worker];
    double busy = fmax(meter->present - meter->waited, 0);
    if (activity == BE_ACTIVITY_WAITING)
        return fmax(0, profile->seconds - busy - meter->alone[BE_ACTIVITY_WORK] -
                           meter->alone[BE_ACTIVITY_OVERHEAD]);
    double sampled = meter->sampled[BE_ACTIVITY_WORK] + meter->sampled[BE_ACTIVITY_OVERHEAD];
    double share =
        sampled > 0 ? meter->sampled[activity] / sampled : activity == BE_ACTIVITY_OVERHEAD;
    return busy * share + meter->alone[activity];
}

size_t be_profile_events(const be_profile *profile) {
    return profile ? profile->event_count : 0;
}

const char *be_profile_event_name(const be_profile *profile, size_t event) {
    return event < be_profile_events(profile) ? profile->events[event].name : NULL;
}

const char *be_profile_refusal(const be_profile *profile, size_t event) {
    if (event >= be_profile_events(profile))
        return NULL;
    if (profile->events[event].refusal[0])
        return profile->events[event].refusal;
    for (const be_meter *meter = profile->meters; meter < profile->meters + profile->workers;
         meter++) {
        if (meter->lacks[event])
            return "a worker could not open or read it; see ulimit -n";
        if (isnan(be_reading_scaled(meter->counts[event])))
            return "other events held the counters all the time";
    }
    return NULL;
}

double be_profile_count(const be_profile *profile, size_t worker, size_t event) {
    if (worker >= be_profile_workers(profile) || event >= be_profile_events(profile))
        return NAN;
    const be_meter *meter = &profile->meters[worker];
    return profile->events[event].refusal[0] || meter->lacks[event]
               ? NAN
               : be_reading_scaled(meter->counts[event]);
}

static json_t *describe_counts(const be_profile *profile, size_t first, size_t end) {
    json_t *counts = json_object();
    for (size_t event = 0; event < profile->event_count; event++) {
        double total = 0;
        for (size_t worker = first; worker < end; worker++)
            total += be_profile_count(profile, worker, event);
        json_object_set_new(counts, profile->events[event].name,
                            isnan(total) ? json_null() : json_integer(llround(total)));
    }
    return counts;
}

json_t *be_profile_describe(const be_profile *profile) {
    json_t *workers = json_array(), *missing = json_object();
    for (size_t w = 0; w < profile->workers; w++)
        json_array_append_new(
            workers,
            json_pack("{sfsfsfso}", "work", be_profile_seconds(profile, w, BE_ACTIVITY_WORK),
                      "waiting", be_profile_seconds(profile, w, BE_ACTIVITY_WAITING), "overhead",
                      be_profile_seconds(profile, w, BE_ACTIVITY_OVERHEAD), "events",
                      describe_counts(profile, w, w + 1)));
    for (size_t event = 0; event < profile->event_count; event++)
        if (be_profile_refusal(profile, event))
            json_object_set_new(missing, profile->events[event].name,
                                json_string(be_profile_refusal(profile, event)));
    return json_pack("{sososo}", "workers", workers, "events",
                     describe_counts(profile, 0, profile->workers), "missing_events", missing);
}

void be_profile_note_refusals(const be_profile *profile) {
    char names[BE_MESSAGE_SIZE];
    size_t length = 0;
    for (size_t event = 0; profile && event < profile->event_count; event++) {
        const char *why = profile->events[event].refusal;
        if (!why[0])
            continue;
        length += be_format(names + length, sizeof names - length, "%s%.50s", length ? ", " : "",
                            profile->events[event].name);
        if (event + 1 == profile->event_count ||
            strcmp(why, profile->events[event + 1].refusal) != 0) {
            be_note("cannot count %s: %s", names, why);
            length = 0;
        }
    }
}
