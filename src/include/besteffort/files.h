/* For a program that reads and writes files as the command does: an output replaces its file only
 * when it is complete, and text from a user stays text. */
#ifndef BESTEFFORT_FILES_H
#define BESTEFFORT_FILES_H

#include <besteffort/status.h>

#include <stdbool.h>
#include <stdio.h>

/* Releases a block that the library has handed over, where a function's comment says so. */
BE_API void be_free(void *block);

/* Names the encoding, as iconv does, of the text files that this thread's later calls read. A
 * byte-order mark overrides it. NULL restores the default: UTF-8 or UTF-16, and Windows-1252, with
 * a note, for any byte that is neither. Strings that a program passes are always UTF-8. */
BE_API be_status be_set_encoding(const char *name);

typedef struct be_outfile be_outfile;

typedef enum be_outfile_kind {
    BE_OUTFILE_ORDINARY, /* The old file stays whole until the new one is on disk. */
    BE_OUTFILE_STANDARD, /* "-" or /dev/stdout. */
    BE_OUTFILE_SPECIAL   /* A device or a pipe, which is written directly. Also NULL. */
} be_outfile_kind;

BE_API be_outfile_kind be_outfile_kind_of(const char *path);

/* Fails now if the path could not be written later. Call it before long work. */
BE_API be_status be_outfile_check(const char *path);

BE_API be_status be_outfile_open(const char *path, be_outfile **file);
/* The stream to write to, or NULL for NULL. Do not close it, and do not check each write: a failure
 * is remembered, and be_outfile_flush and be_outfile_finish report it. */
BE_API FILE *be_outfile_stream(be_outfile *file);
/* Hands on what is buffered, for a reader who is waiting. */
BE_API be_status be_outfile_flush(be_outfile *file);
/* Puts the file in place if `status` is BE_OK, and otherwise discards it. Always releases `file`,
 * which may be NULL. Returns the first failure. */
BE_API be_status be_outfile_finish(be_outfile *file, be_status status);

/* Writes the header of a .npy matrix, whose values the caller then writes row by row. `type` is
 * NumPy's name for them, such as "<f4". */
BE_API be_status be_outfile_begin_npy(be_outfile *file, const char *type, size_t rows,
                                      size_t columns);

/* Whether the two name the same ordinary file, which need not exist yet. False for NULL. */
BE_API bool be_path_same(const char *a, const char *b);
/* Makes a folder, and any above it that are missing. */
BE_API be_status be_path_make_folder(const char *path);

/* Calls `found` with the path of each image at any depth of a folder, in a fixed order, and stops
 * at its first failure. Images are told by content, and a note counts the other files. A folder
 * with no image is an error. */
typedef be_status be_path_fn(const char *path, void *user);
BE_API be_status be_images_find(const char *folder, be_path_fn *found, void *user);

typedef enum be_text_form {
    BE_TEXT_UTF8,      /* As JSON needs it. A byte that does not belong is read as Windows-1252. */
    BE_TEXT_PRINTABLE, /* Also with spaces for whatever could steer a terminal or break a row. */
    BE_TEXT_CSV        /* A cell that is quoted if need be, and is no formula to a spreadsheet. */
} be_text_form;

/* Release `converted` with be_free. */
BE_API be_status be_text_convert(const char *text, be_text_form form, char **converted);

#endif
