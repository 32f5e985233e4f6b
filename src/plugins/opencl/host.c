/* Failures, buffers and transfers. */
#include "plugins/opencl/host.h"

#include <stdarg.h>
#include <stdio.h>

void cl_fail(host *self, be_status status, const char *format, ...) {
    if (self->status != BE_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->site->failure, sizeof self->site->failure, format, arguments);
    va_end(arguments);
    self->status = status;
}

void cl_check(host *self, cl_int error, const char *doing) {
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY)
        cl_fail(self, BE_ERROR_MEMORY, "out of memory for %s", doing);
    else if (error != CL_SUCCESS)
        cl_fail(self, BE_ERROR_SYSTEM, "OpenCL error %d in %s", error, doing);
}

be_status cl_outcome(host *self) {
    be_status status = self->status;
    self->status = BE_OK;
    return status;
}

cl_mem cl_buffer(host *self, size_t size) {
    if (size > self->site->largest_buffer)
        cl_fail(self, BE_ERROR_MEMORY, "needs a buffer of %zu bytes, and allows %zu", size,
                self->site->largest_buffer);
    if (self->status != BE_OK)
        return NULL;
    cl_int error;
    cl_mem buffer =
        clCreateBuffer(self->context, CL_MEM_READ_WRITE, size > 0 ? size : 4, NULL, &error);
    cl_check(self, error, "a buffer");
    return buffer;
}

cl_mem cl_zeros(host *self, size_t size) {
    cl_mem buffer = cl_buffer(self, size);
    if (buffer && size > 0)
        cl_check(self,
                 clEnqueueFillBuffer(self->queue, buffer, &(cl_uint){0}, sizeof(cl_uint), 0, size,
                                     0, NULL, NULL),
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

static bool begin_transfer(host *self, size_t size) {
    if (self->status != BE_OK || size == 0)
        return false;
    self->site->transfer_seconds -= be_now();
    self->site->transfer_bytes += size;
    return true;
}

static void end_transfer(host *self, cl_int error) {
    cl_check(self, error == CL_SUCCESS ? clFinish(self->queue) : error, "a transfer");
    self->site->transfer_seconds += be_now();
}

void cl_write(host *self, cl_mem buffer, const void *bytes, size_t size) {
    if (begin_transfer(self, size))
        end_transfer(self, clEnqueueWriteBuffer(self->queue, buffer, CL_TRUE, 0, size, bytes, 0,
                                                NULL, NULL));
}

void cl_read(host *self, cl_mem buffer, size_t offset, void *bytes, size_t size) {
    if (begin_transfer(self, size))
        end_transfer(self, clEnqueueReadBuffer(self->queue, buffer, CL_TRUE, offset, size, bytes, 0,
                                               NULL, NULL));
}

static const size_t ORIGIN[3] = {0};

void cl_write_block(host *self, cl_mem buffer, const void *bytes, block extent) {
    size_t region[] = {extent.width, extent.rows, extent.planes};
    if (begin_transfer(self, region[0] * region[1] * region[2]))
        end_transfer(self,
                     clEnqueueWriteBufferRect(self->queue, buffer, CL_TRUE, ORIGIN, ORIGIN, region,
                                              extent.device_pitch, 0, extent.host_pitch,
                                              extent.host_plane_pitch, bytes, 0, NULL, NULL));
}

void cl_read_block(host *self, cl_mem buffer, void *bytes, block extent) {
    size_t region[] = {extent.width, extent.rows, extent.planes};
    if (begin_transfer(self, region[0] * region[1] * region[2]))
        end_transfer(self,
                     clEnqueueReadBufferRect(self->queue, buffer, CL_TRUE, ORIGIN, ORIGIN, region,
                                             extent.device_pitch, 0, extent.host_pitch,
                                             extent.host_plane_pitch, bytes, 0, NULL, NULL));
}
