/* The features, from the statistics. Variances are taken between whole numbers, so a flat window's
 * are exactly 0. */
#include "stream/lines.h"
#include "texture/texture.h"

#include <math.h>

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

#define NEEDS(statistic) (UINT32_C(1) << BE_##statistic)
#define SPREAD (NEEDS(SUM) | NEEDS(SUM_2) | NEEDS(GAP_2))
#define DIRECTED (NEEDS(FIRST) | NEEDS(FIRST_2) | NEEDS(SECOND_2) | NEEDS(SECOND_LOG))
#define INFORMATION (NEEDS(JOINT_LOG) | NEEDS(FIRST_LOG) | NEEDS(SECOND_LOG))

/* A symmetric matrix needs none of the DIRECTED ones. */
static const struct {
    const char *name;
    uint32_t needs;
} TABLE[FEATURES] = {
    {"asm", NEEDS(JOINT_2)},
    {"contrast", NEEDS(GAP_2)},
    {"correlation", SPREAD | NEEDS(FIRST) | NEEDS(FIRST_2) | NEEDS(SECOND_2)},
    {"variance", SPREAD | NEEDS(FIRST) | NEEDS(FIRST_2)},
    {"homogeneity", NEEDS(IDM)},
    {"sum_average", NEEDS(SUM)},
    {"sum_variance", NEEDS(SUM) | NEEDS(SUM_2)},
    {"sum_entropy", NEEDS(SUM_LOG)},
    {"entropy", NEEDS(JOINT_LOG)},
    {"difference_variance", NEEDS(GAP) | NEEDS(GAP_2)},
    {"difference_entropy", NEEDS(GAP_LOG)},
    {"imc1", INFORMATION},
    {"imc2", INFORMATION},
    {"dissimilarity", NEEDS(GAP)},
    {"energy", NEEDS(JOINT_2)},
    {"mean", NEEDS(SUM) | NEEDS(FIRST)},
    {"std", SPREAD | NEEDS(FIRST) | NEEDS(FIRST_2)},
    {"max_probability", NEEDS(JOINT_MOST)},
    {"autocorrelation", SPREAD},
    {"cluster_shade", NEEDS(SUM) | NEEDS(SUM_2) | NEEDS(SUM_3)},
    {"cluster_prominence", NEEDS(SUM) | NEEDS(SUM_2) | NEEDS(SUM_3) | NEEDS(SUM_4)},
    {"inverse_difference", NEEDS(ID)},
    {"idn", NEEDS(IDN)},
    {"idmn", NEEDS(IDMN)},
    {"inverse_variance", NEEDS(INVERSE_VARIANCE)},
};

const char *be_texture_feature_name(size_t index) {
    return index < FEATURES ? TABLE[index].name : NULL;
}

be_status be_choose_features(be_texture_plan *plan) {
    plan->feature_count = 0;
    plan->needs = NEEDS(PAIRS);
    for (const char *list = plan->options.features ? plan->options.features : "haralick";; list++) {
        be_text name = be_text_trim((be_text){list, strcspn(list, ",")});
        size_t first = 0, end = be_text_is(name, "all")        ? FEATURES
                                : be_text_is(name, "haralick") ? HARALICK_COUNT
                                                               : 0;
        for (size_t i = 0; i < FEATURES; i++)
            if (be_text_is(name, TABLE[i].name))
                end = (first = i) + 1;
        if (end == 0 || plan->feature_count + end - first > BE_MAX_TEXTURE_FEATURES)
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "--features takes up to %d of those that --help lists, not '%.*s'",
                           BE_MAX_TEXTURE_FEATURES, BE_QUOTE(name));
        for (; first < end; first++)
            plan->needs |= TABLE[plan->features[plan->feature_count++] = first].needs;
        if (!*(list += strcspn(list, ",")))
            break;
    }
    plan->needs &= plan->options.directed ? UINT32_MAX : ~DIRECTED;
    plan->options.features = NULL;
    return BE_OK;
}

double be_statistic_term(be_statistic statistic, size_t code, size_t levels) {
    double value = (double)code, scaled = value / (double)levels;
    switch (statistic) {
    case BE_PAIRS:
        return 1;
    case BE_SUM_2:
    case BE_GAP_2:
    case BE_FIRST_2:
    case BE_SECOND_2:
        return value * value;
    case BE_SUM_3:
        return value * value * value;
    case BE_SUM_4:
        return value * value * value * value;
    case BE_IDM:
        return 1 / (1 + value * value);
    case BE_IDMN:
        return 1 / (1 + scaled * scaled);
    case BE_ID:
        return 1 / (1 + value);
    case BE_IDN:
        return 1 / (1 + scaled);
    case BE_INVERSE_VARIANCE:
        return code > 0 ? 1 / (value * value) : 0;
    default:
        return value;
    }
}

typedef struct windows {
    be_statistics of;
    double shares[BE_WINDOWS_AT_ONCE]; /* 1 / pairs, or NaN. */
    double bits[BE_WINDOWS_AT_ONCE];   /* log2(2 pairs) */
    bool is_directed;
    double log_unit, origin, flat_correlation;
} windows;

#define AT(statistic) (self->of.values[BE_##statistic][i])
#define MEAN_OF(statistic) (AT(statistic) * self->of.units[BE_##statistic] * self->shares[i])
/* The pairs squared, times a variance. */
#define SCATTER(sum, squares) (AT(PAIRS) * AT(squares) - AT(sum) * AT(sum))

/* Rounding leaves a trace where there should be nothing, which roots and ratios would magnify. */
static inline double without_trace(double bits) {
    return bits < 2e-9 ? 0 : bits;
}

#define ENTROPY_OF(statistic) without_trace(self->bits[i] - MEAN_OF(statistic))

static inline double variance(const windows *self, size_t i) {
    double scatter = self->is_directed ? SCATTER(FIRST, FIRST_2)
                                       : (SCATTER(SUM, SUM_2) + AT(PAIRS) * AT(GAP_2)) / 4;
    return scatter * self->shares[i] * self->shares[i];
}

static inline double symmetric_correlation(const windows *self, size_t i) {
    double along = SCATTER(SUM, SUM_2), across = AT(PAIRS) * AT(GAP_2),
           ratio = (along - across) / (along + across);
    return (along + across > 0 ? ratio : self->flat_correlation) + 0 * self->shares[i];
}

static inline double directed_correlation(const windows *self, size_t i) {
    double second = AT(SUM) - AT(FIRST),
           spread = SCATTER(FIRST, FIRST_2) * (AT(PAIRS) * AT(SECOND_2) - second * second);
    double shared = AT(PAIRS) * (AT(SUM_2) - AT(GAP_2)) / 4 - AT(FIRST) * second;
    return (spread > 0 ? shared / sqrt(spread) : self->flat_correlation) + 0 * self->shares[i];
}

static inline double information(const windows *self, size_t i, bool is_first_measure) {
    double first = ENTROPY_OF(FIRST_LOG),
           second = self->is_directed ? ENTROPY_OF(SECOND_LOG) : first;
    double shared = without_trace(first + second - ENTROPY_OF(JOINT_LOG));
    if (!is_first_measure)
        return sqrt(-expm1(-2 * shared));
    return shared == 0 ? 0 : -shared / (first > second ? first : second);
}

static inline double central_moment(const windows *self, size_t i, bool is_fourth) {
    double mean = AT(SUM) / AT(PAIRS), square = AT(SUM_2) / AT(PAIRS), cube = AT(SUM_3) / AT(PAIRS);
    return is_fourth
               ? AT(SUM_4) / AT(PAIRS) - mean * (4 * cube - mean * (6 * square - 3 * mean * mean))
               : cube - mean * (3 * square - 2 * mean * mean);
}

/* A loop for each, so that the compiler can make vectors of it. */
#define EACH(value)                                                                                \
    for (size_t i = 0; i < self->of.count; i++)                                                    \
        found[i] = (float)(value);                                                                 \
    break

static void compute(const windows *restrict self, size_t feature, float *restrict found) {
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

void be_compute_features(const be_texture_plan *plan, const be_statistics *statistics,
                         float *features) {
    windows self;
    self.of = *statistics;
    self.is_directed = plan->options.directed;
    self.log_unit = plan->options.natural_log ? M_LN2 : 1;
    self.origin = plan->options.levels_from_one;
    self.flat_correlation = plan->options.flat_correlation;
    const double *pairs = statistics->values[BE_PAIRS];
    for (size_t i = 0; i < statistics->count; i++)
        self.shares[i] = 1 / (pairs[i] > 0 ? pairs[i] : NAN);
    bool has_logs = plan->needs & (NEEDS(SUM_LOG) | NEEDS(GAP_LOG) | NEEDS(JOINT_LOG));
    double counted = -1, bits = 0;
    for (size_t i = 0; has_logs && i < statistics->count; i++) {
        if (pairs[i] != counted)
            bits = log2(2 * (counted = pairs[i]));
        self.bits[i] = bits;
    }
    for (size_t f = 0; f < plan->feature_count; f++)
        compute(&self, plan->features[f], features + f * BE_WINDOWS_AT_ONCE);
}
