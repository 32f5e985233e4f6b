/* A learnt distance: |Omega (x - w)|^2, between scaled rows. Omega is a diagonal, one matrix, or a
 * matrix for the class of w. The squares of each Omega sum to the number of features. */
#ifndef BE_GLVQ_METRIC_H
#define BE_GLVQ_METRIC_H

#include "kernels/nearest.h"

#include <besteffort/glvq.h>

typedef struct be_metric {
    be_relevance kind;
    size_t features, classes;
    size_t rank;     /* The dimensions of a projected row. */
    size_t matrices; /* 0 for the Euclidean distance. */
    be_matrix rows;  /* Of one matrix after another. A diagonal is a single row. */
} be_metric;

static inline size_t be_metric_rows(be_relevance kind, size_t classes, size_t rank) {
    return kind == BE_RELEVANCE_DIAGONAL ? 1 : kind == BE_RELEVANCE_LOCAL ? classes * rank : rank;
}

/* Whether Omega sees so few directions that the classes may overlap in them. */
static inline bool be_is_low_rank(size_t rank, size_t features) {
    return rank < features && rank <= 32;
}

/* Sets the shape, and allocates the rows. `rank` counts only for matrices. */
be_status be_metric_create(be_metric *metric, be_relevance kind, size_t features, size_t classes,
                           size_t rank);
/* Starts as near to the Euclidean distance between these scaled samples as the rank allows. */
be_status be_metric_start(be_metric *metric, const be_matrix *samples);

/* Fills in the variance of each of the first columns. */
be_status be_measure_variances(const be_matrix *samples, size_t features, float *variances);

/* Which matrix serves a class, and that matrix's rows. */
static inline size_t be_metric_index(const be_metric *metric, size_t label) {
    return metric->kind == BE_RELEVANCE_LOCAL ? label : 0;
}

static inline be_matrix be_metric_matrix(const be_metric *metric, size_t index) {
    be_matrix matrix = metric->rows;
    matrix.rows = metric->kind == BE_RELEVANCE_DIAGONAL ? 1 : metric->rank;
    matrix.values += index * matrix.rows * matrix.stride;
    return matrix;
}

void be_metric_normalize(const be_metric *metric);

/* The floats from one projected row to the next. */
static inline size_t be_projected_stride(const be_metric *metric) {
    return be_tile_stride(metric->rank);
}

/* Projects scaled rows by a class's Omega. Not for the Euclidean distance. */
void be_metric_project(const be_metric *metric, size_t label, const be_matrix *rows,
                       float *projected);
/* Projects each prototype by its own class's. */
void be_metric_project_prototypes(const be_metric *metric, const uint32_t *class_starts,
                                  const be_matrix *prototypes, float *projected);

/* The nearest prototypes of up to BE_SIDE_BY_SIDE samples. Each array has a column for each. */
typedef struct be_metric_search {
    float *samples;   /* A row for each feature. */
    float *projected; /* `rank` rows for each matrix. */
    float *distances; /* A row for each class. */
    uint32_t *places; /* Likewise: which of the class's prototypes that is. */
} be_metric_search;

/* The floats that a search takes, and its arrays within them. */
size_t be_metric_search_size(const be_metric *metric);
be_metric_search be_metric_search_in(const be_metric *metric, float *memory);
void be_metric_find_nearest(const be_metric *metric, const uint32_t *class_starts,
                            float *prototypes, const float *const *samples, size_t count,
                            const be_metric_search *search);

#endif
