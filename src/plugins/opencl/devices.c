/* Finding and opening OpenCL devices, and the table that the module exports. */
#include "plugins/opencl/host.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

static size_t find_devices(be_site *site, cl_device_id *devices) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    size_t count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (size_t i = 0; i < least(platform_count, MOST_PLATFORMS) && count < MOST_DEVICES; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_DEVICES - count),
                           devices + count, &found) == CL_SUCCESS)
            count = least(count + found, MOST_DEVICES);
    }
    if (count == 0)
        snprintf(site->failure, sizeof site->failure, "%s",
                 platform_count > 0
                     ? "no OpenCL platform has a device"
                     : "there is no OpenCL platform: install a GPU's driver or pocl-opencl-icd, "
                       "or point OCL_ICD_VENDORS at a folder with its .icd file");
    return count;
}

static bool is_gpu(cl_device_id device) {
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) &&
           !(type & CL_DEVICE_TYPE_CPU);
}

static void describe(cl_device_id device, char *text) {
    char name[256] = "";
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    snprintf(text, BE_DEVICE_TEXT, "%s (%s, OpenCL)", name, is_gpu(device) ? "GPU" : "CPU");
}

be_status cl_list(be_site *site, be_note_fn *found, void *user) {
    cl_device_id devices[MOST_DEVICES];
    size_t count = find_devices(site, devices);
    for (size_t i = 0; i < count; i++) {
        describe(devices[i], site->name);
        found(site->name, user);
    }
    return count > 0 ? BE_OK : BE_ERROR_SYSTEM;
}

static bool has_arithmetic(cl_device_id device, cl_device_info precision,
                           cl_device_fp_config wanted) {
    cl_device_fp_config offered = 0;
    clGetDeviceInfo(device, precision, sizeof offered, &offered, NULL);
    return (offered & wanted) == wanted;
}

static bool has_doubles(cl_device_id device) {
    return has_arithmetic(device, CL_DEVICE_DOUBLE_FP_CONFIG,
                          CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
}

static bool rounds_division(cl_device_id device) {
    return has_arithmetic(device, CL_DEVICE_SINGLE_FP_CONFIG,
                          CL_FP_ROUND_TO_NEAREST | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
}

/* Where subnormal numbers are flushed to zero, tiny distances would tie. */
static bool has_exact_floats(cl_device_id device) {
    return rounds_division(device) &&
           has_arithmetic(device, CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM);
}

static bool is_chosen(cl_device_id device, int choice) {
    return is_gpu(device) && (choice != BE_GPU_FOR_MAPS || has_doubles(device)) &&
           (choice != BE_GPU_FOR_RANKING || has_exact_floats(device));
}

static void learn_limits(host *self) {
    cl_ulong largest = 0, local_size = 0;
    cl_uint units = 1;
    clGetDeviceInfo(self->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    clGetDeviceInfo(self->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_size, &local_size, NULL);
    clGetDeviceInfo(self->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    const char *cap = getenv("BESTEFFORT_DEVICE_BUFFER");
    self->site->largest_buffer =
        cap && strtoull(cap, NULL, 10) > 0 ? least(strtoull(cap, NULL, 10), largest) : largest;
    self->site->has_doubles = has_doubles(self->device);
    self->site->has_exact_floats = has_exact_floats(self->device);
    self->rounds_division = rounds_division(self->device);
    /* A driver keeps a little for itself. */
    self->local_size = least(local_size, 48 << 10) / 32 * 31;
    self->units = most(units, 1);
}

be_status cl_open(be_site *site, int choice) {
    cl_device_id devices[MOST_DEVICES];
    size_t count = find_devices(site, devices), chosen = choice >= 0 ? (size_t)choice : 0;
    if (count == 0)
        return BE_ERROR_SYSTEM;
    while (choice < 0 && chosen < count && !is_chosen(devices[chosen], choice))
        chosen++;
    if (chosen >= count && choice != BE_ANY_DEVICE) {
        snprintf(site->failure, sizeof site->failure,
                 "there is no such OpenCL device; 'besteffort info' lists the %zu", count);
        return BE_ERROR_SYSTEM;
    }
    host *self = site->context = calloc(1, sizeof *self);
    if (!self) {
        snprintf(site->failure, sizeof site->failure, "out of memory");
        return BE_ERROR_MEMORY;
    }
    *self = (host){.site = site, .device = devices[chosen < count ? chosen : 0]};
    describe(self->device, site->name);
    learn_limits(self);
    cl_int error;
    self->context = clCreateContext(NULL, 1, &self->device, NULL, NULL, &error);
    if (error == CL_SUCCESS)
        self->queue = clCreateCommandQueue(self->context, self->device, 0, &error);
    if (error != CL_SUCCESS)
        cl_fail(self, BE_ERROR_SYSTEM, "cannot open %.200s: OpenCL error %d", site->name, error);
    return self->status;
}

void cl_close(be_site *site) {
    host *self = site->context;
    if (!self)
        return;
    for (const compiled *entry = self->kernels; entry->kernel; entry++) {
        clReleaseKernel(entry->kernel);
        clReleaseProgram(entry->program);
    }
    if (self->queue)
        clReleaseCommandQueue(self->queue);
    if (self->context)
        clReleaseContext(self->context);
    free(self);
    site->context = NULL;
}

__attribute__((visibility("default"))) const be_operations be_device_plugin = {
    .abi = BE_DEVICE_ABI,
    .list = cl_list,
    .open = cl_open,
    .close = cl_close,
    .find_nearest = cl_find_nearest,
    .update = cl_update,
    .normalize = cl_normalize,
    .sort = cl_sort,
    .download = cl_download,
    .download_heads = cl_download_heads,
    .forget = cl_forget,
    .count_colors = cl_count_colors,
    .count_pairs = cl_count_pairs,
    .map_windows = cl_map_windows,
    .gradient_histograms = cl_gradient_histograms,
};
