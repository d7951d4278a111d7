// A product whose columns would leave half a vector empty, or fill just one. Each vector holds half
// as many columns for two neighbours along the depth, which are loaded as one.
#include "kernels/epilogue.h"
#include "kernels/prefetch.h"

#include <string.h>

#ifdef HAS_FOLDS

enum { TALLEST = 8, MOST_VECTORS = (FOLDED_HALVES + 1) / 2 };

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

// A block and its constants, where no store can alias them.
typedef struct {
    Finish finish[MOST_VECTORS];
    GemmBlock block;
    const float *residual;
    int last_count;
    Prefetch upcoming;
} Work;

TEMPLATE void store_tile(const Work *work, Tile tile, const int64_t *offsets, Sums sums) {
    const int vectors = (tile.halves + 1) / 2, count = tile.rows * vectors;
    Vec x[TALLEST * MOST_VECTORS];
    UNROLLED
    for (int i = 0; i < count; i++) {
        const Vec *two = &sums[i / vectors][i % vectors * 2];
        const bool is_half = i % vectors * 2 + 1 == tile.halves;
        x[i] = two[0] + swap_neighbours(is_half ? vec_swap_halves(two[0]) : two[1]);
    }
    finish_scale(work->finish, vectors, x, count);
    if (work->residual) {
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] += vec_load_n(work->residual + offsets[i / vectors] + i % vectors * LANES,
                               i % vectors < vectors - 1 ? LANES : work->last_count);
    }
    finish_activate(work->finish, vectors, x, count);
    UNROLLED
    for (int i = 0; i < count; i++)
        vec_store_n(work->block.c + offsets[i / vectors] + i % vectors * LANES, x[i],
                    i % vectors < vectors - 1 ? LANES : work->last_count);
}

// `next` is where the following tile's rows are listed.
TEMPLATE void multiply_tile(Work *work, Tile tile, const int64_t *a_rows, const int64_t *c_rows,
                            int64_t next) {
    const GemmBlock *block = &work->block;
    const float *a[TALLEST];
    Sums sums;
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        a[r] = block->a + a_rows[r];
        __asm__("" : "+r"(a[r])); // or the compiler parks the offsets in vector registers
        UNROLLED
        for (int h = 0; h < tile.halves; h++)
            sums[r][h] = vec_zero();
    }
    if (block->c_is_cold)
        prefetch_tile(block->c, work->residual, c_rows + next, tile.rows, (tile.halves + 1) / 2);
    add_depth(block, tile, a, block->a + a_rows[next], &work->upcoming, sums);
    store_tile(work, tile, c_rows, sums);
}

// In the last tile, rows past the end repeat its first. All loads come before the first store, so
// that does no harm.
TEMPLATE void multiply_tiles(const GemmBlock *block, Tile tile) {
    const int vectors = (tile.halves + 1) / 2;
    Work work = {.block = *block,
                 .residual = block->epilogue->residual,
                 .last_count = block->columns - (vectors - 1) * LANES,
                 .upcoming = prefetch_over(block, (block->rows / tile.rows + 1) * block->depth)};
    UNROLLED
    for (int v = 0; v < vectors; v++)
        work.finish[v] = finish_load(block->epilogue, v * LANES, block->columns - v * LANES);
    const int64_t whole = block->rows / tile.rows * tile.rows;
    int64_t last_a[TALLEST] = {0}, last_c[TALLEST] = {0};
    for (int r = 0; whole < block->rows && r < tile.rows; r++) {
        last_a[r] = block->a_rows[whole + r < block->rows ? whole + r : whole];
        last_c[r] = block->c_rows[whole + r < block->rows ? whole + r : whole];
    }
    for (int64_t row = 0; row < work.block.rows; row += tile.rows)
        multiply_tile(&work, tile, row < whole ? work.block.a_rows + row : last_a,
                      row < whole ? work.block.c_rows + row : last_c,
                      row + tile.rows < whole ? tile.rows : 0);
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
