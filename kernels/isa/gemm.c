// The matrix tile for floats, and for pairs of 16-bit integers in their place.
#include "kernels/epilogue.h"
#include "kernels/tile.h"

TEMPLATE Vec splat_left(const char *a) {
    return vec_splat(*(const float *)a);
}

TEMPLATE Vec add_product(Tile tile, Vec a, Vec b, Vec sum) {
#ifdef HAS_PAIRS
    if (tile.is_paired)
        return vec_add_pairs(a, b, sum);
#endif
    (void)tile;
    return vec_fma(a, b, sum);
}

// There are dozens of copies of the tile, so what follows makes each choice once for all the sums.

TEMPLATE void start_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    if (!block->accumulates) {
        UNROLLED
        for (int i = 0; i < tile.rows * tile.vectors; i++)
            sums[i / tile.vectors][i % tile.vectors] = vec_zero();
        return;
    }
    const int64_t *offsets = block->c_rows + row;
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const float *c = block->c + offsets[r];
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            sums[r][v] = vec_load_n(c + v * LANES, lanes_in(block, tile, v));
    }
}

TEMPLATE void scale_pairs(Tile tile, int64_t row, Sums sums) {
#ifdef HAS_PAIRS
    const float *row_scales = tile.row_scales + row;
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            sums[r][v] = vec_from_sums(sums[r][v]) * row_scales[r] *
                         vec_load(tile.column_scales + v * LANES);
    }
#endif
    (void)tile, (void)row, (void)sums;
}

TEMPLATE void finish_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    const int count = tile.rows * tile.vectors;
    if (tile.is_paired)
        scale_pairs(tile, row, sums);
    const Finish *finish = tile.finish;
    __asm__ volatile("" : "+r"(finish)); // its vectors must not take registers from the tile's loop
    Vec x[TALLEST_TILE * PANEL_VECTORS];
    UNROLLED
    for (int i = 0; i < count; i++)
        x[i] = sums[i / tile.vectors][i % tile.vectors];
    finish_scale(finish, tile.vectors, x, count);
    const float *residual = block->epilogue->residual;
    if (residual) {
        const int64_t *offsets = block->c_rows + row;
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] += vec_load_n(residual + offsets[i / tile.vectors] + i % tile.vectors * LANES,
                               lanes_in(block, tile, i % tile.vectors));
    }
    finish_activate(finish, tile.vectors, x, count);
    UNROLLED
    for (int i = 0; i < count; i++)
        sums[i / tile.vectors][i % tile.vectors] = x[i];
}

TEMPLATE void store_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    // All loads come first: after a store, one that is a multiple of 4 KB away would have to wait.
    if (block->epilogue)
        finish_sums(block, tile, row, sums);
    const int64_t *offsets = block->c_rows + row;
    float *c[TALLEST_TILE];
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        c[r] = block->c + offsets[r];
        __asm__("" : "+r"(c[r])); // or the compiler works out each vector's address apart
    }
    const int last_count = lanes_in(block, tile, tile.vectors - 1);
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            vec_store_n(c[r] + v * LANES, sums[r][v], v < tile.vectors - 1 ? LANES : last_count);
    }
}

TEMPLATE void prefetch_output(const GemmBlock *block, Tile tile, int64_t row) {
    prefetch_tile(block->c, block->epilogue ? block->epilogue->residual : NULL, block->c_rows + row,
                  tile.rows, tile.vectors);
}

// Until the block that has the epilogue, C holds integers. Without scales, the product is one of
// floats.
void KERNEL(paired_gemm)(const GemmBlock *block, const float *row_scales,
                         const float *column_scales) {
    Tile tile = {.is_half = block->b.is_half};
#ifdef HAS_PAIRS
    if (row_scales)
        tile = (Tile){.is_paired = true, .row_scales = row_scales, .column_scales = column_scales};
#endif
    (void)row_scales, (void)column_scales;
    Finish finish[PANEL_VECTORS];
    for (int v = 0; block->epilogue && v * LANES < block->columns; v++)
        finish[v] = finish_load(block->epilogue, v * LANES, block->columns - v * LANES);
    tile.finish = finish;
    multiply(block, tile);
    gemm_second_pass(block);
}

void KERNEL(gemm)(const GemmBlock *block) {
    KERNEL(paired_gemm)(block, NULL, NULL);
}
