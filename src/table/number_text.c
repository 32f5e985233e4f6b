#include "table/number_text.h"

#include "base/decimal.h"
#include "base/number.h"
#include "kernels/decimals.h"
#include "stream/lines.h"

#include <float.h>
#include <math.h>

enum { CHUNK = 1 << 18, PIECE = 1 << 12 };

static size_t count_starts(const unsigned char *bytes, size_t start, size_t end, bool *is_plain) {
    size_t count = start == 0 && end > 0 && !be_is_gap(bytes[0]);
    unsigned char odd = 0;
    for (size_t at = be_max(start, 1); at < end; at += 240) {
        unsigned char starts = 0;
        for (size_t i = at, stop = be_min(at + 240, end); i < stop; i++) {
            starts =
                (unsigned char)(starts + ((int)be_is_gap(bytes[i - 1]) & !be_is_gap(bytes[i])));
            odd |= (unsigned char)((bytes[i] == '#') | (bytes[i] == '"') | (bytes[i] > 'z'));
        }
        count += starts;
    }
    *is_plain = !odd;
    return count;
}

static be_status count_chunk(size_t chunk, size_t worker, void *user) {
    (void)worker;
    const be_number_text *text = user;
    size_t start = chunk * CHUNK, end = be_min(start + CHUNK, text->file->bytes.size);
    bool is_plain;
    size_t count = count_starts(text->file->bytes.data, start, end, &is_plain);
    text->firsts[chunk + 1] = is_plain ? count : SIZE_MAX;
    be_whole_file_release(text->file, start, end);
    return BE_OK;
}

static bool starts_plainly(be_number_text *text) {
    be_bytes bytes = text->file->bytes;
    bool has_inner_blanks = false;
    for (size_t i = 0; i < be_min(bytes.size, BE_STREAM_WINDOW); i++) {
        unsigned char c = bytes.data[i];
        if (c == 0 || !strchr("0123456789.+-eE, \t\r\n", c))
            return false;
        text->has_commas |= c == ',';
        has_inner_blanks |= i > 0 && (c == ' ' || c == '\t') && !be_is_gap(bytes.data[i - 1]);
    }
    return !(text->has_commas && has_inner_blanks);
}

be_status be_number_text_index(be_number_text *text, const be_whole_file *file, be_team *team) {
    *text = (be_number_text){.file = file, .chunks = be_divide_up(file->bytes.size, CHUNK)};
    if (!starts_plainly(text))
        return BE_OK;
    BE_TRY(BE_NEW(text->firsts, text->chunks + 1));
    BE_TRY(be_parallel_for(team, text->chunks, count_chunk, text));
    for (size_t chunk = 0; chunk < text->chunks; chunk++)
        text->firsts[chunk + 1] = be_plus(text->firsts[chunk + 1], text->firsts[chunk]);
    text->count = text->firsts[text->chunks] == SIZE_MAX ? 0 : text->firsts[text->chunks];
    const unsigned char *bytes = file->bytes.data;
    size_t end = 0;
    while (end < file->bytes.size && be_is_gap(bytes[end]))
        end++;
    while (end < file->bytes.size && bytes[end] != '\n' && bytes[end] != '\r')
        end++;
    bool is_plain;
    text->on_first_line = count_starts(bytes, 0, end, &is_plain);
    return BE_OK;
}

typedef struct reading {
    const be_number_text *text;
    size_t first, end, width, first_chunk;
    float *values;
} reading;

static be_status parse_slowly(const reading *job, size_t number, const unsigned char **at,
                              float *value) {
    be_bytes bytes = job->text->file->bytes;
    be_text word = {(const char *)*at, 0};
    for (; *at < bytes.data + bytes.size && !be_is_gap(**at); ++*at)
        word.length++;
    double parsed;
    if (!be_parse_real(word.data, word.length, &parsed) || fabs(parsed) > FLT_MAX)
        return BE_FAIL(BE_ERROR_INPUT, "%s: row %zu, column %zu: '%.*s' is not a finite number",
                       job->text->file->name, number / job->width + 1, number % job->width + 1,
                       BE_QUOTE(word));
    *value = (float)parsed;
    return BE_OK;
}

static be_status check_row_start(const reading *job, size_t number, const unsigned char *at) {
    const unsigned char *start = job->text->file->bytes.data;
    while (at > start && be_is_gap(at[-1]) && at[-1] != '\n' && at[-1] != '\r')
        at--;
    if (at == start || be_is_gap(at[-1]))
        return BE_OK;
    return BE_FAIL(BE_ERROR_INPUT,
                   "%s: row %zu: is ragged: it does not have %zu numbers, as a square matrix would",
                   job->text->file->name, number / job->width, job->width);
}

/* Reads the number at `at`, and moves to the gap after it. */
static inline be_status read_number(const reading *job, size_t number, const unsigned char **at,
                                    float *value) {
    be_bytes bytes = job->text->file->bytes;
    const unsigned char *limit = bytes.data + bytes.size;
    be_decimal decimal;
    const unsigned char *next =
        (const void *)be_scan_decimal((const char *)*at, (const char *)limit, &decimal);
    if (!next || next == limit || !be_is_gap(*next))
        return parse_slowly(job, number, at, value);
    *value = (float)be_decimal_value(decimal);
    *at = next;
    return BE_OK;
}

/* Reads the numbers that end within a piece of the text, up to the one numbered `end`. */
static be_status read_piece(const reading *job, const unsigned char **at, size_t *number,
                            size_t end) {
    const be_decimal_kernels *kernels = be_decimal_kernels_for(be_active_isa());
    const unsigned char *piece = *at;
    uint32_t edges[PIECE + 16];
    size_t words =
        be_min(kernels->find_edges(piece, PIECE / BE_DECIMAL_BLOCK, edges) / 2, end - *number);
    size_t unwanted = be_min(job->first - be_min(*number, job->first), words);
    if (unwanted < words)
        kernels->convert(piece, edges + 2 * unwanted, words - unwanted,
                         job->values + (*number + unwanted - job->first));
    for (size_t i = unwanted; i < words; i++) {
        float *value = &job->values[*number + i - job->first];
        const unsigned char *word = piece + edges[2 * i];
        if (isnan(*value))
            BE_TRY(read_number(job, *number + i, &word, value));
    }
    for (size_t i = be_round_up(*number, job->width) - *number;
         job->text->has_row_on_each_line && i < words; i += job->width)
        BE_TRY(check_row_start(job, *number + i, piece + edges[2 * i]));
    *number += words;
    *at += words > 0 ? edges[2 * words - 1] : 0;
    return BE_OK;
}

static be_status read_chunk(size_t index, size_t worker, void *user) {
    (void)worker;
    const reading *job = user;
    const be_whole_file *file = job->text->file;
    size_t chunk = job->first_chunk + index, end = be_min(job->text->firsts[chunk + 1], job->end);
    const unsigned char *at = file->bytes.data + chunk * CHUNK,
                        *limit = file->bytes.data + file->bytes.size;
    while (chunk > 0 && at < limit && !be_is_gap(at[-1]))
        at++;
    for (size_t number = job->text->firsts[chunk]; number < end;) {
        size_t before = number;
        if (at - file->bytes.data >= BE_SHORT_DECIMAL && limit - at >= PIECE)
            BE_TRY(read_piece(job, &at, &number, end));
        if (number > before)
            continue;
        float value;
        while (be_is_gap(*at))
            at++;
        if (job->text->has_row_on_each_line && number % job->width == 0)
            BE_TRY(check_row_start(job, number, at));
        BE_TRY(read_number(job, number, &at, &value));
        if (number >= job->first)
            job->values[number - job->first] = value;
        number++;
    }
    be_whole_file_release(file, chunk * CHUNK, be_min((chunk + 1) * CHUNK, file->bytes.size));
    return BE_OK;
}

be_status be_number_text_read(const be_number_text *text, be_team *team, size_t first, size_t count,
                              size_t width, float *values) {
    reading job = {text, first, first + count, width, 0, values};
    while (job.first_chunk + 1 < text->chunks && text->firsts[job.first_chunk + 1] <= first)
        job.first_chunk++;
    size_t end_chunk = job.first_chunk;
    while (end_chunk < text->chunks && text->firsts[end_chunk] < job.end)
        end_chunk++;
    return be_parallel_for(team, end_chunk - job.first_chunk, read_chunk, &job);
}
