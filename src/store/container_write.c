#include "base/hash.h"
#include "base/memory.h"
#include "base/number.h"
#include "store/container.h"

#include <string.h>

enum { PIECE_SIZE = 1 << 18 }; /* Hashed and written while it is in cache. */

struct be_writer {
    XXH3_state_t hash;
    be_output *output; /* NULL: the bytes go to `memory`. */
    be_buffer memory;
    bool is_out_of_memory;
    be_container_header header;
    be_section_entry entries[BE_MAX_SECTIONS];
    size_t count, offset;
};

be_kind_info be_kind_describe(be_kind kind) {
    static const be_kind_info KINDS[] = {
        [BE_KIND_ANY] = {"file", 0},
        [BE_KIND_CORPUS] = {"corpus", 2},
        [BE_KIND_SSI_MODEL] = {"ssi model", 2},
        [BE_KIND_CHECKPOINT] = {"checkpoint", 1},
        [BE_KIND_GLVQ_MODEL] = {"glvq model", 2},
        [BE_KIND_EYE_MODEL] = {"eye model", 1},
        [BE_KIND_SSI_INDEX] = {"ssi index", 2},
    };
    return (size_t)kind < BE_COUNT(KINDS) ? KINDS[kind] : (be_kind_info){0};
}

uint64_t be_directory_checksum(const be_container_header *header, const be_section_entry *entries,
                               size_t count) {
    return XXH3_64bits_withSeed(entries, count * sizeof *entries,
                                XXH3_64bits(header, sizeof *header));
}

static void emit(be_writer *writer, const void *bytes, size_t size) {
    if (writer->output)
        be_output_write(writer->output, bytes, size);
    else if (!writer->is_out_of_memory)
        writer->is_out_of_memory = be_buffer_append(&writer->memory, bytes, size) != BE_OK;
}

static void write_header(be_writer *self, be_kind kind, uint64_t version) {
    self->header = (be_container_header){.magic = BE_CONTAINER_MAGIC, .version = version};
    be_format(self->header.kind, BE_NAME_SIZE, "%s", be_kind_describe(kind).name);
    emit(self, &self->header, sizeof self->header);
    self->offset = sizeof self->header;
}

be_status be_writer_open_memory(be_kind kind, be_writer **writer) {
    BE_TRY(BE_NEW(*writer, 1));
    write_header(*writer, kind, be_kind_describe(kind).version);
    return BE_OK;
}

be_status be_writer_open(const char *path, be_kind kind, be_writer **writer) {
    return be_writer_open_format(path, kind, be_kind_describe(kind).version, writer);
}

be_status be_writer_open_format(const char *path, be_kind kind, uint64_t version,
                                be_writer **writer) {
    BE_TRY(BE_NEW(*writer, 1));
    be_writer *self = *writer;
    be_status status = be_output_open(path, &self->output);
    if (status != BE_OK) {
        free(self);
        *writer = NULL;
        return status;
    }
    write_header(self, kind, version);
    return BE_OK;
}

void be_writer_append(be_writer *writer, const void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += PIECE_SIZE) {
        size_t piece = be_min(PIECE_SIZE, size - done);
        XXH3_64bits_update(&writer->hash, (const char *)bytes + done, piece);
        emit(writer, (const char *)bytes + done, piece);
    }
    writer->offset += size;
}

static void end_section(be_writer *writer) {
    static const char PADDING[BE_SECTION_ALIGNMENT];
    if (writer->count == 0)
        return;
    be_section_entry *entry = &writer->entries[writer->count - 1];
    entry->size = writer->offset - entry->offset;
    be_writer_append(writer, PADDING, be_round_up(entry->size, sizeof PADDING) - entry->size);
    entry->checksum = XXH3_64bits_digest(&writer->hash);
}

void be_writer_begin(be_writer *writer, const char *name) {
    end_section(writer);
    be_section_entry *entry = &writer->entries[writer->count++];
    be_format(entry->name, sizeof entry->name, "%s", name);
    entry->offset = writer->offset;
    XXH3_64bits_reset(&writer->hash);
}

void be_writer_section(be_writer *writer, const char *name, const void *bytes, size_t size) {
    be_writer_begin(writer, name);
    be_writer_append(writer, bytes, size);
}

be_status be_writer_meta(be_writer *writer, json_t *meta) {
    char *text = meta ? json_dumps(meta, JSON_COMPACT) : NULL;
    json_decref(meta);
    if (!text)
        return be_fail_memory();
    be_writer_section(writer, "meta", text, strlen(text));
    free(text);
    return BE_OK;
}

be_status be_writer_status(const be_writer *writer) {
    if (writer->output)
        return be_output_status(writer->output);
    return writer->is_out_of_memory ? be_fail_memory() : BE_OK;
}

static void write_directory(be_writer *writer) {
    end_section(writer);
    be_container_footer footer = {
        writer->count, be_directory_checksum(&writer->header, writer->entries, writer->count),
        BE_CONTAINER_MAGIC};
    emit(writer, writer->entries, writer->count * sizeof *writer->entries);
    emit(writer, &footer, sizeof footer);
}

be_output *be_writer_seal(be_writer *writer) {
    if (!writer)
        return NULL;
    write_directory(writer);
    be_output *output = writer->output;
    free(writer);
    return output;
}

be_status be_writer_take_bytes(be_writer *writer, be_status status, void **bytes, size_t *size) {
    if (!writer)
        return status;
    if (status == BE_OK) {
        write_directory(writer);
        status = be_writer_status(writer);
    }
    if (status != BE_OK)
        be_buffer_free(&writer->memory);
    *bytes = writer->memory.data;
    *size = writer->memory.size;
    free(writer);
    return status;
}

be_status be_writer_finish(be_writer *writer, be_status status) {
    return be_output_finish(be_writer_seal(writer), status);
}
