#ifndef BE_STUDY_STATISTICS_H
#define BE_STUDY_STATISTICS_H

#include <stddef.h>

/* Zero is an empty sample. One value that is NAN makes all that follows from it NAN. */
typedef struct be_sample {
    size_t count;
    double mean, squares, least, most;
} be_sample;

void be_sample_add(be_sample *sample, double value);

/* NAN where there are too few values. */
double be_sample_mean(const be_sample *sample);
double be_sample_variance(const be_sample *sample);
/* Half the width of the mean's 95% confidence interval, by Student's t. */
double be_sample_margin(const be_sample *sample);

/* Sorts the values. */
double be_median(double *values, size_t count);

#endif
