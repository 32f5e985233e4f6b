#ifndef BE_RUNTIME_DESCRIBE_H
#define BE_RUNTIME_DESCRIBE_H

#include <besteffort/run.h>

#include <jansson.h>

/* For a model's file: what shaped a run's weights, and nothing that differs between equal runs.
 * Takes over `own`, the algorithm's facts, and adds them. NULL stands for a failed allocation. */
json_t *be_describe_run(const be_run *run, json_t *own);

#endif
