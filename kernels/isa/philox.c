// Philox4x32-10 (Salmon et al., 2011). A block's four words lie in the low halves of four vectors
// of 64-bit lanes, whose high halves do not matter.
#include "kernels/simd.h"

typedef uint64_t Longs __attribute__((vector_size(sizeof(Vec))));

enum { BLOCKS = LANES / 2, ROUNDS = 10 };

TEMPLATE Vec low_halves(Longs first, Longs second) {
    return (Vec)((first & UINT32_MAX) | second << 32);
}

// The low bits of a word become the mantissa of a number from 1 to 2.
TEMPLATE Vec fraction_of(Vec words) {
    return (Vec)(((Words)words & 0x7FFFFF) | (Words)vec_splat(1)) - 1.0F;
}

// Turns each word, from the start of block `first` on, into low + range * a fraction below 1.
void KERNEL(philox)(float *to, int64_t count, uint64_t key, uint64_t stream, uint64_t first,
                    float low, float range) {
    Longs blocks, keys[ROUNDS][2];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = first + i;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        keys[round][0] = (Longs){0} + (key + round * 0x9E3779B9);
        keys[round][1] = (Longs){0} + ((key >> 32) + round * 0xBB67AE85);
    }
    for (int64_t i = 0; i < count; i += 2 * LANES, blocks += (uint64_t)BLOCKS) {
        Longs x[] = {blocks, blocks >> 32, (Longs){0} + stream, (Longs){0} + (stream >> 32)};
        UNROLLED
        for (int round = 0; round < ROUNDS; round++) {
            const Longs a = (Longs)vec_wide_products((Vec)x[0], 0xD2511F53);
            const Longs b = (Longs)vec_wide_products((Vec)x[2], 0xCD9E8D57);
            x[0] = b >> 32 ^ (x[1] ^ keys[round][0]);
            x[1] = b;
            x[2] = a >> 32 ^ (x[3] ^ keys[round][1]);
            x[3] = a;
        }
        const Vec even = fraction_of(low_halves(x[0], x[2])) * range + low;
        const Vec odd = fraction_of(low_halves(x[1], x[3])) * range + low;
        vec_store_n(to + i, vec_zip_low(even, odd), count - i);
        if (count - i > LANES)
            vec_store_n(to + i + LANES, vec_zip_high(even, odd), count - i - LANES);
    }
}
