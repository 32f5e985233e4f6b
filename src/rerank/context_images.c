#include "rerank/context_images.h"

#include <math.h>
#include <string.h>

/* All of a query's images side by side: a row for each item at its head, and `side` columns for
 * each neighbour. `places` is zero for every item, before and after. */
static void gather(const be_context_images *images, size_t query, uint32_t *columns,
                   uint32_t *places, float *block) {
    const be_ranking *ranking = images->ranking;
    const uint32_t *head = be_list_of(ranking, query);
    size_t side = images->side, width = images->neighbors * side, length = ranking->length;
    for (size_t rank = 1; rank <= images->neighbors; rank++)
        memcpy(columns + (rank - 1) * side, be_list_of(ranking, head[rank]),
               side * sizeof *columns);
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

/* May read up to 31 values past the row. */
static void threshold_row(const float *row, float cutoff, size_t side, size_t words,
                          uint32_t *far) {
    static const uint32_t BITS[32] = {
        1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
        1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
        1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
        1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};
    for (size_t word = 0; word < words; word++, row += 32) {
        uint32_t bits = 0;
#pragma GCC unroll 1
        for (size_t y = 0; y < 32; y++)
            bits |= -(uint32_t)(row[y] >= cutoff) & BITS[y];
        far[word] = side >= 32 * (word + 1) ? bits : bits & (BITS[side % 32] - 1);
    }
}

static inline uint32_t majority(uint32_t a, uint32_t b, uint32_t c) {
    return (a & b) | (c & (a ^ b));
}

/* A cell becomes far if 4 of the 9 around it are, with those before it already changed. Of the
 * eight other than its left neighbour, 4 settle it and 3 pass that neighbour on: the carry of an
 * adder. */
static void filter_row(uint32_t *row, size_t side, size_t words) {
    const uint32_t *lines[] = {row - words, row, row + words};
    uint32_t carry = 0;
    for (size_t word = 0; word < words; word++) {
        uint32_t ones[3], twos[3];
        for (size_t i = 0; i < 3; i++) {
            uint32_t own = lines[i][word],
                     right = own >> 1 | (word + 1 < words ? lines[i][word + 1] << 31 : 0);
            uint32_t left = i == 1 ? 0 : own << 1 | (word > 0 ? lines[i][word - 1] >> 31 : 0);
            ones[i] = left ^ own ^ right;
            twos[i] = majority(left, own, right);
        }
        uint32_t odd = ones[0] ^ ones[1] ^ ones[2], pair = majority(ones[0], ones[1], ones[2]);
        uint32_t other_pair = twos[0] ^ twos[1] ^ twos[2];
        uint32_t four = majority(twos[0], twos[1], twos[2]) | (pair & other_pair);
        uint32_t three = odd & (pair | other_pair);
        size_t inside = be_min(side - 1 - be_min(32 * word, side - 1), 32);
        uint32_t changes = (uint32_t)((UINT64_C(1) << inside) - 1) & (word == 0 ? ~1U : ~0U);
        uint64_t makes = (four & changes) | (row[word] & ~changes),
                 passes = makes | (three & changes);
        row[word] = (uint32_t)(((makes + passes + carry) ^ makes ^ passes) >> 1);
        carry = row[word] >> 31;
    }
}

static inline __attribute__((always_inline)) void
make_image(const be_context_images *images, size_t number, const float *block, size_t words) {
    size_t side = images->side, width = images->neighbors * side;
    uint32_t *bits = images->near + number * side * words, *sums = images->sums + number * 2 * side;
    float cutoff = find_cutoff(block + width, side);
    for (size_t x = 0; x < side; x++)
        threshold_row(block + x * width, cutoff, side, words, bits + x * words);
    for (size_t x = 1; x + 1 < side; x++)
        filter_row(bits + x * words, side, words);
    memset(sums, 0, 2 * side * sizeof *sums);
    for (size_t x = 0; x < side; x++) {
        for (size_t word = 0; word < words; word++) {
            uint32_t near = ~bits[x * words + word] &
                            (uint32_t)((UINT64_C(1) << be_min(side - 32 * word, 32)) - 1),
                     sum = 0;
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
    for (size_t query = first; query < end; query++) {
        gather(images, query, columns, places, block);
        for (size_t rank = 1; rank <= images->neighbors; rank++) {
            const float *own = block + (rank - 1) * images->side;
            if (images->words == 1)
                make_image(images, be_image_number(images, query, rank), own, 1);
            else
                make_image(images, be_image_number(images, query, rank), own, images->words);
        }
    }
    return BE_OK;
}

be_status be_context_images_create(be_context_images *images, const be_ranking *ranking,
                                   const be_update *update, be_team *team) {
    size_t side = update->options.context, rows = ranking->items * update->neighbors * side;
    *images = (be_context_images){
        ranking, update->neighbors, side, be_divide_up(side, 32), update->quarter_votes, NULL,
        NULL};
    images->near = be_allocate_untouched(rows * images->words, sizeof(uint32_t));
    images->sums = be_allocate_untouched(rows * 2, sizeof(uint32_t));
    if (!images->near || !images->sums)
        return BE_ERROR_MEMORY;
    size_t scratch = ranking->items + (side + 2) * update->neighbors * side + 33;
    return be_for_rows(team, ranking->items, scratch * sizeof(float), make_images, images);
}
