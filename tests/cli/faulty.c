/* Linked into a copy of the command, this makes one of its calls fail. BESTEFFORT_FAULT says which:
 *
 *     memory N   the allocation after the first N
 *     disk N     every write to a file after the first N, of which the last is cut short
 *     kill N     the process dies at the step of saving after the first N
 *
 * A file named `struck` shows that the fault was reached. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static long calls_left(const char *kind) {
    static atomic_long calls;
    const char *fault = getenv("BESTEFFORT_FAULT");
    if (!fault || strncmp(fault, kind, strlen(kind)) != 0)
        return 1000;
    long left = strtol(fault + strlen(kind), NULL, 10) - calls++;
    if (left == 0)
        close(open("struck", O_WRONLY | O_CREAT, 0666));
    return left;
}

/* gcov allocates as the program exits, and does not check. */
__attribute__((destructor)) static void end_faults(void) {
    unsetenv("BESTEFFORT_FAULT");
}

static bool has_memory(void) {
    if (calls_left("memory") != 0)
        return true;
    errno = ENOMEM;
    return false;
}

static bool survives(void) {
    return calls_left("kill") != 0 || raise(SIGKILL) != 0;
}

static bool has_room(int descriptor, size_t *size) {
    struct stat file;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    long left = survives() ? calls_left("disk") : 0;
    *size -= left == 1 ? *size / 2 : 0;
    errno = left > 0 ? errno : ENOSPC;
    return left > 0;
}

/* The linker's --wrap chooses these names. NOLINTBEGIN */
#define WRAP(type, name, parameters, arguments, works, failure)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return (works) ? __real_##name arguments : (failure);                                      \
    }

WRAP(void *, malloc, (size_t size), (size), has_memory(), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), has_memory(), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), has_memory(), NULL)
WRAP(char *, strdup, (const char *text), (text), has_memory(), NULL)
WRAP(int, posix_memalign, (void **block, size_t unit, size_t size), (block, unit, size),
     has_memory(), ENOMEM)
WRAP(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size),
     has_room(file, &size), -1)
WRAP(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at), (file, bytes, size, at),
     has_room(file, &size), -1)
WRAP(int, fsync, (int file), (file), has_room(file, &(size_t){0}), -1)
WRAP(int, rename, (const char *from, const char *to), (from, to), survives(), -1)
/* NOLINTEND */
