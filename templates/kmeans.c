/* Lloyd's k-means, which stops looking at points that have settled in their cluster.
 *
 *     kmeans DATA.libsvm K [--mode relaxed --mitigate atomic-write] [--drop-settled 0] ...
 *     kmeans DATA.libsvm K --study FOLDER [--drop-settled 0,1,3] ...
 *
 * A part is one cluster. A point that changes cluster moves itself from one running sum to another,
 * so a dropped point goes on counting where it is. Each point's cluster goes to standard output. */
#include <besteffort/besteffort.h>

#include <stdio.h>
#include <stdlib.h>

enum { CENTRES, SUMS }; /* Tables. A row of SUMS ends with the cluster's size. */

typedef struct kmeans {
    be_dataset *data;
    be_study *study; /* With --study FOLDER or --tune. */
    size_t clusters;
} kmeans;
typedef struct point {
    uint32_t cluster, is_placed;
} point; /* An item's state. */
typedef struct move {
    uint32_t rows[2], count;
    float values[];
} move; /* To rows[0], from rows[1]. */

static be_status initialize(const be_view *view) {
    const kmeans *self = view->user;
    for (size_t row = view->first_part; row < view->end_part; row++) {
        be_random random = be_random_stream(view->seed, row);
        size_t stride = self->data->samples / self->clusters; /* So that no two pick one point. */
        be_dataset_sample(self->data, row * stride + be_random_below(&random, stride),
                          be_row(view, CENTRES, row));
    }
    return BE_OK;
}

static be_status measure(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_dataset *data = ((kmeans *)view->user)->data;
    for (size_t i = 0; i < count; i++) {
        float *values = ((move *)iterations[i]->data)->values, *distances = iterations[i]->partials;
        be_dataset_sample(data, iterations[i]->item, values);
        values[data->features] = 1;
        for (size_t row = view->first_part; row < view->end_part;
             row++) /* No iteration writes it. */
            distances[row] =
                be_vector_squared_distance(be_row(view, CENTRES, row), values, data->features);
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const float *distances = iteration->partials;
    point *state = iteration->item_state, was = *state;
    for (uint32_t row = 0; row < view->parts; row++)
        if (distances[row] < distances[state->cluster])
            state->cluster = row;
    state->is_placed = 1;
    iteration->settled = was.is_placed && state->cluster == was.cluster;
    *(move *)iteration->data = (move){{state->cluster, was.cluster}, 1 + was.is_placed};
    be_will_write(iteration, ((move *)iteration->data)->rows, 1 + was.is_placed);
    return BE_OK;
}

static be_status move_points(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const move *step = iterations[i]->data;
        for (size_t end = 0; end < step->count; end++) {
            if (be_owns_row(view, SUMS, step->rows[end])) {
                be_vector_add(be_write_begin(view, SUMS, step->rows[end]), end == 0 ? 1 : -1,
                              step->values, view->tables[SUMS].columns);
                be_write_end(view, SUMS, step->rows[end]);
            }
        }
    }
    return BE_OK;
}

static be_status recentre(const be_view *view) {
    size_t features = view->tables[CENTRES].columns;
    for (size_t row = view->first_part; row < view->end_part; row++) {
        const float *sum = be_row(view, SUMS, row);
        for (size_t i = 0; i < features && sum[features] >= 1; i++)
            be_row(view, CENTRES, row)[i] = sum[i] / sum[features];
    }
    return BE_OK;
}

/* The mean squared distance of a point from its centre. */
static be_status measure_loss(be_run *run, void *user, double *loss) {
    const kmeans *self = user;
    size_t features = self->data->features;
    float *centres = calloc((self->clusters + 1) * features, sizeof *centres);
    if (!centres)
        return be_fail(BE_ERROR_MEMORY, "out of memory");
    float *values = centres + self->clusters * features;
    be_status status = be_run_read_table(run, CENTRES, centres);
    const point *points = be_run_item_states(run);
    *loss = 0;
    for (size_t item = 0; item < self->data->samples; item++) {
        be_dataset_sample(self->data, item, values);
        *loss += be_vector_squared_distance(centres + points[item].cluster * features, values,
                                            features) /
                 (double)self->data->samples;
    }
    free(centres);
    return status;
}

static bool nothing_moved(const be_progress *progress, void *user) {
    (void)user;
    return progress->epoch_writes == 0;
}

static be_status cluster(kmeans *self, be_run **run, int argc, char **argv) {
    be_options options;
    be_options_init(&options, sizeof options);
    options.drop_settled = 3;
    BE_TRY(be_study_parse(&argc, argv, &self->study));
    BE_TRY(be_options_parse(&options, &argc, argv));
    if (argc != 3)
        return be_fail(BE_ERROR_ARGUMENT, "usage: kmeans DATA.libsvm K [--OPTION VALUE]...");
    BE_TRY(be_dataset_read(argv[1], &self->data));
    size_t k = self->clusters = strtoul(argv[2], NULL, 10), features = self->data->features;
    if (k < 1 || k > self->data->samples)
        return be_fail(BE_ERROR_ARGUMENT, "K must be from 1 to the number of points");
    be_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "kmeans",
        .user = self,
        .settings = self->data->digest,
        .items = self->data->samples,
        .in_order = true,
        .item_state_size = sizeof(point),
        .tables = {{k, features, BE_SPLIT_ROWS, 1}, {k, features + 1, BE_SPLIT_ROWS, 1}},
        .data_size = sizeof(move) + (features + 1) * sizeof(float),
        .partial_size = sizeof(float),
        .initialize = initialize,
        .read = measure,
        .decide = decide,
        .write = move_points,
        .end_epoch = recentre,
        .evaluate = measure_loss,
        .quality_name = "loss",
        .lower_is_better = true,
        .converged = nothing_moved,
        .default_epochs = 300,
        .default_batch = 128};
    if (self->study)
        return be_study_run(self->study,
                            &(be_subject){sizeof(be_subject), .algorithm = &algorithm});
    BE_TRY(be_run_create(&algorithm, &options, run));
    BE_TRY(be_run_converge(*run));
    if (be_rank() > 0) /* With --backend mpi, one rank answers for all. */
        return BE_OK;
    for (size_t item = 0; item < self->data->samples; item++)
        printf("%u\n", ((const point *)be_run_item_states(*run))[item].cluster);
    fprintf(stderr, "%s\n", be_run_summary(*run));
    return BE_OK;
}

int main(int argc, char **argv) {
    kmeans self = {0};
    be_run *run = NULL;
    be_status status = cluster(&self, &run, argc, argv);
    if (status != BE_OK)
        fprintf(stderr, "kmeans: %s\n", be_last_error());
    else if (self.study)
        puts(be_study_conclusion(self.study));
    be_study_destroy(self.study);
    be_run_destroy(run);
    be_dataset_destroy(self.data);
    return status == BE_OK ? 0 : 1;
}
