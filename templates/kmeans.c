/* Lloyd's k-means in lanes, which stops looking at points that have settled in their cluster.
 *
 *     kmeans DATA.libsvm K [--drop-settled 0] [--epochs 300] [--study FOLDER] ...
 *
 * A point that changes cluster moves itself from one running sum to another, so a dropped point
 * goes on counting where it is. Each point's cluster goes to standard output. */
#include <besteffort/main.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A column of SCORES is a centre's negative and then half its squared length, so that the nearest
 * centre has the least product with a point. A row of SUMS ends with the cluster's size. */
enum { SCORES, SUMS };
enum { TILE = 96 }; /* The points that are scored at once. */

static be_dataset *data;
static size_t clusters, width; /* The second is padded for the kernels. */

static void add_point(const be_view *view, size_t cluster, size_t point, float sign) {
    be_dataset_add_sample(data, point, sign, be_row(view, SUMS, cluster));
    be_row(view, SUMS, cluster)[data->features] += sign;
}

/* An empty cluster keeps its centre. */
static be_status move_centres(const be_view *view) {
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        const float *sum = be_row(view, SUMS, cluster), size = sum[data->features];
        for (size_t f = 0; size > 0 && f < data->features; f++)
            be_row(view, SCORES, f)[cluster] = sum[f] * (-1 / size);
        if (size > 0)
            be_row(view, SCORES, data->features)[cluster] =
                be_vector_dot(sum, sum, data->features) / (2 * size * size);
    }
    return BE_OK;
}

static be_status initialize(const be_view *view) {
    size_t stride = data->samples / clusters; /* So that no two pick one point. */
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        be_random random = be_random_stream(view->seed, cluster);
        add_point(view, cluster, cluster * stride + be_random_below(&random, stride), 1);
    }
    BE_TRY(move_centres(view));
    for (size_t padding = clusters; padding < width; padding++)
        be_row(view, SCORES, data->features)[padding] = FLT_MAX;
    memset(be_row(view, SUMS, 0), 0, clusters * view->tables[SUMS].stride * sizeof(float));
    return BE_OK;
}

static be_status assign(const be_view *view, be_span *span) {
    uint32_t *homes = span->item_states; /* Each point's cluster plus one, or 0 if it has none. */
    for (size_t i = 0; i < span->count; i++) {
        size_t left = span->count - i;
        float *scores = (float *)view->scratch + i % TILE * width;
        if (i % TILE == 0)
            BE_TRY(be_batch_scores(view, SCORES, data, span->items + i, left < TILE ? left : TILE,
                                   scores));
        size_t point = span->items[i], nearest = be_vector_argmin(scores, width);
        span->settled[i] = homes[point] > 0 && scores[homes[point] - 1] <= scores[nearest];
        if (span->settled[i])
            continue;
        if (homes[point] > 0)
            add_point(view, homes[point] - 1, point, -1);
        add_point(view, nearest, point, 1);
        homes[point] = (uint32_t)nearest + 1;
    }
    return BE_OK;
}

/* The mean squared distance of a point from its centre, which follows from the sums. */
static be_status measure_loss(be_run *run, void *user, double *loss) {
    (void)user;
    double left = data->squares;
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        const float *sum = be_row(be_run_view(run), SUMS, cluster);
        left -= be_vector_dot(sum, sum, data->features) / fmax(sum[data->features], 1);
    }
    *loss = (left < 0 ? 0 : left) / (double)data->samples;
    return BE_OK;
}

static bool nothing_moved(const be_progress *progress, void *user) {
    (void)user;
    return progress->epoch_writes == 0;
}

static be_status describe(char **operands, be_algorithm *kmeans) {
    BE_TRY(be_dataset_read(operands[0], &data));
    BE_TRY(be_dataset_centre_if_dense(data));
    char *end;
    clusters = strtoul(operands[1], &end, 10);
    if (*end || clusters < 1 || clusters > data->samples)
        return be_fail(BE_ERROR_ARGUMENT, "K must be from 1 to the number of points");
    width = (clusters + BE_DENSE_UNIT - 1) / BE_DENSE_UNIT * BE_DENSE_UNIT;
    *kmeans =
        (be_algorithm){.settings = data->digest,
                       .items = data->samples,
                       .in_order = true,
                       .item_state_size = sizeof(uint32_t),
                       .tables = {{.rows = data->features + 1, .columns = width},
                                  {.rows = clusters, .columns = data->features + 1}},
                       .merges = {BE_MERGE_NONE, BE_MERGE_SUM},
                       .default_lanes = data->dense ? 32 : 8, /* Wide sums are slow to merge. */
                       .scratch_size = TILE * width * sizeof(float),
                       .initialize = initialize,
                       .loop = assign,
                       .end_epoch = move_centres,
                       .evaluate = measure_loss,
                       .quality_name = "loss",
                       .lower_is_better = true,
                       .converged = nothing_moved,
                       .default_epochs = 300};
    return BE_OK;
}

static void print_clusters(be_run *run) {
    const uint32_t *homes = be_run_item_states(run);
    float *scores = calloc(width, sizeof *scores);
    for (uint32_t point = 0; point < data->samples; point++) {
        if (homes[point] == 0) /* It was always dropped. */
            be_batch_scores(be_run_view(run), SCORES, data, &point, 1, scores);
        printf("%zu\n", homes[point] > 0 ? homes[point] - 1 : be_vector_argmin(scores, width));
    }
    free(scores);
    if (be_run_progress(run)->quality < 1e-5 * data->squares / (double)data->samples)
        fputs("kmeans: these clusters are too tight beside the data's spread for 32-bit products, "
              "so the "
              "loss and close calls are not to be trusted\n",
              stderr);
}

static const char HELP[] = "Prints each point's cluster, from 0.";

int main(int argc, char **argv) {
    be_options defaults;
    be_options_init(&defaults, sizeof defaults);
    defaults.drop_settled = 3;
    return be_main(
        &(be_program){"kmeans", "DATA.libsvm K", describe, print_clusters, HELP, NULL, &defaults},
        argc, argv);
}
