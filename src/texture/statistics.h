/* Every feature follows from a few *statistics*, which are sums over the pairs (i, j) or over the
 * cells of a histogram of them. A cell's weight w is its share of the pairs' count, so a pair puts
 * a half in each of its two cells of a symmetric matrix. OpenCL's compiler reads this too. */
#ifndef BE_TEXTURE_STATISTICS_H
#define BE_TEXTURE_STATISTICS_H

/* In order of the code that they are of: i + j, |i - j|, i, j, or the pair. */
typedef enum be_statistic {
    BE_PAIRS,
    BE_SUM,
    BE_SUM_2,
    BE_SUM_3,
    BE_SUM_4,
    BE_SUM_LOG, /* A _LOG is the sum of w log2(2w). */
    BE_GAP,
    BE_GAP_2,
    BE_IDM,
    BE_IDMN,
    BE_ID,
    BE_IDN,
    BE_INVERSE_VARIANCE,
    BE_GAP_LOG,
    BE_FIRST,
    BE_FIRST_2,
    BE_FIRST_LOG,
    BE_SECOND_2,
    BE_SECOND_LOG,
    BE_JOINT_LOG,
    BE_JOINT_2,    /* The sum of 2 w^2. */
    BE_JOINT_MOST, /* The greatest 2w. */
    BE_STATISTICS
} be_statistic;

#ifdef __OPENCL_C_VERSION__
enum { BE_WINDOWS_AT_ONCE = 1 };
typedef double be_statistic_values[BE_WINDOWS_AT_ONCE];
#else
#include <stddef.h>

enum { BE_WINDOWS_AT_ONCE = 256 };
typedef const double *be_statistic_values;
#endif

/* Some windows' statistics; each is its array times its unit. */
typedef struct be_statistics {
    be_statistic_values values[BE_STATISTICS];
    double units[BE_STATISTICS];
    size_t count;
} be_statistics;

#endif
