/* Compiling kernels, and running them in launches of bounded length. */
#include "plugins/opencl/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_A_LAUNCH = 32768 }; /* CUDA's grids end at 65,535 rows. */

/* A display's watchdog ends a launch after two seconds or more. The first is short on any device,
 * and each tells how long the next may be. */
static const double LAUNCH_SECONDS = 0.4, FIRST_STEPS = 1 << 22, FASTEST_GROWTH = 32;

static void report_build_failure(host *self, cl_program program) {
    size_t size = 0;
    clGetProgramBuildInfo(program, self->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, self->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *error = log ? strstr(log, "error") : NULL;
    cl_fail(self, BE_ERROR_SYSTEM, "cannot compile the kernels: %.300s",
            error ? error
            : log ? log
                  : "");
    free(log);
}

static cl_program build(host *self, const char *source) {
    cl_int error;
    cl_program program = clCreateProgramWithSource(self->context, 1, &source, NULL, &error);
    cl_check(self, error, "compiling");
    const char *options = self->rounds_division
                              ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2 -w";
    if (!program || clBuildProgram(program, 1, &self->device, options, NULL, NULL) == CL_SUCCESS)
        return program;
    report_build_failure(self, program);
    clReleaseProgram(program);
    return NULL;
}

/* Registers and local memory can make a kernel's limit lower than its device's. */
static void learn_largest_group(host *self, compiled *made) {
    size_t sides[16] = {1};
    cl_check(self,
             clGetKernelWorkGroupInfo(made->kernel, self->device, CL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof made->largest_group, &made->largest_group, NULL),
             made->name);
    clGetDeviceInfo(self->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    made->largest_group = most(least(made->largest_group, sides[0]), 1);
}

static compiled *find_kernel(host *self, const char *source, const char *name) {
    if (self->status != BE_OK)
        return NULL;
    compiled *entry = self->kernels;
    cl_program program = NULL;
    for (; entry->kernel; entry++) {
        if (strcmp(entry->name, name) == 0)
            return entry;
        program = entry->source == source ? entry->program : program;
    }
    double start = be_now();
    if (program)
        clRetainProgram(program);
    else if (!(program = build(self, source)))
        return NULL;
    cl_int error;
    *entry = (compiled){source, name, program, clCreateKernel(program, name, &error), 1, {0}};
    for (size_t variant = 0; variant < VARIANTS; variant++)
        entry->steps_a_launch[variant] = FIRST_STEPS;
    cl_check(self, error, name);
    if (entry->kernel)
        learn_largest_group(self, entry);
    else
        clReleaseProgram(program);
    self->site->startup_seconds += be_now() - start;
    return entry->kernel ? entry : NULL;
}

size_t cl_group(host *self, const char *source, const char *name, size_t wanted) {
    const compiled *entry = find_kernel(self, source, name);
    return entry ? most(least(wanted, entry->largest_group), 1) : 1;
}

/* Says how many rows it ran. With fewer groups than compute units, it would take no less time. */
static size_t launch_rows(host *self, compiled *entry, shape range, size_t first) {
    size_t groups_a_row = divide_up(range.across, range.group);
    double steps_a_row = (double)range.across * (double)most(range.steps, 1), start = be_now();
    double *steps_a_launch = &entry->steps_a_launch[range.variant];
    size_t rows = (size_t)fmin(*steps_a_launch / steps_a_row, MOST_ROWS_A_LAUNCH);
    rows = least(most(rows, divide_up(self->units, groups_a_row)), range.down - first);
    rows = range.most_rows > 0 ? least(rows, range.most_rows) : rows;
    cl_int error = clEnqueueNDRangeKernel(self->queue, entry->kernel, 2, (size_t[]){0, first},
                                          (size_t[]){groups_a_row * range.group, rows},
                                          (size_t[]){range.group, 1}, 0, NULL, NULL);
    cl_check(self, error == CL_SUCCESS ? clFinish(self->queue) : error, entry->name);
    double seconds = be_now() - start,
           possible = steps_a_row * (double)rows * fmin(LAUNCH_SECONDS / seconds, FASTEST_GROWTH);
    *steps_a_launch = seconds > LAUNCH_SECONDS ? possible : fmax(*steps_a_launch, possible);
    self->site->kernel_seconds += seconds;
    return rows;
}

void cl_launch(host *self, const char *source, const char *name, shape range,
               const argument *arguments, size_t count) {
    compiled *entry = find_kernel(self, source, name);
    if (!entry || range.across == 0)
        return;
    if (range.group == 0)
        range.group = least(range.across > 64 ? 128 : 32, entry->largest_group);
    for (size_t i = 0; i < count; i++)
        cl_check(self,
                 clSetKernelArg(entry->kernel, (cl_uint)i, arguments[i].size, arguments[i].value),
                 name);
    for (size_t row = 0; self->status == BE_OK && row < range.down;)
        row += launch_rows(self, entry, range, row);
}
