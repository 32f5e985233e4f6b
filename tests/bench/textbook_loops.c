#include "textbook_loops.h"

#include <float.h>
#include <math.h>

void textbook_embed(const textbook_model *model, be_document document, float *restrict vector) {
    for (int c = 0; c < DIMENSIONS; c++)
        vector[c] = model->bias[c];
    for (size_t i = 0; i < document.length; i++) {
        const float *row = model->words + (size_t)document.words[i] * DIMENSIONS;
        for (int c = 0; c < DIMENSIONS; c++)
            vector[c] += document.weights[i] * row[c];
    }
}

float textbook_margin(const float *query, const float *relevant, const float *random) {
    float margin = 0;
    for (int c = 0; c < DIMENSIONS; c++)
        margin += query[c] * (relevant[c] - random[c]);
    return margin;
}

static void update(textbook_model *model, be_document document, float rate,
                   const float *restrict gradient) {
    for (size_t i = 0; i < document.length; i++) {
        float *row = model->words + (size_t)document.words[i] * DIMENSIONS;
        float step = rate * document.weights[i];
        for (int c = 0; c < DIMENSIONS; c++)
            row[c] += step * gradient[c];
    }
}

void textbook_step(textbook_model *model, be_document query, be_document relevant,
                   be_document random, float rate) {
    float q[DIMENSIONS], d[DIMENSIONS], r[DIMENSIONS], difference[DIMENSIONS];
    textbook_embed(model, query, q);
    textbook_embed(model, relevant, d);
    textbook_embed(model, random, r);
    if (textbook_margin(q, d, r) >= 1)
        return;
    for (int c = 0; c < DIMENSIONS; c++) {
        difference[c] = d[c] - r[c];
        model->bias[c] += rate / 100 * difference[c]; /* As in the product, which it helps too. */
    }
    update(model, query, rate, difference);
    update(model, relevant, rate, q);
    update(model, random, -rate, q);
}

void textbook_glvq_step(textbook_prototypes *model, const float *restrict sample, int label,
                        float rate) {
    const float steepness = 8;
    float nearest[2] = {FLT_MAX, FLT_MAX};
    int rows[2] = {0};
    for (int row = 0; row < PROTOTYPES; row++) {
        float distance = 0;
        for (int i = 0; i < FEATURES; i++)
            distance += (sample[i] - model->rows[row][i]) * (sample[i] - model->rows[row][i]);
        int is_wrong = row / (PROTOTYPES / 2) != label;
        if (distance < nearest[is_wrong]) {
            nearest[is_wrong] = distance;
            rows[is_wrong] = row;
        }
    }
    float sum = nearest[0] + nearest[1];
    if (sum == 0)
        return;
    float cost = 1 / (1 + expf(-steepness * (nearest[0] - nearest[1]) / sum));
    float step = rate * steepness * cost * (1 - cost) * 4 / sum;
    for (int side = 0; side < 2; side++) {
        float *row = model->rows[rows[side]], own = side ? -step * nearest[0] : step * nearest[1];
        for (int i = 0; i < FEATURES; i++)
            row[i] += own * (sample[i] - row[i]);
    }
}
