/* The three methods as plain serial loops, with the paper's insertion sort and default parameters.
 * It is the benchmark's baseline, and the tests' oracle.
 *
 *     textbook_rerank spaces|rlsim|contextual ITEMS MATRIX.txt LISTS.txt */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t n, *lists;
static float *a, *b;

static void sort_lists(void) {
    for (size_t i = 0; i < n; i++) {
        size_t *list = lists + i * n;
        const float *row = a + i * n;
        for (size_t p = 1; p < n; p++) {
            size_t item = list[p], q = p;
            for (; q > 0 && row[list[q - 1]] > row[item]; q--)
                list[q] = list[q - 1];
            list[q] = item;
        }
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

int main(int argc, char **argv) {
    n = argc == 5 ? strtoul(argv[2], NULL, 10) : 0;
    FILE *input = n >= L ? fopen(argv[3], "r") : NULL, *output = input ? fopen(argv[4], "w") : NULL;
    if (!output || !(a = malloc(n * n * sizeof *a)) || !(b = malloc(n * n * sizeof *b)) ||
        !(lists = calloc(n * n, sizeof *lists)))
        exit(EXIT_FAILURE);
    for (size_t i = 0; i < n * n; i++) {
        lists[i] = i % n;
        if (fscanf(input, "%f", &a[i]) != 1)
            exit(EXIT_FAILURE);
    }
    sort_lists();
    char method = argv[1][0];
    for (size_t t = 0; t < (method == 's' ? 10 : method == 'r' ? 3 : 5); t++) {
        if (method == 's')
            update_spaces(t + 1);
        else if (method == 'r')
            update_rlsim(t + 15);
        else
            update_contextual(t);
        normalize();
        sort_lists();
    }
    for (size_t i = 0; i < n * n; i++)
        fprintf(output, "%zu%c", lists[i], i % n == n - 1 ? '\n' : ' ');
    return fclose(input) | fclose(output) ? EXIT_FAILURE : EXIT_SUCCESS;
}
