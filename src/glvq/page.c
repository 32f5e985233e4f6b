/* An evaluation as one HTML page: its outline, and the relevances. */
#include "glvq/page.h"

#include "base/number.h"
#include "base/sort.h"

#include <math.h>

enum { MOST_BARS = 25, BAR_HEIGHT = 22, LONGEST_BAR = 560, LONGEST_FEATURE = 36 };

static void write_summary(const be_page *self) {
    static const char *const METRICS[] = {"the Euclidean distance",
                                          "a learnt weight for each feature", "a learnt matrix",
                                          "a learnt matrix for each class"};
    const be_evaluation *shown = self->shown;
    const be_samples *prototypes = be_glvq_model_prototypes(self->model);
    size_t commonest = 0;
    for (size_t c = 0; c < shown->classes; c++)
        commonest = be_max(commonest, be_class_size(self->assessment, c));
    double low, high;
    char area[64] = "";
    be_wilson_interval(shown->accuracy / 100, (double)shown->samples, &low, &high);
    if (!isnan(shown->auc))
        be_format(area, sizeof area, ", and the mean AUC is %.4f", shown->auc);
    be_html_element(
        self->output, "p class=\"lead\"",
        "The accuracy on %zu sample%s is %.2f%% (95%% interval %.2f to %.2f)%s. Always giving "
        "the commonest class would have %.2f%%.",
        shown->samples, be_plural(shown->samples), shown->accuracy, low, high, area,
        100 * (double)commonest / (double)shown->samples);
    be_html_element(self->output, "p class=\"caption\"",
                    "The model has %zu prototypes of %zu classes in %zu feature%s, with %s.",
                    prototypes->count, shown->classes, prototypes->features,
                    be_plural(prototypes->features), METRICS[be_glvq_model_relevance(self->model)]);
}

/* Each feature's share of the squared distances between the middles of the classes' prototypes. */
static void measure_separation(const be_glvq_model *model, float *shares) {
    double total = 0, classes = (double)model->classes;
    for (size_t f = 0; f < model->scaling.features; f++) {
        double sum = 0, squares = 0;
        for (size_t c = 0; c < model->classes; c++) {
            double middle = 0;
            for (size_t row = model->class_starts[c]; row < model->class_starts[c + 1]; row++)
                middle += model->weights.values[row * model->weights.stride + f];
            middle /= model->class_starts[c + 1] - model->class_starts[c];
            sum += middle;
            squares += middle * middle;
        }
        total += shares[f] = (float)fmax(squares - sum * sum / classes, 0);
    }
    for (size_t f = 0; total > 0 && f < model->scaling.features; f++)
        shares[f] = (float)(shares[f] / total);
}

static const char *feature_name(const be_page *self, size_t feature, char number[32]) {
    const be_samples *prototypes = be_glvq_model_prototypes(self->model);
    be_format(number, 32, "f%zu", feature); /* As an export names it. */
    return prototypes->feature_names ? prototypes->feature_names[feature] : number;
}

static void draw_bars(const be_page *self, const float *shares) {
    size_t features = self->samples.features, bars = be_min(features, MOST_BARS);
    char text[4 * LONGEST_FEATURE + 4], number[32];
    double left = 0, shown = 0;
    for (size_t f = 0; f < features; f++)
        self->keys[f] = (uint64_t)~be_float_order(shares[f]) << 32 | f;
    be_sort_keys(self->keys, self->keys + features, features);
    for (size_t i = 0; i < bars; i++) {
        be_shorten(feature_name(self, (uint32_t)self->keys[i], number), LONGEST_FEATURE, text);
        left = fmax(left, be_text_width(text, BE_SVG_FONT_SIZE) + 12);
    }
    double largest = fmax(shares[(uint32_t)self->keys[0]], 1e-9);
    be_svg_begin(self->output, "relevances", "Each feature's share", left + LONGEST_BAR + 60,
                 (double)(bars * BAR_HEIGHT));
    for (size_t i = 0; i < bars; i++) {
        size_t f = (uint32_t)self->keys[i];
        double y = ((double)i + 0.5) * BAR_HEIGHT, length = LONGEST_BAR * shares[f] / largest;
        be_svg_text(self->output, (be_spot){left - 8, y}, "text-anchor=\"end\"",
                    feature_name(self, f, number), LONGEST_FEATURE);
        be_output_print(self->output,
                        "<path d=\"M%.1f %.1fh%.1f\" stroke=\"#0072b2\" stroke-width=\"15\"/>",
                        left, y, length);
        be_format(text, sizeof text, "%.1f%%", 100.0 * shares[f]);
        be_svg_text(self->output, (be_spot){left + length + 6, y}, "", text, LONGEST_FEATURE);
        shown += shares[f];
    }
    be_svg_end(self->output);
    if (bars < features)
        be_html_element(self->output, "p class=\"caption\"",
                        "The other %zu of the %zu features share %.1f%%.", features - bars,
                        features, 100 * fmax(1 - shown, 0));
}

static be_status write_relevances(const be_page *self) {
    be_relevance kind = be_glvq_model_relevance(self->model);
    float *shares;
    BE_TRY(BE_NEW(shares, self->samples.features));
    be_status status = BE_OK;
    be_html_element(self->output, "h2", "Relevances");
    if (kind == BE_RELEVANCE_NONE) {
        measure_separation(self->model, shares);
        be_html_element(self->output, "p",
                        "This model was trained without --relevance, so every scaled feature has "
                        "the same weight. "
                        "The bars show instead each feature's share of the distances between the "
                        "classes' prototypes.");
    } else {
        status = be_glvq_model_relevances(self->model, BE_ALL_CLASSES, shares);
        be_html_element(self->output, "p",
                        "Each feature's share of the distances, in the metric that was learnt%s.",
                        kind == BE_RELEVANCE_LOCAL ? ", as a mean over the classes" : "");
    }
    if (status == BE_OK)
        draw_bars(self, shares);
    free(shares);
    return status;
}

static be_status write_page(const be_page *self, const char *data_name) {
    char title[300];
    be_format(title, sizeof title, "GLVQ on %.250s", data_name ? data_name : "the samples");
    be_html_begin(self->output, title);
    be_html_element(self->output, "h1", "%s", title);
    write_summary(self);
    BE_TRY(be_page_write_confusion(self));
    be_page_write_roc(self);
    BE_TRY(write_relevances(self));
    BE_TRY(be_page_write_map(self));
    be_page_write_calibration(self);
    be_html_end(self->output);
    return BE_OK;
}

be_status be_evaluation_write_html(const be_evaluation *evaluation, const be_samples *samples,
                                   const char *data_name, const char *path) {
    BE_REQUIRE(evaluation, samples, path);
    const be_assessment *assessment = (const be_assessment *)evaluation;
    be_page self = {.assessment = assessment, .shown = evaluation, .model = assessment->model};
    BE_TRY(be_glvq_adopt_samples(self.model, samples, true, &self.samples));
    if (self.samples.count != evaluation->samples)
        return BE_FAIL(BE_ERROR_ARGUMENT, "these are not the samples that were evaluated");
    size_t most =
        be_max(be_max(evaluation->classes, evaluation->cell_count), self.samples.features);
    BE_TRY(BE_NEW(self.keys, 2 * most));
    be_status status = be_output_open(path, &self.output);
    if (status == BE_OK)
        status = write_page(&self, data_name);
    free(self.keys);
    return be_output_finish(self.output, status);
}
