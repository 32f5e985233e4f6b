/* Probabilities: a softmax of the scores, which calibration.c sharpens or softens. */
#include "glvq/calibration.h"

#include <math.h>

enum { BLOCK_SCORES = 1 << 20, FEWEST_ROWS = 192 };

/* A losing class's score compares it with the winner, so the winner's own counts as 0. */
float be_glvq_confidence(const be_glvq_model *model, const float *scores, float *probabilities) {
    float sharpness = (float)(model->sharpness > 0 ? model->sharpness : BE_USUAL_SHARPNESS);
    double total = 0;
    for (size_t c = 0; c < model->classes; c++) {
        float odds = scores[c] < 0 ? expf(sharpness * scores[c]) : 1;
        total += odds;
        if (probabilities)
            probabilities[c] = odds;
    }
    for (size_t c = 0; probabilities && c < model->classes; c++)
        probabilities[c] = (float)(probabilities[c] / total);
    return (float)(1 / total);
}

be_status be_glvq_predict_probabilities(const be_glvq_model *model, be_team *team,
                                        const be_samples *samples, double reject_below,
                                        uint32_t *labels, float *probabilities) {
    BE_REQUIRE(model, samples, labels);
    if (!(reject_below >= 0 && reject_below <= 1))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--reject takes a probability, from 0 to 1");
    be_samples all;
    BE_TRY(be_glvq_adopt_samples(model, samples, false, &all));
    if (model->sharpness == 0)
        be_note("this model was not calibrated, so its probabilities are rough; training it again "
                "calibrates it");
    size_t classes = model->classes;
    size_t rows = be_min(be_max(BLOCK_SCORES / classes, FEWEST_ROWS), all.count);
    float *scores;
    BE_TRY(BE_NEW(scores, rows * classes));
    be_status status = BE_OK;
    for (size_t first = 0; status == BE_OK && first < all.count; first += rows) {
        be_samples some = {.size = sizeof some,
                           .count = be_min(rows, all.count - first),
                           .features = all.features,
                           .values = all.values + first * all.features};
        status = be_glvq_predict(model, team, &some, labels + first, scores);
        for (size_t i = 0; status == BE_OK && i < some.count; i++) {
            float *row = probabilities ? probabilities + (first + i) * classes : NULL;
            if (be_glvq_confidence(model, scores + i * classes, row) < reject_below)
                labels[first + i] = BE_GLVQ_REJECTED;
        }
    }
    free(scores);
    return status;
}
