/* Describes what this machine offers, and what a run's profile measured on it. */
#include "base/json_dump.h"
#include "base/number.h"
#include "kernels/kernels.h"
#include "runtime/meter.h"
#include "stream/json_text.h"
#include "threads/cluster.h"

#include <besteffort/info.h>
#include <besteffort/options.h>

/* The reason may quote a path, which need not be UTF-8. */
static json_t *describe_absence(const char *opening, const char *reason) {
    char text[BE_MESSAGE_SIZE + 32];
    be_format(text, sizeof text, "%s: %s", opening, reason);
    return be_json_text(text);
}

/* Each of these leaves `*collection` NULL once memory has run out. */
static void set(json_t **collection, const char *key, json_t *value) {
    if (json_object_set_new(*collection, key, value) != 0) {
        json_decref(*collection);
        *collection = NULL;
    }
}

static void append(json_t **collection, json_t *value) {
    if (json_array_append_new(*collection, value) != 0) {
        json_decref(*collection);
        *collection = NULL;
    }
}

static json_t *describe_counters(void) {
    be_profile *profile;
    if (be_profile_create("task-clock", &profile) != BE_OK)
        return NULL;
    json_t *counters = json_object();
    for (size_t i = 0; i < be_profile_events(profile); i++) {
        const char *refusal = be_profile_refusal(profile, i);
        set(&counters, be_profile_event_name(profile, i),
            refusal ? describe_absence("missing", refusal) : json_string("available"));
    }
    be_profile_destroy(profile);
    return counters;
}

static void add_device(const char *name, void *user) {
    json_t **devices = user;
    char key[32];
    be_format(key, sizeof key, "opencl:%zu", json_object_size(*devices) - 1);
    set(devices, key, be_json_text(name));
}

static json_t *describe_devices(void) {
    json_t *devices = json_pack("{ss}", "cpu", "available");
    if (be_devices_list(add_device, &devices) != BE_OK)
        set(&devices, "opencl", describe_absence("missing", be_last_error()));
    return devices;
}

be_status be_info_machine(char **json) {
    BE_REQUIRE(json);
    json_t *sets = json_array(), *backends = json_array();
    for (size_t i = 0; be_kernels_available(i); i++)
        append(&sets, json_string(be_kernels_available(i)->name));
    for (be_backend backend = BE_BACKEND_TBB; be_backend_name(backend); backend++)
        append(&backends, backend == BE_BACKEND_MPI && be_cluster_probe() != BE_OK
                              ? describe_absence("mpi is missing", be_last_error())
                              : json_string(be_backend_name(backend)));
    return be_json_dump(json_pack("{sssssososIsoso}", "version", be_version(), "instruction_set",
                                  be_kernels_active()->name, "instruction_sets", sets, "backends",
                                  backends, "cpus", (json_int_t)be_available_cpus(), "counters",
                                  describe_counters(), "devices", describe_devices()),
                        json);
}

be_status be_info_profile(const be_profile *profile, char **json) {
    BE_REQUIRE(json);
    *json = NULL;
    BE_REQUIRE(profile);
    return be_json_dump(be_profile_describe(profile), json);
}

void be_profile_note_missing(const be_profile *profile) {
    be_profile_note_refusals(profile);
}
