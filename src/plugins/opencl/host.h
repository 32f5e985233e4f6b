/* What the plug-in's files share: a device's context, buffers and launches.
 *
 * The first failure is remembered, and makes all that follows do nothing until cl_outcome. */
#ifndef BE_PLUGINS_OPENCL_HOST_H
#define BE_PLUGINS_OPENCL_HOST_H

#define CL_TARGET_OPENCL_VERSION 120

#include "base/clock.h"
#include "device/operations.h"

#include <CL/cl.h>

enum { GROUP = 256, MOST_KERNELS = 32, VARIANTS = 8, LARGEST_SCRATCH = 256 << 20 };

typedef struct compiled {
    const char *source, *name;
    cl_program program;
    cl_kernel kernel;
    size_t largest_group;
    double steps_a_launch[VARIANTS]; /* What each was last seen to do in a launch's time. */
} compiled;

typedef struct host {
    be_site *site;
    be_status status;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    size_t local_size, units;
    bool rounds_division;
    compiled kernels[MOST_KERNELS];
} host;

/* Puts a .cl file of this folder, with what it includes, in the module as a string. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.hidden " #name "\n.global " #name "\n" #name                   \
            ": .incbin \"plugins/" file "\"\n.byte 0\n.popsection");                               \
    extern const char(name)[] __attribute__((visibility("hidden")))

void cl_fail(host *self, be_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void cl_check(host *self, cl_int error, const char *doing);
/* The first failure since it was last called. */
be_status cl_outcome(host *self);

cl_mem cl_buffer(host *self, size_t size);
cl_mem cl_zeros(host *self, size_t size);
cl_mem cl_copy_of(host *self, const void *bytes, size_t size);
void cl_release(cl_mem buffer);
/* These wait, and count their time and bytes as transfer. */
void cl_write(host *self, cl_mem buffer, const void *bytes, size_t size);
void cl_read(host *self, cl_mem buffer, size_t offset, void *bytes, size_t size);

/* Planes of rows of `width` bytes, and the bytes from one to the next on each side. */
typedef struct block {
    size_t width, rows, planes;
    size_t device_pitch, host_pitch, host_plane_pitch;
} block;

void cl_write_block(host *self, cl_mem buffer, const void *bytes, block extent);
void cl_read_block(host *self, cl_mem buffer, void *bytes, block extent);

typedef struct argument {
    size_t size;
    const void *value;
} argument;

#define BUFFER(buffer) ((argument){sizeof(cl_mem), &(cl_mem){buffer}})
#define NUMBER(value) ((argument){sizeof(cl_uint), &(cl_uint){(cl_uint)(value)}})
#define REAL(value) ((argument){sizeof(cl_float), &(cl_float){value}})
#define DOUBLE(value) ((argument){sizeof(cl_double), &(cl_double){value}})
#define LOCAL(size) ((argument){size, NULL})

/* Runs `across` work-items, rounded up to whole groups, for each of `down` rows. The rows are cut
 * into launches that end long before a display's watchdog would stop them. */
typedef struct shape {
    size_t across, down;
    size_t steps;     /* Roughly, of one work-item. */
    size_t group;     /* From cl_group. 0 for work-items that share nothing. */
    size_t most_rows; /* Of one launch, or 0. */
    /* Where its arguments send a kernel down paths of unlike speed, each is timed by itself. */
    size_t variant;
} shape;

static inline shape grid(size_t across, size_t down, size_t steps) {
    return (shape){across, down, steps, 0, 0, 0};
}

/* One group for each row. */
static inline shape groups(size_t group, size_t down, size_t steps_a_group) {
    return (shape){group, down, steps_a_group / group + 1, group, 0, 0};
}

/* `wanted`, or as many as the driver allows this kernel. A source is compiled on its first use. */
size_t cl_group(host *self, const char *source, const char *name, size_t wanted);
void cl_launch(host *self, const char *source, const char *name, shape range,
               const argument *arguments, size_t count);

#define LAUNCH(self, source, name, range, ...)                                                     \
    cl_launch(self, source, name, range, (const argument[]){__VA_ARGS__},                          \
              sizeof((const argument[]){__VA_ARGS__}) / sizeof(argument))

static inline size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t most(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t unit) {
    return (count + unit - 1) / most(unit, 1);
}

be_status cl_list(be_site *site, be_note_fn *found, void *user);
be_status cl_open(be_site *site, int choice);
void cl_close(be_site *site);

be_status cl_find_nearest(be_site *site, be_ranking *ranking, const be_feature_job *job);
be_status cl_update(be_site *site, be_ranking *ranking, const be_update *update);
be_status cl_normalize(be_site *site, be_ranking *ranking);
be_status cl_sort(be_site *site, be_ranking *ranking);
be_status cl_download(be_site *site, be_ranking *ranking, unsigned arrays);
be_status cl_download_heads(be_site *site, const be_ranking *ranking, size_t length,
                            uint32_t *heads);
void cl_forget(be_ranking *ranking);

be_status cl_count_colors(be_site *site, const be_color_job *job);
be_status cl_count_pairs(be_site *site, const be_pair_job *job);
be_status cl_map_windows(be_site *site, const be_map_job *job, const be_tile *tile);
be_status cl_gradient_histograms(be_site *site, const float *patches, size_t count, float *vectors);

#endif
