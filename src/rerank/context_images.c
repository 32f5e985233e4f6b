#include "rerank/context_images.h"

#include "rerank/context_filter.h"

#include <math.h>
#include <string.h>

/* All of a query's images side by side: a row for each item at its head, and `side` columns for
 * each neighbour. `places` is zero for every item, before and after. */
static void gather(const be_context_images *images, size_t query, uint32_t *columns,
                   uint32_t *places, float *block) {
    const be_ranking *ranking = images->ranking;
    const uint32_t *head = be_head_of(images, query);
    size_t side = images->side, width = images->neighbors * side, length = ranking->length;
    for (size_t rank = 1; rank <= images->neighbors; rank++)
        memcpy(columns + (rank - 1) * side, be_head_of(images, head[rank]), side * sizeof *columns);
    float *found = block + side * width;
    for (uint32_t i = 0; ranking->members && i < width; i++)
        places[columns[i]] = i + 1;
    for (size_t x = 0; x < side; x++) {
        const float *distances = ranking->distances + head[x] * length;
        float *restrict row = block + x * width;
        if (!ranking->members) {
            for (size_t i = 0; i < width; i++)
                row[i] = distances[columns[i]];
            continue;
        }
        for (size_t i = 1; i <= width; i++)
            found[i] = ranking->largest[head[x]];
        for (size_t slot = 0; slot < length; slot++)
            found[places[ranking->members[head[x] * length + slot]]] = distances[slot];
        for (size_t i = 0; i < width; i++)
            row[i] = found[places[columns[i]]];
    }
    for (size_t i = 0; ranking->members && i < width; i++)
        places[columns[i]] = 0;
}

/* The least distance that counts as far. The test, which divides, only rises with the distance. */
static float find_cutoff(const float *second_row, size_t side) {
    float most = 0, sum = 0;
    for (size_t y = 1; y < side; y++) {
        most = second_row[y] > most ? second_row[y] : most;
        sum += second_row[y];
    }
    if (most == 0)
        return nextafterf(0, 1);
    float bar = floorf(sum / (float)(side - 1) / most * 255) + 1, cutoff = bar / 255 * most;
    while (cutoff / most * 255 >= bar)
        cutoff = nextafterf(cutoff, 0);
    while (cutoff / most * 255 < bar)
        cutoff = nextafterf(cutoff, INFINITY);
    return cutoff;
}

/* The bits of a row's word that are cells of the image. */
static inline uint32_t cells_of(size_t side, size_t word) {
    return (uint32_t)((UINT64_C(1) << be_min(side - 32 * word, 32)) - 1);
}

/* Both of these may read up to 31 values past a row of the block. */
static void make_small_image(const be_context_images *images, size_t number, const float *block,
                             const be_bit_image_kernels *kernels) {
    size_t side = images->side, width = images->neighbors * side;
    uint32_t bits[BE_BIT_IMAGE_SIDE] = {0}, sums[2][BE_BIT_IMAGE_SIDE], cells = cells_of(side, 0);
    kernels->threshold(block, width, side, find_cutoff(block + width, side), bits);
    for (size_t x = 1; x + 1 < side; x++)
        be_filter_row(bits + x, side, 1);
    for (size_t x = 0; x < side; x++)
        images->near[number * side + x] = bits[x] = ~bits[x] & cells;
    kernels->weigh(bits, images->padded_votes, side, sums[0], sums[1]);
    for (size_t i = 0; i < 2; i++)
        memcpy(images->sums + (2 * number + i) * side, sums[i], side * sizeof(uint32_t));
}

static void make_large_image(const be_context_images *images, size_t number, const float *block,
                             const be_bit_image_kernels *kernels) {
    size_t side = images->side, width = images->neighbors * side, words = images->words;
    uint32_t *bits = images->near + number * side * words, *sums = images->sums + number * 2 * side;
    float cutoff = find_cutoff(block + width, side);
    for (size_t x = 0; x < side; x++)
        kernels->threshold(block + x * width, BE_BIT_IMAGE_SIDE, words, cutoff, bits + x * words);
    for (size_t x = 1; x + 1 < side; x++)
        be_filter_row(bits + x * words, side, words);
    memset(sums, 0, 2 * side * sizeof *sums);
    for (size_t x = 0; x < side; x++) {
        for (size_t word = 0; word < words; word++) {
            uint32_t near = ~bits[x * words + word] & cells_of(side, word), sum = 0;
            for (bits[x * words + word] = near; near; near &= near - 1) {
                size_t y = 32 * word + (size_t)__builtin_ctz(near);
                sum += images->quarter_votes[x * side + y];
                sums[side + y] += images->quarter_votes[x * side + y];
            }
            sums[x] += sum;
        }
    }
}

static be_status make_images(size_t first, size_t end, void *scratch, void *user) {
    const be_context_images *images = user;
    uint32_t *places = scratch, *columns = places + images->ranking->items;
    float *block = (float *)(columns + images->neighbors * images->side);
    const be_bit_image_kernels *kernels = be_bit_image_kernels_for(be_active_isa());
    for (const uint32_t *query = images->tour + first; query < images->tour + end; query++) {
        gather(images, *query, columns, places, block);
        for (size_t rank = 1; rank <= images->neighbors; rank++)
            (images->words == 1 ? make_small_image
                                : make_large_image)(images, be_image_number(images, *query, rank),
                                                    block + (rank - 1) * images->side, kernels);
    }
    return BE_OK;
}

/* Goes on to the nearest item not yet seen, of the latest item that has one in its head. */
static be_status plan_tour(be_context_images *images) {
    size_t items = images->ranking->items, count = 0;
    uint32_t *path;
    BE_TRY(BE_NEW(images->tour, items));
    BE_TRY(BE_NEW(path, 2 * items));
    uint32_t *next_position = path + items; /* 0 for an item not yet seen. */
    for (uint32_t start = 0; start < items; start++) {
        path[0] = start;
        for (size_t length = next_position[start] == 0; length > 0;) {
            uint32_t item = path[length - 1], position = next_position[item]++;
            if (position == 0)
                images->tour[count++] = item;
            else if (position == images->depth)
                length--;
            else if (next_position[be_head_of(images, item)[position]] == 0)
                path[length++] = be_head_of(images, item)[position];
        }
    }
    free(path);
    return BE_OK;
}

void be_context_images_free(be_context_images *images) {
    free(images->near);
    free(images->sums);
    free(images->heads);
    free(images->tour);
}

be_status be_context_images_create(be_context_images *images, const be_ranking *ranking,
                                   const be_update *update, be_team *team) {
    size_t side = update->options.context, rows = ranking->items * update->neighbors * side;
    size_t depth = be_max(side, update->neighbors + 1);
    *images = (be_context_images){
        ranking,       update->neighbors, side, be_divide_up(side, 32), update->quarter_votes,
        .depth = depth};
    for (size_t x = 0; images->words == 1 && x < side; x++)
        memcpy(images->padded_votes + x * BE_BIT_IMAGE_SIDE, images->quarter_votes + x * side,
               side * sizeof(uint32_t));
    BE_TRY(BE_NEW(images->heads, ranking->items * depth));
    for (size_t item = 0; item < ranking->items; item++)
        memcpy(images->heads + item * depth, be_list_of(ranking, item), depth * sizeof(uint32_t));
    BE_TRY(plan_tour(images));
    images->near = be_allocate_untouched(rows * images->words, sizeof(uint32_t));
    images->sums = be_allocate_untouched(rows * 2, sizeof(uint32_t));
    if (!images->near || !images->sums)
        return BE_ERROR_MEMORY;
    size_t scratch = ranking->items + (side + 2) * update->neighbors * side + 33;
    return be_for_rows(team, ranking->items, scratch * sizeof(float), make_images, images);
}
