/* Matrix factorisation by stochastic gradient descent, on strata: a rating touches one user's row
 * and one item's, and is predicted by their dot product.
 *
 *     mf TRAIN TEST [--rank 64] [--lambda 0.1] [--epochs 30] [--mode relaxed] ... */
#include <besteffort/main.h>

#include <math.h>

enum { USERS, ITEMS };

static size_t rank = 64;
static double lambda = 0.1; /* The weight of the factors' squares, for ratings of five stars. */
static const be_parameter PARAMETERS[] = {
    {"rank", &rank, NULL, 1, 4096}, {"lambda", NULL, &lambda, 0, 1000}, {0}};

static be_ratings *train, *test;
static double mean, scale; /* The scale is 1 for stars, so that other ratings train alike. */

static be_status initialize(const be_view *view) {
    /* Every prediction starts near the mean, which is also the best guess for an unseen user. */
    double level = sqrt(fabs(mean) / (double)rank), radius = 0.2 * sqrt(scale / (double)rank);
    be_randomize_table(view, USERS, level, radius);
    be_randomize_table(view, ITEMS, copysign(level, mean), radius);
    return BE_OK;
}

static be_status descend(const be_view *view, be_span *span) {
    float rate = span->rate / (float)scale, keep = 1 - span->rate * (float)lambda;
    float small_error = 0.1F * (float)scale, large_error = 4 * (float)scale;
    float prediction = be_span_first_product(view, span);
    for (size_t i = 0; i < span->count; i++) {
        float error = span->cells[i].value - prediction;
        /* An outlier must not wreck its rows. */
        if (__builtin_expect(fabsf(error) > large_error, 0))
            error = copysignf(large_error, error);
        span->settled[i] = fabsf(error) < small_error; /* For --drop-settled. */
        prediction = be_span_step(view, span, i, keep, rate * error);
    }
    return BE_OK;
}

static be_status add_squared_errors(size_t first, size_t end, double *sum, void *user) {
    const be_view *view = be_run_view(user);
    for (const be_cell *rating = test->cells + first; rating < test->cells + end; rating++)
        *sum += pow(rating->value - be_vector_dot(be_row(view, USERS, rating->rows[USERS]),
                                                  be_row(view, ITEMS, rating->rows[ITEMS]), rank),
                    2);
    return BE_OK;
}

static be_status measure_rmse(be_run *run, void *user, double *rmse) {
    (void)user;
    BE_TRY(be_parallel_reduce(be_run_team(run), test->count, 1, add_squared_errors, run, rmse));
    *rmse = sqrt(*rmse / (double)test->count);
    return BE_OK;
}

static be_status describe(char **files, be_algorithm *mf) {
    BE_TRY(be_ratings_read(files[0], &train));
    BE_TRY(be_ratings_read(files[1], &test));
    for (const be_cell *rating = train->cells; rating < train->cells + train->count; rating++) {
        mean += rating->value;
        scale += (double)rating->value * rating->value;
    }
    mean /= (double)train->count;
    scale = scale > 0 ? sqrt(scale / (double)train->count) / 3.7 : 1;
    static char digests[160];
    snprintf(digests, sizeof digests, "%s\nfor TEST, %s", train->digest, test->digest);
    *mf = (be_algorithm){.settings = digests,
                         .items = train->count,
                         .cells = train->cells,
                         .initialize = initialize,
                         .loop = descend,
                         .anneals = true,
                         .evaluate = measure_rmse,
                         .quality_name = "rmse",
                         .lower_is_better = true,
                         .default_epochs = 30,
                         .default_rate = 0.04};
    for (size_t t = USERS; t <= ITEMS; t++) {
        mf->tables[t].rows = train->rows[t] > test->rows[t] ? train->rows[t] : test->rows[t];
        mf->tables[t].columns = rank;
    }
    return BE_OK;
}

static void print_factors(be_run *run) {
    for (size_t table = USERS; table <= ITEMS; table++) {
        for (size_t row = 0; row < be_run_view(run)->tables[table].end_row; row++) {
            printf("%s\t%zu", table == USERS ? "user" : "item", row);
            be_print_row(run, table, row, '\t');
        }
    }
}

static const char HELP[] =
    "Factorises rows of user, item and rating, and prints each user's and item's factors.\n"
    "--lambda weighs their squares.";

int main(int argc, char **argv) {
    return be_main(
        &(be_program){"mf", "TRAIN TEST", describe, print_factors, HELP, PARAMETERS, NULL}, argc,
        argv);
}
