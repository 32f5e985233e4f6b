#ifndef BE_SSI_SEARCH_H
#define BE_SSI_SEARCH_H

#include <besteffort/ssi.h>

typedef struct be_search_request {
    be_ssi_search_options options;
    const be_ssi_query *queries;
    size_t count, top;
    size_t *corrections; /* If set, corrected texts are counted here, and get no note. */
} be_search_request;

/* be_ssi_search_with, for the library's own use. */
be_status be_search(const be_ssi_index *index, be_team *team, be_search_request request,
                    be_ssi_hit *hits);

#endif
