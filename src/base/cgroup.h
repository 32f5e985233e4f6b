/* The limits that control groups, of version 1 or 2, set on a process. */
#ifndef BE_BASE_CGROUP_H
#define BE_BASE_CGROUP_H

#include <stddef.h>

typedef enum be_resource {
    BE_RESOURCE_CPUS,  /* The quota, rounded up to whole CPUs. */
    BE_RESOURCE_MEMORY /* In bytes. */
} be_resource;

/* The tightest limit on the control groups that the file `membership` names under the folder
 * `mount`, and on those above them. SIZE_MAX if there is none. */
size_t be_cgroup_limit(be_resource resource, const char *membership, const char *mount);

static inline size_t be_own_cgroup_limit(be_resource resource) {
    return be_cgroup_limit(resource, "/proc/self/cgroup", "/sys/fs/cgroup");
}

#endif
