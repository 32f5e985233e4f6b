#include "base/number.h"
#include "kernels/kernels.h"
#include "print.h"
#include "store/container.h"

static json_t *describe_counters(void) {
    be_profile *profile;
    if (be_profile_create("task-clock", &profile) != BE_OK)
        return NULL;
    json_t *counters = json_object();
    for (size_t i = 0; i < be_profile_events(profile); i++)
        json_object_set_new(counters, be_profile_event_name(profile, i),
                            be_profile_refusal(profile, i)
                                ? json_sprintf("missing: %s", be_profile_refusal(profile, i))
                                : json_string("available"));
    be_profile_destroy(profile);
    return counters;
}

static void add_device(const char *name, void *devices) {
    char key[32];
    be_format(key, sizeof key, "opencl:%zu", json_object_size(devices) - 1);
    json_object_set_new(devices, key, be_json_text(name));
}

static json_t *describe_devices(void) {
    json_t *devices = json_pack("{ss}", "cpu", "available");
    if (be_devices_list(add_device, devices) != BE_OK)
        json_object_set_new(devices, "opencl", json_sprintf("missing: %s", be_last_error()));
    return devices;
}

static json_t *describe_machine(void) {
    json_t *sets = json_array();
    for (size_t i = 0; be_kernels_available(i); i++)
        json_array_append_new(sets, json_string(be_kernels_available(i)->name));
    json_t *backends = json_array();
    for (be_backend backend = BE_BACKEND_TBB; be_backend_name(backend); backend++)
        json_array_append_new(backends, backend == BE_BACKEND_MPI && be_cluster_probe() != BE_OK
                                            ? json_sprintf("mpi is missing: %s", be_last_error())
                                            : json_string(be_backend_name(backend)));
    return json_pack("{sssssososIsoso}", "version", be_version(), "instruction_set",
                     be_kernels_active()->name, "instruction_sets", sets, "backends", backends,
                     "cpus", (json_int_t)be_available_cpus(), "counters", describe_counters(),
                     "devices", describe_devices());
}

static be_status run(invocation *call) {
    if (call->operand_count == 0)
        return print_facts(call, describe_machine());
    be_container *file;
    BE_TRY(be_container_open(call->operands[0], BE_KIND_ANY, &file));
    json_t *facts = json_pack("{sssIsI}", "kind", be_kind_describe(file->kind).name, "format",
                              (json_int_t)file->version, "bytes", (json_int_t)file->size);
    json_object_update(facts, file->meta);
    be_container_close(file);
    return print_facts(call, facts);
}

const command info_command = {
    .name = "info",
    .operands = "[FILE]",
    .summary = "Describe this machine, or a corpus, model or checkpoint",
    .details = "A file is verified against its checksums first. The environment variable "
               "BESTEFFORT_ISA forces one of the instruction sets that are listed.",
    .example = "besteffort info wiki.model",
    .most_operands = 1,
    .file_operands = 1,
    .run = run,
};
