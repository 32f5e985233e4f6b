/* Choosing features, and working them out for a run of windows. */
#include "stream/lines.h"
#include "texture/formulas.h"
#include "texture/texture.h"

#include <math.h>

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
            plan->needs |= TABLE[plan->features[plan->feature_count++] = (uint32_t)first].needs;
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

void be_compute_features(const be_texture_plan *plan, const be_statistics *statistics,
                         float *features) {
    be_windows self;
    self.of = *statistics;
    self.is_directed = plan->options.directed;
    self.log_unit = plan->options.natural_log ? M_LN2 : 1;
    self.origin = plan->options.levels_from_one;
    self.flat_correlation = plan->options.flat_correlation;
    const double *pairs = statistics->values[BE_PAIRS];
    for (size_t i = 0; i < statistics->count; i++)
        self.shares[i] = 1 / pairs[i];
    bool has_logs = plan->needs & (NEEDS(SUM_LOG) | NEEDS(GAP_LOG) | NEEDS(JOINT_LOG));
    double counted = -1, bits = 0;
    for (size_t i = 0; has_logs && i < statistics->count; i++) {
        if (pairs[i] != counted)
            bits = log2(2 * (counted = pairs[i]));
        self.bits[i] = bits;
    }
    for (size_t f = 0; f < plan->feature_count; f++)
        be_apply_formula(&self, plan->features[f], features + f * BE_WINDOWS_AT_ONCE);
}
