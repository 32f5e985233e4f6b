#ifndef BE_RUNTIME_CONVERGE_H
#define BE_RUNTIME_CONVERGE_H

#include <besteffort/run.h>

/* For an `evaluate` that chooses its best model by another measure than the one that it reports:
 * says whether the model that it has just measured is the best so far. */
void be_run_judge(be_run *run, bool is_best);

#endif
