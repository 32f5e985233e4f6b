/* For a program under an MPI launcher that does more than train. Reading the input or saving the
 * model may fail on one rank alone; with these two calls all ranks then end with its message. */
#ifndef BESTEFFORT_RANKS_H
#define BESTEFFORT_RANKS_H

#include <besteffort/team.h>

/* Joins the job now, as the first use of BE_BACKEND_MPI otherwise does, so that be_rank is known.
 * Gives the number of ranks. */
BE_API be_status be_ranks_join(size_t *count);

/* The environment variable which shows that a launcher started this process as one of several; or
 * NULL. Without ranks, each of them would train alone and write the same files. */
BE_API const char *be_launcher_sign(void);

/* Waits for every rank to call it, and fails on all if `status` is a failure on any. Before
 * be_ranks_join has succeeded, it only returns `status`. */
BE_API be_status be_ranks_agree(be_status status);

#endif
