/* Steps through a sequential run one iteration at a time, for experiments on its workload. */
#ifndef BE_RUNTIME_PROBE_H
#define BE_RUNTIME_PROBE_H

#include "runtime/steps.h"

typedef struct be_probe {
    be_run *run;
    be_view view;
    be_workspace workspace;
    be_iteration *iteration;
} be_probe;

/* Destroy whatever the status. */
be_status be_probe_create(be_probe *probe, const be_algorithm *algorithm,
                          const be_options *options);
void be_probe_destroy(be_probe *probe);

/* Draws, reads and decides any turn, and changes nothing but `iteration`. */
be_status be_probe_peek(be_probe *probe, be_turn turn);
/* The same for the run's next turn, which be_probe_write must then finish. */
be_status be_probe_decide(be_probe *probe);
be_status be_probe_write(be_probe *probe);
be_status be_probe_advance(be_probe *probe, size_t iterations);

#endif
