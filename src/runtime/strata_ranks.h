/* Strata under MPI. Every rank holds the whole model, and runs a band of the grid's rows. It passes
 * each group of columns on to the next rank once its band is through with it. */
#ifndef BE_RUNTIME_STRATA_RANKS_H
#define BE_RUNTIME_STRATA_RANKS_H

#include "runtime/grid.h"

typedef struct be_groups {
    size_t first, end;
} be_groups;

typedef struct be_strata_mail {
    be_run *run;
    uint32_t *rows[2]; /* Each side's, in order of group. */
    size_t starts[2][BE_MAX_GRID + 2];
    be_groups *held; /* For the caller to set: the groups that each rank is to send. */
    size_t *rank_starts;
    be_buffer values;
} be_strata_mail;

be_status be_strata_mail_create(be_strata_mail *mail, be_run *run);
void be_strata_mail_destroy(be_strata_mail *mail);

/* Call it whenever the grid changes. */
void be_strata_mail_list_rows(be_strata_mail *mail, const be_grid *grid);

/* Each rank gives all the others the rows of its `held` groups of one side. */
be_status be_strata_mail_swap(be_strata_mail *mail, size_t side);

#endif
