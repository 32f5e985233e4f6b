/* All that shapes a run's result, which a checkpoint or another rank must share. The limit on
 * epochs is not among it: that only says where to end. */
#ifndef BE_RUNTIME_SETTINGS_H
#define BE_RUNTIME_SETTINGS_H

#include "runtime/state.h"

#include <jansson.h>

/* Texts by name. NULL if memory runs out. */
json_t *be_run_describe_settings(const be_run *run);

/* Makes a checkpoint's precision the algorithm's default, so that the run goes on as it began. */
void be_adopt_saved_defaults(const json_t *saved, be_algorithm *algorithm);

/* Fails, naming the first difference. */
be_status be_run_check_saved_settings(const be_run *run, json_t *saved);

/* Also compares the ranks' instruction sets, and their places in the run. */
be_status be_run_check_ranks_alike(be_run *run);

#endif
