/* What study and tune share, for any subject. */
#ifndef BE_APPS_STUDYING_H
#define BE_APPS_STUDYING_H

#include "training.h"

extern const option_spec STUDY_OPTIONS[], TUNE_OPTIONS[];

#define PDF_OPTION                                                                                 \
    { "pdf", NULL, "Draw the plots as PDF too", SETTING }

/* Makes a study, or a search if the command is `tune`, of the runtime's options and these knobs.
 * Destroy it even if this fails. */
be_status create_study(const invocation *call, const option_spec *knobs, be_study **study);
/* Prints the result of a study that has run, or passes its failure on. */
be_status end_study(const invocation *call, const be_study *study, be_status status);
be_status print_study(const invocation *call, const be_study *study, const char *folder);

#define STUDY_DETAILS                                                                              \
    "Options of training take lists with commas, and every valid combination is run against the "  \
    "sequential mode at 32 bits with nothing dropped. With no lists, it runs the comparison of "   \
    "Meng et al. "                                                                                 \
    "With --target-accuracy runs are compared at equal accuracy, and otherwise at equal work. "    \
    "The "                                                                                         \
    "same command continues an interrupted study."
#define TUNE_DETAILS                                                                               \
    "Searches modes, batches, threads, precision and dropping, and confirms its choice on fresh "  \
    "seeds. A "                                                                                    \
    "list "                                                                                        \
    "for one of those narrows the search to it. --time-limit bounds the search (default: 180)."

#endif
