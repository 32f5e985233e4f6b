/* SSI as the paper states it: plain loops on one thread, with nothing dropped. */
#ifndef BE_BENCH_TEXTBOOK_LOOPS_H
#define BE_BENCH_TEXTBOOK_LOOPS_H

#include <besteffort/corpus.h>

enum { DIMENSIONS = 200 };

typedef struct textbook_model {
    float *words; /* A row for each. */
    float bias[DIMENSIONS];
} textbook_model;

void textbook_embed(const textbook_model *model, be_document document, float *restrict vector);
float textbook_margin(const float *query, const float *relevant, const float *random);
void textbook_step(textbook_model *model, be_document query, be_document relevant,
                   be_document random, float rate);

enum { PROTOTYPES = 128, FEATURES = 512 };

/* The first half are of class 0. */
typedef struct textbook_prototypes {
    _Alignas(64) float rows[PROTOTYPES][FEATURES];
} textbook_prototypes;

void textbook_glvq_step(textbook_prototypes *model, const float *restrict sample, int label,
                        float rate);

#endif
