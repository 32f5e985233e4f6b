/* How a run's threads divide its work. The result never depends on it. */
#ifndef BE_RUNTIME_DIVISION_H
#define BE_RUNTIME_DIVISION_H

#include "runtime/state.h"

/* How many shards to ask the model for. */
size_t be_wanted_shards(const be_run *run);

/* Once the model is made: chooses the engine, the owners and the workers, and whether conflicts are
 * counted. Gives a note if that leaves threads idle. */
be_status be_divide_work(be_run *run);

#endif
