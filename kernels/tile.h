// The one matrix tile behind MatMul, convolution, Winograd, attention and recurrent cells. Whoever
// includes it says what a product is, and where the sums come from and go.
#pragma once

#include "kernels/prefetch.h"

enum { TALLEST_TILE = 8 };

// What each copy of the tile is compiled for, and what store_sums needs beyond the block.
typedef struct {
    int rows, vectors;
    bool is_half, is_paired;
    bool has_bytes; // A does, and not floats
    const float *row_scales, *column_scales;
    const void *finish;
} Tile;

typedef Vec Sums[TALLEST_TILE][PANEL_VECTORS];

TEMPLATE Tile with_size(Tile tile, int rows, int vectors) {
    tile.rows = rows;
    tile.vectors = vectors;
    return tile;
}

TEMPLATE Tile with_weights(Tile tile, bool is_half, bool is_paired) {
    tile.is_half = is_half;
    tile.is_paired = is_paired;
    return tile;
}

TEMPLATE Vec splat_left(const char *a);
TEMPLATE Vec add_product(Tile tile, Vec a, Vec b, Vec sum);
TEMPLATE void start_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums);
TEMPLATE void store_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums);
TEMPLATE void prefetch_output(const GemmBlock *block, Tile tile, int64_t row);

TEMPLATE int lanes_in(const GemmBlock *block, Tile tile, int vector) {
    return vector < tile.vectors - 1 ? LANES : block->columns - vector * LANES;
}

TEMPLATE const char *item_at(Tile tile, const void *a, int64_t offset) {
    return (const char *)a + offset * (tile.has_bytes ? 1 : 4);
}

TEMPLATE void add_products(const char *const *a, int64_t column, const void *b, Tile tile,
                           Sums sums) {
    Vec weights[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        weights[v] = vec_load_panel(b, v * LANES, tile.is_half);
    }
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = splat_left(item_at(tile, a[r], column));
        UNROLLED
        for (int v = 0; v < tile.vectors; v++) {
            sums[r][v] = add_product(tile, x, weights[v], sums[r][v]);
        }
    }
}

TEMPLATE void add_depth(const GemmBlock *block, Tile tile, const char *const *a, const char *next_a,
                        Prefetch upcoming, Sums sums) {
    const char *b = block->b.data;
    const int64_t b_step = tile.vectors * LANES * (tile.is_half ? 2 : 4);
    const int32_t *column = block->a_columns;
    for (const int32_t *end = column + block->depth; column != end; column++, b += b_step) {
        if (tile.vectors > 1) { // else loads are what limits the loop
            __builtin_prefetch(upcoming.next, 0, 2);
            upcoming.next += upcoming.pace;
            __builtin_prefetch(next_a);
            next_a += tile.rows * sizeof(float);
        }
        add_products(a, *column, b, tile, sums);
    }
}

TEMPLATE void multiply_tile(const GemmBlock *block, Tile tile, int64_t row, Prefetch upcoming) {
    const char *a[TALLEST_TILE];
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        a[r] = item_at(tile, block->a, block->a_rows[row + r]);
        __asm__("" : "+r"(a[r])); // or the compiler parks the offsets in vector registers
    }
    const int64_t next_row = tile_within(block, row + tile.rows, tile.rows);
    if (block->c_is_cold)
        prefetch_output(block, tile, next_row);
    Sums sums;
    start_sums(block, tile, row, sums);
    // Right when the rows of A lie end to end, as they mostly do when they come from afar.
    const char *next_a = item_at(tile, block->a, block->a_rows[next_row]);
    // Chosen only here, so that all kinds of weights share the rest of the tile's code.
    if (tile.is_half)
        add_depth(block, with_weights(tile, true, false), a, next_a, upcoming, sums);
    else if (tile.is_paired)
        add_depth(block, with_weights(tile, false, true), a, next_a, upcoming, sums);
    else
        add_depth(block, with_weights(tile, false, false), a, next_a, upcoming, sums);
    store_sums(block, tile, row, sums);
}

// `count` tiles of one height, from `row` on.
TEMPLATE void multiply_tiles(const GemmBlock *block, Tile tile, int64_t row, int64_t count,
                             Prefetch upcoming) {
    if (tile.rows * tile.vectors > ACCUMULATORS)
        __builtin_unreachable();
    for (const int64_t end = row + count * tile.rows; row < end; row += tile.rows) {
        __asm__("" : "+r"(row)); // or the compiler keeps a counter for each table and row
        multiply_tile(block, tile, row, upcoming);
        upcoming.next += upcoming.pace * block->depth;
    }
}

TEMPLATE void multiply_panel(const GemmBlock *block, Tile tile, int vectors) {
    if (vectors > PANEL_VECTORS)
        __builtin_unreachable();
    const int fitting = ACCUMULATORS / vectors;
    const int tallest = fitting < TALLEST_TILE ? fitting : TALLEST_TILE;
    // Even heights: a last tile of one or two rows would leave the multipliers waiting.
    const uint32_t tiles = ((uint32_t)block->rows + tallest - 1) / tallest;
    Prefetch upcoming = prefetch_over(block, tiles * block->depth);
    int64_t rows = ((uint32_t)block->rows + tiles - 1) / tiles;
    int64_t count = block->rows - (rows - 1) * tiles;
    for (int64_t row = 0; row < block->rows; rows--, count = tiles - count) {
        switch (rows) {
        case 1: multiply_tiles(block, with_size(tile, 1, vectors), row, count, upcoming); break;
        case 2: multiply_tiles(block, with_size(tile, 2, vectors), row, count, upcoming); break;
        case 3: multiply_tiles(block, with_size(tile, 3, vectors), row, count, upcoming); break;
        case 4: multiply_tiles(block, with_size(tile, 4, vectors), row, count, upcoming); break;
        case 5: multiply_tiles(block, with_size(tile, 5, vectors), row, count, upcoming); break;
        case 6: multiply_tiles(block, with_size(tile, 6, vectors), row, count, upcoming); break;
        case 7: multiply_tiles(block, with_size(tile, 7, vectors), row, count, upcoming); break;
        default: multiply_tiles(block, with_size(tile, 8, vectors), row, count, upcoming); break;
        }
        row += count * rows;
        upcoming.next += upcoming.pace * block->depth * count;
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
