/* The features, from the statistics. Variances are taken between whole numbers, so a flat window's
 * are exactly 0. OpenCL's compiler reads this too, so that a device rounds as the CPU does. */
#ifndef BE_TEXTURE_FORMULAS_H
#define BE_TEXTURE_FORMULAS_H

#ifndef __OPENCL_C_VERSION__
#include <math.h>
#include <stdbool.h>
#endif

#include "texture/statistics.h"

enum {
    ASM,
    CONTRAST,
    CORRELATION,
    VARIANCE,
    HOMOGENEITY,
    SUM_AVERAGE,
    SUM_VARIANCE,
    SUM_ENTROPY,
    ENTROPY,
    DIFFERENCE_VARIANCE,
    DIFFERENCE_ENTROPY,
    IMC1,
    IMC2,
    HARALICK_COUNT,
    DISSIMILARITY = HARALICK_COUNT,
    ENERGY,
    MEAN,
    STD,
    MAX_PROBABILITY,
    AUTOCORRELATION,
    SHADE,
    PROMINENCE,
    INVERSE_DIFFERENCE,
    IDN,
    IDMN,
    INVERSE_VARIANCE,
    FEATURES
};

typedef struct be_windows {
    be_statistics of;
    double shares[BE_WINDOWS_AT_ONCE]; /* 1 / pairs */
    double bits[BE_WINDOWS_AT_ONCE];   /* log2(2 pairs) */
    bool is_directed;
    double log_unit, origin, flat_correlation;
} be_windows;

#define AT(statistic) (self->of.values[BE_##statistic][i])
#define MEAN_OF(statistic) (AT(statistic) * self->of.units[BE_##statistic] * self->shares[i])
/* The pairs squared, times a variance. */
#define SCATTER(sum, squares) (AT(PAIRS) * AT(squares) - AT(sum) * AT(sum))

/* Rounding leaves a trace where there should be nothing, which roots and ratios would magnify. */
static inline double without_trace(double bits) {
    return bits < 2e-9 ? 0 : bits;
}

#define ENTROPY_OF(statistic) without_trace(self->bits[i] - MEAN_OF(statistic))

static inline double variance(const be_windows *self, size_t i) {
    double scatter = self->is_directed ? SCATTER(FIRST, FIRST_2)
                                       : (SCATTER(SUM, SUM_2) + AT(PAIRS) * AT(GAP_2)) / 4;
    return scatter * self->shares[i] * self->shares[i];
}

static inline double symmetric_correlation(const be_windows *self, size_t i) {
    double along = SCATTER(SUM, SUM_2), across = AT(PAIRS) * AT(GAP_2),
           ratio = (along - across) / (along + across);
    return along + across > 0 ? ratio : self->flat_correlation;
}

static inline double directed_correlation(const be_windows *self, size_t i) {
    double second = AT(SUM) - AT(FIRST),
           spread = SCATTER(FIRST, FIRST_2) * (AT(PAIRS) * AT(SECOND_2) - second * second);
    double shared = AT(PAIRS) * (AT(SUM_2) - AT(GAP_2)) / 4 - AT(FIRST) * second;
    return spread > 0 ? shared / sqrt(spread) : self->flat_correlation;
}

static inline double information(const be_windows *self, size_t i, bool is_first_measure) {
    double first = ENTROPY_OF(FIRST_LOG),
           second = self->is_directed ? ENTROPY_OF(SECOND_LOG) : first;
    double shared = without_trace(first + second - ENTROPY_OF(JOINT_LOG));
    if (!is_first_measure)
        return sqrt(-expm1(-2 * shared));
    return shared == 0 ? 0 : -shared / (first > second ? first : second);
}

static inline double central_moment(const be_windows *self, size_t i, bool is_fourth) {
    double mean = AT(SUM) / AT(PAIRS), square = AT(SUM_2) / AT(PAIRS), cube = AT(SUM_3) / AT(PAIRS);
    return is_fourth
               ? AT(SUM_4) / AT(PAIRS) - mean * (4 * cube - mean * (6 * square - 3 * mean * mean))
               : cube - mean * (3 * square - 2 * mean * mean);
}

/* A loop for each, so that the compiler can make vectors of it. */
#define EACH(value)                                                                                \
    for (size_t i = 0; i < self->of.count; i++)                                                    \
        found[i] = AT(PAIRS) > 0 ? (float)(value) : NAN;                                           \
    break

static inline void be_apply_formula(const be_windows *restrict self, size_t feature,
                                    float *restrict found) {
    /* clang-format off */
    switch (feature) {
    case ASM: EACH(MEAN_OF(JOINT_2) * self->shares[i] / 2);
    case ENERGY: EACH(sqrt(MEAN_OF(JOINT_2) * self->shares[i] / 2));
    case MAX_PROBABILITY: EACH(MEAN_OF(JOINT_MOST) / 2);
    case CONTRAST: EACH(MEAN_OF(GAP_2));
    case DISSIMILARITY: EACH(MEAN_OF(GAP));
    case HOMOGENEITY: EACH(MEAN_OF(IDM));
    case IDMN: EACH(MEAN_OF(IDMN));
    case INVERSE_DIFFERENCE: EACH(MEAN_OF(ID));
    case IDN: EACH(MEAN_OF(IDN));
    case INVERSE_VARIANCE: EACH(MEAN_OF(INVERSE_VARIANCE));
    case MEAN: EACH((self->is_directed ? MEAN_OF(FIRST) : MEAN_OF(SUM) / 2) + self->origin);
    case SUM_AVERAGE: EACH(MEAN_OF(SUM) + 2 * self->origin);
    case AUTOCORRELATION: EACH((MEAN_OF(SUM_2) - MEAN_OF(GAP_2)) / 4 + self->origin * (MEAN_OF(SUM) + 1));
    case VARIANCE: EACH(variance(self, i));
    case STD: EACH(sqrt(variance(self, i)));
    case SUM_VARIANCE: EACH(SCATTER(SUM, SUM_2) * self->shares[i] * self->shares[i]);
    case DIFFERENCE_VARIANCE: EACH(SCATTER(GAP, GAP_2) * self->shares[i] * self->shares[i]);
    case SHADE: EACH(central_moment(self, i, false));
    case PROMINENCE: EACH(central_moment(self, i, true));
    case ENTROPY: EACH(ENTROPY_OF(JOINT_LOG) * self->log_unit);
    case SUM_ENTROPY: EACH(ENTROPY_OF(SUM_LOG) * self->log_unit);
    case DIFFERENCE_ENTROPY: EACH(ENTROPY_OF(GAP_LOG) * self->log_unit);
    case IMC1: EACH(information(self, i, true));
    case IMC2: EACH(information(self, i, false));
    default:
        if (self->is_directed) { EACH(directed_correlation(self, i)); }
        EACH(symmetric_correlation(self, i));
    }
    /* clang-format on */
}

#endif
