/* Randomised subspace iteration (Halko, Martinsson and Tropp), with Cholesky QR. A cosine does not
 * change under rotation, so the singular vectors themselves are never needed. */
#include "ssi/lsa.h"

#include <string.h>

enum { MOST_DOCUMENTS = 16384, MOST_RANK = 400, POWER_STEPS = 2, ROWS_AT_ONCE = 64 };
/* A column that keeps less than this share of its square depends on the earlier ones. */
static const double LEAST_PIVOT = 1e-4;

typedef struct solver {
    const be_kernels *kernels;
    size_t rank, columns;
    be_matrix left, right; /* A row for each document of the sample, and for each word. */
    be_sparse_op *ops;
    float *gram, *inverse, *tile;
    double *factor;
} solver;

static be_matrix rows_of(const be_matrix *matrix, size_t first) {
    return (be_matrix){matrix->values + first * matrix->stride,
                       be_min(ROWS_AT_ONCE, matrix->rows - first), matrix->columns, matrix->stride};
}

static void find_gram(const solver *self, const be_matrix *matrix) {
    const float *columns[MOST_RANK];
    memset(self->gram, 0, self->columns * self->columns * sizeof *self->gram);
    for (size_t first = 0; first < matrix->rows; first += ROWS_AT_ONCE) {
        be_matrix block = rows_of(matrix, first);
        for (size_t column = 0; column < self->rank; column++) {
            columns[column] = self->tile + column * ROWS_AT_ONCE;
            for (size_t row = 0; row < block.rows; row++)
                self->tile[column * ROWS_AT_ONCE + row] = block.values[row * block.stride + column];
        }
        self->kernels->combine(&block, columns, self->rank, self->gram);
    }
}

/* gram = L L', where the rows of dependent columns are left at zero. */
static void factorize(const solver *self) {
    size_t rank = self->rank;
    for (size_t i = 0; i < rank; i++) {
        double *row = self->factor + i * rank;
        for (size_t j = 0; j <= i; j++) {
            const double *earlier = self->factor + j * rank;
            double whole = self->gram[i * self->columns + j], rest = whole;
            for (size_t k = 0; k < j; k++)
                rest -= row[k] * earlier[k];
            if (j < i)
                row[j] = earlier[j] > 0 ? rest / earlier[j] : 0;
            else
                row[j] = rest > LEAST_PIVOT * whole ? sqrt(rest) : 0;
        }
    }
}

/* Each row of `inverse` is a column of the inverse of L. */
static void invert(const solver *self) {
    size_t rank = self->rank;
    for (size_t i = 0; i < rank; i++) {
        float *solution = self->inverse + i * self->columns;
        for (size_t j = i; j < rank; j++) {
            const double *row = self->factor + j * rank;
            double rest = j == i;
            for (size_t k = i; k < j; k++)
                rest -= row[k] * solution[k];
            solution[j] = row[j] > 0 ? (float)(rest / row[j]) : 0;
        }
    }
}

static void orthonormalize(const solver *self, const be_matrix *matrix) {
    find_gram(self, matrix);
    factorize(self);
    invert(self);
    be_matrix inverse = {self->inverse, self->rank, self->columns, self->columns};
    for (size_t first = 0; first < matrix->rows; first += ROWS_AT_ONCE) {
        be_matrix block = rows_of(matrix, first);
        const float *rows[ROWS_AT_ONCE];
        size_t bytes = block.rows * block.stride * sizeof(float);
        memcpy(self->tile, block.values, bytes);
        memset(block.values, 0, bytes);
        for (size_t row = 0; row < block.rows; row++)
            rows[row] = self->tile + row * block.stride;
        self->kernels->combine(&inverse, rows, block.rows, block.values);
    }
}

static void clear(const be_matrix *matrix) {
    memset(matrix->values, 0, matrix->rows * matrix->stride * sizeof(float));
}

static be_status solve(solver *self, const be_ssi_task *task) {
    size_t columns = self->columns, sampled = self->left.rows;
    BE_TRY(BE_NEW(self->left.values, sampled * columns));
    BE_TRY(BE_NEW(self->right.values, self->right.rows * columns));
    BE_TRY(BE_NEW(self->ops, sampled));
    BE_TRY(BE_NEW(self->gram, columns * columns));
    BE_TRY(BE_NEW(self->inverse, columns * columns));
    BE_TRY(BE_NEW(self->tile, columns * ROWS_AT_ONCE));
    BE_TRY(BE_NEW(self->factor, self->rank * self->rank));
    be_random random = be_random_stream(BE_DEFAULT_SEED, 0);
    for (size_t i = 0; i < sampled; i++) {
        be_document words = be_vectors_get(&task->read, i * task->corpus->documents / sampled);
        float *row = self->left.values + i * columns;
        self->ops[i] = (be_sparse_op){words.words, words.weights, words.length, row, 1, 0};
        for (size_t column = 0; column < self->rank; column++)
            row[column] = (float)be_random_unit(&random) - 0.5F;
    }
    self->kernels->scatter(&self->right, self->ops, sampled);
    for (size_t step = 0; step < POWER_STEPS; step++) {
        clear(&self->left);
        self->kernels->gather(&self->right, self->ops, sampled);
        orthonormalize(self, &self->left);
        clear(&self->right);
        self->kernels->scatter(&self->right, self->ops, sampled);
    }
    orthonormalize(self, &self->right);
    return BE_OK;
}

be_status be_lsa_basis(const be_ssi_task *task, be_matrix *basis) {
    size_t sampled = be_min(task->corpus->documents, MOST_DOCUMENTS);
    size_t rank = be_min(be_min(task->dimensions, MOST_RANK), be_min(sampled, task->words));
    size_t columns = be_padded(rank);
    solver self = {.kernels = task->kernels,
                   .rank = rank,
                   .columns = columns,
                   .left = {NULL, sampled, columns, columns},
                   .right = {NULL, task->words, columns, columns}};
    be_status status = solve(&self, task);
    *basis = self.right;
    free(self.left.values);
    free(self.ops);
    free(self.gram);
    free(self.inverse);
    free(self.tile);
    free(self.factor);
    return status;
}
