// A product with so few columns that vectors across them would be nearly empty. These run along
// the channels instead.
#include "kernels/epilogue.h"

enum { ROWS = ACCUMULATORS / NARROW_COLUMNS };

typedef Vec Sums[ROWS][NARROW_COLUMNS];

TEMPLATE void add_vector(const float *const *a, int64_t offset, int count, const float *b,
                         int64_t b_step, int columns, Sums sums) {
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        const Vec x = vec_load_n(a[r] + offset, count);
        UNROLLED
        for (int n = 0; n < columns; n++)
            sums[r][n] = vec_fma(x, vec_load(b + n * b_step), sums[r][n]);
    }
}

TEMPLATE void add_products(const GemmBlock *block, const float *const *a, int64_t channels,
                           int columns, Sums sums) {
    const float *b = block->b.data;
    for (int64_t first = 0; first < channels; first += PANEL_WIDTH) {
        const int count = channels - first < PANEL_WIDTH ? (int)(channels - first) : PANEL_WIDTH;
        const int64_t width = vectors_for(count) * LANES;
        for (int64_t tap = 0; tap < block->depth; tap++, b += columns * width) {
            const int64_t offset = block->a_columns[tap] + first;
            int i = 0;
            for (; i + LANES <= count; i += LANES)
                add_vector(a, offset + i, LANES, b + i, width, columns, sums);
            if (i < count)
                add_vector(a, offset + i, count - i, b + i, width, columns, sums);
        }
    }
}

TEMPLATE void multiply_rows(const GemmBlock *block, int64_t row, int64_t channels, int columns) {
    const float *a[ROWS];
    Sums sums;
    UNROLLED
    for (int r = 0; r < ROWS; r++) { // rows past the end repeat the first
        a[r] = block->a + block->a_rows[row + r < block->rows ? row + r : row];
        UNROLLED
        for (int n = 0; n < columns; n++)
            sums[r][n] = vec_zero();
    }
    add_products(block, a, channels, columns, sums);
    const Finish finish = finish_load(block->epilogue, 0, columns);
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        Vec totals = vec_zero();
        UNROLLED
        for (int n = columns - 1; n >= 0; n--)
            totals = vec_first_lanes(n + 1, vec_reduce_lanes(REDUCE_SUM, sums[r][n]), totals);
        if (row + r < block->rows)
            finish_store(&finish, totals, block->c, block->epilogue->residual,
                         block->c_rows[row + r], columns);
    }
}

// A GEMM of at most NARROW_COLUMNS columns, with an epilogue. Each k stands for a run of `channels`
// adjacent elements of A. B holds f32 panels of channels, with a row for each k and column.
void KERNEL(narrow_gemm)(const GemmBlock *block, int64_t channels) {
    UNROLLED
    for (int columns = 1; columns <= NARROW_COLUMNS; columns++)
        for (int64_t row = 0; columns == block->columns && row < block->rows; row += ROWS)
            multiply_rows(block, row, channels, columns);
    gemm_second_pass(block);
}
