/* A small algorithm in which any change in the order of reads and writes changes the weights: an
 * item pulls the product of two rows towards a number of its own. */
#ifndef BE_TESTS_TOY_H
#define BE_TESTS_TOY_H

#include "support.h"

enum { TOY_ROWS = 9, TOY_COLUMNS = 43, TOY_ITEMS = 101, TOY_EPOCH = 250 };

typedef struct toy_result {
    float weights[TOY_ROWS * TOY_COLUMNS];
    uint32_t visits[TOY_ITEMS];
    be_progress progress;
} toy_result;

be_algorithm toy_algorithm(void);
toy_result toy_train(const be_algorithm *algorithm, be_options options);

#define ASSERT_SAME_MODEL(a, b)                                                                    \
    do {                                                                                           \
        ASSERT_SAME_BYTES((a).weights, (b).weights, sizeof(a).weights);                            \
        ASSERT_SAME_BYTES((a).visits, (b).visits, sizeof(a).visits);                               \
        ck_assert_uint_eq((a).progress.iterations, (b).progress.iterations);                       \
        ck_assert_uint_eq((a).progress.dropped, (b).progress.dropped);                             \
        ck_assert_uint_eq((a).progress.conflicts, (b).progress.conflicts);                         \
        ck_assert_uint_eq((a).progress.epoch_writes, (b).progress.epoch_writes);                   \
        ck_assert_double_eq((a).progress.quality, (b).progress.quality);                           \
    } while (0)

#endif
