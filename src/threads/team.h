#ifndef BE_THREADS_TEAM_H
#define BE_THREADS_TEAM_H

#include "base/error.h"

#include <besteffort/team.h>

#include <stdbool.h>

/* One call of be_team_run, as its workers see it. */
typedef struct be_job be_job;
typedef be_status be_worker_fn(be_job *job, size_t worker, void *argument);

/* Runs `work` once for each of `workers`, which is at most the team's size, under the rule of
 * backend.h. Returns the first failure, with its message. */
be_status be_team_run(be_team *team, size_t workers, be_worker_fn *work, void *argument);

bool be_job_failed(const be_job *job);

/* The CPUs that were available when the team was made. */
size_t be_team_cpus(const be_team *team);

#endif
