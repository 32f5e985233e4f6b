/* All that a study needs from inside the runtime. A probe steps through a sequential run one
 * iteration at a time, for experiments on its workload. */
#ifndef BE_RUNTIME_PROBE_H
#define BE_RUNTIME_PROBE_H

#include <besteffort/run.h>

typedef struct be_probe be_probe;

/* Only an algorithm whose iterations go through draw, read, decide and write can be probed. */
static inline bool be_can_probe(const be_algorithm *algorithm) {
    return algorithm->write != NULL;
}

/* Of the options, only the seed, the rate and the epochs count. The precision is 32, so that an
 * experiment's perturbation is the only one, and every table holds floats. */
be_status be_probe_create(const be_algorithm *algorithm, const be_options *options,
                          be_probe **probe);
void be_probe_destroy(be_probe *probe);

/* The whole model, which an experiment may change. A table that is not in use has no rows. */
const be_view *be_probe_view(const be_probe *probe);
/* The iteration that was decided last. One that has settled names no rows. */
const be_iteration *be_probe_iteration(const be_probe *probe);
uint64_t be_probe_iterations_left(const be_probe *probe);

/* Draws, reads and decides the iteration that is `ahead` after the next, on any item. The run does
 * not move on. */
be_status be_probe_peek(be_probe *probe, uint64_t ahead, size_t item);
/* Draws, reads and decides the next iteration, which be_probe_write must then finish. */
be_status be_probe_decide(be_probe *probe);
be_status be_probe_write(be_probe *probe);
be_status be_probe_advance(be_probe *probe, size_t iterations);

be_status be_probe_evaluate(be_probe *probe, double *quality);
/* BE_ERROR_DIVERGED unless every value of the model is finite. */
be_status be_probe_check_finite(be_probe *probe);

/* Fills in the defaults that be_run_create would, but for the threads, without making a run.
 * Fails if the algorithm lacks the precision. */
be_status be_preview_defaults(be_algorithm *algorithm, be_options *options);

/* Iterates until the run's time limit, counted from now. Unless `cycle` is 0, the first that many
 * iterations repeat, so that the rows which they touch stay in cache. */
be_status be_iterate_in_cycle(be_run *run, size_t cycle);

#endif
