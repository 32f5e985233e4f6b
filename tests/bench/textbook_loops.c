#include "textbook_loops.h"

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
