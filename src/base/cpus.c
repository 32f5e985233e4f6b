#include "base/cpus.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"

#include <besteffort/team.h>

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The number in a file's first or second word; 0 for "max", -1, or no file. */
static size_t read_number(const char *folder, const char *name, bool second) {
    char path[PATH_MAX], line[64];
    be_format(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *word = fgets(line, sizeof line, file);
    fclose(file);
    if (!word)
        return 0;
    if (second)
        word += strcspn(word, " ");
    word += strspn(word, " ");
    uint64_t value;
    return be_parse_count(word, strcspn(word, " \n"), &value) ? value : 0;
}

static size_t tightest_quota(const char *mount, char *group, bool unified) {
    size_t cpus = SIZE_MAX;
    for (;;) {
        char folder[PATH_MAX];
        be_format(folder, sizeof folder, "%s%s%s", mount, unified ? "" : "/cpu", group);
        size_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
        size_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
        if (quota && period)
            cpus = be_min(cpus, be_divide_up(quota, period));
        char *slash = strrchr(group, '/');
        if (!slash)
            return cpus;
        *slash = '\0';
    }
}

size_t be_cgroup_cpus(const char *membership, const char *mount) {
    size_t cpus = SIZE_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return cpus;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { /* id:controllers:group */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        bool unified = controllers[1] == '\0';
        if (unified || (strstr(controllers, "cpu") && !strstr(controllers, "cpuset")))
            cpus = be_min(cpus, tightest_quota(mount, group, unified));
    }
    fclose(file);
    return cpus;
}

size_t be_available_cpus(void) {
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                    : sysconf(_SC_NPROCESSORS_ONLN);
    return be_min(cpus > 0 ? (size_t)cpus : 1,
                  be_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup"));
}
