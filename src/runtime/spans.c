#include "runtime/spans.h"

#include <string.h>

/* Sixteen cells are three cache lines, so a shuffled pass reads little more than one in order. */
enum { CELLS_A_GRAIN = 16 };

static be_status check_rows(const be_model *model, const be_cell *cells, size_t count) {
    uint32_t highest[2] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t side = 0; side < 2; side++)
            highest[side] =
                cells[i].rows[side] > highest[side] ? cells[i].rows[side] : highest[side];
    for (size_t side = 0; side < 2; side++)
        if (highest[side] >= model->tables[side].rows)
            return BE_FAIL(BE_ERROR_ARGUMENT, "a cell names row %u, which table %zu does not have",
                           highest[side], side);
    return BE_OK;
}

static be_status check_some_cells(size_t first, size_t end, double *unused, void *user) {
    (void)unused;
    const be_run *run = user;
    return check_rows(&run->model, run->algorithm.cells + first, end - first);
}

be_status be_spans_create(be_spans *spans, be_run *run) {
    *spans = (be_spans){.run = run,
                        .epoch = UINT64_MAX,
                        .grain = run->algorithm.cells ? CELLS_A_GRAIN : 1,
                        .names_items = be_schedule_remembers(&run->schedule)};
    BE_TRY(BE_NEW(spans->loopers, run->workers));
    for (size_t worker = 0; worker < run->workers; worker++) {
        spans->loopers[worker].view = run->model.shards[0].view;
        spans->loopers[worker].view.scratch = be_run_scratch(run, worker);
    }
    return run->algorithm.cells ? be_parallel_reduce(run->team, run->algorithm.items, 1,
                                                     check_some_cells, run, &(double){0})
                                : BE_OK;
}

void be_spans_destroy(be_spans *spans) {
    for (size_t worker = 0; spans->loopers && worker < spans->run->workers; worker++) {
        be_buffer_free(&spans->loopers[worker].cells);
        be_buffer_free(&spans->loopers[worker].items);
        be_buffer_free(&spans->loopers[worker].spare);
    }
    free(spans->loopers);
    be_buffer_free(&spans->mail);
}

void be_spans_begin(be_spans *spans) {
    const be_schedule *schedule = &spans->run->schedule;
    uint64_t epoch = schedule->position / schedule->items;
    if (epoch == spans->epoch)
        return;
    spans->epoch = epoch;
    spans->epoch_start = epoch * schedule->items;
    spans->order =
        be_stride_order_make(schedule->items / spans->grain, schedule->order_seed, epoch);
}

/* The items that do not fill a grain come last. */
static void order_items(const be_spans *spans, uint64_t first, size_t count, uint32_t *items) {
    size_t place = first - spans->epoch_start, grain = spans->grain, done = 0;
    size_t shuffled = spans->run->schedule.in_order ? 0 : spans->order.count * grain;
    if (place < shuffled) {
        size_t wanted = be_min(count, shuffled - place), offset = place % grain;
        uint64_t at = be_stride_order_at(&spans->order, place / grain);
        for (; grain == 1 && done < wanted; at = be_stride_order_next(&spans->order, at))
            items[done++] = (uint32_t)at;
        for (; done < wanted; at = be_stride_order_next(&spans->order, at), offset = 0) {
            size_t some = be_min(grain - offset, wanted - done);
            uint32_t start = (uint32_t)(at * grain + offset);
            for (uint32_t i = 0; i < (uint32_t)some; i++)
                items[done + i] = start + i;
            done += some;
        }
    }
    for (; done < count; done++)
        items[done] = (uint32_t)(place + done);
}

static size_t choose_items(const be_spans *spans, uint64_t first, size_t count, uint32_t *items) {
    const be_schedule *schedule = &spans->run->schedule;
    order_items(spans, first, count, items);
    if (!be_schedule_drops(schedule))
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t item = items[kept] = items[i];
        kept += !be_schedule_is_dropped(schedule, (be_turn){first + i, item});
    }
    for (size_t i = 0; schedule->streaks.size > 0 && i < kept; i++)
        be_schedule_mark(schedule, items[i], BE_ITEM_VISITED);
    return kept;
}

be_status be_list_items(const be_spans *spans, be_looper *looper, uint64_t first, uint64_t end,
                        size_t *kept) {
    looper->items.size = 0;
    BE_TRY(be_buffer_reserve(&looper->items, (end - first) * sizeof(uint32_t)));
    *kept = choose_items(spans, first, end - first, looper->items.data);
    looper->items.size = *kept * sizeof(uint32_t);
    return BE_OK;
}

static void prefetch_grain(const be_cell *cells) {
    for (size_t byte = 0; byte < CELLS_A_GRAIN * sizeof *cells; byte += BE_CACHE_LINE)
        __builtin_prefetch((const char *)cells + byte, 0, 2);
    __builtin_prefetch(cells + CELLS_A_GRAIN - 1, 0, 2);
}

static be_status copy_cells(const be_spans *spans, be_looper *looper, const uint32_t *items,
                            size_t count) {
    const be_cell *all = spans->run->algorithm.cells;
    BE_TRY(be_buffer_reserve(&looper->cells, count * sizeof *all));
    be_cell *cells = (be_cell *)be_buffer_end(&looper->cells);
    for (size_t i = 0; i < count; i += CELLS_A_GRAIN)
        prefetch_grain(&all[items[i] - items[i] % CELLS_A_GRAIN]);
    bool has_whole_grains = !be_schedule_drops(&spans->run->schedule);
    for (size_t i = 0; i < count;) {
        if (has_whole_grains && items[i] % CELLS_A_GRAIN == 0 && i + CELLS_A_GRAIN <= count) {
            memcpy(cells + i, all + items[i], CELLS_A_GRAIN * sizeof *all);
            i += CELLS_A_GRAIN;
        } else {
            cells[i] = all[items[i]];
            i++;
        }
    }
    looper->cells.size += count * sizeof *all;
    return spans->names_items ? be_buffer_append(&looper->items, items, count * sizeof *items)
                              : BE_OK;
}

static be_status expand_item(const be_spans *spans, be_looper *looper, uint32_t item) {
    const be_algorithm *algorithm = &spans->run->algorithm;
    BE_TRY(be_buffer_reserve(&looper->cells, be_times(algorithm->most_cells, sizeof(be_cell))));
    be_random random = be_random_stream(spans->run->schedule.draw_seed, spans->epoch_start + item);
    size_t count = algorithm->list_cells(algorithm->user, item, &random,
                                         (be_cell *)be_buffer_end(&looper->cells));
    if (count > algorithm->most_cells)
        return BE_FAIL(BE_ERROR_ARGUMENT, "item %u has %zu cells, but most_cells is %zu", item,
                       count, algorithm->most_cells);
    BE_TRY(check_rows(&spans->run->model, (be_cell *)be_buffer_end(&looper->cells), count));
    looper->cells.size += count * sizeof(be_cell);
    for (size_t i = 0; spans->names_items && i < count; i++)
        BE_TRY(be_buffer_append(&looper->items, &item, sizeof item));
    return BE_OK;
}

be_status be_list_cells(const be_spans *spans, be_looper *looper, uint64_t first, uint64_t end,
                        size_t *kept) {
    looper->cells.size = looper->items.size = *kept = 0;
    for (; first < end; first += BE_LONGEST_SPAN) {
        uint32_t items[BE_LONGEST_SPAN];
        size_t count = choose_items(spans, first, be_min(BE_LONGEST_SPAN, end - first), items);
        *kept += count;
        if (spans->run->algorithm.cells)
            BE_TRY(copy_cells(spans, looper, items, count));
        else
            for (size_t i = 0; i < count; i++)
                BE_TRY(expand_item(spans, looper, items[i]));
    }
    return BE_OK;
}

/* Repeats the last entry past the end, so that the loop can look ahead without a test. */
static be_status pad(be_buffer *list, size_t entry_size) {
    if (list->size == 0)
        return BE_OK;
    BE_TRY(be_buffer_reserve(list, BE_LOOKAHEAD * entry_size));
    char *end = be_buffer_end(list);
    for (size_t i = 0; i < BE_LOOKAHEAD; i++)
        memcpy(end + i * entry_size, end - entry_size, entry_size);
    return BE_OK;
}

be_status be_span_open(const be_spans *spans, be_looper *looper, uint64_t number, size_t stream,
                       be_span *span) {
    const be_run *run = spans->run;
    bool has_cells = be_has_strata(&run->algorithm);
    size_t count =
        has_cells ? looper->cells.size / sizeof(be_cell) : looper->items.size / sizeof(uint32_t);
    BE_TRY(pad(&looper->cells, sizeof(be_cell)));
    BE_TRY(pad(&looper->items, sizeof(uint32_t)));
    BE_TRY(be_buffer_reserve(&looper->spare, count));
    double done =
        run->algorithm.anneals ? (double)number / (double)run->progress.planned_iterations : 0;
    uint64_t seed = be_random_stream(~run->schedule.draw_seed, number).state;
    *span = (be_span){.count = count,
                      .cells = looper->cells.data,
                      .items = looper->items.data,
                      .block = looper->cells.data,
                      .block_size = has_cells ? count : 0,
                      .item_states = run->schedule.states.pending,
                      .random = be_random_stream(seed, stream),
                      .epoch = spans->epoch,
                      .rate = (float)(run->options.rate * (done < 1 ? 1 - done : 0)),
                      .settled = memset(looper->spare.data, 0, count)};
    return BE_OK;
}

be_status be_span_run(const be_spans *spans, const be_view *view, be_span *span,
                      const be_member *member) {
    const be_schedule *schedule = &spans->run->schedule;
    size_t count = span->count, settled = 0;
    if (count == 0)
        return BE_OK;
    const unsigned char *flags = (const unsigned char *)span->settled;
    const uint32_t *items = span->items;
    be_meter_lap(member->meter, BE_ACTIVITY_OVERHEAD);
    BE_TRY(spans->run->algorithm.loop(view, span));
    be_meter_lap(member->meter, BE_ACTIVITY_WORK);
    for (size_t i = 0; i < count; i++)
        settled += flags[i];
    for (size_t i = 0; schedule->streaks.size > 0 && i < count; i++)
        if (!flags[i])
            be_schedule_mark(schedule, items[i], BE_ITEM_WROTE);
    be_tally *tally = &spans->loopers[member->worker].tally;
    tally->settled += settled;
    tally->writes += count - settled;
    for (size_t i = 0; i < BE_MAX_COUNTERS; i++) {
        tally->counters[i] += span->counters[i];
        span->counters[i] = 0;
    }
    return BE_OK;
}

/* Only the rank that ran an item has changed its state, and the highest mark is the truth. */
static void take_item_news(const be_schedule *schedule, const unsigned char *news, size_t item) {
    size_t size = schedule->states.size;
    if (memcmp(news, schedule->states.current + item * size, size) != 0)
        memcpy(schedule->states.pending + item * size, news, size);
    if (schedule->streaks.size > 0 && news[size] > schedule->streaks.pending[item])
        schedule->streaks.pending[item] = news[size];
}

static be_status swap_item_news(be_spans *spans, be_cluster *cluster, uint64_t first,
                                size_t count) {
    const be_schedule *schedule = &spans->run->schedule;
    size_t size = schedule->states.size + schedule->streaks.size, ranks = be_cluster_size(cluster);
    BE_TRY(be_buffer_reserve(&spans->mail, be_times(count, sizeof(uint32_t) + ranks * size)));
    uint32_t *items = spans->mail.data;
    unsigned char *news = (unsigned char *)(items + count);
    order_items(spans, first, count, items);
    for (size_t i = 0; i < count; i++) {
        unsigned char *own = news + (be_cluster_rank(cluster) * count + i) * size;
        memcpy(own, schedule->states.pending + items[i] * schedule->states.size,
               schedule->states.size);
        memcpy(own + schedule->states.size,
               schedule->streaks.pending + items[i] * schedule->streaks.size,
               schedule->streaks.size);
    }
    BE_TRY(be_run_exchange(spans->run, news, NULL, count * size));
    for (size_t i = 0; i < ranks * count; i++)
        take_item_news(schedule, news + i * size, items[i % count]);
    return BE_OK;
}

be_status be_spans_end(be_spans *spans, be_status status, be_cluster *cluster, uint64_t first) {
    enum { ITEMS_A_MESSAGE = 1 << 16 };
    be_run *run = spans->run;
    be_tally own = {0};
    for (size_t worker = 0; worker < run->workers; worker++)
        be_tally_move(&spans->loopers[worker].tally, &own);
    if (status != BE_OK || !cluster) {
        be_tally_hand_in(&own, run);
        return status;
    }
    BE_TRY(be_buffer_reserve(&spans->mail, be_cluster_size(cluster) * sizeof own));
    be_tally *all = spans->mail.data;
    all[be_cluster_rank(cluster)] = own;
    BE_TRY(be_cluster_gather(cluster, all, NULL, sizeof own));
    for (size_t rank = 0; rank < be_cluster_size(cluster); rank++)
        be_tally_hand_in(&all[rank], run);
    for (uint64_t end = run->schedule.position; spans->names_items && first < end;
         first += ITEMS_A_MESSAGE)
        BE_TRY(swap_item_news(spans, cluster, first, be_min(ITEMS_A_MESSAGE, end - first)));
    return BE_OK;
}
