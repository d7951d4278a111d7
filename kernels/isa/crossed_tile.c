// The depth is taken in threes, of which the first two are crossed.
#include "kernels/crossed_tile.h"
#include "kernels/epilogue.h"
#include "kernels/prefetch.h"

#ifdef VECTOR_REGISTERS

enum { TALLEST = 8 };

typedef struct {
    int rows, vectors;
} Tile;

// Beside the sums there are two rows of B, two elements of A and the two factors.
TEMPLATE int tile_rows(int vectors) {
    const int fitting = (VECTOR_REGISTERS - 2 * vectors - 4) / vectors;
    return fitting < TALLEST ? fitting : TALLEST;
}

// In assembly, as no register is to spare.
TEMPLATE Vec add_crossed(Vec a0, Vec a1, Vec b0, Vec b1, Vec sum) {
    Vec left, right;
    __asm__ volatile("vaddps %3, %6, %1; vaddps %4, %5, %2; vfmadd231ps %1, %2, %0"
                     : "+v"(sum), "=&v"(left), "=&v"(right)
                     : "v"(a0), "v"(a1), "v"(b0), "v"(b1));
    return sum;
}

TEMPLATE void add_pair(Tile tile, const float *const *a, int64_t k, const float *b, Vec *sums) {
    Vec first[PANEL_VECTORS], second[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        first[v] = vec_held(vec_load(b + v * LANES));
        second[v] = vec_held(vec_load(b + (tile.vectors + v) * LANES));
    }
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec a0 = vec_splat(a[r][k]);
        const Vec a1 = vec_splat(a[r][k + 1]);
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            sums[r * tile.vectors + v] =
                add_crossed(a0, a1, first[v], second[v], sums[r * tile.vectors + v]);
    }
}

TEMPLATE void add_single(Tile tile, const float *const *a, int64_t k, const float *b, Vec *sums) {
    Vec weights[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++)
        weights[v] = vec_held(vec_load(b + v * LANES));
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = vec_splat(a[r][k]);
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            __asm__ volatile("vfmadd231ps %1, %2, %0"
                             : "+v"(sums[r * tile.vectors + v])
                             : "v"(x), "v"(weights[v]));
    }
}

// A block and its constants, where no store can alias them.
typedef struct {
    Vec inverses[PANEL_VECTORS];
    Finish finish[PANEL_VECTORS];
    GemmBlock block;
    CrossedRows rows;
    Prefetch upcoming;
    const float *residual;
    __mmask16 lanes[PANEL_VECTORS]; // that are columns
} Work;

static void prepare_work(Work *work, const Balance *balance) {
    static const Epilogue NONE = {0};
    const GemmBlock *block = &work->block;
    const Epilogue *epilogue = block->epilogue ? block->epilogue : &NONE;
    work->residual = epilogue->residual;
    for (int v = 0; v * LANES < block->columns; v++) {
        work->lanes[v] = first_lanes(block->columns - v * LANES);
        work->finish[v] = finish_load(epilogue, v * LANES, block->columns - v * LANES);
        work->inverses[v] = vec_load(balance->column_inverses + v * LANES);
        if (!block->accumulates)
            work->finish[v].scale *= work->inverses[v];
    }
}

// Some rows of the block, from one of its vectors on.
typedef struct {
    const int64_t *offsets;
    const float *inverses;
    int vector;
} Corner;

TEMPLATE Vec load_output(const Work *work, const float *from, Tile tile, Corner at, int i) {
    const int v = at.vector + i % tile.vectors;
    const bool is_last = i % tile.vectors == tile.vectors - 1;
    return _mm512_maskz_loadu_ps(is_last ? work->lanes[v] : 0xFFFF,
                                 from + at.offsets[i / tile.vectors] + v * LANES);
}

// Each choice is made once for all the sums.
TEMPLATE void finish_sums(const Work *work, Tile tile, Corner at, Vec *sums) {
    const int count = tile.rows * tile.vectors;
    const Finish *finish = work->finish + at.vector;
    UNROLLED
    for (int i = 0; i < count; i++)
        sums[i] *= at.inverses[i / tile.vectors];
    if (work->block.accumulates) {
        UNROLLED
        for (int i = 0; i < count; i++)
            sums[i] = vec_fma(sums[i], work->inverses[at.vector + i % tile.vectors],
                              load_output(work, work->block.c, tile, at, i));
    }
    UNROLLED
    for (int i = 0; i < count; i++)
        sums[i] = vec_fma(sums[i], finish[i % tile.vectors].scale, finish[i % tile.vectors].shift);
    if (work->residual) {
        UNROLLED
        for (int i = 0; i < count; i++)
            sums[i] += load_output(work, work->residual, tile, at, i);
    }
    finish_activate(finish, tile.vectors, sums, count);
}

TEMPLATE void store_sums(const Work *work, Tile tile, Corner at, Vec *sums) {
    finish_sums(work, tile, at, sums);
    const __mmask16 last_lanes = work->lanes[at.vector + tile.vectors - 1];
    float *first = work->block.c + at.vector * LANES;
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        float *c = first + at.offsets[r];
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            _mm512_mask_storeu_ps(c + v * LANES, v == tile.vectors - 1 ? last_lanes : 0xFFFF,
                                  sums[r * tile.vectors + v]);
    }
}

// The slow way, for a tile that is not whole. `chosen` has a bit for each row.
static __attribute__((noinline)) void store_some(const Work *work, int64_t row, uint32_t chosen,
                                                 const float *inverses, Vec *sums) {
    const int vectors = vectors_for(work->block.columns);
    for (int r = 0; chosen >> r; r++)
        for (int v = 0; (chosen >> r & 1) && v < vectors; v++)
            store_sums(work, (Tile){1, 1}, (Corner){work->block.c_rows + row + r, inverses + r, v},
                       sums + r * vectors + v);
}

// For rows that could not be scaled, such as those with an infinity.
static __attribute__((noinline)) void multiply_plainly(const Work *work, int64_t row,
                                                       uint32_t chosen) {
    const int vectors = vectors_for(work->block.columns);
    for (; chosen; chosen >>= 1, row++) {
        const float *a = work->rows.data + row * work->rows.row_step;
        const float *b = work->block.b.data;
        Vec sums[PANEL_VECTORS] = {0};
        for (int64_t k = 0; (chosen & 1) && k < work->block.depth; k++) {
            b += vectors * LANES;
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums[v] =
                    vec_fma(vec_splat(a[k]), vec_load(b + (v < vectors) * v * LANES), sums[v]);
        }
        Vec stored[] = {sums[0], sums[1], sums[2], sums[3]};
        store_some(work, row, chosen & 1, &(const float){1}, stored);
    }
}

TEMPLATE void add_depth(Work *work, Tile tile, int64_t row, Vec *sums) {
    const int64_t row_size = tile.vectors * LANES;
    const float *b = work->block.b.data;
    const float *a[TALLEST];
    const float *next_a = work->rows.data + row * work->rows.row_step;
    UNROLLED
    for (int r = 0; r < tile.rows; r++, next_a += work->rows.row_step) {
        __asm__("" : "+r"(next_a)); // or the compiler keeps a counter for each row
        a[r] = next_a;
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            sums[r * tile.vectors + v] = vec_load(b + v * LANES) + work->rows.starts[row + r];
    }
    b += row_size;
    const char *upcoming = work->upcoming.next;
    int64_t k = 0;
    do {
        __asm__("" : "+r"(k));
        __builtin_prefetch(upcoming, 0, 2);
        upcoming += work->upcoming.pace;
        __builtin_prefetch(next_a);
        next_a += CROSSED_STEP * tile.rows;
        add_pair(tile, a, k, b, sums);
        add_single(tile, a, k + 2, b + 2 * row_size, sums);
        b += CROSSED_STEP * row_size;
    } while ((k += CROSSED_STEP) < work->block.depth);
    work->upcoming.next = upcoming;
}

// A tile ahead, as a line in a distant core's cache takes about as long as a tile.
TEMPLATE void prefetch_output(const Work *work, Tile tile, int64_t row) {
    const GemmBlock *block = &work->block;
    prefetch_tile(block->c, work->residual, block->c_rows + tile_within(block, row, tile.rows),
                  tile.rows, tile.vectors);
}

// It may run on into the spare rows.
TEMPLATE void multiply_tile(Work *work, Tile tile, int64_t row) {
    const uint32_t all = (1U << tile.rows) - 1;
    const int64_t left = work->block.rows - row;
    const uint32_t present = left < tile.rows ? (1U << left) - 1 : all;
    const uint32_t unscaled = present & vec_positive_lanes(-vec_load(work->rows.inverses + row));
    if (__builtin_expect(unscaled, 0))
        multiply_plainly(work, row, unscaled);
    if (__builtin_expect(unscaled == present, false))
        return;
    if (work->block.c_is_cold && tile.rows < left)
        prefetch_output(work, tile, row + tile.rows);
    Vec sums[TALLEST * PANEL_VECTORS];
    add_depth(work, tile, row, sums);
    __asm__("" : "+m"(*work)); // its vectors must not take registers from the loop
    if (__builtin_expect((present & ~unscaled) == all, true)) {
        store_sums(work, tile, (Corner){work->block.c_rows + row, work->rows.inverses + row}, sums);
        return;
    }
    Vec stored[TALLEST * PANEL_VECTORS];
    UNROLLED
    for (int i = 0; i < tile.rows * tile.vectors; i++)
        stored[i] = sums[i];
    store_some(work, row, present & ~unscaled, work->rows.inverses + row, stored);
}

TEMPLATE void multiply_tiles(Work *work, Tile tile) {
    enum { SHORT_TILE = 3 };
    const GemmBlock *block = &work->block;
    work->upcoming =
        prefetch_over(block, (block->rows / tile.rows + 1) * (block->depth / CROSSED_STEP));
    if (block->c_is_cold && tile.rows <= block->rows)
        prefetch_output(work, tile, 0);
    const int64_t left_over = tile.vectors >= BEST_VECTORS ? SHORT_TILE : 0;
    int64_t row = 0;
    for (; row + left_over < block->rows; row += tile.rows)
        multiply_tile(work, tile, row);
    if (left_over && row < block->rows)
        multiply_tile(work, (Tile){SHORT_TILE, tile.vectors}, row);
}

void multiply_crossed_block(const GemmBlock *block, const Balance *balance,
                            const CrossedRows *rows) {
    Work work;
    work.block = *block;
    work.rows = *rows;
    prepare_work(&work, balance);
    UNROLLED
    for (int vectors = 1; vectors <= PANEL_VECTORS; vectors++)
        if (vectors == vectors_for(block->columns))
            multiply_tiles(&work, (Tile){tile_rows(vectors), vectors});
    gemm_second_pass(block);
}

#endif
