/* Trains SSI's `basic` at 16 bits on seeded documents, and prints a digest of the model and of the
 * documents' vectors. It calls the steps itself, since a cross compiler has none of the libraries
 * that the runtime needs. */
#include "ssi/basic.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>

enum { DOCUMENTS = 50, WORDS = 300, LENGTH = 20, DIMENSIONS = 76, COLUMNS = 80, STRIDE = 96 };
enum { PARTS = COLUMNS / BE_BLOCK, BATCH = 4, ITERATIONS = 1000 };

static uint64_t starts[DOCUMENTS + 1];
static struct {
    uint32_t words[LENGTH];
    float weights[LENGTH];
} documents[DOCUMENTS];
static be_link links[DOCUMENTS];
alignas(BE_CACHE_LINE) static int16_t table[WORDS + 2][STRIDE];

static void make_documents(void) {
    be_random random = be_random_stream(1, 0);
    for (uint32_t d = 0; d < DOCUMENTS; d++) {
        starts[d + 1] = starts[d] + LENGTH;
        links[d] = (be_link){d, (d + 7) % DOCUMENTS};
        for (uint32_t i = 0; i < LENGTH; i++) {
            documents[d].words[i] =
                i * (WORDS / LENGTH) + (uint32_t)be_random_below(&random, WORDS / LENGTH);
            documents[d].weights[i] = (float)be_random_below(&random, 1000) / 2600;
        }
    }
}

static be_status train(const be_algorithm *basic, const be_view *view, char *data, size_t *writes) {
    BE_TRY(basic->initialize(view));
    for (size_t first = 0; first < ITERATIONS; first += BATCH) {
        be_iteration storage[BATCH], *batch[BATCH];
        float partials[BATCH][PARTS];
        for (size_t i = 0; i < BATCH; i++) {
            storage[i] = (be_iteration){.item = (first + i) % DOCUMENTS,
                                        .random = be_random_stream(2, first + i),
                                        .data = data + i * basic->data_size,
                                        .partials = partials[i]};
            BE_TRY(basic->draw(view, batch[i] = &storage[i]));
        }
        BE_TRY(basic->read(view, batch, BATCH));
        size_t writers = 0;
        for (size_t i = 0; i < BATCH; i++) {
            BE_TRY(basic->decide(view, &storage[i]));
            if (!storage[i].settled)
                batch[writers++] = &storage[i];
        }
        if (writers > 0)
            BE_TRY(basic->write(view, batch, writers));
        *writes += writers;
    }
    return BE_OK;
}

static uint64_t digest_of(const void *bytes, size_t size) {
    uint64_t digest = 0;
    for (size_t i = 0; i < size; i++)
        digest = be_random_next(&(be_random){digest + ((const unsigned char *)bytes)[i]});
    return digest;
}

int main(void) {
    make_documents();
    be_vectors vectors = {starts, documents[0].words, NULL};
    be_ssi_task task = {.corpus = &(be_corpus){.documents = DOCUMENTS, .vectors = vectors},
                        .links = &(be_links){.array = links, .count = DOCUMENTS},
                        .kernels = be_kernels_active(),
                        .dimensions = DIMENSIONS,
                        .columns = COLUMNS,
                        .words = WORDS,
                        .read = vectors,
                        .written = vectors,
                        .word_quantiles[BE_WORD_QUANTILES] = WORDS};
    be_algorithm basic = be_basic_algorithm(&task, 0);
    bool saturated = false;
    be_view view = {.user = &task,
                    .end_part = PARTS,
                    .parts = PARTS,
                    .tables = {{.end_row = WORDS + 1,
                                .columns = COLUMNS,
                                .stride = STRIDE,
                                .values = (void *)table}},
                    .scratch = be_allocate(1, basic.scratch_size),
                    .rate = basic.default_rate,
                    .threads = 1,
                    .precision = 16,
                    .fraction_bits = {basic.fraction_bits[0]},
                    .saturated = &saturated};
    char *data = be_allocate(BATCH, basic.data_size);
    size_t writes = 0;
    bool succeeds = view.scratch && data && train(&basic, &view, data, &writes) == BE_OK;
    if (succeeds) {
        float embedded[3 * COLUMNS];
        be_basic_embed(&view, (uint32_t[]){0, 21, 49}, 3, embedded);
        printf("%zu writes, saturated %d, %" PRIx64 " %" PRIx64 "\n", writes, saturated,
               digest_of(table, sizeof table), digest_of(embedded, sizeof embedded));
    }
    free(view.scratch);
    free(data);
    return succeeds ? EXIT_SUCCESS : EXIT_FAILURE;
}
