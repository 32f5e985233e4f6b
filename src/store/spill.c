#include "store/spill.h"

#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PENDING_SIZE = 1 << 18 };

static be_status fail_spill(const be_spill *spill) {
    return be_fail_errno(spill->folder, "use a temporary file");
}

be_status be_spill_open(be_spill *spill, const char *output) {
    const char *temporary = getenv("TMPDIR");
    if (be_path_is_replaceable(output))
        be_path_folder(output, spill->folder);
    else
        be_format(spill->folder, PATH_MAX, "%s", temporary && *temporary ? temporary : "/tmp");
    char path[PATH_MAX];
    BE_TRY(be_path_join(spill->folder, ".besteffort-XXXXXX", path));
    spill->descriptor = mkostemp(path, O_CLOEXEC);
    if (spill->descriptor < 0)
        return fail_spill(spill);
    unlink(path);
    spill->is_open = true;
    return BE_OK;
}

void be_spill_close(be_spill *spill) {
    if (spill->is_open)
        close(spill->descriptor);
    spill->is_open = false;
    be_buffer_free(&spill->pending);
}

be_status be_spill_flush(be_spill *spill) {
    for (size_t done = 0; done < spill->pending.size;) {
        ssize_t wrote = write(spill->descriptor, (char *)spill->pending.data + done,
                              spill->pending.size - done);
        if (wrote < 0 && errno != EINTR)
            return fail_spill(spill);
        done += wrote < 0 ? 0 : (size_t)wrote;
    }
    spill->pending.size = 0;
    return BE_OK;
}

be_status be_spill_append(be_spill *spill, const void *bytes, size_t size) {
    BE_TRY(be_buffer_append(&spill->pending, bytes, size));
    spill->size += size;
    return spill->pending.size >= PENDING_SIZE ? be_spill_flush(spill) : BE_OK;
}

be_status be_spill_read(const be_spill *spill, size_t offset, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(spill->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            errno = EIO;
        if (got <= 0 && errno != EINTR)
            return fail_spill(spill);
        done += got < 0 ? 0 : (size_t)got;
    }
    return BE_OK;
}

be_status be_spill_map(be_spill *spill, size_t size, void **bytes) {
    /* Reserved first: through a mapping, a full disk is a signal and not an error. */
    errno = posix_fallocate(spill->descriptor, 0, (off_t)size);
    if (errno != 0)
        return fail_spill(spill);
    *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, spill->descriptor, 0);
    spill->size = size;
    return *bytes == MAP_FAILED ? fail_spill(spill) : BE_OK;
}
