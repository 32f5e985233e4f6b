/* Unsupervised iterative re-ranking (Pisani et al.): initialise, and then T times update the
 * distances, make them symmetric, and sort each list again. docs/reranking.md has the formulas. */
#ifndef BESTEFFORT_RERANK_H
#define BESTEFFORT_RERANK_H

#include <besteffort/device.h>
#include <besteffort/samples.h>
#include <besteffort/team.h>

/* The items' names and classes; either may be missing. Owned by the library. */
typedef struct be_collection {
    size_t items;
    const char *const *names;
    const uint32_t *classes;
} be_collection;

/* `names` has one on each line. `classes` has `name:class` lines in any order, or labels in the
 * items' order as text, .npy or IDX. Either path may be NULL. */
BE_API be_status be_collection_read(const char *names, const char *classes,
                                    be_collection **collection);
BE_API void be_collection_destroy(be_collection *collection);

typedef enum be_input_kind {
    BE_INPUT_AUTO, /* Only for reading a file. */
    BE_INPUT_DISTANCES,
    BE_INPUT_SIMILARITIES,
    BE_INPUT_LISTS,
    BE_INPUT_FEATURES
} be_input_kind;

/* To describe an input of your own, set `size` to sizeof(be_rerank_input). */
typedef struct be_rerank_input {
    size_t size;
    be_input_kind kind;
    const char *name; /* For messages. */
    size_t items, columns;
    const float *values;   /* A row for each item, but for lists. */
    const uint32_t *lists; /* Each starts with its own item. */
    /* In place of `values` for a matrix, so that it need not be in memory: fills in some rows. */
    be_status (*read_rows)(void *user, be_team *team, size_t first, size_t count, float *rows);
    void *user;
} be_rerank_input;

/* Reads numbers in text, CSV, .npy or IDX; or lists of names, if `collection`, which may be NULL,
 * has them. `table` gives the path, and how to take a table's columns. */
BE_API be_status be_rerank_input_read(const be_samples_recipe *table, be_input_kind kind,
                                      const be_collection *collection, be_team *team,
                                      be_rerank_input **input);
/* Takes the `values` of `given` as be_rerank_input_read takes a file's numbers: it tells their kind
 * if that is BE_INPUT_AUTO, and they may be lists. They and the name must outlive the input. */
BE_API be_status be_rerank_input_create(const be_rerank_input *given, be_team *team,
                                        be_rerank_input **input);
/* Only for an input that the library made. */
BE_API void be_rerank_input_destroy(be_rerank_input *input);

typedef enum be_rerank_method {
    BE_RERANK_RLSIM,
    BE_RERANK_CONTEXTUAL,
    BE_RERANK_SPACES,
    BE_RERANK_NONE,
    BE_RERANK_OWN, /* With be_rerank_options.update. */
    BE_RERANK_LHRR,
    BE_RERANK_RECIPROCAL
} be_rerank_method;

typedef enum be_list_measure {
    BE_MEASURE_INTERSECTION,
    BE_MEASURE_JACCARD,
    BE_MEASURE_JACCARD_K,
    BE_MEASURE_RBO,
    BE_MEASURE_SPEARMAN,
    BE_MEASURE_KENDALL,
    BE_MEASURE_WEIGHTED_KENDALL,
    BE_MEASURE_GOODMAN
} be_list_measure;

typedef enum be_metric { BE_METRIC_EUCLIDEAN, BE_METRIC_COSINE } be_metric;

typedef enum be_rerank_step {
    BE_STEP_INITIALIZE, /* Always on the CPU. */
    BE_STEP_UPDATE,
    BE_STEP_NORMALIZE,
    BE_STEP_SORT,
    BE_STEP_COUNT
} be_rerank_step;

/* Every item's list and distances, as they stand. */
typedef struct be_ranking be_ranking;

BE_API size_t be_ranking_items(const be_ranking *ranking);
BE_API size_t be_ranking_length(const be_ranking *ranking);
/* Nearest first, starting with the item itself. NULL if there is no such item. */
BE_API const uint32_t *be_ranking_list(const be_ranking *ranking, size_t item);
/* If `to` is not in the list, the largest distance that is. NAN if either is no item. */
BE_API float be_ranking_distance(const be_ranking *ranking, size_t from, size_t to);
/* Copies the first `length` of every list, and unless `distances` is NULL their distances. */
BE_API be_status be_ranking_copy(const be_ranking *ranking, size_t length, uint32_t *lists,
                                 float *distances);

/* An update step: gives a new distance, finite and not negative, for each position of the query's
 * list. Called from many threads at once. */
typedef be_status be_update_fn(const be_ranking *ranking, size_t iteration, size_t query,
                               float *distances, void *user);

/* Set `size` to sizeof(be_rerank_options). Zero is the default, which shrinks to fit short lists.
 */
typedef struct be_rerank_options {
    size_t size;
    be_rerank_method method;
    size_t top; /* Keep only each item's nearest, in memory that grows as items x top. */
    size_t iterations;
    size_t neighbors; /* Of the first iteration. RL-Sim and Contextual Spaces add one in each. */
    size_t lambda;    /* RL-Sim: the last position that is compared. */
    be_list_measure measure;
    size_t context;  /* Contextual: the side of a context image. */
    bool racy_votes; /* Contextual: let threads lose each other's votes. */
    be_metric metric;
    const uint32_t *classes; /* One for each item, below their number; for the measures. */

    be_device *device;
    unsigned cpu_steps; /* Bit 1 << step keeps that step on the CPU. */
    be_update_fn *update;
    void *user;

    /* k-reciprocal encoding, whose k1 is `neighbors`. */
    size_t expansion;      /* k2: how many items' vectors are averaged. */
    double jaccard_weight; /* 1 - lambda, at most 1. The rest goes to the original distance. */
} be_rerank_options;

/* Each from 0 to 1; NAN without classes. */
typedef struct be_retrieval_quality {
    double map, p20, bullseye;
} be_retrieval_quality;

typedef struct be_step_time {
    bool is_on_device;
    double compute_seconds, transfer_seconds;
} be_step_time;

/* Owned by the library; later versions may add fields. */
typedef struct be_reranking {
    const be_ranking *ranking;
    size_t iterations;
    be_retrieval_quality before, after;
    be_step_time steps[BE_STEP_COUNT];
    double startup_seconds; /* Of the device. */
} be_reranking;

/* Several inputs are fused. The result does not depend on the team, unless votes are racy. Work
 * that cannot fit in memory is refused before it starts. A note warns of any measure that fell. */
BE_API be_status be_rerank(const be_rerank_input *const *inputs, size_t count,
                           const be_rerank_options *options, be_team *team, be_reranking **result);
BE_API void be_reranking_destroy(be_reranking *result);

/* Each writes .npy or CSV, by the path's extension, or else numbers with spaces between them. Lists
 * are cut to `length` unless that is 0. Distances are a matrix; or, if lists do not hold every
 * item, in the order of the lists. */
BE_API be_status be_ranking_write_lists(const be_ranking *ranking, be_team *team, size_t length,
                                        const char *path);
BE_API be_status be_ranking_write_distances(const be_ranking *ranking, const char *path);

/* Writes an HTML page of some queries' lists, before and after: with no queries, those that changed
 * most. An item's thumbnail is the image of its name in the folder `images`, which may be NULL. */
BE_API be_status be_reranking_write_page(const be_reranking *result,
                                         const be_collection *collection, const char *images,
                                         const size_t *queries, size_t count, const char *path);

/* A fixed collection, made ready once to be ranked for any number of new items, the probes. */
typedef struct be_gallery be_gallery;

/* Does all the work that does not depend on a probe. Keeps nothing of its arguments. */
BE_API be_status be_gallery_create(const be_rerank_input *collection,
                                   const be_rerank_options *options, be_team *team,
                                   be_gallery **gallery);
BE_API void be_gallery_destroy(be_gallery *gallery);

/* Owned by the library; later versions may add fields. */
typedef struct be_probe_lists {
    size_t probes, items, length;
    const uint32_t *lists;  /* For each probe, `length` of the gallery's items, nearest first. */
    const float *distances; /* In the order of the lists. */
    be_retrieval_quality before, after;
} be_probe_lists;

/* `probes` has a row in `values` for each: features, if the gallery was made from features; or a
 * distance to each item; or a similarity, if it was made from similarities. Any other width is an
 * error. `classes`, which may be NULL, has one for each probe, numbered as the gallery's are; the
 * measures leave out a probe whose class no item has. A list depends neither on the other probes
 * nor on the team. The gallery is only read, so threads may share it. */
BE_API be_status be_gallery_rank(const be_gallery *gallery, const be_rerank_input *probes,
                                 const uint32_t *classes, be_team *team, be_probe_lists **result);
BE_API void be_probe_lists_destroy(be_probe_lists *result);

/* Reads probes for an `input` that be_rerank_input_read made, and tells their kind by their width.
 * Named columns are matched with its features, or with the names in `collection`, which may be
 * NULL. Free the probes with be_rerank_input_destroy. */
BE_API be_status be_probes_read(const be_samples_recipe *table, const be_rerank_input *input,
                                const be_collection *collection, be_rerank_input **probes);
/* Reads a class for each of the `probes` that be_probes_read made, in any form that
 * be_collection_read takes, and numbers them as `collection`, which that function made, does. They
 * are matched by name where the probes' rows have names. */
BE_API be_status be_probe_classes_read(const char *path, const be_rerank_input *probes,
                                       const be_collection *collection, be_collection **result);

/* As be_ranking_write_lists and be_ranking_write_distances do. */
BE_API be_status be_probe_lists_write(const be_probe_lists *result, be_team *team, size_t length,
                                      const char *path);
BE_API be_status be_probe_lists_write_distances(const be_probe_lists *result, const char *path);

#endif
