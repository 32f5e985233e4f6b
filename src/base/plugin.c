#include "base/plugin.h"

#include "base/number.h"
#include "base/path.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool is_in(const char *folder, size_t length, const char *name, char *path) {
    return length > 0 && folder[0] == '/' && length < PATH_MAX &&
           be_format(path, PATH_MAX, "%.*s/%s.so", (int)length, folder, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static bool is_under(const char *base, const char *relative, const char *name, char *path) {
    char folder[PATH_MAX];
    return base[0] == '/' &&
           is_in(folder, be_format(folder, sizeof folder, "%s/%s", base, relative), name, path);
}

/* Looking beside the file that holds this code lets an installation be moved. That file is the
 * shared library, or a program that was linked statically, as the command is. */
static bool is_beside_us(const char *name, char *path) {
    static const char MARKER = 0;
    char program[PATH_MAX], folder[PATH_MAX];
    Dl_info info;
    struct link_map *object;
    if (dladdr1(&MARKER, &info, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0] != '\0') {
        be_path_folder(object->l_name, folder);
        return is_under(folder, PACKAGE, name, path);
    }
    /* Anyone can give a set-user-ID program another folder, with a hard link. */
    if (getauxval(AT_SECURE) || !realpath("/proc/self/exe", program))
        return false;
    be_path_folder(program, folder);
    return is_under(folder, "plugins", name, path) ||
           is_under(folder, "../lib/" PACKAGE, name, path);
}

static bool find(const char *name, char *path) {
    const char *list = secure_getenv("BESTEFFORT_PLUGIN_PATH");
    for (size_t length; list && *list; list += length + (list[length] == ':'))
        if (is_in(list, length = strcspn(list, ":"), name, path))
            return true;
    return is_beside_us(name, path) ||
           is_in(BE_PLUGIN_FOLDER, strlen(BE_PLUGIN_FOLDER), name, path);
}

be_status be_plugin_load(const char *name, const char *symbol, unsigned abi, const char *package,
                         const void **table) {
    char path[PATH_MAX];
    if (!find(name, path))
        return BE_FAIL(BE_ERROR_SYSTEM,
                       "the module %s.so is not in %s or BESTEFFORT_PLUGIN_PATH; it is built where "
                       "%s is installed",
                       name, BE_PLUGIN_FOLDER, package);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!module)
        return BE_FAIL(BE_ERROR_SYSTEM, "cannot load a module: %s", dlerror());
    *table = dlsym(module, symbol);
    dlclose(module);
    if (!*table)
        return BE_FAIL(BE_ERROR_SYSTEM, "%s: is not a module of besteffort: it lacks %s", path,
                       symbol);
    unsigned theirs = *(const unsigned *)*table;
    return theirs == abi ? BE_OK
                         : BE_FAIL(BE_ERROR_SYSTEM, "%s: has ABI %u, but this besteffort needs %u",
                                   path, theirs, abi);
}
