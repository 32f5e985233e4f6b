#include "device/plugin.h"

#include "base/number.h"
#include "base/path.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char beside_program[PATH_MAX];

void be_plugin_look_beside_program(void) {
    char program[PATH_MAX], folder[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return;
    be_path_folder(program, folder);
    be_format(beside_program, sizeof beside_program, "%s/plugins", folder);
}

static bool is_in(const char *folder, size_t length, const char *name, char *path) {
    return length > 0 && folder[0] == '/' && length < PATH_MAX &&
           be_format(path, PATH_MAX, "%.*s/%s.so", (int)length, folder, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static bool find(const char *name, char *path) {
    const char *list = secure_getenv("BESTEFFORT_PLUGIN_PATH");
    for (size_t length; list && *list; list += length + (list[length] == ':'))
        if (is_in(list, length = strcspn(list, ":"), name, path))
            return true;
    return is_in(beside_program, strlen(beside_program), name, path) ||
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
