/* What `besteffort info` and a training's summary show. Each `json` is the text of one JSON object,
 * to which later versions may add keys. Release it with be_free. */
#ifndef BESTEFFORT_INFO_H
#define BESTEFFORT_INFO_H

#include <besteffort/device.h>
#include <besteffort/files.h>
#include <besteffort/profile.h>

#include <stdint.h>

/* The version, instruction sets, back ends, CPUs, counters and devices, and why any is missing. */
BE_API be_status be_info_machine(char **json);

/* A corpus, model, index or checkpoint, which is first verified against its checksums. */
BE_API be_status be_info_file(const char *path, char **json);

/* Each worker's seconds and events, their totals, and why any event is missing. */
BE_API be_status be_info_profile(const be_profile *profile, char **json);
/* Says in notes which events this machine refuses, so that a user knows before the run. Does
 * nothing for NULL. */
BE_API void be_profile_note_missing(const be_profile *profile);

/* The seconds that a device has spent so far on starting, and on moving data. 0 for the CPU. */
BE_API double be_device_startup_seconds(const be_device *device);
BE_API double be_device_transfer_seconds(const be_device *device);
/* The seconds of computing in which the host only waited for it, and the bytes that crossed its
 * bus. */
BE_API double be_device_kernel_seconds(const be_device *device);
BE_API uint64_t be_device_transfer_bytes(const be_device *device);

#endif
