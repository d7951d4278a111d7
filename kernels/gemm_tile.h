// The matrix tile for floats, and for pairs of 16-bit integers in their place.
#pragma once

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

TEMPLATE Vec sum_as_float(Tile tile, Vec sum, int64_t row, int column) {
#ifdef HAS_PAIRS
    if (tile.is_paired)
        return vec_from_sums(sum) * tile.row_scales[row] * vec_load(tile.column_scales + column);
#endif
    (void)tile, (void)row, (void)column;
    return sum;
}

TEMPLATE void start_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int v = 0; v < tile.vectors; v++) {
            sums[r][v] = block->accumulates
                             ? vec_load_n(block->c + block->c_rows[row + r] + v * LANES,
                                          lanes_in(block, tile, v))
                             : vec_zero();
        }
    }
}

TEMPLATE void store_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    float *c = block->c;
    int64_t offsets[TALLEST_TILE];
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        offsets[r] = block->c_rows[row + r];
    }
    // All loads come first: after a store, one that is a multiple of 4 KB away would have to wait.
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        if (!block->epilogue)
            break;
        const int count = lanes_in(block, tile, v);
        const Finish finish = finish_load(block->epilogue, v * LANES, count);
        UNROLLED
        for (int r = 0; r < tile.rows; r++)
            sums[r][v] = finish_value(&finish, sum_as_float(tile, sums[r][v], row + r, v * LANES),
                                      block->epilogue->residual, offsets[r] + v * LANES, count);
    }
    const int last_count = lanes_in(block, tile, tile.vectors - 1);
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            vec_store_n(c + offsets[r] + v * LANES, sums[r][v],
                        v < tile.vectors - 1 ? LANES : last_count);
    }
}

TEMPLATE void prefetch_output(const GemmBlock *block, Tile tile, int64_t row) {
    const float *residual = block->epilogue ? block->epilogue->residual : NULL;
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int column = 0; column < tile.vectors * LANES; column += LINE_FLOATS) {
            __builtin_prefetch(block->c + block->c_rows[row + r] + column, 1);
            if (residual && residual != block->c)
                __builtin_prefetch(residual + block->c_rows[row + r] + column);
        }
    }
}
