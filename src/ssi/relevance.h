#ifndef BE_SSI_RELEVANCE_H
#define BE_SSI_RELEVANCE_H

#include <besteffort/ssi.h>

/* The model's nDCG@10, as be_ssi_evaluate_queries gives it, but sooner and with no note. */
be_status be_measure_ndcg(const be_ssi_index *index, be_team *team, const be_judgements *judgements,
                          double *ndcg10);

#endif
