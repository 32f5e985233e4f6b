#include "inputs.h"

#include <besteffort/random.h>

#include <err.h>
#include <math.h>
#include <stdio.h>

enum { CENTRES = 16, WORDS = 20000, TOPICS = 50, LENGTH = 100, LINKS = 10 };

static FILE *create(const char *path) {
    FILE *file = fopen(path, "we");
    if (!file)
        err(1, "%s", path);
    return file;
}

static void finish(FILE *file) {
    if (ferror(file) || fclose(file) != 0)
        err(1, "cannot write an input");
}

void write_image(const char *path, size_t side, size_t channels) {
    FILE *file = create(path);
    be_random random = be_random_stream(1, side);
    fprintf(file, "P%d %zu %zu 255\n", channels == 1 ? 5 : 6, side, side);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side * channels; x++)
            putc((int)((x / 9 + y / 5) % 128 + be_random_below(&random, 128)), file);
    finish(file);
}

void write_features(const char *path, size_t rows, size_t columns) {
    FILE *file = create(path), *labels = create("labels.txt");
    char header[118];
    snprintf(header, sizeof header,
             "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }", rows, columns);
    fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, (int)sizeof header, 0, header);
    be_random noise = be_random_stream(2, rows);
    for (size_t row = 0; row < rows; row++) {
        be_random centre = be_random_stream(3, row % CENTRES);
        for (size_t column = 0; column < columns; column++)
            fwrite(&(float){(float)(be_random_unit(&centre) + 4 * be_random_unit(&noise))},
                   sizeof(float), 1, file);
        fprintf(labels, "c%zu\n", row % CENTRES);
    }
    finish(file);
    finish(labels);
}

void write_documents(size_t count) {
    FILE *documents = create("documents.jsonl"), *links = create("links.tsv"),
         *sentences = create("sentences.txt"), *points = create("points.svm"),
         *ratings = create("ratings.tsv");
    be_random random = be_random_stream(4, count);
    for (size_t d = 0; d < count; d++) {
        fprintf(documents, "{\"title\": \"d%zu\", \"text\": \"", d);
        fprintf(points, "%d", d % 2 ? 1 : -1);
        for (size_t i = 0; i < LENGTH; i++) {
            /* Zipf's law, with every third word moved to where its topic's are. */
            size_t word = (size_t)pow(WORDS, be_random_unit(&random));
            word = i % 3 ? word : (word + d % TOPICS * 397) % WORDS;
            char spelling[] = {'k',
                               (char)('a' + word % 26),
                               (char)('a' + word / 26 % 26),
                               (char)('a' + word / 676 % 26),
                               'k',
                               ' ',
                               '\0'};
            fputs(spelling, documents);
            fputs(spelling, sentences);
            fprintf(points, " %zu:1", i * 200 + word % 200 + 1);
            fprintf(ratings, "%zu\t%zu\t%zu\n", d, (word + i * 211) % WORDS, (d + word) % 5 + 1);
        }
        fputs("\"}\n", documents);
        putc('\n', sentences);
        putc('\n', points);
        for (size_t i = 1; i <= LINKS; i++)
            fprintf(links, "d%zu\td%zu\n", d, (d + i * TOPICS) % count);
    }
    FILE *all[] = {documents, links, sentences, points, ratings};
    for (size_t i = 0; i < sizeof all / sizeof(FILE *); i++)
        finish(all[i]);
}
