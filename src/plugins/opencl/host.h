/* What the plug-in's files share: a device's context, buffers and launches.
 *
 * The first failure is remembered, and makes all that follows do nothing until cl_outcome. */
#ifndef BE_PLUGINS_OPENCL_HOST_H
#define BE_PLUGINS_OPENCL_HOST_H

#define CL_TARGET_OPENCL_VERSION 120

#include "base/clock.h"
#include "device/operations.h"

#include <CL/cl.h>

enum { GROUP = 256, MOST_PROGRAMS = 8 };

typedef struct host {
    be_site *site;
    be_status status;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    size_t largest_buffer, group, units;
    bool is_gpu, rounds_division;
    const char *sources[MOST_PROGRAMS];
    cl_program programs[MOST_PROGRAMS];
} host;

/* Puts a .cl file of this folder in the module, as a string. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.hidden " #name "\n.global " #name "\n" #name                   \
            ": .incbin \"" BE_KERNEL_FOLDER "/" file "\"\n.byte 0\n.popsection");                  \
    extern const char(name)[] __attribute__((visibility("hidden")))

void cl_fail(host *self, be_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Waits for all work, and gives the first failure since it was last called. */
be_status cl_outcome(host *self);

cl_mem cl_buffer(host *self, size_t size);
cl_mem cl_zeros(host *self, size_t size);
cl_mem cl_copy_of(host *self, const void *bytes, size_t size);
void cl_release(cl_mem buffer);
/* Both wait, and count their time as transfer. */
void cl_write(host *self, cl_mem buffer, const void *bytes, size_t size);
void cl_read(host *self, cl_mem buffer, size_t offset, void *bytes, size_t size);

typedef struct argument {
    size_t size;
    const void *value;
} argument;

#define BUFFER(buffer) ((argument){sizeof(cl_mem), &(cl_mem){buffer}})
#define NUMBER(value) ((argument){sizeof(cl_uint), &(cl_uint){(cl_uint)(value)}})
#define REAL(value) ((argument){sizeof(cl_float), &(cl_float){value}})
#define LOCAL(size) ((argument){size, NULL})

/* Runs `across` work-items, rounded up to whole groups of `group`, for each of `down` rows. */
typedef struct shape {
    size_t across, down, group;
} shape;

/* The source is compiled when it is first used. */
void cl_launch(host *self, const char *source, const char *name, shape range,
               const argument *arguments, size_t count);

#define LAUNCH(self, source, name, range, ...)                                                     \
    cl_launch(self, source, name, range, (const argument[]){__VA_ARGS__},                          \
              sizeof((const argument[]){__VA_ARGS__}) / sizeof(argument))

static inline size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* For work-items that share nothing. */
static inline shape grid(const host *self, size_t across, size_t down) {
    return (shape){across, down, least(across > 64 ? 128 : 32, self->group)};
}

be_status cl_list(be_site *site, be_note_fn *found, void *user);
be_status cl_open(be_site *site, int choice);
void cl_close(be_site *site);

be_status cl_update(be_site *site, be_ranking *ranking, const be_update *update);
be_status cl_normalize(be_site *site, be_ranking *ranking);
be_status cl_sort(be_site *site, be_ranking *ranking);
be_status cl_download(be_site *site, be_ranking *ranking, unsigned arrays);
void cl_forget(be_ranking *ranking);

be_status cl_count_colors(be_site *site, const be_color_job *job);
be_status cl_count_pairs(be_site *site, const be_pair_job *job);
be_status cl_scan_windows(be_site *site, const be_window_job *job);
be_status cl_gradient_histograms(be_site *site, const float *patches, size_t count, float *vectors);

#endif
