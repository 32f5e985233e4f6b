#include "runtime/partials.h"

#include <string.h>

static size_t offset_of(const be_run *run, size_t shard) {
    return run->model.shards[shard].view.first_part * run->algorithm.partial_size;
}

static size_t size_of(const be_run *run, size_t shard) {
    return run->model.shards[shard].view.end_part * run->algorithm.partial_size -
           offset_of(run, shard);
}

be_status be_partials_create(be_partials *partials, be_run *run) {
    size_t batch = be_min(run->options.batch, run->schedule.epoch_length);
    size_t shards = run->model.shard_count;
    partials->run = run;
    BE_TRY(BE_NEW(partials->outboxes, shards));
    for (size_t i = 0; i < 2; i++) {
        for (size_t shard = 0; shards > 1 && shard < shards; shard++)
            BE_TRY(BE_NEW(partials->outboxes[shard][i], be_times(batch, size_of(run, shard))));
        if (run->cluster)
            BE_TRY(BE_NEW(partials->mail[i],
                          be_times(batch, run->model.parts * run->algorithm.partial_size)));
    }
    return BE_OK;
}

void be_partials_destroy(be_partials *partials) {
    for (size_t i = 0; partials->outboxes && i < 2; i++) {
        for (size_t shard = 0; shard < partials->run->model.shard_count; shard++)
            free(partials->outboxes[shard][i]);
        free(partials->mail[i]);
    }
    free(partials->outboxes);
}

/* Where iteration i's partial for a part of some rank lies. */
static unsigned char *in_mail(const be_partials *partials, size_t batch, size_t rank, size_t i,
                              size_t part) {
    const be_run *run = partials->run;
    const size_t *parts = &run->model.rank_parts[rank];
    size_t place = parts[0] * be_plan_batch_size(&run->schedule.plan, batch) +
                   i * (parts[1] - parts[0]) + (part - parts[0]);
    return partials->mail[batch % 2] + place * run->algorithm.partial_size;
}

void be_partials_publish(const be_partials *partials, be_batch_share share) {
    const be_run *run = partials->run;
    size_t offset = offset_of(run, share.shard), size = size_of(run, share.shard);
    unsigned char *outbox = partials->outboxes[share.shard][share.batch % 2];
    for (size_t i = share.first; outbox && i < share.end; i++)
        memcpy(outbox + i * size, (char *)share.iterations[i]->partials + offset, size);
    for (size_t i = share.first; run->cluster && i < share.end; i++)
        memcpy(in_mail(partials, share.batch, be_cluster_rank(run->cluster), i,
                       run->model.shards[share.shard].view.first_part),
               (char *)share.iterations[i]->partials + offset, size);
}

be_status be_partials_swap(const be_partials *partials, size_t batch) {
    be_run *run = partials->run;
    run->progress.exchanges++;
    return be_run_exchange(run, partials->mail[batch % 2], run->model.rank_parts,
                           be_plan_batch_size(&run->schedule.plan, batch) *
                               run->algorithm.partial_size);
}

void be_partials_collect(const be_partials *partials, be_batch_share share) {
    const be_run *run = partials->run;
    for (size_t other = 0; other < run->model.shard_count; other++) {
        size_t offset = offset_of(run, other), size = size_of(run, other);
        const unsigned char *outbox = partials->outboxes[other][share.batch % 2];
        if (other == share.shard)
            continue;
        /* These lines lie in another core's cache, so all are asked for before any is awaited. */
        for (size_t at = share.first * size; at < share.end * size; at += BE_CACHE_LINE)
            __builtin_prefetch(outbox + at);
        for (size_t i = share.first; i < share.end; i++)
            memcpy((char *)share.iterations[i]->partials + offset, outbox + i * size, size);
    }
    size_t size = run->algorithm.partial_size;
    for (size_t rank = 0; run->cluster && rank < be_cluster_size(run->cluster); rank++) {
        const size_t *parts = &run->model.rank_parts[rank];
        for (size_t i = share.first; rank != be_cluster_rank(run->cluster) && i < share.end; i++)
            memcpy((char *)share.iterations[i]->partials + parts[0] * size,
                   in_mail(partials, share.batch, rank, i, parts[0]), (parts[1] - parts[0]) * size);
    }
}
