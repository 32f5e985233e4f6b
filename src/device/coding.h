/* What a pair of levels (i, j) is reduced to for a statistic. OpenCL's compiler reads this too. */
#ifndef BE_DEVICE_CODING_H
#define BE_DEVICE_CODING_H

enum { BE_NO_LEVEL = 256 };

typedef enum be_coding { BE_OF_SUM, BE_OF_GAP, BE_OF_FIRST, BE_OF_SECOND, BE_OF_PAIR } be_coding;

#endif
