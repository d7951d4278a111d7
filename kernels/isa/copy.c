// Copying, widening and transposing. Copies move bits, so they serve any four-byte type.
#include "kernels/simd.h"

#include <string.h>

static void fill_row(float *to, const void *from, int64_t count) {
    float value;
    memcpy(&value, from, sizeof value);
    for (int64_t i = 0; i < count; i += LANES)
        vec_store_n(to + i, vec_splat(value), count - i);
}

void KERNEL(copy)(Target to, Source from, Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++) {
        const float *in = from.data + row * from.row_step;
        float *out = to.data + row * to.row_step;
        if (from.repeats) {
            fill_row(out, in, extent.columns);
            continue;
        }
        int64_t i = 0;
        for (; i + LANES <= extent.columns; i += LANES)
            vec_store(out + i, vec_load(in + i));
        if (i < extent.columns)
            vec_store_n(out + i, vec_load_n(in + i, extent.columns - i), extent.columns - i);
    }
}

// Starts to fetch a block that is about to be written.
void KERNEL(claim)(Target to, Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++)
        prefetch_for_writing(to.data + row * to.row_step, extent.columns);
}

TEMPLATE void store_some(void *to, int64_t index, Vec x, int64_t count, bool is_half) {
    uint16_t halves[LANES];
    if (!is_half) {
        vec_store_n((char *)to + 4 * index, x, count);
    } else if (count >= LANES) {
        vec_store_f16((char *)to + 2 * index, x);
    } else {
        vec_store_f16(halves, x);
        memcpy((char *)to + 2 * index, halves, 2 * count);
    }
}

void KERNEL(widen)(float *to, const void *halves, int64_t count) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(to + i, vec_load_panel(halves, i, true));
    if (i < count)
        vec_store_n(to + i, vec_load_some(halves, i, count - i, true), count - i);
}

// Zipping the two halves of a square log2(LANES) times transposes it.
TEMPLATE void transpose_square(Vec *square) {
    UNROLLED
    for (int size = LANES; size > 1; size /= 2) {
        Vec zipped[LANES];
        UNROLLED
        for (int i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = vec_zip_low(square[i], square[i + LANES / 2]);
            zipped[2 * i + 1] = vec_zip_high(square[i], square[i + LANES / 2]);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            square[i] = zipped[i];
        }
    }
}

TEMPLATE void transpose_block(void *to, int64_t to_step, const void *from, int64_t from_step,
                              Extent at, Extent left, bool is_half) {
    Vec square[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        square[i] = i < left.rows ? vec_load_some(from, (at.rows + i) * from_step + at.columns,
                                                  left.columns, is_half)
                                  : vec_zero();
    }
    transpose_square(square);
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        if (i < left.columns)
            store_some(to, (at.columns + i) * to_step + at.rows, square[i], left.rows, is_half);
    }
}

TEMPLATE void transpose(void *to, int64_t to_step, const void *from, int64_t from_step,
                        Extent extent, bool is_half) {
    for (int64_t column = 0; column < extent.columns; column += LANES) {
        for (int64_t row = 0; row < extent.rows; row += LANES) {
            const Extent at = {row, column};
            const Extent left = {extent.rows - row, extent.columns - column};
            if (left.rows >= LANES && left.columns >= LANES)
                transpose_block(to, to_step, from, from_step, at, (Extent){LANES, LANES}, is_half);
            else
                transpose_block(to, to_step, from, from_step, at, left, is_half);
        }
    }
}

// Row r of `from` becomes column r of `to`. The extent is that of `from`.
void KERNEL(transpose)(void *to, int64_t to_step, const void *from, int64_t from_step,
                       Extent extent) {
    transpose(to, to_step, from, from_step, extent, false);
}

void KERNEL(transpose_halves)(void *to, int64_t to_step, const void *from, int64_t from_step,
                              Extent extent) {
    transpose(to, to_step, from, from_step, extent, true);
}
