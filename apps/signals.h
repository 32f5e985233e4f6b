/* Ctrl-C, SIGTERM and SIGHUP in the commands that train. In the others they end the process. */
#ifndef BE_APPS_SIGNALS_H
#define BE_APPS_SIGNALS_H

#include <signal.h>

/* Catches the signals, and returns the flag for the library to watch. Until defer_signals is called
 * they still end the process at once, since there is nothing to save while the input loads. */
const volatile sig_atomic_t *catch_signals(void);

/* From now on they only set the flag. */
void defer_signals(void);

#endif
