// Products of signs, as XOR and population count.
#include "kernels/epilogue.h"

enum {
    ROWS = ACCUMULATORS >= 20 ? 4 : 2,
    LONGEST_RUN = 31, // words whose counts fit in a byte
};

typedef Vec Sums[ROWS][PANEL_VECTORS];

void KERNEL(binarize)(uint32_t *to, Source from, const Thresholds *thresholds, Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++, from.data += from.row_step) {
        for (int64_t first = 0; first < extent.columns; first += 32) {
            uint32_t word = 0;
            for (int64_t i = first; i < first + 32 && i < extent.columns; i += LANES) {
                const Vec x = vec_load_n(from.data + i, extent.columns - i);
                const Vec level =
                    vec_if_less(vec_load(thresholds->limits + i), x,
                                vec_load(thresholds->above + i), vec_load(thresholds->below + i));
                word |= vec_positive_lanes(vec_if_nan(x, x, level)) << (i - first);
            }
            *to++ = word;
        }
    }
}

TEMPLATE Vec sum_of_bytes(Words bytes) {
    typedef int32_t Counts __attribute__((vector_size(sizeof(Vec))));
    const Words pairs = (bytes & 0x00FF00FF) + (bytes >> 8 & 0x00FF00FF);
    return __builtin_convertvector((Counts)((pairs + (pairs >> 16)) & 0xFFFF), Vec);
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

static void store_rows(const GemmBlock *block, int64_t row, Sums sums) {
    const int64_t rows = block->rows - row < ROWS ? block->rows - row : ROWS;
    for (int v = 0; v < vectors_for(block->columns); v++) {
        const int count = block->columns - v * LANES;
        const Finish finish = finish_load(block->epilogue, v * LANES, count);
        for (int r = 0; r < rows; r++) {
            const int64_t offset = block->c_rows[row + r] + v * LANES;
            const Vec start =
                block->accumulates ? vec_load_n(block->c + offset, count) : vec_zero();
            finish_store(&finish, start + sums[r][v], block->c, block->epilogue->residual, offset,
                         count);
        }
    }
}

void KERNEL(binary_gemm)(const GemmBlock *block, float signs) {
    for (int64_t row = 0; row < block->rows; row += ROWS) {
        const float *a[ROWS];
        Sums sums;
        UNROLLED
        for (int r = 0; r < ROWS; r++) { // rows past the end repeat the first
            a[r] = block->a + block->a_rows[row + r < block->rows ? row + r : row];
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
