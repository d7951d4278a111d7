// A product whose columns would leave half a vector empty, or fill just one. Each vector holds half
// as many columns for two neighbours along the depth, which are loaded as one.
#include "kernels/epilogue.h"
#include "kernels/prefetch.h"

#include <string.h>

#ifdef HAS_FOLDS

enum { TALLEST = 8 };

typedef uint64_t Doubles __attribute__((vector_size(sizeof(Vec))));
typedef Vec Sums[TALLEST][FOLDED_HALVES];

typedef struct {
    int rows, halves;
} Tile;

TEMPLATE Vec splat_two(const float *from) {
    uint64_t both;
    memcpy(&both, from, sizeof both);
    return (Vec)((Doubles){0} + both);
}

TEMPLATE Vec swap_neighbours(Vec x) {
    return (Vec)((Doubles)x << 32 | (Doubles)x >> 32);
}

TEMPLATE void add_depth(const GemmBlock *block, Tile tile, const float *const *a,
                        const float *next_a, Prefetch *upcoming, Sums sums) {
    const float *b = block->b.data;
    for (int64_t k = 0; k < block->depth; k++, b += tile.halves * LANES) {
        if (tile.halves > 1) { // else loads are what limits the loop
            __builtin_prefetch(upcoming->next, 0, 2);
            upcoming->next += upcoming->pace;
            __builtin_prefetch(next_a + 2 * k * tile.rows);
        }
        const int64_t column = block->a_columns[k];
        Vec weights[FOLDED_HALVES];
        UNROLLED
        for (int h = 0; h < tile.halves; h++)
            weights[h] = vec_held(vec_load(b + h * LANES));
        UNROLLED
        for (int r = 0; r < tile.rows; r++) {
            const Vec x = splat_two(a[r] + column);
            UNROLLED
            for (int h = 0; h < tile.halves; h++)
                sums[r][h] = vec_fma(x, weights[h], sums[r][h]);
        }
    }
}

// Unfolds each row into its first vectors.
TEMPLATE void finish_sums(const GemmBlock *block, Tile tile, const int64_t *offsets, Sums sums) {
    UNROLLED
    for (int h = 0; h < tile.halves; h += 2) {
        const int column = h / 2 * LANES;
        const int count = h + 2 < tile.halves ? LANES : block->columns - column;
        const Finish finish = finish_load(block->epilogue, column, count);
        UNROLLED
        for (int r = 0; r < tile.rows; r++) {
            const Vec other = h + 1 < tile.halves ? sums[r][h + 1] : vec_swap_halves(sums[r][h]);
            sums[r][h] = finish_value(&finish, sums[r][h] + swap_neighbours(other),
                                      block->epilogue->residual, offsets[r] + column, count);
        }
    }
}

// Rows past the end repeat the last. All loads come before the first store, so that does no harm.
TEMPLATE void multiply_tile(const GemmBlock *block, Tile tile, int64_t row, Prefetch *upcoming) {
    const int64_t last = block->rows - 1;
    const float *a[TALLEST];
    int64_t offsets[TALLEST];
    Sums sums;
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        a[r] = block->a + block->a_rows[row + r < last ? row + r : last];
        __asm__("" : "+r"(a[r])); // or the compiler parks the offsets in vector registers
        UNROLLED
        for (int h = 0; h < tile.halves; h++)
            sums[r][h] = vec_zero();
    }
    const int64_t next =
        tile.rows <= block->rows ? tile_within(block, row + tile.rows, tile.rows) : 0;
    if (block->c_is_cold && tile.rows <= block->rows)
        prefetch_tile(block->c, block->epilogue->residual, block->c_rows + next, tile.rows,
                      (tile.halves + 1) / 2);
    add_depth(block, tile, a, block->a + block->a_rows[next], upcoming, sums);
    UNROLLED
    for (int r = 0; r < tile.rows; r++)
        offsets[r] = block->c_rows[row + r < last ? row + r : last];
    finish_sums(block, tile, offsets, sums);
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int h = 0; h < tile.halves; h += 2)
            vec_store_n(block->c + offsets[r] + h / 2 * LANES, sums[r][h],
                        h + 2 < tile.halves ? LANES : block->columns - h / 2 * LANES);
    }
}

TEMPLATE void multiply_tiles(const GemmBlock *shared, Tile tile) {
    const Epilogue epilogue = *shared->epilogue;
    GemmBlock block = *shared; // copies that no store can alias
    block.epilogue = &epilogue;
    Prefetch upcoming = prefetch_over(shared, (block.rows / tile.rows + 1) * block.depth);
    for (int64_t row = 0; row < block.rows; row += tile.rows)
        multiply_tile(&block, tile, row, &upcoming);
}

#endif

// Like gemm, with an epilogue, for up to FOLDED_HALVES halves of a vector but not four. Each k
// stands for two adjacent elements of A. B is in f32, as folded_place lays it out.
void KERNEL(folded_gemm)(const GemmBlock *block) {
#ifdef HAS_FOLDS
    switch (vectors_for(2 * (int64_t)block->columns)) {
    case 1: multiply_tiles(block, (Tile){8, 1}); break;
    case 2: multiply_tiles(block, (Tile){8, 2}); break;
    case 3: multiply_tiles(block, (Tile){8, 3}); break;
    default: multiply_tiles(block, (Tile){5, FOLDED_HALVES});
    }
#endif
    gemm_second_pass(block);
}
