/* Loadable modules, which keep their libraries out of every program that does not use them. */
#ifndef BE_BASE_PLUGIN_H
#define BE_BASE_PLUGIN_H

#include "base/error.h"

/* Finds NAME.so and its table, which starts with an unsigned ABI number. A module is never
 * unloaded, since its threads may live on. `package` is what the module needs in order to be built.
 */
be_status be_plugin_load(const char *name, const char *symbol, unsigned abi, const char *package,
                         const void **table);

#endif
