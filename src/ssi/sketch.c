#include "ssi/sketch.h"

#include "base/hash.h"
#include "base/number.h"
#include "kernels/nibbles.h"

#include <besteffort/ssi.h>

#include <math.h>
#include <string.h>

enum { LARGEST_CODE = 15, SAMPLED_DOCUMENTS = 4096, BLOCKS_A_CALL = 32 };
static const float MIDDLE_CODE = LARGEST_CODE / 2.0F;
/* The rounding errors of many dimensions add up to a bell curve. A ceiling lies this many standard
 * deviations above the estimate, so that one product in a thousand million passes it. */
static const float DEVIATIONS = 6;

static size_t words_of(const be_sketch *self) {
    return be_divide_up(self->dimensions, BE_NIBBLES_A_WORD);
}

static size_t padded_documents(const be_sketch *self) {
    return be_round_up(self->documents, BE_NIBBLE_ROWS);
}

static uint32_t checksum_of(const be_sketch *self, const float *vectors, size_t document) {
    return (uint32_t)XXH3_64bits(vectors + document * self->dimensions,
                                 self->dimensions * sizeof *vectors);
}

static void measure_axes(const be_sketch *self, const float *vectors, float *axes) {
    size_t dimensions = self->dimensions;
    float *means = axes, *spreads = axes + dimensions, widest = 0;
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < SAMPLED_DOCUMENTS; i++) {
            const float *vector = vectors + i * self->documents / SAMPLED_DOCUMENTS * dimensions;
            for (size_t d = 0; d < dimensions; d++)
                if (pass == 0)
                    means[d] += vector[d] / SAMPLED_DOCUMENTS;
                else
                    spreads[d] += fabsf(vector[d] - means[d]) / SAMPLED_DOCUMENTS;
        }
    for (size_t d = 0; d < dimensions; d++)
        widest = fmaxf(widest, spreads[d]);
    /* A dimension that is idle in the sample must not blow up the step of a document that uses it.
     */
    for (size_t d = 0; d < dimensions; d++)
        spreads[d] = widest > 1e-20F ? fmaxf(spreads[d], widest / 16) : 1;
}

typedef struct sketching {
    const be_sketch *sketch;
    const float *vectors;
} sketching;

static void encode(const be_sketch *self, const float *vector, size_t document) {
    size_t dimensions = self->dimensions;
    float values[BE_SSI_MAX_DIMENSIONS], largest = 0;
    for (size_t d = 0; d < dimensions; d++)
        values[d] = (vector[d] - self->axes[d]) / self->axes[dimensions + d];
    for (size_t d = 0; d < dimensions; d++)
        largest = fabsf(values[d]) > largest ? fabsf(values[d]) : largest;
    float step = largest / (MIDDLE_CODE + 0.5F), inverse = step > 0 ? 1 / step : 0;
    ((float *)self->steps)[document] = step;
    size_t row = document % BE_NIBBLE_ROWS;
    uint16_t *words = (uint16_t *)self->codes + (document - row) * words_of(self) + row;
    for (size_t d = 0; d < dimensions; d++) {
        float level = values[d] * inverse + MIDDLE_CODE + 0.5F;
        unsigned code = level >= LARGEST_CODE ? LARGEST_CODE : level > 0 ? (unsigned)level : 0;
        words[d / BE_NIBBLES_A_WORD * BE_NIBBLE_ROWS] |=
            (uint16_t)(code << 4 * (d % BE_NIBBLES_A_WORD));
    }
}

static be_status encode_stretch(size_t stretch, size_t worker, void *user) {
    (void)worker;
    const sketching *job = user;
    const be_sketch *self = job->sketch;
    size_t end = be_min((stretch + 1) * BE_STRETCH, self->documents);
    for (size_t document = stretch * BE_STRETCH; document < end; document++) {
        encode(self, job->vectors + document * self->dimensions, document);
        ((uint32_t *)self->checksums)[document] = checksum_of(self, job->vectors, document);
    }
    return BE_OK;
}

be_status be_sketch_create(const float *vectors, size_t documents, size_t dimensions, be_team *team,
                           be_sketch *sketch) {
    *sketch = (be_sketch){.documents = documents, .dimensions = dimensions};
    if (documents <= BE_STRETCH)
        return BE_OK;
    BE_TRY(BE_NEW(sketch->axes, 2 * dimensions));
    BE_TRY(BE_NEW(sketch->steps, documents));
    BE_TRY(BE_NEW(sketch->checksums, documents));
    BE_TRY(BE_NEW(sketch->codes, padded_documents(sketch) * words_of(sketch)));
    measure_axes(sketch, vectors, (float *)sketch->axes);
    return be_parallel_for(team, be_divide_up(documents, BE_STRETCH), encode_stretch,
                           &(sketching){sketch, vectors});
}

void be_sketch_free(be_sketch *sketch) {
    free((void *)sketch->axes);
    free((void *)sketch->steps);
    free((void *)sketch->codes);
    free((void *)sketch->checksums);
    *sketch = (be_sketch){0};
}

enum { SECTIONS = 4 };

typedef struct section {
    char name[BE_NAME_SIZE];
    const void *bytes;
    size_t size;
} section;

static void list_sections(const be_sketch *self, const char *kind, section *sections) {
    const section ALL[SECTIONS] = {
        {"axes", self->axes, 2 * self->dimensions * sizeof *self->axes},
        {"steps", self->steps, self->documents * sizeof *self->steps},
        {"codes", self->codes, padded_documents(self) * words_of(self) * sizeof *self->codes},
        {"sums", self->checksums, self->documents * sizeof *self->checksums}};
    for (size_t i = 0; i < SECTIONS; i++) {
        sections[i] = ALL[i];
        be_format(sections[i].name, BE_NAME_SIZE, "%s_%s", kind, ALL[i].name);
    }
}

void be_sketch_write(const be_sketch *sketch, const char *kind, be_writer *writer) {
    section sections[SECTIONS];
    list_sections(sketch, kind, sections);
    for (size_t i = 0; i < SECTIONS; i++)
        be_writer_section(writer, sections[i].name, sections[i].bytes, sections[i].size);
}

be_status be_sketch_read(const be_container *file, const char *kind, size_t documents,
                         size_t dimensions, be_sketch *sketch) {
    section found[SECTIONS];
    *sketch = (be_sketch){.documents = documents, .dimensions = dimensions};
    list_sections(sketch, kind, found);
    for (size_t i = 0; i < SECTIONS; i++)
        BE_TRY(be_container_array(file, found[i].name, found[i].size, 1, &found[i].bytes));
    *sketch = (be_sketch){found[0].bytes, found[1].bytes, found[2].bytes,
                          found[3].bytes, documents,      dimensions};
    return BE_OK;
}

bool be_sketch_vouches(const be_sketch *sketch, const float *vectors, size_t first, size_t count) {
    for (size_t document = first; sketch->axes && document < first + count; document++)
        if (checksum_of(sketch, vectors, document) != sketch->checksums[document])
            return false;
    return true;
}

be_status be_sketch_aim(const be_sketch *sketch, const float *vector, be_sketch_probe *probe) {
    size_t dimensions = sketch->dimensions;
    if (!probe->factors)
        BE_TRY(BE_NEW(probe->factors, words_of(sketch) * BE_NIBBLES_A_WORD));
    const float *spreads = sketch->axes + dimensions;
    float base = 0, length = 0, squares = 0, errors = 0;
    for (size_t d = 0; d < dimensions; d++) {
        base += vector[d] * sketch->axes[d];
        length += fabsf(vector[d] * spreads[d]);
    }
    /* The sums wrap around at 16 bits, which is harmless so long as each ends within them. */
    float room = INT16_MAX / (MIDDLE_CODE + 0.5F) - (float)dimensions / 2;
    float unit = length > 1e-30F && isfinite(length) ? length / room : 0;
    long total = 0;
    for (size_t d = 0; d < dimensions; d++) {
        float weight = vector[d] * spreads[d];
        long factor = unit > 0 ? lrintf(weight / unit) : 0;
        probe->factors[d] = (uint16_t)factor;
        total += factor;
        squares += weight * weight;
        errors += powf(weight - unit * (float)factor, 2);
    }
    probe->centring = (int16_t)(total * LARGEST_CODE / 2);
    probe->base = base;
    probe->unit = unit;
    /* A code's error is uniform over one step, and a code is about 4 from the middle. */
    probe->margin = DEVIATIONS * sqrtf(squares / 12 + errors * 4 * 4) + unit;
    return BE_OK;
}

void be_sketch_ceilings(const be_sketch *sketch, const be_sketch_probe *probe, size_t first,
                        size_t count, float *ceilings) {
    enum { AT_ONCE = BLOCKS_A_CALL * BE_NIBBLE_ROWS };
    const be_nibble_kernels *kernels = be_nibble_kernels_for(be_active_isa());
    const be_sketch_probe own = *probe;
    for (size_t done = 0; done < count; done += AT_ONCE) {
        uint16_t sums[AT_ONCE];
        size_t some = be_min(AT_ONCE, count - done);
        const float *steps = sketch->steps + first + done;
        kernels->weigh(sketch->codes + (first + done) * words_of(sketch), words_of(sketch),
                       own.factors, be_divide_up(some, BE_NIBBLE_ROWS), sums);
        for (size_t i = 0; i < some; i++)
            ceilings[done + i] =
                own.base +
                steps[i] * (own.unit * (float)(int16_t)(sums[i] - own.centring) + own.margin);
    }
}
