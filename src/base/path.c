#include "base/path.h"

#include "base/number.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const char *be_path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void be_path_folder(const char *path, char *folder) {
    int length = (int)(be_path_base(path) - path);
    if (length == 0)
        be_format(folder, PATH_MAX, ".");
    else
        be_format(folder, PATH_MAX, "%.*s", length > 1 ? length - 1 : 1, path);
}

be_status be_path_join(const char *folder, const char *name, char *path) {
    size_t length = strlen(folder);
    const char *slash = length > 0 && folder[length - 1] == '/' ? "" : "/";
    if (be_format(path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX)
        return BE_OK;
    errno = ENAMETOOLONG;
    return be_fail_errno(name, "use the name");
}

bool be_path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool be_path_is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool be_path_same(const char *a, const char *b) {
    struct stat first, second;
    if (!a || !b || strcmp(a, "-") == 0 || strcmp(b, "-") == 0)
        return false;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return S_ISREG(first.st_mode) && same_inode(&first, &second);
    char folder_a[PATH_MAX], folder_b[PATH_MAX];
    be_path_folder(a, folder_a);
    be_path_folder(b, folder_b);
    return strcmp(be_path_base(a), be_path_base(b)) == 0 && stat(folder_a, &first) == 0 &&
           stat(folder_b, &second) == 0 && same_inode(&first, &second);
}

be_status be_path_make_folder(const char *path) {
    BE_REQUIRE(path);
    char partial[PATH_MAX];
    size_t length = strlen(path);
    for (size_t end = 1; end <= length && end < PATH_MAX; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        be_format(partial, PATH_MAX, "%.*s", (int)end, path);
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return be_fail_errno(path, "make the folder");
    }
    struct stat made;
    if (stat(path, &made) != 0)
        return be_fail_errno(path, "make the folder");
    if (!S_ISDIR(made.st_mode))
        return BE_FAIL(BE_ERROR_SYSTEM, "%s: is a file, where a folder is needed", path);
    return BE_OK;
}

bool be_path_is_replaceable(const char *path) {
    struct stat file;
    return !be_path_is_standard_output(path) && (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}
