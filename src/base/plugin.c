#include "base/plugin.h"

#include "base/number.h"
#include "base/path.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char program_folder[PATH_MAX];

void be_plugin_look_beside_program(void) {
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program))
        be_path_folder(program, program_folder);
}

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

/* Places relative to the program or the library let an installation be moved. */
static bool find(const char *name, char *path) {
    const char *list = secure_getenv("BESTEFFORT_PLUGIN_PATH");
    for (size_t length; list && *list; list += length + (list[length] == ':'))
        if (is_in(list, length = strcspn(list, ":"), name, path))
            return true;
    char library_folder[PATH_MAX] = "";
    Dl_info library;
    if (dladdr(program_folder, &library) && strstr(library.dli_fname, "/libbesteffort.so"))
        be_path_folder(library.dli_fname, library_folder);
    return is_under(program_folder, "plugins", name, path) ||
           is_under(program_folder, "../lib/" PACKAGE, name, path) ||
           is_under(library_folder, PACKAGE, name, path) ||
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
