#include "stream/archive.h"

#include "base/number.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>

enum { TAR_MAGIC_OFFSET = 257, TAR_BLOCK = 512 };

struct be_archive {
    struct archive *reader;
    be_stream *source;
    be_status source_status; /* A failure below us, whose message is better than libarchive's. */
    size_t final_zeros;      /* How many the bytes supplied so far end in. */
    locale_t utf8;           /* libarchive gives no name that the locale cannot spell. */
};

static bool is_zip(be_bytes head) {
    return be_bytes_start_with(head, "PK\3\4", 4) || be_bytes_start_with(head, "PK\5\6", 4);
}

bool be_is_7z(be_bytes head) {
    return be_bytes_start_with(head, "7z\xbc\xaf\x27\x1c", 6);
}

bool be_is_archive(be_bytes head) {
    return is_zip(head) || be_is_7z(head) ||
           (head.size > TAR_MAGIC_OFFSET + 8 && memchr(head.data, 0, 257) &&
            memcmp(head.data + TAR_MAGIC_OFFSET, "ustar", 5) == 0);
}

static la_ssize_t supply(struct archive *reader, void *user, const void **block) {
    (void)reader;
    be_archive *self = user;
    be_bytes bytes;
    self->source_status = be_stream_peek(self->source, 1, &bytes);
    if (self->source_status != BE_OK)
        return -1;
    be_stream_skip(self->source, bytes.size);
    size_t zeros = 0;
    while (zeros < bytes.size && bytes.data[bytes.size - 1 - zeros] == 0)
        zeros++;
    self->final_zeros = zeros + (zeros == bytes.size ? self->final_zeros : 0);
    *block = bytes.data;
    return (la_ssize_t)bytes.size;
}

static be_status fail_archive(const be_archive *self, const char *name) {
    if (self->source_status != BE_OK)
        return self->source_status;
    const char *cause = archive_error_string(self->reader);
    if (!cause || strstr(cause, "No progress is possible")) /* As liblzma puts it. */
        cause = "it is truncated or damaged";
    return BE_FAIL(BE_ERROR_INPUT, "%s: cannot unpack it: %s", name, cause);
}

void be_archive_close(be_archive *archive) {
    if (!archive)
        return;
    archive_read_free(archive->reader);
    if (archive->utf8)
        freelocale(archive->utf8);
    free(archive);
}

static be_status create(be_stream *source, be_archive **archive) {
    BE_TRY(BE_NEW(*archive, 1));
    (*archive)->source = source;
    (*archive)->reader = archive_read_new();
    return (*archive)->reader ? BE_OK : be_fail_memory();
}

static be_status start_members(be_archive *self) {
    be_bytes head;
    BE_TRY(be_stream_peek(self->source, 6, &head));
    self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    archive_read_support_format_tar(self->reader);
    archive_read_set_format_option(self->reader, "tar", "read_concatenated_archives", "1");
    /* A zip is read best, and a 7z only, through the directory at its end. That takes a file that
     * can seek. */
    struct stat file;
    bool seeks = (is_zip(head) || be_is_7z(head)) && !self->source->below &&
                 stat(self->source->name, &file) == 0 && S_ISREG(file.st_mode);
    if (be_is_7z(head) && !seeks)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: a 7z archive cannot be read from a pipe or from other packing; name "
                       "the file itself",
                       self->source->name);
    archive_read_support_format_7zip(self->reader);
    (seeks ? archive_read_support_format_zip_seekable
           : archive_read_support_format_zip_streamable)(self->reader);
    int result =
        seeks ? archive_read_open_filename(self->reader, self->source->name, BE_STREAM_WINDOW)
              : archive_read_open(self->reader, self, NULL, supply, NULL);
    if (result != ARCHIVE_OK && seeks)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: cannot unpack it: it is truncated, or its end is damaged",
                       self->source->name);
    return result == ARCHIVE_OK ? BE_OK : fail_archive(self, self->source->name);
}

/* libarchive accepts a tar that breaks off between two members. */
static be_status check_end(const be_archive *self) {
    bool is_tar = (archive_format(self->reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    if (self->source_status == BE_OK && is_tar && self->final_zeros < TAR_BLOCK)
        return BE_FAIL(BE_ERROR_INPUT, "%s: cannot unpack it: it is truncated", self->source->name);
    return self->source_status;
}

be_status be_archive_open(be_stream *source, be_archive **archive) {
    be_status status = create(source, archive);
    if (status == BE_OK)
        status = start_members(*archive);
    if (status != BE_OK) {
        be_archive_close(*archive);
        *archive = NULL;
    }
    return status;
}

static be_status fill_from_member(be_stream *stream, unsigned char *bytes, size_t capacity,
                                  size_t *size) {
    const be_archive *self = stream->state;
    la_ssize_t got = archive_read_data(self->reader, bytes, capacity);
    if (got < 0)
        return fail_archive(self, stream->name);
    *size = (size_t)got;
    return BE_OK;
}

static int read_header(const be_archive *self, struct archive_entry **entry, const char **path) {
    locale_t previous = uselocale(self->utf8);
    int result = archive_read_next_header(self->reader, entry);
    *path = result == ARCHIVE_OK || result == ARCHIVE_WARN ? archive_entry_pathname(*entry) : NULL;
    uselocale(previous);
    return result;
}

be_status be_archive_next(be_archive *archive, be_member *member) {
    struct archive_entry *entry;
    *member = (be_member){0};
    do {
        if (read_header(archive, &entry, &member->path) == ARCHIVE_EOF)
            return check_end(archive);
        if (!member->path)
            return fail_archive(archive, archive->source->name);
    } while (archive_entry_filetype(entry) == AE_IFDIR);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return BE_OK;
    char name[PATH_MAX];
    be_format(name, sizeof name, "%s(%s)", archive->source->name, member->path);
    return be_stream_push(&member->contents, name, fill_from_member, NULL, archive);
}

static be_status fill_from_filter(be_stream *stream, unsigned char *bytes, size_t capacity,
                                  size_t *size) {
    const be_stream *below = stream->below;
    be_status status = fill_from_member(stream, bytes, capacity, size);
    if (status == BE_ERROR_INPUT && below->ended && below->start == below->end)
        return be_stream_fail_truncated(stream);
    return status == BE_OK ? be_stream_check_expansion(stream, *size) : status;
}

static void release_filter(void *state) {
    be_archive_close(state);
}

static be_status start_filter(be_archive *self) {
    archive_read_support_filter_xz(self->reader);
    archive_read_support_filter_zstd(self->reader);
    archive_read_support_format_raw(self->reader);
    archive_read_support_format_empty(self->reader);
    struct archive_entry *entry;
    if (archive_read_open(self->reader, self, NULL, supply, NULL) != ARCHIVE_OK)
        return fail_archive(self, self->source->name);
    if (archive_filter_count(self->reader) < 2)
        return BE_FAIL(BE_ERROR_INPUT, "%s: cannot unpack it: it is truncated", self->source->name);
    int result = archive_read_next_header(self->reader, &entry);
    return result == ARCHIVE_OK || result == ARCHIVE_EOF ? BE_OK
                                                         : fail_archive(self, self->source->name);
}

be_status be_archive_push_filter(be_stream **stream) {
    be_archive *filter;
    be_status status = create(*stream, &filter);
    if (status == BE_OK)
        status = start_filter(filter);
    if (status != BE_OK) {
        be_archive_close(filter);
        return status;
    }
    bool is_empty = archive_format(filter->reader) == ARCHIVE_FORMAT_EMPTY;
    BE_TRY(be_stream_push(stream, (*stream)->name, fill_from_filter, release_filter, filter));
    (*stream)->ended = is_empty;
    return BE_OK;
}

static be_status fill_from_sole_member(be_stream *stream, unsigned char *bytes, size_t capacity,
                                       size_t *size) {
    BE_TRY(fill_from_member(stream, bytes, capacity, size));
    be_member next = {0};
    if (*size == 0)
        BE_TRY(be_archive_next(stream->state, &next));
    be_stream_close(next.contents);
    return next.path ? BE_FAIL(BE_ERROR_INPUT, "%s: holds more than one file", stream->name)
                     : BE_OK;
}

be_status be_archive_push_member(be_stream **stream) {
    be_archive *archive;
    be_member member;
    BE_TRY(be_archive_open(*stream, &archive));
    be_status status = be_archive_next(archive, &member);
    be_stream_close(member.contents);
    if (status == BE_OK && !member.contents)
        status = BE_FAIL(BE_ERROR_INPUT, "%s: holds no file", (*stream)->name);
    if (status == BE_OK)
        return be_stream_push(stream, (*stream)->name, fill_from_sole_member, release_filter,
                              archive);
    be_archive_close(archive);
    return status;
}
