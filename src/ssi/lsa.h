/* Latent semantic analysis, as a start for the table of the variant `search`. */
#ifndef BE_SSI_LSA_H
#define BE_SSI_LSA_H

#include "ssi/task.h"

/* Gives `basis` a row for each word. Its columns are orthonormal or zero, and span about the same
 * space as the leading right singular vectors of the task's documents. Free its values. */
be_status be_lsa_basis(const be_ssi_task *task, be_matrix *basis);

#endif
