/* The similarity of images and PDFs, after doc2learn: by their colours, and by their words. */
#include "base/number.h"
#include "base/plugin.h"
#include "base/sort.h"
#include "corpus/tokenize.h"
#include "device/document.h"
#include "image/image.h"
#include "stream/whole_file.h"

#include <besteffort/features.h>

#include <math.h>
#include <string.h>

enum { COLOR, TEXT, KINDS };

/* A histogram's bins that are not empty, in order, with their shares. */
typedef struct share {
    size_t bin;
    double share;
} share;

typedef struct comparison {
    be_comparison shown;
    size_t *images, *words;
    double *matrices;
} comparison;

typedef struct reader {
    comparison *made;
    be_color_options options;
    be_team *team;
    size_t file, bins;
    uint64_t *counts; /* The file's, and then one image's. */
    be_lexicon vocabulary;
    be_buffer tokens;
    be_buffer *shares; /* For each file and kind. */
} reader;

static be_status take_image(const be_image *image, void *user) {
    reader *self = user;
    BE_TRY(be_color_histograms(&image, 1, &self->options, self->team, self->counts + self->bins));
    for (size_t bin = 0; bin < self->bins; bin++)
        self->counts[bin] += self->counts[self->bins + bin];
    self->made->images[self->file]++;
    return BE_OK;
}

static be_status take_tokens(const be_token *tokens, size_t count, void *user) {
    reader *self = user;
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        if (!be_is_word(be_token_text(&tokens[i])))
            continue;
        BE_TRY(be_lexicon_intern(&self->vocabulary, be_token_text(&tokens[i]),
                                 strlen(be_token_text(&tokens[i])), &word));
        BE_TRY(be_buffer_append(&self->tokens, &(uint64_t){word}, sizeof(uint64_t)));
    }
    return BE_OK;
}

static be_status take_text(const char *text, void *user) {
    return be_tokenize(BE_FOLD_PLAIN, text, strlen(text), take_tokens, user);
}

static be_status read_pdf(reader *self, const char *path) {
    be_whole_file file = {0};
    const void *table;
    be_document_sink sink = {take_image, take_text, self, ""};
    be_status status =
        be_plugin_load("pdf", "be_document_plugin", BE_DOCUMENT_ABI, "libpoppler-glib-dev", &table);
    if (status == BE_OK)
        status = be_whole_file_open(&file, path);
    if (status == BE_OK)
        status = ((const be_document_reader *)table)->read(file.bytes.data, file.bytes.size, &sink);
    be_whole_file_close(&file);
    if (status != BE_OK)
        return be_fail(status, "%s: %s", path, sink.failure[0] ? sink.failure : be_last_error());
    if (self->made->images[self->file] == 0)
        be_note("%s: has no images%s", path,
                self->tokens.size > 0 ? ", so it is compared by its text"
                                      : " and no text; vector graphics are not compared");
    return BE_OK;
}

static be_status read_file(reader *self, const char *path) {
    be_stream *stream = NULL;
    be_bytes head = {0};
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_stream_peek(stream, 1024, &head);
    bool is_pdf = status == BE_OK && memmem(head.data, be_min(head.size, 1024), "%PDF-", 5),
         is_image = false;
    be_stream_close(stream);
    BE_TRY(status);
    BE_TRY(be_file_is_image(path, &is_image));
    if (!is_image && is_pdf)
        return read_pdf(self, path);
    if (!is_image)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is neither a PDF nor an image", path);
    be_image *image;
    BE_TRY(be_image_read(path, &image));
    status = take_image(image, self);
    be_image_destroy(image);
    return status == BE_OK ? BE_OK : be_fail(status, "%s: %s", path, be_last_error());
}

static be_status keep_shares(reader *self) {
    be_buffer *shares = self->shares + self->file * KINDS;
    double total = 0;
    for (size_t bin = 0; bin < self->bins; bin++)
        total += (double)self->counts[bin];
    for (size_t bin = 0; bin < self->bins; bin++)
        if (self->counts[bin] > 0)
            BE_TRY(be_buffer_append(
                &shares[COLOR], &(share){bin, (double)self->counts[bin] / total}, sizeof(share)));
    size_t count = self->made->words[self->file] = self->tokens.size / sizeof(uint64_t);
    BE_TRY(be_buffer_reserve(&self->tokens, self->tokens.size));
    uint64_t *words = self->tokens.data;
    be_sort_keys(words, words + count, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && words[end] == words[first])
            end++;
        BE_TRY(be_buffer_append(&shares[TEXT],
                                &(share){words[first], (double)(end - first) / (double)count},
                                sizeof(share)));
    }
    self->tokens.size = 0;
    memset(self->counts, 0, self->bins * sizeof *self->counts);
    return BE_OK;
}

static double overlap(const be_buffer *one, const be_buffer *other) {
    if (one->size == 0 || other->size == 0)
        return NAN;
    const share *a = one->data, *b = other->data;
    double sum = 0;
    while ((const char *)a < be_buffer_end(one) && (const char *)b < be_buffer_end(other)) {
        size_t bin = be_min(a->bin, b->bin);
        sum += a->bin == b->bin ? fmin(a->share, b->share) : 0;
        a += a->bin == bin;
        b += b->bin == bin;
    }
    return sum > 1 - 1e-10 ? 1 : sum;
}

static void fill_matrices(const reader *self, size_t count, const double weights[KINDS]) {
    double *matrices = self->made->matrices;
    for (size_t pair = 0; pair < count * count; pair++) {
        double sum = 0, weight = 0;
        for (size_t kind = 0; kind < KINDS; kind++) {
            double value = matrices[kind * count * count + pair] =
                overlap(&self->shares[pair / count * KINDS + kind],
                        &self->shares[pair % count * KINDS + kind]);
            sum += isnan(value) ? 0 : weights[kind] * value;
            weight += isnan(value) ? 0 : weights[kind];
        }
        matrices[KINDS * count * count + pair] =
            weight > 0 ? sum / weight : pair / count == pair % count;
    }
    self->made->shown =
        (be_comparison){count,    self->made->images,       self->made->words,
                        matrices, matrices + count * count, matrices + KINDS * count * count};
}

static be_status compare(reader *self, const char *const *paths, size_t count,
                         const be_color_options *options, const double weights[KINDS]) {
    BE_TRY(be_adopt_struct(&self->options, sizeof self->options, options, "be_color_options"));
    if (!(fmin(weights[COLOR], weights[TEXT]) >= 0 && weights[COLOR] + weights[TEXT] > 0 &&
          isfinite(weights[COLOR] + weights[TEXT])))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the weights must not be negative, nor both 0");
    size_t bins = self->options.bins ? be_min(self->options.bins, BE_MAX_COLOR_BINS) : 4;
    BE_TRY(BE_NEW(self->counts, 2 * (self->bins = bins * bins * bins)));
    BE_TRY(BE_NEW(self->shares, count * KINDS));
    BE_TRY(BE_NEW(self->made->images, count));
    BE_TRY(BE_NEW(self->made->words, count));
    BE_TRY(BE_NEW(self->made->matrices, be_times(count, count * (KINDS + 1))));
    for (self->file = 0; self->file < count; self->file++) {
        BE_TRY(read_file(self, paths[self->file]));
        BE_TRY(keep_shares(self));
    }
    fill_matrices(self, count, weights);
    return BE_OK;
}

be_status be_compare(const char *const *paths, size_t count, const be_color_options *options,
                     double color_weight, double text_weight, be_team *team,
                     be_comparison **result) {
    BE_REQUIRE(result);
    *result = NULL;
    if (count > 0 && (!paths || be_any_null((const void *const *)paths, count)))
        return BE_FAIL(BE_ERROR_ARGUMENT, "be_compare: no path may be NULL");
    reader self = {.team = team};
    BE_TRY(BE_NEW(self.made, 1));
    be_status status = compare(&self, paths, count, options, (double[]){color_weight, text_weight});
    for (size_t i = 0; self.shares && i < count * KINDS; i++)
        be_buffer_free(&self.shares[i]);
    free(self.shares);
    free(self.counts);
    be_buffer_free(&self.tokens);
    be_lexicon_free(&self.vocabulary);
    if (status == BE_OK)
        *result = &self.made->shown;
    else
        be_comparison_destroy(&self.made->shown);
    return status;
}

void be_comparison_destroy(be_comparison *result) {
    comparison *self = (comparison *)result;
    if (!self)
        return;
    free(self->images);
    free(self->words);
    free(self->matrices);
    free(self);
}
