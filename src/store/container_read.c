#include "base/hash.h"
#include "base/memory.h"
#include "store/container.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_SIZE = 4 << 20, MAX_META_SIZE = 1 << 20, LARGE_SECTION = 64 << 20 };

static be_status fail_foreign(const be_container *self, be_kind wanted) {
    return BE_FAIL(BE_ERROR_INPUT, "%s: is not a besteffort %s%s", self->path,
                   be_kind_describe(wanted).name,
                   wanted == BE_KIND_CORPUS ? "; 'besteffort corpus build' makes one" : "");
}

static be_status map_descriptor(be_container *self, int descriptor, be_kind wanted) {
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return be_fail_errno(self->path, "read");
    if (!S_ISREG(file.st_mode) || file.st_size < BE_NAME_SIZE)
        return fail_foreign(self, wanted);
    void *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return be_fail_errno(self->path, "map");
    self->bytes = bytes;
    self->is_mapped = true;
    self->size = (size_t)file.st_size;
    return BE_OK;
}

static be_status read_header(be_container *self, be_kind wanted) {
    const be_container_header *header = (const void *)self->bytes;
    if (memcmp(self->bytes, BE_CONTAINER_MAGIC, BE_NAME_SIZE) != 0)
        return fail_foreign(self, wanted);
    if (self->size < sizeof *header + sizeof(be_container_footer))
        return be_container_damaged(self, "it is truncated");
    for (be_kind kind = BE_KIND_CORPUS; be_kind_describe(kind).name; kind++)
        if (strncmp(header->kind, be_kind_describe(kind).name, BE_NAME_SIZE) == 0)
            self->kind = kind;
    be_kind_info known = be_kind_describe(self->kind);
    if (self->kind == BE_KIND_ANY)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds a '%.16s', which this besteffort does not know",
                       self->path, header->kind);
    if (wanted != BE_KIND_ANY && self->kind != wanted)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is a besteffort %s, where the %s should be", self->path,
                       known.name, be_kind_describe(wanted).name);
    if (header->version > known.version)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has %s format %" PRIu64 ", from a newer besteffort; this one reads up "
                       "to %" PRIu64,
                       self->path, known.name, header->version, known.version);
    self->version = header->version;
    return BE_OK;
}

static be_status read_directory(be_container *self) {
    be_container_footer footer;
    size_t end = self->size - sizeof footer;
    memcpy(&footer, self->bytes + end, sizeof footer);
    if (memcmp(footer.magic, BE_CONTAINER_MAGIC, BE_NAME_SIZE) != 0)
        return be_container_damaged(self, "it is truncated, or its end was altered");
    size_t directory_size = be_times(footer.sections, sizeof(be_section_entry));
    if (footer.sections >= BE_MAX_SECTIONS || directory_size > end - sizeof(be_container_header) ||
        (end - directory_size) % BE_SECTION_ALIGNMENT != 0)
        return be_container_damaged(self, "its directory is out of place");
    end -= directory_size;
    self->entries = (const void *)(self->bytes + end);
    self->entry_count = footer.sections;
    self->checksum = footer.checksum;
    if (be_directory_checksum((const void *)self->bytes, self->entries, self->entry_count) !=
        footer.checksum)
        return be_container_damaged(self, "its directory fails its checksum");
    size_t offset = sizeof(be_container_header);
    for (size_t i = 0; i < self->entry_count; i++) {
        if (self->entries[i].offset != offset)
            return be_container_damaged(self, "a section is out of place");
        offset = be_plus(offset, be_round_up(self->entries[i].size, BE_SECTION_ALIGNMENT));
    }
    return offset == end ? BE_OK : be_container_damaged(self, "its sections do not fill it");
}

static be_status verify_section(const be_container *self, const be_section_entry *entry) {
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_64bits_reset(&hash);
    size_t size = be_round_up(entry->size, BE_SECTION_ALIGNMENT);
    for (size_t done = 0; done < size; done += PIECE_SIZE) {
        XXH3_64bits_update(&hash, self->bytes + entry->offset + done,
                           be_min(PIECE_SIZE, size - done));
        /* A checkpoint is only copied from, and must not double the memory that training takes. */
        if (self->kind == BE_KIND_CHECKPOINT)
            be_container_release(self);
    }
    if (XXH3_64bits_digest(&hash) != entry->checksum)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: the file is damaged: section '%.16s' fails its checksum", self->path,
                       entry->name);
    return BE_OK;
}

static bool is_left_unread(const be_section_entry *entry, const char *const *unread) {
    for (; unread && *unread && entry->size > LARGE_SECTION; unread++)
        if (strncmp(entry->name, *unread, BE_NAME_SIZE) == 0)
            return true;
    return false;
}

static be_status map_file(be_container *self, be_kind wanted) {
    int descriptor = open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return be_fail_errno(self->path, "open");
    be_status status = map_descriptor(self, descriptor, wanted);
    close(descriptor);
    return status;
}

static be_status copy_bytes(be_container *self, const void *bytes, size_t size, be_kind wanted) {
    if (size < BE_NAME_SIZE)
        return fail_foreign(self, wanted);
    void *copy = be_allocate_untouched(size, 1);
    if (!copy)
        return BE_ERROR_MEMORY;
    self->bytes = memcpy(copy, bytes, size);
    self->size = size;
    return BE_OK;
}

static be_status verify(be_container *self, be_kind wanted, const char *const *unread) {
    BE_TRY(read_header(self, wanted));
    BE_TRY(read_directory(self));
    for (size_t i = 0; i < self->entry_count; i++)
        if (!is_left_unread(&self->entries[i], unread))
            BE_TRY(verify_section(self, &self->entries[i]));
    const void *text;
    size_t length;
    BE_TRY(be_container_section(self, "meta", 1, &text, &length));
    self->meta = length <= MAX_META_SIZE ? json_loadb(text, length, 0, NULL) : NULL;
    return json_is_object(self->meta) ? BE_OK
                                      : be_container_damaged(self, "its description is not JSON");
}

be_status be_container_open(const char *path, be_kind kind, be_container **container) {
    return be_container_open_partly(path, kind, NULL, container);
}

/* Opens `bytes`, or the file at `path` if that is NULL. */
static be_status open_container(const char *path, const void *bytes, size_t size, be_kind kind,
                                const char *const *unread, be_container **container) {
    BE_TRY(BE_NEW(*container, 1));
    be_container *self = *container;
    self->path = strdup(path);
    be_status status = self->path ? BE_OK : be_fail_memory();
    if (status == BE_OK)
        status = bytes ? copy_bytes(self, bytes, size, kind) : map_file(self, kind);
    if (status == BE_OK)
        status = verify(self, kind, unread);
    if (status != BE_OK) {
        be_container_close(self);
        *container = NULL;
    }
    return status;
}

be_status be_container_open_partly(const char *path, be_kind kind, const char *const *unread,
                                   be_container **container) {
    return open_container(path, NULL, 0, kind, unread, container);
}

be_status be_container_from_bytes(const void *bytes, size_t size, const char *name, be_kind kind,
                                  be_container **container) {
    return open_container(name, bytes, size, kind, NULL, container);
}

void be_container_close(be_container *container) {
    if (!container)
        return;
    if (container->is_mapped)
        munmap((void *)container->bytes, container->size);
    else
        free((void *)container->bytes);
    json_decref(container->meta);
    free(container->path);
    free(container);
}

be_status be_container_section(const be_container *container, const char *name, size_t element_size,
                               const void **elements, size_t *count) {
    for (size_t i = 0; i < container->entry_count; i++) {
        const be_section_entry *entry = &container->entries[i];
        if (strncmp(entry->name, name, BE_NAME_SIZE) == 0 && entry->size % element_size == 0) {
            *elements = container->bytes + entry->offset;
            *count = entry->size / element_size;
            return BE_OK;
        }
    }
    return BE_FAIL(BE_ERROR_INPUT, "%s: the file is damaged: it has no whole section '%s'",
                   container->path, name);
}

be_status be_container_array(const be_container *container, const char *name, size_t count,
                             size_t element_size, const void **elements) {
    size_t found;
    BE_TRY(be_container_section(container, name, element_size, elements, &found));
    if (found != count)
        return BE_FAIL(BE_ERROR_INPUT, "%s: the file is damaged: section '%s' has the wrong size",
                       container->path, name);
    return BE_OK;
}

void be_container_release(const be_container *container) {
    /* Pages with no file behind them would come back as zeros. */
    if (container->is_mapped)
        madvise((void *)container->bytes, container->size, MADV_DONTNEED);
}
