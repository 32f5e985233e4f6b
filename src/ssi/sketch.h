/* Document vectors at four bits a dimension, so that a search of a large corpus reads an eighth of
 * the bytes. A sketch gives a ceiling for each dot product, and only the documents whose ceilings
 * reach the best scores so far are scored exactly.
 *
 * A vector is mean + step * spread * (code - 7.5), where each dimension has a mean and a spread,
 * and each document a step. */
#ifndef BE_SSI_SKETCH_H
#define BE_SSI_SKETCH_H

#include "base/memory.h"
#include "store/container.h"

#include <besteffort/team.h>

/* A search takes the documents in stretches of this many. A corpus of one stretch stays in cache,
 * and has no sketch. */
enum { BE_STRETCH = 16384 };

typedef struct be_sketch {
    const float *axes; /* The means, and then the spreads. NULL: there is no sketch. */
    const float *steps;
    const uint16_t *codes;     /* See kernels/nibbles.h. */
    const uint32_t *checksums; /* Of each exact vector, so that a file's need not all be read. */
    size_t documents, dimensions;
} be_sketch;

/* Leaves a small corpus without one. Call be_sketch_free even if this fails. */
be_status be_sketch_create(const float *vectors, size_t documents, size_t dimensions, be_team *team,
                           be_sketch *sketch);
void be_sketch_free(be_sketch *sketch);

/* `kind` starts the names of its sections. */
void be_sketch_write(const be_sketch *sketch, const char *kind, be_writer *writer);
be_status be_sketch_read(const be_container *file, const char *kind, size_t documents,
                         size_t dimensions, be_sketch *sketch);

/* Whether these are the vectors that it was made from. True if there is no sketch. */
bool be_sketch_vouches(const be_sketch *sketch, const float *vectors, size_t first, size_t count);

/* A query's vector, in the sketch's terms. Start from zero, and free `factors`. */
typedef struct be_sketch_probe {
    uint16_t *factors;
    int16_t centring;
    float base, unit, margin;
} be_sketch_probe;

be_status be_sketch_aim(const be_sketch *sketch, const float *vector, be_sketch_probe *probe);

/* The ceilings of the documents of a stretch, or of a part that starts on a multiple of 32. */
void be_sketch_ceilings(const be_sketch *sketch, const be_sketch_probe *probe, size_t first,
                        size_t count, float *ceilings);

#endif
