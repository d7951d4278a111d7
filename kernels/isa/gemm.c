// The one matrix tile behind MatMul, convolution, Winograd, attention and recurrent cells.
#include "kernels/epilogue.h"

enum { TALLEST_TILE = 8, CACHE_LINE_BYTES = 64 };

// The sizes that each copy of the tile is compiled for.
typedef struct {
    int rows, vectors;
    bool is_half;
} Tile;

typedef Vec Sums[TALLEST_TILE][PANEL_VECTORS];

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

TEMPLATE void add_products(const float *const *a, int64_t column, const void *b, int64_t k,
                           Tile tile, Sums sums) {
    Vec weights[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        weights[v] = vec_load_panel(b, (k * tile.vectors + v) * LANES, tile.is_half);
    }
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = vec_splat(a[r][column]);
        UNROLLED
        for (int v = 0; v < tile.vectors; v++) {
            sums[r][v] = vec_fma(x, weights[v], sums[r][v]);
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
    if (!block->epilogue) {
        UNROLLED
        for (int r = 0; r < tile.rows; r++) {
            UNROLLED
            for (int v = 0; v < tile.vectors; v++) {
                vec_store_n(c + offsets[r] + v * LANES, sums[r][v], lanes_in(block, tile, v));
            }
        }
        return;
    }
    const float *residual = block->epilogue->residual;
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        const int count = lanes_in(block, tile, v);
        const Finish finish = finish_load(block->epilogue, v * LANES, count);
        UNROLLED
        for (int r = 0; r < tile.rows; r++) {
            finish_store(&finish, sums[r][v], c, residual, offsets[r] + v * LANES, count);
        }
    }
}

// Each step of k also prefetches, `pace` bytes further on than the last.
TEMPLATE void multiply_tile(const GemmBlock *block, Tile tile, int64_t row, const char *upcoming,
                            size_t pace) {
    if (tile.rows * tile.vectors > ACCUMULATORS)
        __builtin_unreachable();
    const float *a[TALLEST_TILE];
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        a[r] = block->a + block->a_rows[row + r];
    }
    Sums sums;
    start_sums(block, tile, row, sums);
    const int32_t *columns = block->a_columns;
    const void *b = block->b.data;
    const int64_t depth = block->depth;
    for (int64_t k = 0; k < depth; k++, upcoming += pace) {
        __builtin_prefetch(upcoming, 0, 2);
        add_products(a, columns[k], b, k, tile, sums);
    }
    store_sums(block, tile, row, sums);
}

TEMPLATE void multiply_panel(const GemmBlock *block, int vectors, bool is_half) {
    if (vectors > PANEL_VECTORS)
        __builtin_unreachable();
    const int fitting = ACCUMULATORS / vectors;
    const int tallest = fitting < TALLEST_TILE ? fitting : TALLEST_TILE;
    // Even heights: a last tile of one or two rows would leave the multipliers waiting.
    const int64_t tiles = (block->rows + tallest - 1) / tallest;
    const int64_t short_rows = block->rows / tiles;
    const int64_t tall_tiles = block->rows % tiles;
    const size_t wanted =
        block->upcoming_bytes ? block->upcoming_bytes / (tiles * block->depth + 1) + 1 : 0;
    const size_t pace = wanted < CACHE_LINE_BYTES ? wanted : CACHE_LINE_BYTES;
    const char *upcoming = pace ? block->upcoming : (const char *)block;
    for (int64_t i = 0, row = 0; i < tiles; i++, upcoming += pace * block->depth) {
        const int64_t rows = short_rows + (i < tall_tiles);
        switch (rows) {
        case 1: multiply_tile(block, (Tile){1, vectors, is_half}, row, upcoming, pace); break;
        case 2: multiply_tile(block, (Tile){2, vectors, is_half}, row, upcoming, pace); break;
        case 3: multiply_tile(block, (Tile){3, vectors, is_half}, row, upcoming, pace); break;
        case 4: multiply_tile(block, (Tile){4, vectors, is_half}, row, upcoming, pace); break;
        case 5: multiply_tile(block, (Tile){5, vectors, is_half}, row, upcoming, pace); break;
        case 6: multiply_tile(block, (Tile){6, vectors, is_half}, row, upcoming, pace); break;
        case 7: multiply_tile(block, (Tile){7, vectors, is_half}, row, upcoming, pace); break;
        default: multiply_tile(block, (Tile){8, vectors, is_half}, row, upcoming, pace);
        }
        row += rows;
    }
}

TEMPLATE void multiply(const GemmBlock *block, bool is_half) {
    switch (vectors_for(block->columns)) {
    case 1: multiply_panel(block, 1, is_half); break;
    case 2: multiply_panel(block, 2, is_half); break;
    case 3: multiply_panel(block, 3, is_half); break;
    default: multiply_panel(block, 4, is_half);
    }
}

// Takes the rows in runs that are evenly spaced.
static void run_second_pass(const GemmBlock *block) {
    const int64_t *offsets = block->c_rows;
    for (int64_t begin = 0, end; begin < block->rows; begin = end) {
        const int64_t step = begin + 1 < block->rows ? offsets[begin + 1] - offsets[begin] : 0;
        for (end = begin + 1; end < block->rows && offsets[end] - offsets[end - 1] == step;)
            end++;
        epilogue_second_pass(block->epilogue, (Target){block->c + offsets[begin], step},
                             (Extent){end - begin, block->columns});
    }
}

void KERNEL(gemm)(const GemmBlock *block) {
    if (block->b.is_half)
        multiply(block, true);
    else
        multiply(block, false);
    if (block->epilogue && epilogue_has_second_pass(block->epilogue))
        run_second_pass(block);
}
