/* The five methods as plain serial loops, with the paper's insertion sort and default parameters.
 * It is the benchmark's baseline, and the tests' oracle.
 *
 *     textbook_rerank spaces|rlsim|contextual|lhrr|reciprocal ITEMS MATRIX.txt LISTS.txt
 *
 * Rows after the matrix are probes, whose lists are then written in place of the items'. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t n, *lists;
static float *a, *b;

static void sort_list(size_t *list, const float *row) {
    for (size_t p = 1; p < n; p++) {
        size_t item = list[p], q = p;
        for (; q > 0 && row[list[q - 1]] > row[item]; q--)
            list[q] = list[q - 1];
        list[q] = item;
    }
}

static void sort_lists(void) {
    for (size_t i = 0; i < n; i++) {
        size_t *list = lists + i * n;
        sort_list(list, a + i * n);
        for (size_t p = 1; list[0] != i; p++) {
            if (list[p] == i) {
                list[p] = list[0];
                list[0] = i;
            }
        }
    }
}

static void normalize(void) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            a[i * n + j] = i == j ? 0 : fminf(b[i * n + j], b[j * n + i]);
}

static void update_spaces(size_t k) {
    for (size_t i = 0; i < n; i++) {
        float *sums = memset(b + i * n, 0, n * sizeof *b);
        for (size_t r = 1; r <= k; r++)
            for (size_t l = 0; l < n; l++)
                sums[l] += (float)(k - r + 1) * a[lists[i * n + r] * n + l];
        for (size_t l = 0; l < n; l++) {
            float u = a[i * n + l] / (float)k, v = sums[l] / ((float)(k * (k + 1)) / 2);
            sums[l] = sqrtf(u * u + v * v);
        }
    }
}

static void update_rlsim(size_t k) {
    for (size_t i = 0; i < n; i++) {
        for (size_t p = 0; p < n; p++) {
            size_t j = lists[i * n + p], sum = 0;
            for (size_t x = 0; p <= 700 && x < k; x++)
                for (size_t y = 0; y < k; y++)
                    sum += lists[i * n + x] == lists[j * n + y] ? k - (x > y ? x : y) : 0;
            float s = (float)sum / ((float)(k * (k + 1)) / 2);
            b[i * n + j] = s > 0 ? 1 / (1 + s) : a[i * n + j] + (p <= 700 ? 1.0F : 2.0F);
        }
    }
}

enum { K = 7, L = 25 };

static void vote(size_t i, size_t r, double *w) {
    size_t j = lists[i * n + r], *rows = lists + i * n, *columns = lists + j * n;
    float most = 0, sum = 0;
    for (size_t y = 1; y < L; y++) {
        most = fmaxf(most, a[rows[1] * n + columns[y]]);
        sum += a[rows[1] * n + columns[y]];
    }
    int far[L][L];
    for (size_t x = 0; x < L; x++)
        for (size_t y = 0; y < L; y++)
            far[x][y] = most > 0 ? floorf(a[rows[x] * n + columns[y]] / most * 255) >
                                       floorf(sum / (L - 1) / most * 255)
                                 : a[rows[x] * n + columns[y]] > 0;
    for (size_t x = 1; x < L - 1; x++) {
        for (size_t y = 1; y < L - 1; y++) {
            int around = 0;
            for (size_t cell = 0; cell < 9; cell++)
                around += far[x - 1 + cell / 3][y - 1 + cell % 3];
            far[x][y] = around >= 4;
        }
    }
    for (size_t x = 0; x < L; x++) {
        for (size_t y = 0; y < L; y++) {
            if (far[x][y])
                continue;
            double v = (double)(K - r + 1) * floor(L * M_SQRT2) /
                       sqrt((double)((x + 1) * (x + 1) + (y + 1) * (y + 1)));
            w[rows[x] * n + columns[y]] += v;
            w[i * n + rows[x]] += v / 4;
            w[i * n + columns[y]] += v / 4;
            w[j * n + rows[x]] += v / 4;
            w[j * n + columns[y]] += v / 4;
        }
    }
}

static void update_contextual(size_t iteration) {
    double *w = calloc(n * n, sizeof *w);
    if (!w)
        exit(EXIT_FAILURE);
    float largest = iteration > 0 ? 2 : 0;
    for (size_t i = 0; iteration == 0 && i < n * n; i++)
        largest = fmaxf(largest, a[i]);
    for (size_t i = 0; i < n * K; i++)
        vote(i / K, i % K + 1, w);
    for (size_t i = 0; i < n * n; i++)
        b[i] = w[i] > 0 ? 2 / (float)(1 + w[i]) : 1 + a[i] / largest;
    free(w);
}

static double *zeros(size_t count) {
    double *values = calloc(count, sizeof *values);
    if (!values)
        exit(EXIT_FAILURE);
    return values;
}

static void normalize_ranks(void) {
    for (size_t i = 0; i < n * n; i++)
        b[i / n * n + lists[i]] = (float)(i % n);
    for (size_t i = 0; i < n * n; i++)
        a[i] = b[i] + b[i % n * n + i / n];
    sort_lists();
}

static int falling(const void *x, const void *y) {
    return (*(const double *)x < *(const double *)y) - (*(const double *)x > *(const double *)y);
}

static void update_lhrr(void) {
    enum { DEPTH = 18 };
    double *h = zeros(n * n), *confidence = zeros(n), *sorted = zeros(n);
    for (size_t i = 0; i < n; i++) {
        for (size_t x = 0; x + 1 < DEPTH; x++)
            for (size_t y = 0; y + 1 < DEPTH; y++)
                h[i * n + lists[lists[i * n + x] * n + y]] +=
                    (1 - log((double)x + 1) / log(DEPTH)) * (1 - log((double)y + 1) / log(DEPTH));
        qsort(memcpy(sorted, h + i * n, n * sizeof *h), n, sizeof *h, falling);
        for (size_t x = 0; x < DEPTH; x++)
            confidence[i] += sorted[x];
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t p = 1; p < n; p++) {
            size_t j = lists[i * n + p];
            double shared = 0, reaching = 0, cartesian = 0;
            for (size_t e = 0; e < n; e++) {
                shared += h[i * n + e] * h[j * n + e];
                reaching += h[j * n + e] * h[e * n + i];
                cartesian += confidence[e] * h[e * n + i] * h[e * n + j];
            }
            double w = shared * reaching * cartesian;
            a[i * n + j] = (float)(w > 0 ? 1 / (1 + pow(w, 0.25)) : 1 + (double)p / (double)n);
        }
    }
    free(h);
    free(confidence);
    free(sorted);
}

enum { K1 = 20, K2 = 6 };

static int are_reciprocal(size_t i, size_t j, size_t k) {
    int count = 0;
    for (size_t p = 0; p <= k; p++)
        count += (lists[i * n + p] == j) + (lists[j * n + p] == i);
    return count == 2;
}

/* `vector` comes with a 1 for each reciprocal neighbour. `own` is a probe's weight of itself. */
static void encode(double *vector, const float *row, float largest, double own) {
    double *joins = zeros(n), total = own;
    for (size_t c = 0; c < n; c++) {
        double size = 0, shared = 0;
        for (size_t j = 0; vector[c] > 0 && j < n; j++) {
            size += are_reciprocal(c, j, K1 / 2);
            shared += are_reciprocal(c, j, K1 / 2) * vector[j];
        }
        for (size_t j = 0; 3 * shared > 2 * size && j < n; j++)
            joins[j] += are_reciprocal(c, j, K1 / 2);
    }
    for (size_t j = 0; j < n; j++)
        total += vector[j] = vector[j] + joins[j] > 0 ? exp(-pow(row[j] / largest, 2)) : 0;
    for (size_t j = 0; j < n; j++)
        vector[j] /= total;
    free(joins);
}

/* The vectors, and after them the expanded ones. */
static double *encode_all(void) {
    double *v = zeros(2 * n * n);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            v[i * n + j] = are_reciprocal(i, j, K1);
        encode(v + i * n, a + i * n, a[i * n + lists[i * n + n - 1]], 0);
    }
    for (size_t i = 0; i < n * n; i++)
        for (size_t r = 0; r < K2; r++)
            v[n * n + i] += v[lists[i / n * n + r] * n + i % n] / K2;
    return v;
}

static void blend(float *result, const double *vector, const double *v, const float *row,
                  float largest) {
    for (size_t j = 0; j < n; j++) {
        double least = 0;
        for (size_t e = 0; e < n; e++)
            least += fmin(vector[e], v[(n + j) * n + e]);
        result[j] = (float)(0.7 * (1 - least / (2 - least)) + 0.3 * pow(row[j] / largest, 2));
    }
}

static void update_reciprocal(void) {
    double *v = encode_all();
    for (size_t i = 0; i < n; i++)
        blend(b + i * n, v + (n + i) * n, v, a + i * n, a[i * n + lists[i * n + n - 1]]);
    free(v);
}

static void encode_probe(float *row, const size_t *list) {
    double *v = encode_all(), *vector = zeros(n);
    for (size_t p = 0; p < K1; p++)
        vector[list[p]] = row[list[p]] <= a[list[p] * n + lists[list[p] * n + K1]];
    encode(vector, row, row[list[n - 1]], 1);
    for (size_t j = 0; j < n; j++) {
        for (size_t r = 0; r + 1 < K2; r++)
            vector[j] += v[list[r] * n + j];
        vector[j] /= K2;
    }
    blend(row, vector, v, row, row[list[n - 1]]);
    free(v);
    free(vector);
}

static void borrow_distances(float *row, const size_t *list) {
    memset(row, 0, n * sizeof *row);
    for (size_t r = 1; r <= 6; r++)
        for (size_t j = 0; j < n; j++)
            row[j] += a[list[r - 1] * n + j] / (float)(r * r);
}

static void rerank(const char *method) {
    if (strcmp(method, "lhrr") == 0) {
        normalize_ranks();
        for (size_t t = 0; t < 2; t++) {
            update_lhrr();
            sort_lists();
        }
        return;
    }
    int is_rlsim = strcmp(method, "rlsim") == 0;
    for (size_t t = 0; t < (*method == 's' ? 10 : *method == 'c' ? 5 : is_rlsim ? 3 : 1); t++) {
        if (*method == 's')
            update_spaces(t + 1);
        else if (*method == 'c')
            update_contextual(t);
        else if (is_rlsim)
            update_rlsim(t + 15);
        else
            update_reciprocal();
        normalize();
        sort_lists();
    }
}

static void print_lists(FILE *output, const size_t *first, size_t count) {
    for (size_t i = 0; i < count * n; i++)
        fprintf(output, "%zu%c", first[i], i % n == n - 1 ? '\n' : ' ');
}

static int read_row(FILE *input, float *row, size_t *list) {
    for (size_t j = 0; j < n; j++) {
        list[j] = j;
        if (fscanf(input, "%f", &row[j]) != 1)
            return 0;
    }
    return 1;
}

int main(int argc, char **argv) {
    n = argc == 5 ? strtoul(argv[2], NULL, 10) : 0;
    FILE *input = n >= L ? fopen(argv[3], "r") : NULL, *output = input ? fopen(argv[4], "w") : NULL;
    if (!output || !(a = malloc((n + 1) * n * sizeof *a)) || !(b = malloc(n * n * sizeof *b)) ||
        !(lists = calloc((n + 1) * n, sizeof *lists)))
        exit(EXIT_FAILURE);
    for (size_t i = 0; i < n; i++)
        if (!read_row(input, a + i * n, lists + i * n))
            exit(EXIT_FAILURE);
    sort_lists();
    float *row = a + n * n;
    size_t *list = lists + n * n;
    int has_probe = read_row(input, row, list),
        encodes = has_probe && strcmp(argv[1], "reciprocal") == 0;
    if (!encodes)
        rerank(argv[1]);
    if (!has_probe)
        print_lists(output, lists, n);
    for (; has_probe; has_probe = read_row(input, row, list)) {
        sort_list(list, row);
        (encodes ? encode_probe : borrow_distances)(row, list);
        sort_list(list, row);
        print_lists(output, list, 1);
    }
    return fclose(input) | fclose(output) ? EXIT_FAILURE : EXIT_SUCCESS;
}
