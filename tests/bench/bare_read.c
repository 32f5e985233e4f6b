/* The least that a query can cost: every CPU sums its share of an index's document vectors.
 *
 *     bare_read INDEX FLOATS
 *
 * Prints the seconds of a pass once the file is mapped. The vectors are the first section. */
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static unsigned sum_all(const unsigned *values, size_t count) {
    unsigned sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

int main(int argc, char **argv) {
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    int file = count > 0 ? open(argv[1], O_RDONLY) : -1;
    const unsigned *values =
        file < 0 ? MAP_FAILED : mmap(NULL, count * sizeof *values, PROT_READ, MAP_SHARED, file, 0);
    if (values == MAP_FAILED) {
        fputs("usage: bare_read INDEX FLOATS\n", stderr);
        return 2;
    }
    double start = omp_get_wtime();
    unsigned sum = sum_all(values, count);
    double mapped = omp_get_wtime();
    sum += sum_all(values, count);
    printf("{\"first_seconds\": %f, \"seconds\": %f, \"sum\": %u}\n", mapped - start,
           omp_get_wtime() - mapped, sum);
    return 0;
}
