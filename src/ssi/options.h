/* SSI's own options: their defaults, their limits, and what a checkpoint records of them. */
#ifndef BE_SSI_OPTIONS_H
#define BE_SSI_OPTIONS_H

#include "ssi/model.h"

/* Copies a caller's options and fills in every default. `adds_search` tells whether the variant
 * `search` is trained as well as `options->variant`, which is then `full`. */
be_status be_ssi_options_resolve(const be_ssi_options *given, const be_corpus *corpus,
                                 be_ssi_options *options, bool *adds_search);

be_status be_ssi_options_check(const be_ssi_options *options);
/* Refuses --drop-settled for a variant whose iterations never come round again. */
be_status be_ssi_check_dropping(const be_ssi_options *ssi, const be_options *options);

/* Lines for be_algorithm.settings. */
void be_ssi_describe_settings(const be_corpus *corpus, const be_ssi_options *options, char *text,
                              size_t size);

#endif
