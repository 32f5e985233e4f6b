#include "store/outfile.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"

struct be_outfile {
    /* An ordinary file is opened at its first write. Where the file system cannot make a nameless
     * file, a program that is killed while it reads its input then leaves no temporary one. */
    be_output *output;
    char path[PATH_MAX];
    be_status refusal; /* Why it could not be opened then, with the message. */
    char message[BE_MESSAGE_SIZE];
    bool is_discarded;
    FILE *stream;
    char buffer[BUFSIZ];
};

void be_free(void *block) {
    free(block);
}

be_outfile_kind be_outfile_kind_of(const char *path) {
    if (path && be_path_is_standard_output(path))
        return BE_OUTFILE_STANDARD;
    return path && be_path_is_replaceable(path) ? BE_OUTFILE_ORDINARY : BE_OUTFILE_SPECIAL;
}

be_status be_outfile_check(const char *path) {
    BE_REQUIRE(path);
    return be_output_check(path);
}

static be_status open_output(be_outfile *self) {
    if (!self->output && self->refusal == BE_OK) {
        self->refusal = be_output_open(self->path, &self->output);
        be_format(self->message, sizeof self->message, "%s", be_last_error());
    }
    return self->refusal == BE_OK ? BE_OK : BE_FAIL(self->refusal, "%s", self->message);
}

/* A failure is remembered with its cause, so stdio is never told of one. */
static ssize_t pass_on(void *user, const char *bytes, size_t size) {
    be_outfile *self = user;
    if (!self->is_discarded && open_output(self) == BE_OK)
        be_output_write(self->output, bytes, size);
    return (ssize_t)size;
}

static be_status open_stream(be_outfile *self, const char *path) {
    be_format(self->path, sizeof self->path, "%s", path);
    BE_TRY(be_path_is_replaceable(path) ? be_output_check(path) : open_output(self));
    self->stream = fopencookie(self, "w", (cookie_io_functions_t){.write = pass_on});
    if (!self->stream)
        return be_fail_memory();
    setvbuf(self->stream, self->buffer, _IOFBF, sizeof self->buffer);
    return BE_OK;
}

be_status be_outfile_open(const char *path, be_outfile **file) {
    BE_REQUIRE(file);
    *file = NULL;
    BE_REQUIRE(path);
    be_outfile *self;
    BE_TRY(BE_NEW(self, 1));
    be_status status = open_stream(self, path);
    if (status != BE_OK)
        return be_outfile_finish(self, status);
    *file = self;
    return BE_OK;
}

FILE *be_outfile_stream(be_outfile *file) {
    return file ? file->stream : NULL;
}

be_status be_outfile_output(be_outfile *file, be_output **output) {
    fflush(file->stream);
    BE_TRY(open_output(file));
    *output = file->output;
    return BE_OK;
}

be_status be_outfile_flush(be_outfile *file) {
    BE_REQUIRE(file);
    be_output *output;
    BE_TRY(be_outfile_output(file, &output));
    be_output_flush(output);
    return be_output_status(output);
}

be_status be_outfile_finish(be_outfile *file, be_status status) {
    if (!file)
        return status;
    file->is_discarded = status != BE_OK;
    if (file->stream)
        fclose(file->stream);
    if (status == BE_OK)
        status = open_output(file);
    status = be_output_finish(file->output, status);
    free(file);
    return status;
}
