/* Preloaded, this gives a real driver the habits that PRETEND lists, which a GPU's may have. */
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

enum { NARROW_GROUP = 24, ITEMS_A_SECOND = 1000000, COUNTING_ITEMS_A_SECOND = 200 };

/* Only the main thread's clock is false, so that the driver's own threads keep time. */
static _Thread_local double now, tick;
static size_t local_size; /* Of the last argument in local memory. */

static bool pretends(const char *habit) {
    const char *habits = getenv("PRETEND");
    return habits && strstr(habits, habit);
}

/* With `quick`, every reading of the clock costs a second until a kernel has run. */
__attribute__((constructor)) static void set_clock(void) {
    tick = pretends("quick") ? 1 : pretends("watchdog") ? 1e-7 : 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system names them. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    if (tick == 0 || clock != CLOCK_MONOTONIC)
        return ((__typeof__(clock_gettime) *)dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
    now += tick;
    *time = (struct timespec){(time_t)now, (long)((now - (double)(time_t)now) * 1e9)};
    return 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *used) {
    cl_int error = REAL(clGetDeviceInfo)(device, name, size, value, used);
    if (value && name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && name == CL_DEVICE_MAX_COMPUTE_UNITS && pretends("wide"))
        *(cl_uint *)value = 100;
    if (value && name == CL_DEVICE_DOUBLE_FP_CONFIG && pretends("single"))
        *(cl_device_fp_config *)value = 0;
    if (value && name == CL_DEVICE_MAX_COMPUTE_UNITS && pretends("uneven"))
        *(cl_uint *)value = 1;
    if (value && name == CL_DEVICE_SINGLE_FP_CONFIG && pretends("flushing"))
        *(cl_device_fp_config *)value &= ~(cl_device_fp_config)CL_FP_DENORM;
    return error;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *used) {
    cl_int error = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, used);
    if (value && name == CL_KERNEL_WORK_GROUP_SIZE && pretends("narrow"))
        *(size_t *)value = NARROW_GROUP;
    return error;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    local_size = !value ? size : index > 0 ? local_size : 0;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

/* With `uneven`, a kernel is far slower when it keeps counts in local memory. */
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offsets, const size_t *sizes, const size_t *group,
                              cl_uint waits, const cl_event *events, cl_event *event) {
    bool is_slow = pretends("uneven") && local_size > sizeof(cl_uint);
    double seconds = pretends("watchdog") ? (double)(sizes[0] * sizes[1]) /
                                                (is_slow ? COUNTING_ITEMS_A_SECOND : ITEMS_A_SECOND)
                                          : 0;
    if (pretends("narrow") && group[0] * group[1] > NARROW_GROUP)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (seconds > 1)
        return CL_OUT_OF_RESOURCES;
    if (pretends("wide"))
        fprintf(stderr, "groups %zu\n", sizes[0] / group[0] * sizes[1]);
    now += seconds;
    tick = tick > 0 ? 1e-7 : 0;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offsets, sizes, group, waits,
                                        events, event);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
