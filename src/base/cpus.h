#ifndef BE_BASE_CPUS_H
#define BE_BASE_CPUS_H

#include <stddef.h>

/* The tightest CPU quota, rounded up, on the control groups that the file `membership` names under
 * the folder `mount`, and on those above them. SIZE_MAX if there is none. */
size_t be_cgroup_cpus(const char *membership, const char *mount);

#endif
