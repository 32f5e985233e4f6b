#include "plugins/opencl/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_A_LAUNCH = 32768 }; /* CUDA's grids end at 65,535 rows. */

void cl_fail(host *self, be_status status, const char *format, ...) {
    if (self->status != BE_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->site->failure, sizeof self->site->failure, format, arguments);
    va_end(arguments);
    self->status = status;
}

static void check(host *self, cl_int error, const char *doing) {
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY)
        cl_fail(self, BE_ERROR_MEMORY, "out of memory for %s", doing);
    else if (error != CL_SUCCESS)
        cl_fail(self, BE_ERROR_SYSTEM, "OpenCL error %d in %s", error, doing);
}

be_status cl_outcome(host *self) {
    check(self, clFinish(self->queue), "a kernel");
    be_status status = self->status;
    self->status = BE_OK;
    return status;
}

cl_mem cl_buffer(host *self, size_t size) {
    if (size > self->largest_buffer)
        cl_fail(self, BE_ERROR_MEMORY, "needs a buffer of %.1f MB, and allows %.1f MB",
                (double)size / 1e6, (double)self->largest_buffer / 1e6);
    if (self->status != BE_OK)
        return NULL;
    cl_int error;
    cl_mem buffer =
        clCreateBuffer(self->context, CL_MEM_READ_WRITE, size > 0 ? size : 4, NULL, &error);
    check(self, error, "a buffer");
    return buffer;
}

cl_mem cl_zeros(host *self, size_t size) {
    cl_mem buffer = cl_buffer(self, size);
    if (buffer && size > 0)
        check(self,
              clEnqueueFillBuffer(self->queue, buffer, &(cl_uint){0}, sizeof(cl_uint), 0, size, 0,
                                  NULL, NULL),
              "a buffer");
    return buffer;
}

cl_mem cl_copy_of(host *self, const void *bytes, size_t size) {
    cl_mem buffer = bytes ? cl_buffer(self, size) : NULL;
    if (buffer)
        cl_write(self, buffer, bytes, size);
    return buffer;
}

void cl_release(cl_mem buffer) {
    if (buffer)
        clReleaseMemObject(buffer);
}

/* Kernels must end first, or their time would count as the transfer's. */
static bool begin_transfer(host *self, size_t size) {
    check(self, clFinish(self->queue), "a kernel");
    if (self->status != BE_OK || size == 0)
        return false;
    self->site->transfer_seconds -= be_now();
    return true;
}

void cl_write(host *self, cl_mem buffer, const void *bytes, size_t size) {
    if (!begin_transfer(self, size))
        return;
    check(self, clEnqueueWriteBuffer(self->queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL),
          "a transfer");
    clFinish(self->queue);
    self->site->transfer_seconds += be_now();
}

void cl_read(host *self, cl_mem buffer, size_t offset, void *bytes, size_t size) {
    if (!begin_transfer(self, size))
        return;
    check(self,
          clEnqueueReadBuffer(self->queue, buffer, CL_TRUE, offset, size, bytes, 0, NULL, NULL),
          "a transfer");
    self->site->transfer_seconds += be_now();
}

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

static cl_program program_of(host *self, const char *source) {
    size_t place = 0;
    while (self->sources[place] && self->sources[place] != source)
        place++;
    if (self->sources[place])
        return self->programs[place];
    double start = be_now();
    cl_int error;
    cl_program program = clCreateProgramWithSource(self->context, 1, &source, NULL, &error);
    check(self, error, "compiling");
    if (!program)
        return NULL;
    const char *options = self->rounds_division
                              ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2 -w";
    if (clBuildProgram(program, 1, &self->device, options, NULL, NULL) != CL_SUCCESS) {
        report_build_failure(self, program);
        clReleaseProgram(program);
        return NULL;
    }
    self->site->startup_seconds += be_now() - start;
    self->sources[place] = source;
    return self->programs[place] = program;
}

void cl_launch(host *self, const char *source, const char *name, shape range,
               const argument *arguments, size_t count) {
    cl_program program = self->status == BE_OK ? program_of(self, source) : NULL;
    if (!program || range.across == 0)
        return;
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    for (size_t i = 0; error == CL_SUCCESS && i < count; i++)
        error = clSetKernelArg(kernel, (cl_uint)i, arguments[i].size, arguments[i].value);
    for (size_t row = 0; error == CL_SUCCESS && row < range.down; row += MOST_ROWS_A_LAUNCH) {
        size_t sizes[] = {(range.across + range.group - 1) / range.group * range.group,
                          least(range.down - row, MOST_ROWS_A_LAUNCH)};
        error = clEnqueueNDRangeKernel(self->queue, kernel, 2, (size_t[]){0, row}, sizes,
                                       (size_t[]){range.group, 1}, 0, NULL, NULL);
    }
    check(self, error, name);
    if (kernel)
        clReleaseKernel(kernel);
}
