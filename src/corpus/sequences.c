#include "corpus/sequences.h"

#include <string.h>

enum { LONGEST_NUMBER = 5, MORE = 0x80 };

static unsigned char *put_number(unsigned char *out, uint32_t value) {
    for (; value >= MORE; value >>= 7)
        *out++ = (unsigned char)(value | MORE);
    *out++ = (unsigned char)value;
    return out;
}

/* The lengths of a text's numbers cannot be predicted, so up to three bytes take no branch. */
static unsigned char *put_numbers(unsigned char *out, be_numbers numbers) {
    for (size_t i = 0; i < numbers.count; i++) {
        uint32_t value = numbers.values[i];
        if (value >> 21) {
            out = put_number(out, value);
            continue;
        }
        uint32_t has_second = value >= 1U << 7, has_third = value >= 1U << 14;
        uint32_t bytes = (value & 0x7f) | (value << 1 & 0x7f00) | (value << 2 & 0x7f0000) |
                         has_second << 7 | has_third << 15;
        memcpy(out, &bytes, sizeof bytes);
        out += 1 + has_second + has_third;
    }
    return out;
}

be_status be_sequence_encode(be_sequence sequence, be_buffer *bytes) {
    size_t count = 2 + sequence.title.count + sequence.stops.count + sequence.text.count;
    BE_TRY(be_buffer_reserve(bytes, count * LONGEST_NUMBER));
    unsigned char *out = (unsigned char *)be_buffer_end(bytes);
    out = put_numbers(put_number(out, (uint32_t)sequence.title.count), sequence.title);
    out = put_numbers(put_number(out, (uint32_t)sequence.stops.count / 2), sequence.stops);
    out = put_numbers(out, sequence.text);
    bytes->size = (size_t)(out - (unsigned char *)bytes->data);
    return BE_OK;
}

/* Returns how many there are. Like the writer, it has no branch on a number's length. */
static size_t get_numbers(const unsigned char *bytes, size_t size, uint32_t *numbers) {
    size_t count = 0;
    uint32_t value = 0, shift = 0;
    for (size_t i = 0; i < size; i++) {
        uint32_t goes_on = bytes[i] >> 7;
        value |= (uint32_t)(bytes[i] & (MORE - 1)) << shift;
        numbers[count] = value;
        count += 1 - goes_on;
        value &= -goes_on;
        shift = (shift + 7) & 31 & -goes_on;
    }
    return count;
}

static bool are_below(be_numbers numbers, size_t step, size_t limit) {
    uint32_t largest = 0;
    for (size_t i = 0; i < numbers.count; i += step)
        largest = numbers.values[i] > largest ? numbers.values[i] : largest;
    return largest < limit;
}

be_status be_sequence_decode(const be_sequences *sequences, size_t document, size_t term_count,
                             be_buffer *storage, be_sequence *sequence) {
    size_t start = sequences->starts[document], end = sequences->starts[document + 1];
    if (start >= end || end > sequences->size)
        return BE_ERROR_INPUT;
    storage->size = 0;
    BE_TRY(be_buffer_reserve(storage, (end - start) * sizeof(uint32_t)));
    uint32_t *numbers = storage->data;
    size_t count = get_numbers(sequences->bytes + start, end - start, numbers);
    size_t stops = count > 0 ? 2 + (size_t)numbers[0] : 1;
    if (stops > count)
        return BE_ERROR_INPUT;
    size_t text = stops + 2 * (size_t)numbers[stops - 1];
    if (text > count)
        return BE_ERROR_INPUT;
    storage->size = count * sizeof *numbers;
    *sequence = (be_sequence){.title = {numbers + 1, numbers[0]},
                              .stops = {numbers + stops, text - stops},
                              .text = {numbers + text, count - text}};
    return are_below(sequence->title, 1, term_count) && are_below(sequence->stops, 2, term_count) &&
                   are_below(sequence->text, 1, term_count)
               ? BE_OK
               : BE_ERROR_INPUT;
}
