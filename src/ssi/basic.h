/* SSI, variant `basic` (Bai et al., as Meng et al. train it).
 *
 * A document x has the vector s(x) = xU + b, and a query q scores it s(q).s(x). An iteration takes
 * a link (q, d) and a random document r. If s(q).s(d) - s(q).s(r) < 1, each word w of each of the
 * three gets U[w] += rate x[w] g, where g is s(d) - s(r) for q, s(q) for d, and -s(q) for r.
 *
 * The one table is U, with the bias word as its last row. A part is a block of BE_BLOCK columns,
 * and its partial result is its share of the margin. Columns past the model's dimensions stay zero.
 */
#ifndef BE_SSI_BASIC_H
#define BE_SSI_BASIC_H

#include "ssi/model.h"

typedef struct be_basic {
    const be_corpus *corpus;
    const be_links *links;
    const be_ssi_model *initial;
    const be_kernels *kernels;
    size_t dimensions, columns;
    uint32_t bias_row;
    be_vectors read, written; /* The words that survive each kind of dropping. */
} be_basic;

/* Every option must be filled in. Destroy whatever the status. */
be_status be_basic_create(be_basic *basic, const be_corpus *corpus, const be_links *links,
                          const be_ssi_options *options);
void be_basic_destroy(be_basic *basic);

/* All but the measure of quality and the settings. `basic` is its user. */
be_algorithm be_basic_algorithm(be_basic *basic);

/* The view's columns of s(x) for each of the documents, one after another. Uses its scratch. */
void be_basic_embed(const be_view *view, const uint32_t *documents, size_t count, float *vectors);

#endif
