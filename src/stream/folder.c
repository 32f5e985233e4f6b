#include "stream/folder.h"

#include "base/number.h"
#include "base/path.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

bool be_path_is_hidden(const char *path) {
    static const char *const LITTER[] = {"__MACOSX", "Thumbs.db", "desktop.ini"};
    while (*path) {
        size_t length = strcspn(path, "/");
        if (path[0] == '.' && length > 1 && !(length == 2 && path[1] == '.'))
            return true;
        for (size_t i = 0; i < BE_COUNT(LITTER); i++)
            if (length == strlen(LITTER[i]) && memcmp(path, LITTER[i], length) == 0)
                return true;
        path += length + (path[length] != '\0');
    }
    return false;
}

static int is_child(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

typedef struct walk {
    const char *root;
    be_strings folders; /* Relative, each ending in a slash; the root is "". */
    be_strings *files;
    size_t *skipped;
} walk;

static be_status visit(walk *self, const char *folder, const struct dirent *entry) {
    char relative[PATH_MAX], path[PATH_MAX];
    size_t length = be_format(relative, sizeof relative, "%s%s", folder, entry->d_name);
    BE_TRY(be_path_join(self->root, relative, path));
    struct stat file;
    if (!be_path_is_hidden(entry->d_name)) {
        if (entry->d_type == DT_REG || (stat(path, &file) == 0 && S_ISREG(file.st_mode)))
            return be_strings_add(self->files, relative, length);
        if (lstat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
            relative[length] = '/';
            return be_strings_add(&self->folders, relative, length + 1);
        }
    }
    ++*self->skipped;
    return BE_OK;
}

static be_status list_one(walk *self, size_t index) {
    char folder[PATH_MAX], path[PATH_MAX];
    be_format(folder, sizeof folder, "%s", be_strings_get(&self->folders, index));
    BE_TRY(be_path_join(self->root, folder, path));
    struct dirent **entries;
    int count = scandir(path, &entries, is_child, by_name);
    if (count < 0)
        return be_fail_errno(path, "read the folder");
    be_status status = BE_OK;
    for (int i = 0; i < count; i++) {
        if (status == BE_OK)
            status = visit(self, folder, entries[i]);
        free(entries[i]);
    }
    free(entries);
    return status;
}

be_status be_list_folder(const char *folder, be_strings *paths, size_t *skipped) {
    walk self = {.root = folder, .files = paths, .skipped = skipped};
    be_status status = be_strings_add(&self.folders, "", 0);
    for (size_t i = 0; status == BE_OK && i < self.folders.count; i++)
        status = list_one(&self, i);
    be_strings_free(&self.folders);
    return status;
}
