/* bzip2 is most of the time that a dump takes, but its blocks are independent. Each starts with a
 * mark of 48 bits, on any bit, so the input is cut at the marks, and each piece is dressed as a
 * stream of its own for libbz2. The same bits may occur by chance within a block; that piece then
 * fails, and is tried again joined to the next. */
#include "stream/bzip2.h"

#include <bzlib.h>
#include <string.h>

enum { MOST_PIECES = 16, MARK_BITS = 48, CHECKSUM_BITS = 32, MOST_JOINS = 2, HEADER_BYTES = 4 };
enum { LONGEST_PIECE = 4 << 20, OUTPUT_STEP = 1 << 20 };
static const uint64_t BLOCK_MARK = 0x314159265359, END_MARK = 0x177245385090;
static const uint64_t MARK_MASK = (UINT64_C(1) << MARK_BITS) - 1;

typedef enum piece_state { WAITING, UNPACKING, UNPACKED, UNSOUND, STARVED } piece_state;

typedef struct piece {
    be_buffer packed, plain;
    size_t first_bit, bits;
    bool is_last;
    piece_state state;
} piece;

struct be_bzip2 {
    piece pieces[MOST_PIECES];
    size_t head, tail; /* The pieces from `head` up to `tail` are cut and not yet read. */
    size_t delivered;  /* Bytes of the head. */
    be_buffer uncut;   /* From the byte in which the latest mark starts. */
    size_t first_bit;  /* Of that mark. */
    uint64_t recent;   /* The last eight bytes of `uncut`. */
    bool may_end[256]; /* Whether a mark can have this byte before the one that it ends in. */
    bool has_cut_all, is_between_streams;
    uint32_t checksum;
    be_backlog own, *backlog; /* Its lock guards the head, the tail and the states. */
};

static uint64_t bits_at(const piece *one, size_t place, size_t count) {
    const unsigned char *bytes = one->packed.data;
    uint64_t value = 0;
    for (size_t bit = one->first_bit + place; count-- > 0; bit++)
        value = value << 1 |
                (bit / 8 < one->packed.size ? (unsigned)bytes[bit / 8] >> (7 - bit % 8) & 1U : 0);
    return value;
}

static void put_bits(unsigned char *bytes, size_t place, uint64_t value, size_t count) {
    for (; count-- > 0; place++) {
        unsigned bit = 0x80U >> place % 8;
        bytes[place / 8] =
            (unsigned char)((bytes[place / 8] & ~bit) | (value >> count & 1 ? bit : 0));
    }
}

static piece_state inflate_stream(char *stream, size_t size, be_buffer *plain) {
    bz_stream state = {0};
    int result = BZ2_bzDecompressInit(&state, 0, 0);
    state.next_in = stream;
    state.avail_in = (unsigned)size;
    for (plain->size = 0; result == BZ_OK && state.avail_out == 0;) {
        if (be_buffer_reserve(plain, OUTPUT_STEP) != BE_OK) {
            result = BZ_MEM_ERROR;
            break;
        }
        state.next_out = be_buffer_end(plain);
        state.avail_out = OUTPUT_STEP;
        result = BZ2_bzDecompress(&state);
        plain->size += OUTPUT_STEP - state.avail_out;
    }
    BZ2_bzDecompressEnd(&state);
    return result == BZ_STREAM_END ? UNPACKED : result == BZ_MEM_ERROR ? STARVED : UNSOUND;
}

static piece_state unpack(piece *one) {
    one->plain.size = 0;
    if (one->bits < MARK_BITS + CHECKSUM_BITS)
        return UNSOUND;
    if (bits_at(one, 0, MARK_BITS) == END_MARK)
        return UNPACKED;
    size_t size = HEADER_BYTES + be_divide_up(one->bits + MARK_BITS + CHECKSUM_BITS, 8);
    unsigned char *stream = calloc(size, 1);
    if (!stream)
        return STARVED;
    memcpy(stream, (char[]){'B', 'Z', 'h', '9'}, HEADER_BYTES);
    unsigned char *body = stream + HEADER_BYTES;
    const unsigned char *bytes = one->packed.data;
    for (size_t i = 0; i < be_divide_up(one->bits, 8); i++) {
        unsigned next = i + 1 < one->packed.size ? bytes[i + 1] : 0;
        body[i] = (unsigned char)(((unsigned)bytes[i] << 8 | next) >> (8 - one->first_bit));
    }
    put_bits(body, one->bits, END_MARK, MARK_BITS);
    put_bits(body, one->bits + MARK_BITS, bits_at(one, MARK_BITS, CHECKSUM_BITS), CHECKSUM_BITS);
    piece_state state = inflate_stream((char *)stream, size, &one->plain);
    free(stream);
    return state;
}

/* Under the lock, which it lets go of meanwhile. False if no piece is waiting. */
static bool unpack_one(be_bzip2 *self) {
    be_backlog *backlog = self->backlog;
    for (size_t i = self->head; i < self->tail; i++) {
        piece *one = &self->pieces[i % MOST_PIECES];
        if (one->state != WAITING)
            continue;
        one->state = UNPACKING;
        pthread_mutex_unlock(&backlog->mutex);
        piece_state state = unpack(one);
        pthread_mutex_lock(&backlog->mutex);
        one->state = state;
        pthread_cond_broadcast(&backlog->changed);
        return true;
    }
    return false;
}

/* Takes bytes up to the end of a mark. Returns how many bits lie past it, or 8 if none ended. */
static unsigned scan(be_bzip2 *self, be_bytes *input) {
    uint64_t recent = self->recent;
    unsigned past = 8;
    size_t taken = 0;
    while (past == 8 && taken < input->size) {
        bool may_end = self->may_end[recent & 0xff];
        recent = recent << 8 | input->data[taken++];
        for (unsigned shift = 0; may_end && shift < 8; shift++)
            if ((recent >> shift & MARK_MASK) == BLOCK_MARK ||
                (recent >> shift & MARK_MASK) == END_MARK)
                past = shift;
    }
    self->recent = recent;
    input->size = taken;
    return past;
}

/* Cuts from the latest mark to the next, or to the end of the input. */
static be_status cut_piece(be_stream *stream, piece *one) {
    be_bzip2 *self = stream->state;
    size_t end_bit = 0;
    while (end_bit <= self->first_bit && !self->has_cut_all) {
        be_bytes input;
        BE_TRY(be_stream_peek(stream->below, 1, &input));
        unsigned past = scan(self, &input);
        BE_TRY(be_buffer_append(&self->uncut, input.data, input.size));
        be_stream_skip(stream->below, input.size);
        self->has_cut_all = input.size == 0 || (past == 8 && self->uncut.size > LONGEST_PIECE);
        if (self->has_cut_all)
            end_bit = 8 * self->uncut.size;
        else if (past < 8 && 8 * self->uncut.size >= MARK_BITS + past)
            end_bit = 8 * self->uncut.size - MARK_BITS - past;
    }
    one->packed.size = 0;
    BE_TRY(be_buffer_append(&one->packed, self->uncut.data, be_divide_up(end_bit, 8)));
    one->first_bit = self->first_bit;
    one->bits = end_bit - self->first_bit;
    one->is_last = self->has_cut_all;
    one->state = WAITING;
    self->uncut.size -= end_bit / 8;
    memmove(self->uncut.data, (char *)self->uncut.data + end_bit / 8, self->uncut.size);
    self->first_bit = end_bit % 8;
    return BE_OK;
}

/* Cuts enough pieces to keep the helpers busy, and works until the first `count` are done. */
static be_status await_pieces(be_stream *stream, size_t count) {
    be_bzip2 *self = stream->state;
    be_backlog *backlog = self->backlog;
    be_status status = BE_OK;
    pthread_mutex_lock(&backlog->mutex);
    for (size_t done = 0; status == BE_OK && done < count;) {
        size_t wanted =
            backlog == &self->own ? count : be_min(4 + 2 * backlog->helpers, MOST_PIECES);
        if (!self->has_cut_all && self->tail - self->head < wanted) {
            pthread_mutex_unlock(&backlog->mutex);
            status = cut_piece(stream, &self->pieces[self->tail % MOST_PIECES]);
            pthread_mutex_lock(&backlog->mutex);
            self->tail += status == BE_OK;
            pthread_cond_broadcast(&backlog->changed);
        } else if (self->head + done == self->tail ||
                   self->pieces[(self->head + done) % MOST_PIECES].state > UNPACKING) {
            done++;
        } else if (!unpack_one(self)) {
            pthread_cond_wait(&backlog->changed, &backlog->mutex);
        }
    }
    pthread_mutex_unlock(&backlog->mutex);
    return status;
}

static void pass_head(be_bzip2 *self) {
    pthread_mutex_lock(&self->backlog->mutex);
    self->head++;
    pthread_mutex_unlock(&self->backlog->mutex);
    self->delivered = 0;
}

/* Moves the head into the front of the next piece, and unpacks that again. */
static be_status join_next(be_stream *stream) {
    be_bzip2 *self = stream->state;
    BE_TRY(await_pieces(stream, 2));
    piece *one = &self->pieces[self->head % MOST_PIECES];
    piece *next = &self->pieces[(self->head + 1) % MOST_PIECES];
    one->packed.size = (one->first_bit + one->bits) / 8;
    BE_TRY(be_buffer_append(&one->packed, next->packed.data, next->packed.size));
    one->bits += next->bits;
    one->is_last = next->is_last;
    one->state = UNSOUND;
    piece joined = *one;
    joined.state = unpack(&joined);
    pthread_mutex_lock(&self->backlog->mutex);
    *one = *next;
    *next = joined;
    pthread_mutex_unlock(&self->backlog->mutex);
    pass_head(self);
    return BE_OK;
}

/* After a stream's end come padding and the next one's header, or nothing. */
static bool ends_cleanly(const piece *one) {
    const char *bytes = one->packed.data;
    size_t place = be_divide_up(one->first_bit + MARK_BITS + CHECKSUM_BITS, 8);
    while (place < one->packed.size && bytes[place] == 0)
        place++;
    return one->packed.size - place == (one->is_last ? 0 : HEADER_BYTES);
}

static be_status check_head(be_stream *stream) {
    be_bzip2 *self = stream->state;
    const piece *one = &self->pieces[self->head % MOST_PIECES];
    if (one->state == UNSOUND && one->is_last && one->packed.size < LONGEST_PIECE)
        return be_stream_fail_truncated(stream);
    for (size_t joins = 0; one->state == UNSOUND && !one->is_last && joins < MOST_JOINS; joins++) {
        BE_TRY(join_next(stream));
        one = &self->pieces[self->head % MOST_PIECES];
    }
    if (one->state == STARVED)
        return be_fail_memory();
    uint32_t checksum = (uint32_t)bits_at(one, MARK_BITS, CHECKSUM_BITS);
    self->is_between_streams = bits_at(one, 0, MARK_BITS) == END_MARK;
    if (one->state == UNSOUND || (self->is_between_streams && checksum != self->checksum))
        return BE_FAIL(BE_ERROR_INPUT, "%s: the bzip2 data is damaged", stream->name);
    if (self->is_between_streams && !ends_cleanly(one))
        return be_stream_fail_truncated(stream);
    self->checksum =
        self->is_between_streams ? 0 : (self->checksum << 1 | self->checksum >> 31) ^ checksum;
    return BE_OK;
}

static be_status fill(be_stream *stream, unsigned char *bytes, size_t capacity, size_t *size) {
    be_bzip2 *self = stream->state;
    for (*size = 0; *size == 0;) {
        if (self->delivered == 0) {
            BE_TRY(await_pieces(stream, 1));
            if (self->head == self->tail)
                return self->is_between_streams ? BE_OK : be_stream_fail_truncated(stream);
            BE_TRY(check_head(stream));
        }
        const be_buffer *plain = &self->pieces[self->head % MOST_PIECES].plain;
        *size = be_min(capacity, plain->size - self->delivered);
        if (*size > 0)
            memcpy(bytes, (char *)plain->data + self->delivered, *size);
        self->delivered += *size;
        if (self->delivered == plain->size)
            pass_head(self);
    }
    return be_stream_check_expansion(stream, *size);
}

static void release(void *state) {
    be_bzip2 *self = state;
    be_backlog *backlog = self->backlog;
    pthread_mutex_lock(&backlog->mutex);
    backlog->source = NULL;
    for (piece *one = self->pieces; one < self->pieces + MOST_PIECES; one++) {
        while (one->state == UNPACKING)
            pthread_cond_wait(&backlog->changed, &backlog->mutex);
        be_buffer_free(&one->packed);
        be_buffer_free(&one->plain);
    }
    pthread_mutex_unlock(&backlog->mutex);
    be_buffer_free(&self->uncut);
    free(self);
}

be_status be_stream_push_bzip2(be_stream **stream) {
    be_bzip2 *self;
    BE_TRY(BE_NEW(self, 1));
    self->own = (be_backlog)BE_BACKLOG_INIT;
    self->backlog = &self->own;
    for (unsigned shift = 0; shift < 8; shift++)
        self->may_end[BLOCK_MARK >> (8 - shift) & 0xff] =
            self->may_end[END_MARK >> (8 - shift) & 0xff] = true;
    be_stream_skip(*stream, HEADER_BYTES);
    return be_stream_push(stream, (*stream)->name, fill, release, self);
}

void be_backlog_serve(be_backlog *backlog, be_stream *stream) {
    while (stream && stream->fill != fill)
        stream = stream->below;
    pthread_mutex_lock(&backlog->mutex);
    if (stream && !backlog->source) {
        backlog->source = stream->state;
        backlog->source->backlog = backlog;
    }
    pthread_mutex_unlock(&backlog->mutex);
}

void be_backlog_set_reading(be_backlog *backlog, bool is_reading) {
    pthread_mutex_lock(&backlog->mutex);
    backlog->is_reading = is_reading;
    pthread_cond_broadcast(&backlog->changed);
    pthread_mutex_unlock(&backlog->mutex);
}

void be_backlog_help(be_backlog *backlog) {
    pthread_mutex_lock(&backlog->mutex);
    backlog->helpers++;
    while (backlog->is_reading)
        if (!backlog->source || !unpack_one(backlog->source))
            pthread_cond_wait(&backlog->changed, &backlog->mutex);
    backlog->helpers--;
    pthread_mutex_unlock(&backlog->mutex);
}
