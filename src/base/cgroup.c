#include "base/cgroup.h"

#include "base/memory.h"
#include "base/number.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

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

static size_t read_limit(be_resource resource, const char *folder, bool unified) {
    if (resource == BE_RESOURCE_MEMORY) {
        size_t bytes = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", false);
        return bytes ? bytes : SIZE_MAX;
    }
    size_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    size_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return quota && period ? be_divide_up(quota, period) : SIZE_MAX;
}

/* Version 1 mounts each controller in a folder of its own; for version 2 `controller` is empty. */
static size_t tightest_limit(be_resource resource, const char *mount, const char *controller,
                             char *group) {
    size_t limit = SIZE_MAX;
    for (;;) {
        char folder[PATH_MAX];
        be_format(folder, sizeof folder, "%s/%s%s", mount, controller, group);
        limit = be_min(limit, read_limit(resource, folder, controller[0] == '\0'));
        char *slash = strrchr(group, '/');
        if (!slash)
            return limit;
        *slash = '\0';
    }
}

static bool is_listed(const char *controller, char *list) {
    while (list)
        if (strcmp(strsep(&list, ","), controller) == 0)
            return true;
    return false;
}

size_t be_cgroup_limit(be_resource resource, const char *membership, const char *mount) {
    const char *controller = resource == BE_RESOURCE_MEMORY ? "memory" : "cpu";
    size_t limit = SIZE_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return limit;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { /* id:controllers:group */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        bool unified = controllers[0] == '\0';
        if (unified || is_listed(controller, controllers))
            limit =
                be_min(limit, tightest_limit(resource, mount, unified ? "" : controller, group));
    }
    fclose(file);
    return limit;
}
