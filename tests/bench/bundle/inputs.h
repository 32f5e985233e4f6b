/* Seeded inputs for the survey, written in the working folder. */
#ifndef BE_BENCH_BUNDLE_INPUTS_H
#define BE_BENCH_BUNDLE_INPUTS_H

#include <stddef.h>

void write_image(const char *path, size_t side, size_t channels);
/* Rows around 16 centres, as .npy; labels.txt names each row's centre. */
void write_features(const char *path, size_t rows, size_t columns);
/* One text as documents.jsonl with links.tsv, as sentences.txt, as points.svm and as ratings.tsv.
 */
void write_documents(size_t count);

#endif
