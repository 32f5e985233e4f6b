/* The similarity of images and PDFs, after doc2learn: by colours, words and vector graphics. */
#include "base/number.h"
#include "base/plugin.h"
#include "compare/histogram.h"
#include "compare/hyphens.h"
#include "corpus/tokenize.h"
#include "image/image.h"
#include "stream/whole_file.h"

#include <besteffort/features.h>

#include <math.h>
#include <string.h>

enum { PARTS = BE_COMPARE_ALL };

typedef struct comparison {
    be_comparison shown;
    size_t *images, *words, *paths;
    be_buffer (*histograms)[PARTS];
    double weights[PARTS];
    double *matrices;
} comparison;

typedef struct reader {
    comparison *made;
    be_color_options options;
    be_team *team;
    size_t file, bins;
    uint64_t *counts; /* The file's, and then one image's. */
    be_lexicon vocabulary;
    be_buffer text, joined, tokens, styles;
} reader;

static be_status take_pixels(const be_image *image, void *user) {
    reader *self = user;
    BE_TRY(be_color_histograms(&image, 1, &self->options, self->team, self->counts + self->bins));
    for (size_t bin = 0; bin < self->bins; bin++)
        self->counts[bin] += self->counts[self->bins + bin];
    return BE_OK;
}

static be_status take_path(const be_document_path *path, void *user) {
    reader *self = user;
    uint64_t style = be_path_style(path, self->options.bins);
    return be_buffer_append(&self->styles, &style, sizeof style);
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

/* A word may be broken over two pages, so all are kept until the end. */
static be_status take_text(const char *page, void *user) {
    reader *self = user;
    BE_TRY(be_buffer_append(&self->text, page, strlen(page)));
    return be_buffer_append(&self->text, "\n", 1);
}

static void note_gaps(const reader *self, const char *path, const be_document_sink *sink) {
    if (sink->images_left_out > 0)
        be_note("%s: left out %zu image%s: too large, out of view or part of an annotation", path,
                sink->images_left_out, be_plural(sink->images_left_out));
    if (sink->pages_cut_short > 0)
        be_note("%s: %zu page%s could be drawn only in part", path, sink->pages_cut_short,
                be_plural(sink->pages_cut_short));
    bool has_text = self->tokens.size > 0, has_paths = self->styles.size > 0;
    if (sink->images == 0)
        be_note("%s: has no images, %s", path,
                has_text && has_paths ? "so it is compared by its text and vector graphics"
                : has_text            ? "so it is compared by its text"
                : has_paths           ? "so it is compared by its vector graphics"
                                      : "no text and no vector graphics");
}

static be_status read_pdf(reader *self, const char *path) {
    be_whole_file file = {0};
    const void *table;
    be_document_sink sink = {take_pixels, take_text, take_path, .user = self};
    be_status status =
        be_plugin_load("pdf", "be_document_plugin", BE_DOCUMENT_ABI, "libpoppler-glib-dev", &table);
    if (status == BE_OK)
        status = be_whole_file_open(&file, path);
    if (status == BE_OK)
        status = ((const be_document_reader *)table)->read(file.bytes.data, file.bytes.size, &sink);
    be_whole_file_close(&file);
    if (status != BE_OK)
        return be_fail(status, "%s: %s", path, sink.failure[0] ? sink.failure : be_last_error());
    self->made->images[self->file] = sink.images;
    BE_TRY(be_join_broken_words((be_text){self->text.data, self->text.size}, &self->joined));
    BE_TRY(be_tokenize(BE_FOLD_PLAIN, self->joined.data, self->joined.size, take_tokens, self));
    note_gaps(self, path, &sink);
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
    self->made->images[self->file] = 1;
    status = take_pixels(image, self);
    be_image_destroy(image);
    return status == BE_OK ? BE_OK : be_fail(status, "%s: %s", path, be_last_error());
}

static be_status keep_histograms(reader *self) {
    be_buffer *histograms = self->made->histograms[self->file];
    for (size_t bin = 0; bin < self->bins; bin++)
        if (self->counts[bin] > 0)
            BE_TRY(be_histogram_add(&histograms[BE_COMPARE_COLOR], bin, (double)self->counts[bin]));
    BE_TRY(be_histogram_count(&histograms[BE_COMPARE_TEXT], &self->tokens));
    BE_TRY(be_histogram_count_styles(&histograms[BE_COMPARE_GRAPHICS], &self->styles));
    for (size_t part = 0; part < PARTS; part++)
        be_histogram_finish(&histograms[part]);
    self->made->words[self->file] = self->tokens.size / sizeof(uint64_t);
    self->made->paths[self->file] = self->styles.size / sizeof(uint64_t);
    self->text.size = self->joined.size = self->tokens.size = self->styles.size = 0;
    memset(self->counts, 0, self->bins * sizeof *self->counts);
    return BE_OK;
}

static be_status adopt_weights(comparison *self, const be_comparison_weights *given) {
    be_comparison_weights weights = {0};
    BE_TRY(be_adopt_struct(&weights, sizeof weights, given, "be_comparison_weights"));
    double sum = weights.color + weights.text + weights.graphics;
    if (!(fmin(fmin(weights.color, weights.text), weights.graphics) >= 0 && sum > 0 &&
          isfinite(sum)))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the weights must not be negative, nor all 0");
    self->weights[BE_COMPARE_COLOR] = weights.color;
    self->weights[BE_COMPARE_TEXT] = weights.text;
    self->weights[BE_COMPARE_GRAPHICS] = weights.graphics;
    return BE_OK;
}

static be_status read_files(reader *self, const char *const *paths, size_t count,
                            const be_color_options *options) {
    comparison *made = self->made;
    BE_TRY(be_adopt_struct(&self->options, sizeof self->options, options, "be_color_options"));
    size_t bins = self->options.bins = self->options.bins ? self->options.bins : 4;
    if (bins < 2 || bins > BE_MAX_COLOR_BINS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--bins must be from 2 to %d", BE_MAX_COLOR_BINS);
    BE_TRY(BE_NEW(self->counts, 2 * (self->bins = bins * bins * bins)));
    BE_TRY(BE_NEW(made->histograms, count));
    BE_TRY(BE_NEW(made->images, count));
    BE_TRY(BE_NEW(made->words, count));
    BE_TRY(BE_NEW(made->paths, count));
    made->shown = (be_comparison){count, made->images, made->words, .paths = made->paths};
    for (self->file = 0; self->file < count; self->file++) {
        BE_TRY(read_file(self, paths[self->file]));
        BE_TRY(keep_histograms(self));
    }
    return BE_OK;
}

be_status be_comparison_create(const char *const *paths, size_t count,
                               const be_color_options *options,
                               const be_comparison_weights *weights, be_team *team,
                               be_comparison **result) {
    BE_REQUIRE(result);
    *result = NULL;
    if (count > 0 && (!paths || be_any_null((const void *const *)paths, count)))
        return BE_FAIL(BE_ERROR_ARGUMENT, "no path to compare may be NULL");
    reader self = {.team = team};
    BE_TRY(BE_NEW(self.made, 1));
    be_status status = adopt_weights(self.made, weights);
    if (status == BE_OK)
        status = read_files(&self, paths, count, options);
    free(self.counts);
    be_buffer_free(&self.text);
    be_buffer_free(&self.joined);
    be_buffer_free(&self.tokens);
    be_buffer_free(&self.styles);
    be_lexicon_free(&self.vocabulary);
    if (status == BE_OK)
        *result = &self.made->shown;
    else
        be_comparison_destroy(&self.made->shown);
    return status;
}

double be_comparison_score(const be_comparison *result, be_comparison_part part, size_t first,
                           size_t second) {
    const comparison *self = (const comparison *)result;
    if (!self || (unsigned)part > BE_COMPARE_ALL || be_max(first, second) >= result->files)
        return NAN;
    const be_buffer *one = self->histograms[first], *other = self->histograms[second];
    if (part != BE_COMPARE_ALL)
        return be_histogram_overlap(&one[part], &other[part]);
    double sum = 0, weight = 0;
    for (size_t i = 0; i < PARTS; i++) {
        double overlap = self->weights[i] > 0 ? be_histogram_overlap(&one[i], &other[i]) : NAN;
        sum += isnan(overlap) ? 0 : self->weights[i] * overlap;
        weight += isnan(overlap) ? 0 : self->weights[i];
    }
    return weight > 0 ? sum / weight : first == second;
}

static be_status fill_matrices(comparison *self) {
    static const be_comparison_part SHOWN[] = {BE_COMPARE_COLOR, BE_COMPARE_TEXT, BE_COMPARE_ALL};
    size_t count = self->shown.files, pairs = be_times(count, count);
    BE_TRY(BE_NEW(self->matrices, be_times(pairs, BE_COUNT(SHOWN))));
    for (size_t i = 0; i < BE_COUNT(SHOWN); i++) {
        double *matrix = self->matrices + i * pairs;
        for (size_t first = 0; first < count; first++)
            for (size_t second = first; second < count; second++)
                matrix[first * count + second] = matrix[second * count + first] =
                    be_comparison_score(&self->shown, SHOWN[i], first, second);
    }
    self->shown.color = self->matrices;
    self->shown.text = self->matrices + pairs;
    self->shown.similarity = self->matrices + 2 * pairs;
    return BE_OK;
}

be_status be_compare(const char *const *paths, size_t count, const be_color_options *options,
                     double color_weight, double text_weight, be_team *team,
                     be_comparison **result) {
    be_comparison_weights weights = {sizeof weights, color_weight, text_weight, 0};
    BE_TRY(be_comparison_create(paths, count, options, &weights, team, result));
    be_status status = fill_matrices((comparison *)*result);
    if (status != BE_OK) {
        be_comparison_destroy(*result);
        *result = NULL;
    }
    return status;
}

void be_comparison_destroy(be_comparison *result) {
    comparison *self = (comparison *)result;
    if (!self)
        return;
    for (size_t file = 0; file < result->files; file++)
        for (size_t part = 0; part < PARTS; part++)
            be_buffer_free(&self->histograms[file][part]);
    free(self->histograms);
    free(self->images);
    free(self->words);
    free(self->paths);
    free(self->matrices);
    free(self);
}
