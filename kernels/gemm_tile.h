// The one matrix tile behind MatMul, convolution, Winograd, attention and recurrent cells.
#pragma once

#include "kernels/epilogue.h"

enum { TALLEST_TILE = 8 };

// What each copy of the tile is compiled for, and the scales of a paired one.
typedef struct {
    int rows, vectors;
    bool is_half, is_paired;
    const float *row_scales, *column_scales;
} Tile;

typedef Vec Sums[TALLEST_TILE][PANEL_VECTORS];

TEMPLATE Tile with_size(Tile tile, int rows, int vectors) {
    tile.rows = rows;
    tile.vectors = vectors;
    return tile;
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

TEMPLATE int lanes_in(const GemmBlock *block, Tile tile, int vector) {
    return vector < tile.vectors - 1 ? LANES : block->columns - vector * LANES;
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

TEMPLATE void add_products(const float *const *a, int64_t column, const void *b, Tile tile,
                           Sums sums) {
    Vec weights[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        weights[v] = vec_load_panel(b, v * LANES, tile.is_half);
    }
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = vec_splat(a[r][column]);
        UNROLLED
        for (int v = 0; v < tile.vectors; v++) {
            sums[r][v] = add_product(tile, x, weights[v], sums[r][v]);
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

// Each step of k prefetches, `pace` bytes further on than the last.
typedef struct {
    const char *next;
    size_t pace;
} Prefetch;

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

TEMPLATE void multiply_tile(const GemmBlock *block, Tile tile, int64_t row, Prefetch upcoming) {
    if (tile.rows * tile.vectors > ACCUMULATORS)
        __builtin_unreachable();
    const float *a[TALLEST_TILE];
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        a[r] = block->a + block->a_rows[row + r];
    }
    const int64_t last_row = block->rows - tile.rows;
    const int64_t next_row = row + tile.rows < last_row ? row + tile.rows : last_row;
    if (block->c_is_cold)
        prefetch_output(block, tile, next_row);
    Sums sums;
    start_sums(block, tile, row, sums);
    const char *b = block->b.data;
    // Right when the rows of A lie end to end, as they mostly do when they come from afar.
    const char *next_a = (const char *)(block->a + block->a_rows[next_row]);
    // Widening leaves fewer issue slots for the loop's own work, so that is done half as often.
    const int stride = tile.is_half && tile.vectors == 4 ? 2 : 1;
    const int64_t b_step = tile.vectors * LANES * (tile.is_half ? 2 : 4);
    const int32_t *column = block->a_columns;
    for (const int32_t *end = column + (block->depth & -stride); column != end; column += stride) {
        if (tile.vectors > 1) { // else loads are what limits the loop
            __builtin_prefetch(upcoming.next, 0, 2);
            upcoming.next += stride * upcoming.pace;
            __builtin_prefetch(next_a);
            next_a += stride * tile.rows * sizeof(float);
        }
        UNROLLED
        for (int i = 0; i < stride; i++, b += b_step)
            add_products(a, column[i], b, tile, sums);
    }
    if (block->depth % stride)
        add_products(a, *column, b, tile, sums);
    store_sums(block, tile, row, sums);
}

TEMPLATE void multiply_panel(const GemmBlock *block, Tile tile, int vectors) {
    if (vectors > PANEL_VECTORS)
        __builtin_unreachable();
    const int fitting = ACCUMULATORS / vectors;
    const int tallest = fitting < TALLEST_TILE ? fitting : TALLEST_TILE;
    // Even heights: a last tile of one or two rows would leave the multipliers waiting.
    const uint32_t tiles = ((uint32_t)block->rows + tallest - 1) / tallest;
    const uint32_t short_rows = (uint32_t)block->rows / tiles;
    const uint32_t tall_tiles = (uint32_t)block->rows % tiles;
    Prefetch upcoming = {(const char *)block, 0};
    if (block->upcoming_bytes) {
        const size_t pace = block->upcoming_bytes / (tiles * block->depth + 1) + 1;
        upcoming = (Prefetch){block->upcoming, pace < LINE_BYTES ? pace : LINE_BYTES};
    }
    for (int64_t i = 0, row = 0; i < tiles; i++, upcoming.next += upcoming.pace * block->depth) {
        const int64_t rows = short_rows + (i < tall_tiles);
        switch (rows) {
        case 1: multiply_tile(block, with_size(tile, 1, vectors), row, upcoming); break;
        case 2: multiply_tile(block, with_size(tile, 2, vectors), row, upcoming); break;
        case 3: multiply_tile(block, with_size(tile, 3, vectors), row, upcoming); break;
        case 4: multiply_tile(block, with_size(tile, 4, vectors), row, upcoming); break;
        case 5: multiply_tile(block, with_size(tile, 5, vectors), row, upcoming); break;
        case 6: multiply_tile(block, with_size(tile, 6, vectors), row, upcoming); break;
        case 7: multiply_tile(block, with_size(tile, 7, vectors), row, upcoming); break;
        default: multiply_tile(block, with_size(tile, 8, vectors), row, upcoming);
        }
        row += rows;
    }
}

TEMPLATE void multiply(const GemmBlock *block, Tile tile) {
    switch (vectors_for(block->columns)) {
    case 1: multiply_panel(block, tile, 1); break;
    case 2: multiply_panel(block, tile, 2); break;
    case 3: multiply_panel(block, tile, 3); break;
    default: multiply_panel(block, tile, 4);
    }
}
