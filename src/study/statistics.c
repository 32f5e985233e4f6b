#include "study/statistics.h"

#include <math.h>
#include <stdlib.h>

void be_sample_add(be_sample *sample, double value) {
    double change = value - sample->mean;
    sample->least = sample->count > 0 ? fmin(sample->least, value) : value;
    sample->most = sample->count > 0 ? fmax(sample->most, value) : value;
    sample->mean += change / (double)++sample->count;
    sample->squares += change * (value - sample->mean);
}

double be_sample_mean(const be_sample *sample) {
    return sample->count > 0 ? sample->mean : NAN;
}

double be_sample_variance(const be_sample *sample) {
    return sample->count > 1 ? sample->squares / (double)(sample->count - 1) : NAN;
}

/* Past the table, a series in 1 / freedom is good to three decimals. */
static double student_quantile(size_t freedom) {
    static const double TABLE[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    if (freedom < sizeof TABLE / sizeof *TABLE)
        return TABLE[freedom];
    double inverse = 1 / (double)freedom;
    return 1.95996 + inverse * (2.37227 + inverse * (2.82250 + inverse * 2.55585));
}

double be_sample_margin(const be_sample *sample) {
    if (sample->count < 2)
        return NAN;
    return student_quantile(sample->count - 1) *
           sqrt(be_sample_variance(sample) / (double)sample->count);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double be_median(double *values, size_t count) {
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
