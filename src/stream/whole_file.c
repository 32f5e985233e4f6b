#include "stream/whole_file.h"

#include "stream/array.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORTH_RELEASING = 256 << 20 };

/* The file is mapped only if its first bytes are the stream's, so that no layer has anything to do.
 */
static bool try_mapping(be_whole_file *file, const char *path, be_bytes head) {
    struct stat facts;
    if (strcmp(path, "-") == 0 || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        head.size == 0 || (size_t)facts.st_size < head.size)
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    file->is_mapped = memcmp(bytes, head.data, head.size) == 0;
    if (file->is_mapped)
        file->bytes = (be_bytes){bytes, (size_t)facts.st_size};
    else
        munmap(bytes, (size_t)facts.st_size);
    return file->is_mapped;
}

static be_status load(be_whole_file *file, const char *path, be_stream **stream) {
    be_bytes head;
    BE_TRY(be_stream_open(path, stream));
    if (!(file->name = strdup((*stream)->name)))
        return be_fail_memory();
    BE_TRY(be_stream_peek(*stream, BE_STREAM_WINDOW, &head));
    if (!be_is_array(head)) {
        BE_TRY(be_stream_decode(stream));
        BE_TRY(be_stream_peek(*stream, BE_STREAM_WINDOW, &head));
    }
    if (!(*stream)->below && try_mapping(file, path, head))
        return BE_OK;
    BE_TRY(be_stream_read_all(*stream, be_memory_limit() / 2, &file->copy));
    BE_TRY(be_buffer_terminate(&file->copy));
    file->bytes = (be_bytes){file->copy.data, file->copy.size};
    return BE_OK;
}

be_status be_whole_file_open(be_whole_file *file, const char *path) {
    be_stream *stream = NULL;
    be_status status = load(file, path, &stream);
    be_stream_close(stream);
    return status;
}

void be_whole_file_close(be_whole_file *file) {
    if (file->is_mapped)
        munmap((void *)file->bytes.data, file->bytes.size);
    be_buffer_free(&file->copy);
    free(file->name);
    *file = (be_whole_file){0};
}

void be_whole_file_release(const be_whole_file *file, size_t start, size_t end) {
    if (!file->is_mapped || file->bytes.size < WORTH_RELEASING)
        return;
    start -= start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(file->bytes.data + start), end - start, MADV_DONTNEED);
}

static be_status fill(be_stream *stream, unsigned char *bytes, size_t capacity, size_t *size) {
    be_bytes *left = stream->state;
    *size = be_min(capacity, left->size);
    memcpy(bytes, left->data, *size);
    *left = (be_bytes){left->data + *size, left->size - *size};
    return BE_OK;
}

be_status be_whole_file_stream(const be_whole_file *file, be_stream **stream) {
    be_bytes *left;
    *stream = NULL;
    BE_TRY(BE_NEW(left, 1));
    *left = file->bytes;
    return be_stream_push(stream, file->name, fill, free, left);
}
