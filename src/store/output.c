#include "store/output.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PENDING_SIZE = 1 << 16, WRITEBACK_SIZE = 4 << 20 };

struct be_output {
    int descriptor;
    int error; /* The errno of the first failure. */
    bool direct;
    char name[PATH_MAX];      /* As the user gave it. */
    char target[PATH_MAX];    /* With links followed. */
    char temporary[PATH_MAX]; /* Empty while the file has no name. */
    size_t written, written_back;
    size_t pending_size;
    char pending[PENDING_SIZE];
};

static void name_temporary(be_output *output) {
    static atomic_uint serial;
    char folder[PATH_MAX];
    be_path_folder(output->target, folder);
    be_format(output->temporary, PATH_MAX, "%s/.besteffort-%ld-%u.tmp", folder, (long)getpid(),
              atomic_fetch_add(&serial, 1));
}

/* A file with no name leaves nothing behind when the process is killed. */
static int create_temporary(be_output *output) {
    char folder[PATH_MAX];
    be_path_folder(output->target, folder);
    if (access("/proc/self/fd", X_OK) == 0) {
        int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
        if (descriptor >= 0)
            return descriptor;
    }
    int descriptor;
    do {
        name_temporary(output);
        descriptor = open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        output->temporary[0] = '\0';
    return descriptor;
}

/* access() passes these, yet such a file cannot be replaced, nor a name in such a folder changed.
 */
static bool is_append_only(const char *path) {
    struct statx file;
    return statx(AT_FDCWD, path, 0, 0, &file) == 0 && (file.stx_attributes & STATX_ATTR_APPEND);
}

static int open_descriptor(be_output *output, const char *path) {
    if (be_path_is_standard_output(path)) {
        output->direct = true;
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || path[0] == '\0'))
        return -1;
    if (exists && !S_ISREG(old.st_mode)) {
        output->direct = true;
        return open(path, O_WRONLY | O_CLOEXEC);
    }
    if (exists && (access(path, W_OK) != 0 || !realpath(path, output->target)))
        return -1;
    if (!exists)
        be_format(output->target, PATH_MAX, "%s", path);
    char folder[PATH_MAX];
    be_path_folder(output->target, folder);
    if (is_append_only(output->target) || is_append_only(folder)) {
        errno = EPERM;
        return -1;
    }
    int descriptor = create_temporary(output);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

be_status be_output_open(const char *path, be_output **output) {
    *output = NULL;
    BE_REQUIRE(path);
    BE_TRY(BE_NEW(*output, 1));
    be_format((*output)->name, PATH_MAX, "%s", strcmp(path, "-") ? path : "standard output");
    (*output)->descriptor = open_descriptor(*output, path);
    if ((*output)->descriptor >= 0)
        return BE_OK;
    be_status status = be_fail_errno(path, "write");
    free(*output);
    *output = NULL;
    return status;
}

be_status be_output_open_folder(const char *folder, const char *const *names, size_t count,
                                be_output **outputs) {
    BE_REQUIRE(folder);
    BE_TRY(be_path_make_folder(folder));
    for (size_t i = 0; i < count; i++) {
        char path[PATH_MAX];
        BE_TRY(be_path_join(folder, names[i], path));
        BE_TRY(be_output_open(path, &outputs[i]));
    }
    return BE_OK;
}

static void write_through(be_output *output, const char *bytes, size_t size) {
    while (size > 0 && !output->error) {
        ssize_t done = write(output->descriptor, bytes, be_min(size, WRITEBACK_SIZE));
        if (done < 0) {
            output->error = errno == EINTR ? 0 : errno;
            continue;
        }
        bytes += done;
        size -= (size_t)done;
        output->written += (size_t)done;
        /* The disk works while we do, which leaves little for the final fsync. */
        if (!output->direct && output->written - output->written_back >= WRITEBACK_SIZE) {
            sync_file_range(output->descriptor, (off_t)output->written_back,
                            (off_t)(output->written - output->written_back), SYNC_FILE_RANGE_WRITE);
            output->written_back = output->written;
        }
    }
}

void be_output_flush(be_output *output) {
    write_through(output, output->pending, output->pending_size);
    output->pending_size = 0;
}

void be_output_write(be_output *output, const void *bytes, size_t size) {
    if (size > PENDING_SIZE - output->pending_size)
        be_output_flush(output);
    if (size > PENDING_SIZE) {
        write_through(output, bytes, size);
    } else if (size > 0) {
        memcpy(output->pending + output->pending_size, bytes, size);
        output->pending_size += size;
    }
}

void be_output_write_at(be_output *output, size_t offset, const void *bytes, size_t size) {
    be_output_flush(output);
    if (!output->error && lseek(output->descriptor, (off_t)offset, SEEK_SET) < 0)
        output->error = errno;
    write_through(output, bytes, size);
}

void be_output_fail_memory(be_output *output) {
    output->error = ENOMEM;
}

void be_output_print(be_output *output, const char *format, ...) {
    char small[512];
    va_list arguments;
    va_start(arguments, format);
    size_t length = be_vformat(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length < sizeof small) {
        be_output_write(output, small, length);
        return;
    }
    char *large = malloc(length + 1);
    if (!large) {
        be_output_fail_memory(output);
        return;
    }
    va_start(arguments, format);
    be_vformat(large, length + 1, format, arguments);
    va_end(arguments);
    be_output_write(output, large, length);
    free(large);
}

be_status be_output_status(const be_output *output) {
    errno = output->error;
    return output->error ? be_fail_errno(output->name, "write") : BE_OK;
}

static be_status make_durable(be_output *output) {
    be_output_flush(output);
    if (!output->error && !output->direct && fsync(output->descriptor) != 0)
        output->error = errno;
    while (!output->error && !output->direct && output->temporary[0] == '\0') {
        char self[64];
        be_format(self, sizeof self, "/proc/self/fd/%d", output->descriptor);
        name_temporary(output);
        if (linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0) {
            output->error = errno == EEXIST ? 0 : errno;
            output->temporary[0] = '\0';
        }
    }
    return be_output_status(output);
}

static bool copy_contents(int from, int to) {
    struct stat whole;
    if (fstat(from, &whole) != 0)
        return false;
    /* Space is reserved first, so that a full disk leaves the old contents as they were. */
    if (whole.st_size > 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, whole.st_size) != 0 &&
        errno != EOPNOTSUPP)
        return false;
    for (off_t copied = 0; copied < whole.st_size;) {
        ssize_t done = sendfile(to, from, &copied, (size_t)(whole.st_size - copied));
        if (done == 0 || (done < 0 && errno != EINTR))
            return false;
    }
    return ftruncate(to, whole.st_size) == 0 && fsync(to) == 0;
}

/* A mount point, or another user's file in a sticky folder, can be written but not renamed onto. */
static bool overwrite_target(const be_output *output) {
    int target = open(output->target, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (target < 0)
        return false;
    bool is_copied = copy_contents(output->descriptor, target);
    int error = errno;
    close(target);
    errno = error;
    return is_copied;
}

/* One name serves a process, so that a checkpoint that fails again and again leaves one file. */
static be_status keep_beside_target(be_output *output) {
    be_record_errno(output->name, "replace");
    char kept[PATH_MAX];
    bool is_renamed =
        be_format(kept, sizeof kept, "%s.kept-%ld", output->target, (long)getpid()) < sizeof kept &&
        rename(output->temporary, kept) == 0;
    if (is_renamed || access(output->temporary, F_OK) == 0)
        be_fail(BE_ERROR_SYSTEM, "%s; the result is kept as %s", be_last_error(),
                is_renamed ? kept : output->temporary);
    output->temporary[0] = '\0';
    return BE_ERROR_SYSTEM;
}

static be_status put_in_place(be_output *output) {
    if (output->direct)
        return BE_OK;
    if (rename(output->temporary, output->target) != 0) {
        bool is_pinned = errno == EBUSY || errno == EPERM || errno == EACCES || errno == EXDEV;
        return is_pinned && overwrite_target(output) ? BE_OK : keep_beside_target(output);
    }
    output->temporary[0] = '\0';
    char folder[PATH_MAX];
    be_path_folder(output->target, folder);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor); /* Some file systems refuse; the file is whole either way. */
        close(descriptor);
    }
    return BE_OK;
}

static void release(be_output *output) {
    if (!output)
        return;
    if (output->temporary[0] != '\0')
        unlink(output->temporary);
    close(output->descriptor);
    free(output);
}

be_status be_output_finish_all(be_output **outputs, size_t count, be_status status) {
    for (size_t i = 0; i < count && status == BE_OK; i++)
        status = outputs[i] ? make_durable(outputs[i]) : BE_OK;
    bool are_durable = status == BE_OK;
    for (size_t i = 0; i < count && are_durable; i++)
        if (outputs[i] && put_in_place(outputs[i]) != BE_OK)
            status = BE_ERROR_SYSTEM;
    for (size_t i = 0; i < count; i++)
        release(outputs[i]);
    return status;
}

be_status be_output_finish(be_output *output, be_status status) {
    return be_output_finish_all(&output, 1, status);
}

be_status be_output_check(const char *path) {
    BE_REQUIRE(path);
    struct stat file;
    /* Opening a pipe and closing it again would end its reader. */
    if (stat(path, &file) == 0 && S_ISFIFO(file.st_mode))
        return BE_OK;
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    release(output);
    return BE_OK;
}
