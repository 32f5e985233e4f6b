#include "runtime/events.h"

#include "base/number.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef HAVE_LIBPFM
/* Its header declares the kernel's types again, unless it sees this guard. */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier) */
#include <perfmon/pfmlib_perf_event.h>

static const char *encode(be_event *event) {
    static pthread_mutex_t library = PTHREAD_MUTEX_INITIALIZER;
    pfm_perf_encode_arg_t request = {.attr = &event->attributes, .size = sizeof request};
    pthread_mutex_lock(&library);
    int outcome = pfm_initialize();
    if (outcome == PFM_SUCCESS)
        outcome = pfm_get_os_event_encoding(event->name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
                                            &request);
    pthread_mutex_unlock(&library);
    if (outcome == PFM_ERR_NOTFOUND)
        return "libpfm4 knows no such event on this processor";
    return outcome == PFM_SUCCESS ? NULL : pfm_strerror(outcome);
}
#else
static const char *encode(be_event *event) {
    (void)event;
    return "this build lacks libpfm4 (apt-get install libpfm4-dev, and configure again)";
}
#endif

int be_event_open(const be_event *event) {
    return (int)syscall(SYS_perf_event_open, &event->attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Without the kernel's share, these would read 0 whatever happened. */
static bool happens_only_in_the_kernel(const struct perf_event_attr *attributes) {
    return attributes->type == PERF_TYPE_TRACEPOINT ||
           (attributes->type == PERF_TYPE_SOFTWARE &&
            (attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

static const char *try_opening(be_event *event) {
    event->attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    event->attributes.disabled = 0;
    int descriptor = be_event_open(event);
    if (descriptor < 0 && errno == EACCES && !happens_only_in_the_kernel(&event->attributes)) {
        event->attributes.exclude_kernel = event->attributes.exclude_hv = 1;
        descriptor = be_event_open(event);
    }
    if (descriptor >= 0) {
        close(descriptor);
        return NULL;
    }
    if (errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV)
        return "the kernel has no counter for it, as is usual in a virtual machine";
    if (errno == EACCES || errno == EPERM)
        return "not permitted; see kernel.perf_event_paranoid, or the container's seccomp profile";
    return strerror(errno);
}

void be_event_prepare(be_event *event) {
    event->attributes = (struct perf_event_attr){.size = sizeof event->attributes};
    const char *refusal = encode(event);
    if (!refusal)
        refusal = try_opening(event);
    be_format(event->refusal, sizeof event->refusal, "%s", refusal ? refusal : "");
}

bool be_event_read(int descriptor, be_reading *reading) {
    return descriptor >= 0 && read(descriptor, reading, sizeof *reading) == sizeof *reading;
}

double be_reading_scaled(be_reading reading) {
    if (reading.running == reading.enabled)
        return (double)reading.value;
    return reading.running == 0
               ? NAN
               : (double)reading.value * ((double)reading.enabled / (double)reading.running);
}
