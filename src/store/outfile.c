#include "store/outfile.h"

#include "base/memory.h"
#include "base/path.h"

struct be_outfile {
    be_output *output;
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

/* The output remembers a failure and its cause, so stdio is never told of one. */
static ssize_t pass_on(void *output, const char *bytes, size_t size) {
    be_output_write(output, bytes, size);
    return (ssize_t)size;
}

static be_status open_stream(be_outfile *self, const char *path) {
    BE_TRY(be_output_open(path, &self->output));
    self->stream = fopencookie(self->output, "w", (cookie_io_functions_t){.write = pass_on});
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

be_output *be_outfile_output(be_outfile *file) {
    fflush(file->stream);
    return file->output;
}

be_status be_outfile_flush(be_outfile *file) {
    BE_REQUIRE(file);
    be_output_flush(be_outfile_output(file));
    return be_output_status(file->output);
}

be_status be_outfile_finish(be_outfile *file, be_status status) {
    if (!file)
        return status;
    if (file->stream)
        fclose(file->stream);
    status = be_output_finish(file->output, status);
    free(file);
    return status;
}
