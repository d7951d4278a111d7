// What the product kernels fetch ahead of their work.
#pragma once

#include "kernels/simd.h"

// Each step along the depth prefetches, `pace` bytes further on than the last.
typedef struct Prefetch {
    const char *next;
    size_t pace;
} Prefetch;

// Spreads the block's upcoming memory over its steps.
TEMPLATE Prefetch prefetch_over(const GemmBlock *block, int64_t steps) {
    if (!block->upcoming_bytes)
        return (Prefetch){(const char *)block, 0};
    const size_t pace = block->upcoming_bytes / (steps + 1) + 1;
    return (Prefetch){block->upcoming, pace < LINE_BYTES ? pace : LINE_BYTES};
}

// Where a tile that should start at `row` has to start, to end inside the block.
TEMPLATE int64_t tile_within(const GemmBlock *block, int64_t row, int rows) {
    return row < block->rows - rows ? row : block->rows - rows;
}

// A tile of C and of the residual, which may be NULL.
TEMPLATE void prefetch_tile(const float *c, const float *residual, const int64_t *offsets, int rows,
                            int vectors) {
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int column = 0; column < vectors * LANES; column += LINE_FLOATS)
            __builtin_prefetch(c + offsets[r] + column, 1);
    }
    for (int r = 0; residual && residual != c && r < rows; r++) {
        UNROLLED
        for (int column = 0; column < vectors * LANES; column += LINE_FLOATS)
            __builtin_prefetch(residual + offsets[r] + column);
    }
}
