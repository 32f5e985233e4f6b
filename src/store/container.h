/* The container of every stored file: named sections, checksummed and aligned for mapping.
 * docs/file-formats.md gives the layout. */
#ifndef BE_STORE_CONTAINER_H
#define BE_STORE_CONTAINER_H

#include "store/output.h"

#include <jansson.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_SIZE_T__ != 8
#error "Stored files are mapped as they are, which takes a 64-bit little-endian machine."
#endif

enum { BE_NAME_SIZE = 16, BE_MAX_SECTIONS = 64, BE_SECTION_ALIGNMENT = 64 };

typedef enum be_kind {
    BE_KIND_ANY,
    BE_KIND_CORPUS,
    BE_KIND_SSI_MODEL,
    BE_KIND_CHECKPOINT,
    BE_KIND_GLVQ_MODEL,
    BE_KIND_EYE_MODEL,
    BE_KIND_SSI_INDEX
} be_kind;

typedef struct be_kind_info {
    const char *name;
    uint64_t version; /* The one that is written, and the newest that is read. */
} be_kind_info;

be_kind_info be_kind_describe(be_kind kind);

#define BE_CONTAINER_MAGIC "\211besteffort\r\n\032\n"

typedef struct be_container_header {
    char magic[BE_NAME_SIZE], kind[BE_NAME_SIZE];
    uint64_t version, reserved[3];
} be_container_header;

typedef struct be_section_entry {
    char name[BE_NAME_SIZE];
    uint64_t offset, size, checksum; /* The checksum covers the padding too. */
} be_section_entry;

typedef struct be_container_footer {
    uint64_t sections, checksum; /* Of the header and the entries. */
    char magic[BE_NAME_SIZE];
} be_container_footer;

uint64_t be_directory_checksum(const be_container_header *header, const be_section_entry *entries,
                               size_t count);

/* Writing. A failure is remembered until be_writer_finish, which works as be_output_finish does. */
typedef struct be_writer be_writer;

be_status be_writer_open(const char *path, be_kind kind, be_writer **writer);
/* The same in an older format, for a file that holds nothing newer. */
be_status be_writer_open_format(const char *path, be_kind kind, uint64_t version,
                                be_writer **writer);
/* Writes to memory. End it with be_writer_take_bytes, and neither finish nor seal it. */
be_status be_writer_open_memory(be_kind kind, be_writer **writer);
void be_writer_begin(be_writer *writer, const char *name);
void be_writer_append(be_writer *writer, const void *bytes, size_t size);
void be_writer_section(be_writer *writer, const char *name, const void *bytes, size_t size);
/* The JSON object that describes the file. Takes `meta` over; NULL stands for a failed allocation.
 */
be_status be_writer_meta(be_writer *writer, json_t *meta);
be_status be_writer_status(const be_writer *writer);
be_status be_writer_finish(be_writer *writer, be_status status);
/* Ends the file and releases the writer, but leaves its output for the caller to finish. */
be_output *be_writer_seal(be_writer *writer);
/* Releases a writer to memory, which may be NULL, and hands its bytes over if `status` is BE_OK. */
be_status be_writer_take_bytes(be_writer *writer, be_status status, void **bytes, size_t *size);

/* Reading. Opening verifies every byte. */
typedef struct be_container {
    char *path; /* For messages. Bytes in memory have a phrase here. */
    bool is_mapped;
    const unsigned char *bytes;
    size_t size;
    be_kind kind;
    uint64_t version, checksum;
    const be_section_entry *entries;
    size_t entry_count;
    json_t *meta;
} be_container;

be_status be_container_open(const char *path, be_kind kind, be_container **container);
/* Does not verify the large sections that are named in `unread`, a list that ends in NULL. The
 * caller uses none of them, or verifies what it uses. */
be_status be_container_open_partly(const char *path, be_kind kind, const char *const *unread,
                                   be_container **container);
/* Opens an aligned copy of the bytes. `name` stands for a path in messages. */
be_status be_container_from_bytes(const void *bytes, size_t size, const char *name, be_kind kind,
                                  be_container **container);
void be_container_close(be_container *container);

/* A section, as an array of any length or of a known one. */
be_status be_container_section(const be_container *container, const char *name, size_t element_size,
                               const void **elements, size_t *count);
be_status be_container_array(const be_container *container, const char *name, size_t count,
                             size_t element_size, const void **elements);

/* Gives the mapped pages back to the system. They return when they are next read. */
void be_container_release(const be_container *container);

static inline be_status be_container_damaged(const be_container *container, const char *how) {
    return BE_FAIL(BE_ERROR_INPUT, "%s: the file is damaged: %s", container->path, how);
}

#endif
