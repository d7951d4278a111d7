// A product with so few columns that vectors across them would be nearly empty. These run along
// the channels instead.
#include "kernels/epilogue.h"

enum { TALLEST = 8 };

typedef struct {
    int rows, columns;
} Tile;

TEMPLATE void add_vector(Tile tile, const float *const *a, int64_t offset, int64_t count,
                         const float *b, int64_t b_step, Vec *sums) {
    Vec weights[NARROW_COLUMNS];
    UNROLLED
    for (int n = 0; n < tile.columns; n++)
        weights[n] = vec_held(vec_load(b + n * b_step));
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = vec_held(vec_load_n(a[r] + offset, count));
        UNROLLED
        for (int n = 0; n < tile.columns; n++)
            sums[r * tile.columns + n] = vec_fma(x, weights[n], sums[r * tile.columns + n]);
    }
}

TEMPLATE void add_products(const GemmBlock *block, Tile tile, const float *const *a, int64_t run,
                           Vec *sums) {
    const int64_t b_step = (run + LANES - 1) & -LANES;
    const float *weights = block->b.data;
    for (int64_t k = 0; k < block->depth; k += run, weights += tile.columns * b_step) {
        const float *b = weights;
        int64_t offset = block->a_columns[k];
        for (const int64_t end = offset + (run & -LANES); offset < end;
             offset += LANES, b += LANES) {
            __asm__("" : "+r"(offset)); // or the compiler keeps a counter for each row
            add_vector(tile, a, offset, LANES, b, b_step, sums);
        }
        if (run % LANES)
            add_vector(tile, a, offset, run % LANES, b, b_step, sums);
    }
}

// Each sum across its lanes.
TEMPLATE void total_sums(const Vec *sums, int count, float *totals) {
    UNROLLED
    for (int first = 0; first < count; first += LANES) {
        Vec some[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            some[i] = first + i < count ? sums[first + i] : vec_zero();
        vec_store(totals + first, vec_reduce_each(REDUCE_SUM, some));
    }
}

TEMPLATE void multiply_tile(const GemmBlock *block, Tile tile, const Finish *finish, int64_t row,
                            int64_t run) {
    const float *a[TALLEST];
    Vec sums[TALLEST * NARROW_COLUMNS] = {0};
    UNROLLED
    for (int r = 0; r < tile.rows; r++) { // rows past the end repeat the first
        a[r] = block->a + block->a_rows[row + r < block->rows ? row + r : row];
        __asm__("" : "+r"(a[r]));
    }
    add_products(block, tile, a, run, sums);
    float totals[TALLEST * NARROW_COLUMNS];
    total_sums(sums, tile.rows * tile.columns, totals);
    for (int r = 0; r < tile.rows && row + r < block->rows; r++) {
        Vec x = vec_splat(totals[(r + 1) * tile.columns - 1]);
        UNROLLED
        for (int n = tile.columns - 2; n >= 0; n--)
            x = vec_first_lanes(n + 1, vec_splat(totals[r * tile.columns + n]), x);
        finish_store(finish, x, block->c, block->epilogue->residual, block->c_rows[row + r],
                     tile.columns);
    }
}

TEMPLATE void multiply_tiles(const GemmBlock *shared, int columns, int64_t run) {
    const int fitting = ACCUMULATORS / columns;
    const Tile tile = {fitting < TALLEST ? fitting : TALLEST, columns};
    const Epilogue epilogue = *shared->epilogue;
    GemmBlock block = *shared; // copies that no store can alias
    block.epilogue = &epilogue;
    const Finish finish = finish_load(&epilogue, 0, columns);
    for (int64_t row = 0; row < block.rows; row += tile.rows)
        multiply_tile(&block, tile, &finish, row, run);
}

// Like gemm, with an epilogue, for at most NARROW_COLUMNS columns. A lies in runs of adjacent
// elements. For each run and column, B has a row of f32, padded to whole vectors.
void KERNEL(narrow_gemm)(const GemmBlock *block, int64_t run) {
    UNROLLED
    for (int columns = 1; columns <= NARROW_COLUMNS; columns++)
        if (columns == block->columns && 2 * columns <= LANES)
            multiply_tiles(block, columns, run);
    gemm_second_pass(block);
}
