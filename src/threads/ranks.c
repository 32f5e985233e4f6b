#include "threads/cluster.h"

#include <besteffort/ranks.h>

/* Joining again would forget that the ranks already know of a failure, so the cluster is kept. */
static _Atomic(be_cluster *) joined;

be_status be_ranks_join(size_t *count) {
    BE_REQUIRE(count);
    be_cluster *cluster;
    BE_TRY(be_cluster_join(&cluster));
    joined = cluster;
    *count = be_cluster_size(cluster);
    return BE_OK;
}

be_status be_ranks_agree(be_status status) {
    return be_cluster_agree(joined, status);
}
