/* All use of libarchive: tar, zip and 7z files, and the xz and zstd layers of a stream. */
#ifndef BE_STREAM_ARCHIVE_H
#define BE_STREAM_ARCHIVE_H

#include "stream/stream.h"

typedef struct be_archive be_archive;

bool be_is_archive(be_bytes head);
bool be_is_7z(be_bytes head);

/* Reads the archive in `source`, which stays the caller's and must outlive it. */
be_status be_archive_open(be_stream *source, be_archive **archive);
void be_archive_close(be_archive *archive);

typedef struct be_member {
    const char *path; /* NULL at the end. Lasts until the next call. */
    /* NULL for a link or a device. Close it before the next call; it is not yet decompressed. */
    be_stream *contents;
} be_member;

/* Moves to the next member that is not a folder. */
be_status be_archive_next(be_archive *archive, be_member *member);

/* These are as be_stream_push. The second takes an archive of one file for that file. */
be_status be_archive_push_filter(be_stream **stream);
be_status be_archive_push_member(be_stream **stream);

#endif
