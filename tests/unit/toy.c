#include "toy.h"

#include <math.h>

enum { PART = 4 };

typedef struct step {
    uint32_t rows[2];
    float error, values[2][TOY_COLUMNS];
} step;

static void choose_rows(size_t item, uint32_t *rows) {
    rows[0] = (uint32_t)(item % TOY_ROWS);
    rows[1] = (uint32_t)((item + 1 + item / TOY_ROWS % (TOY_ROWS - 1)) % TOY_ROWS);
}

static float goal(const uint32_t *rows) {
    return sinf((float)(rows[0] + rows[1]));
}

static be_status initialize(const be_view *view) {
    const be_slice *table = &view->tables[0];
    for (size_t row = 0; row < TOY_ROWS; row++) {
        for (size_t c = 0; c < table->columns; c++) {
            be_random random = be_random_stream(view->seed, row * 100 + table->first_column + c);
            be_row(view, 0, row)[c] = (float)(be_random_unit(&random) - 0.5) / 2;
        }
    }
    return BE_OK;
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    (void)view;
    step *mine = iteration->data;
    choose_rows(iteration->item, mine->rows);
    mine->error = goal(mine->rows) + 0.1F * (float)be_random_unit(&iteration->random);
    return BE_OK;
}

static be_status read_rows(const be_view *view, be_iteration *const *iterations, size_t count) {
    size_t columns = view->tables[0].columns;
    for (size_t i = 0; i < count; i++) {
        step *mine = iterations[i]->data;
        for (size_t side = 0; side < 2; side++) {
            const float *row = be_read_begin(view, 0, mine->rows[side]);
            for (size_t c = 0; c < columns; c++)
                mine->values[side][c] = be_load(&row[c]);
            be_read_end(view, 0, mine->rows[side]);
        }
        for (size_t c = 0; c < columns; c += PART)
            ((float *)iterations[i]->partials)[view->first_part + c / PART] =
                be_vector_dot(mine->values[0] + c, mine->values[1] + c, be_min(PART, columns - c));
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    step *mine = iteration->data;
    for (size_t part = 0; part < view->parts; part++)
        mine->error -= ((float *)iteration->partials)[part];
    iteration->settled = fabsf(mine->error) < 0.04F;
    ++*(uint32_t *)iteration->item_state;
    be_will_write(iteration, mine->rows, 2);
    return BE_OK;
}

static be_status write_rows(const be_view *view, be_iteration *const *iterations, size_t count) {
    float rate = (float)view->rate / (1 + *(const float *)view->global);
    for (size_t i = 0; i < count; i++) {
        const step *mine = iterations[i]->data;
        for (size_t side = 0; side < 2; side++) {
            be_vector_add(be_write_begin(view, 0, mine->rows[side]), rate * mine->error,
                          mine->values[!side], view->tables[0].columns);
            be_write_end(view, 0, mine->rows[side]);
        }
    }
    return BE_OK;
}

static be_status add_errors(size_t first, size_t end, double *sum, void *user) {
    const float *weights = user;
    for (size_t item = first; item < end; item++) {
        uint32_t rows[2];
        choose_rows(item, rows);
        *sum +=
            fabsf(goal(rows) - be_vector_dot(weights + (size_t)rows[0] * TOY_COLUMNS,
                                             weights + (size_t)rows[1] * TOY_COLUMNS, TOY_COLUMNS));
    }
    return BE_OK;
}

static be_status evaluate(be_run *run, void *user, double *error) {
    (void)user;
    float weights[TOY_ROWS * TOY_COLUMNS];
    *(float *)be_run_global(run) += 0.1F;
    BE_TRY(be_run_read_table(run, 0, weights));
    return be_parallel_reduce(be_run_team(run), TOY_ITEMS, 1, add_errors, weights, error);
}

be_algorithm toy_algorithm(void) {
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "toy",
        .items = TOY_ITEMS,
        .epoch_length = TOY_EPOCH,
        .tables = {{TOY_ROWS, TOY_COLUMNS, BE_SPLIT_COLUMNS, PART}},
        .item_state_size = sizeof(uint32_t),
        .global_size = sizeof(float),
        .data_size = sizeof(step),
        .partial_size = sizeof(float),
        .initialize = initialize,
        .draw = draw,
        .read = read_rows,
        .decide = decide,
        .write = write_rows,
        .evaluate = evaluate,
        .quality_name = "error",
        .lower_is_better = true,
        .default_epochs = 6,
        .default_rate = 0.05,
    };
}

toy_result toy_train(const be_algorithm *algorithm, be_options options) {
    toy_result result;
    be_run *run;
    ASSERT_OK(be_run_create(algorithm, &options, &run));
    ASSERT_OK(be_run_converge(run));
    ASSERT_OK(be_run_read_table(run, 0, result.weights));
    memcpy(result.visits, be_run_item_states(run), sizeof result.visits);
    result.progress = *be_run_progress(run);
    be_run_destroy(run);
    return result;
}
