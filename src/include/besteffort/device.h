/* Where re-ranking and the histogram kernels run: on the CPU, or through the OpenCL plug-in.
 *
 * The plug-in is looked for in the folders of BESTEFFORT_PLUGIN_PATH, which must be absolute, and
 * then beside the library, or the program that it is linked into, and where it was installed.
 * Wherever a device is asked for, NULL means the CPU.
 *
 * OpenCL's drivers do not survive a fork. If a parent has used one, its child cannot open or list
 * OpenCL devices, and a device that the child inherits works on the CPU. */
#ifndef BESTEFFORT_DEVICE_H
#define BESTEFFORT_DEVICE_H

#include <besteffort/status.h>

#include <stddef.h>

typedef struct be_device be_device;

/* `name` is one of:
 *   cpu
 *   opencl     the first GPU, or else the first OpenCL device; fails and says why if there is none
 *   opencl:N   the one that be_devices_list gives N, from 0
 *   auto       for long work, a GPU that does a sample of it sooner than the CPU, with the same
 *              result; or else the CPU */
BE_API be_status be_device_open(const char *name, be_device **device);
BE_API void be_device_close(be_device *device);

/* What the latest work ran on, such as "cpu" or "NVIDIA H100 (GPU, OpenCL)". Stays the device's. */
BE_API const char *be_device_name(const be_device *device);

/* Calls `found` with each OpenCL device's name. Fails, and says why, if there is none. */
BE_API be_status be_devices_list(be_note_fn *found, void *user);

#endif
