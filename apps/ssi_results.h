/* How `ssi search` writes its results: as columns, as JSON or as a TREC run. */
#ifndef BE_APPS_SSI_RESULTS_H
#define BE_APPS_SSI_RESULTS_H

#include "command.h"

typedef struct result_printer {
    const invocation *call;
    const be_corpus *corpus;
    bool is_trec, has_snippets;
    size_t printed;
} result_printer;

typedef struct search_result {
    const char *query, *query_id;
    size_t rank;
    be_ssi_hit hit;
    const be_ssi_parts *parts; /* NULL unless the score is to be explained. */
} search_result;

be_status print_result(result_printer *printer, search_result result);

#endif
