/* The median filter of a context image, whose rows are `words` of bits. OpenCL's compiler reads
 * this too. */
#ifndef BE_RERANK_CONTEXT_FILTER_H
#define BE_RERANK_CONTEXT_FILTER_H

#ifdef __OPENCL_C_VERSION__
#define BE_IMAGE local
#define uint32_t uint
#define uint64_t ulong
#else
#include <stddef.h>
#include <stdint.h>
#define BE_IMAGE
#endif

static inline uint32_t be_majority(uint32_t a, uint32_t b, uint32_t c) {
    return (a & b) | (c & (a ^ b));
}

/* A cell becomes far if 4 of the 9 around it are, with those before it already changed. Of the
 * eight other than its left neighbour, 4 settle it and 3 pass that neighbour on: the carry of an
 * adder. */
static inline void be_filter_row(BE_IMAGE uint32_t *row, size_t side, size_t words) {
    BE_IMAGE const uint32_t *lines[] = {row - words, row, row + words};
    uint32_t carry = 0;
    for (size_t word = 0; word < words; word++) {
        uint32_t ones[3], twos[3];
        for (size_t i = 0; i < 3; i++) {
            uint32_t own = lines[i][word],
                     right = own >> 1 | (word + 1 < words ? lines[i][word + 1] << 31 : 0);
            uint32_t left = i == 1 ? 0 : own << 1 | (word > 0 ? lines[i][word - 1] >> 31 : 0);
            ones[i] = left ^ own ^ right;
            twos[i] = be_majority(left, own, right);
        }
        uint32_t odd = ones[0] ^ ones[1] ^ ones[2], pair = be_majority(ones[0], ones[1], ones[2]);
        uint32_t other_pair = twos[0] ^ twos[1] ^ twos[2];
        uint32_t four = be_majority(twos[0], twos[1], twos[2]) | (pair & other_pair);
        uint32_t three = odd & (pair | other_pair);
        size_t rest = side - 1 - 32 * word, inside = rest < 32 ? rest : 32;
        uint32_t changes = (uint32_t)(((uint64_t)1 << inside) - 1) & (word == 0 ? ~1U : ~0U);
        uint64_t makes = (four & changes) | (row[word] & ~changes),
                 passes = makes | (three & changes);
        row[word] = (uint32_t)(((makes + passes + carry) ^ makes ^ passes) >> 1);
        carry = row[word] >> 31;
    }
}

#endif
