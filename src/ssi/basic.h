/* SSI, variant `basic` (Bai et al., as Meng et al. train it).
 *
 * A document x has the vector s(x) = xU + b, and a query q scores it s(q).s(x). An iteration takes
 * a link (q, d) and a random document r. If s(q).s(d) - s(q).s(r) < 1, each word w of each of the
 * three gets U[w] += rate x[w] g, where g is s(d) - s(r) for q, s(q) for d, and -s(q) for r.
 *
 * The one table is U, with the bias word as its last row. A part's partial result is its share of
 * the margin. At 16 bits, U and the vectors are integers, and steps are rounded stochastically, as
 * in De Sa et al.'s Buckwild!, but by a dither that follows from the seed. */
#ifndef BE_SSI_BASIC_H
#define BE_SSI_BASIC_H

#include "ssi/task.h"

/* All but the measure of quality and the settings. `task` is its user, and `rate` the run's, or 0.
 */
be_algorithm be_basic_algorithm(be_ssi_task *task, double rate);

be_embed_fn be_basic_embed;

#endif
