// Products of signs, as XOR and population count.
#include "kernels/epilogue.h"

enum {
    WORD_BITS = 32,
    ROWS = ACCUMULATORS >= 20 ? 4 : 2,
    LONGEST_RUN = 31, // words whose counts fit in a byte
};

typedef Vec Sums[ROWS][PANEL_VECTORS];

TEMPLATE uint32_t word_of(const float *row, Thresholds thresholds, int64_t first, int64_t count) {
    uint32_t word = 0;
    for (int i = 0; i < count; i += LANES) {
        const Vec x = vec_load_n(row + first + i, count - i);
        const Vec level = vec_if_less(vec_load(thresholds.limits + first + i), x,
                                      vec_load(thresholds.above + first + i),
                                      vec_load(thresholds.below + first + i));
        word |= vec_positive_lanes(vec_if_nan(x, x, level)) << i;
    }
    return word;
}

// Each row becomes whole words, with a bit that is set for each value that counts as positive.
void KERNEL(binarize)(uint32_t *to, Source from, const Thresholds *thresholds, Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++, from.data += from.row_step) {
        int64_t first = 0;
        for (; first + WORD_BITS <= extent.columns; first += WORD_BITS)
            *to++ = word_of(from.data, *thresholds, first, WORD_BITS);
        if (first < extent.columns)
            *to++ = word_of(from.data, *thresholds, first, extent.columns - first);
    }
}

TEMPLATE Vec sum_of_bytes(Words bytes) {
    const Words pairs = (bytes & 0x00FF00FF) + (bytes >> 8 & 0x00FF00FF);
    return __builtin_convertvector((VecInts)((pairs + (pairs >> 16)) & 0xFFFF), Vec);
}

// Each pair of bits that differ takes two from a sum.
TEMPLATE void subtract_differences(const GemmBlock *block, const float *const *a, int64_t begin,
                                   int64_t end, Sums sums) {
    Words counts[ROWS][PANEL_VECTORS] = {0};
    for (int64_t k = begin; k < end; k++) {
        UNROLLED
        for (int r = 0; r < ROWS; r++) {
            const Words x = (Words){0} + ((const uint32_t *)a[r])[block->a_columns[k]];
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++) {
                const Vec weights =
                    vec_load_panel(block->b.data, k * PANEL_WIDTH + v * LANES, false);
                counts[r][v] += (Words)vec_count_bits((Vec)(x ^ (Words)weights));
            }
        }
    }
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            sums[r][v] = vec_fma(sum_of_bytes(counts[r][v]), vec_splat(-2), sums[r][v]);
    }
}

// Rows past the end repeat the first of their tile.
TEMPLATE int64_t tile_row(const GemmBlock *block, int64_t first, int r) {
    return first + r < block->rows ? first + r : first;
}

TEMPLATE void store_rows(const GemmBlock *block, int64_t row, Sums sums) {
    float *c = block->c;
    const Epilogue epilogue = *block->epilogue;
    const int columns = block->columns;
    int64_t offsets[ROWS];
    UNROLLED
    for (int r = 0; r < ROWS; r++)
        offsets[r] = block->c_rows[tile_row(block, row, r)];
    for (int v = 0; v * LANES < columns; v++) {
        const int count = columns - v * LANES;
        Vec results[ROWS];
        const Finish finish = finish_load(&epilogue, v * LANES, count);
        UNROLLED
        for (int r = 0; r < ROWS; r++) {
            const int64_t at = offsets[r] + v * LANES;
            const Vec sum =
                block->accumulates ? sums[r][v] + vec_load_n(c + at, count) : sums[r][v];
            results[r] = finish_value(&finish, sum, epilogue.residual, at, count);
        }
        UNROLLED
        for (int r = 0; r < ROWS; r++)
            vec_store_n(c + offsets[r] + v * LANES, results[r], count);
    }
}

// For A and B in such words, whose bits stand for +1 and -1. `signs` of them are not padding. The
// panel has its full width, and there must be an epilogue.
void KERNEL(binary_gemm)(const GemmBlock *block, float signs) {
    for (int64_t row = 0; row < block->rows; row += ROWS) {
        const float *a[ROWS];
        Sums sums;
        UNROLLED
        for (int r = 0; r < ROWS; r++) {
            a[r] = block->a + block->a_rows[tile_row(block, row, r)];
            prefetch_for_writing(block->c + block->c_rows[tile_row(block, row, 2 * ROWS + r)],
                                 PANEL_WIDTH);
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums[r][v] = vec_splat(signs);
        }
        for (int64_t k = 0; k < block->depth; k += LONGEST_RUN)
            subtract_differences(
                block, a, k, block->depth - k < LONGEST_RUN ? block->depth : k + LONGEST_RUN, sums);
        store_rows(block, row, sums);
    }
    gemm_second_pass(block);
}
