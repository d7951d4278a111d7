// The depth is taken in threes, of which the first two are crossed.
#include "kernels/crossed.h"

#include "kernels/epilogue.h"
#include "kernels/prefetch.h"

#ifdef VECTOR_REGISTERS

enum { GROUP = CROSSED_STEP * LANES, TALLEST = 8, ROWS_AHEAD = 4 };
// Three vectors by seven rows take the fewest loads for their work.
enum { BEST_VECTORS = PANEL_VECTORS < 3 ? PANEL_VECTORS : 3 };

// ---- Weighing B ----

static int64_t weigh_columns(float *sums, Panel b, int64_t depth, int columns) {
    const int vectors = vectors_for(columns);
    Vec wholes = vec_zero();
    for (int v = 0; v < vectors; v++) {
        Vec sum = vec_zero();
        Vec count = vec_zero();
        for (int64_t k = 0; k < depth; k++) {
            const Vec x = vec_abs(vec_load_panel(b.data, (k * vectors + v) * LANES, b.is_half));
            sum += x;
            count += vec_if_less(vec_zero(), vec_abs(x - vec_round(x)), vec_zero(), vec_splat(1));
        }
        vec_store(sums + v * LANES, sum);
        wholes += vec_if_less(vec_zero(), sum, count, vec_zero());
    }
    return (int64_t)vec_reduce_lanes(REDUCE_SUM, wholes)[0];
}

static __attribute__((noinline)) Vec sum_each(Vec *sums, int64_t count) {
    return vec_reduce_stored(REDUCE_SUM, sums, count);
}

static void weigh_rows(float *sums, Panel b, int64_t depth, int columns, const float *factors) {
    const int vectors = vectors_for(columns);
    for (int64_t first = 0; first < depth; first += LANES) {
        const int64_t count = depth - first < LANES ? depth - first : LANES;
        Vec squares[LANES];
        for (int64_t k = 0; k < count; k++) {
            Vec sum = vec_zero();
            for (int v = 0; v < vectors; v++) {
                const Vec x =
                    vec_load(factors + v * LANES) *
                    vec_load_panel(b.data, ((first + k) * vectors + v) * LANES, b.is_half);
                sum = vec_fma(x, x, sum);
            }
            squares[k] = sum;
        }
        vec_store_n(sums + first, vec_load_n(sums + first, count) + sum_each(squares, count),
                    count);
    }
}

// ---- Scaling ----

typedef struct {
    const float *from,
        *ahead; // rows are short and far apart, so the hardware does not foresee them
    float *to;
    Vec squares[CROSSED_STEP], crossings;
    Words bits;
} RowCopy;

// Writes a whole group, of which `count` elements or all come from A.
TEMPLATE void copy_group(const GemmBlock *block, const float *factors, int64_t k, int64_t count,
                         RowCopy *row) {
    Vec x[CROSSED_STEP] = {0};
    UNROLLED
    for (int i = 0; i < CROSSED_STEP; i++, k += LANES, count -= LANES) {
        if (count > 0) {
            const int64_t column = block->a_columns[k];
            __builtin_prefetch(row->ahead + column, 0, 2);
            x[i] = vec_load_n(row->from + column, count) * vec_load_n(factors + k, count);
            row->squares[i] = vec_fma(x[i], x[i], row->squares[i]);
            row->bits |= (Words)x[i];
        }
        vec_store(row->to + k, x[i]);
    }
    row->crossings = vec_fma(vec_thirds(x, 0), vec_thirds(x, 1), row->crossings);
}

TEMPLATE void copy_row(const GemmBlock *block, const float *factors, RowCopy row, Vec *squares,
                       Vec *crossings) {
    int64_t k = 0;
    for (; k + GROUP <= block->depth; k += GROUP)
        copy_group(block, factors, k, GROUP, &row);
    if (k < block->depth)
        copy_group(block, factors, k, block->depth - k, &row);
    // A trace of any bit tells squares that have underflowed from a row of zeros.
    const Vec trace = (Vec)((Words)(row.bits << 1 != 0) & (Words)vec_splat(1e-33F));
    *squares = row.squares[0] + row.squares[1] + row.squares[2] + trace;
    *crossings = row.crossings;
}

// As CrossedRows has them, for rows with these mean squares.
TEMPLATE Vec inverses_for(Vec mean) {
    const Vec unscaled = vec_splat(-1);
    const Vec if_small = vec_if_less(vec_zero(), mean, unscaled, vec_zero());
    return vec_if_less(mean, vec_splat(1e30F),
                       vec_if_less(vec_splat(1e-30F), mean, vec_sqrt(mean), if_small), unscaled);
}

// A few rows at a time, which stay in the nearest cache until their lengths are known.
static void scale_rows(const GemmBlock *shared, const Balance *balance, const CrossedRows *room) {
    const GemmBlock block = *shared; // copies that no store can alias
    const CrossedRows to = *room;
    const float *depth_inverses = balance->depth_inverses;
    for (int64_t first = 0; first < block.rows; first += LANES) {
        const int64_t count = block.rows - first < LANES ? block.rows - first : LANES;
        Vec squares[LANES], crossings[LANES];
        for (int64_t r = 0, row = first; r < count; r++, row++) {
            const int64_t ahead = row + ROWS_AHEAD < block.rows ? row + ROWS_AHEAD : row;
            copy_row(&block, depth_inverses,
                     (RowCopy){block.a + block.a_rows[row], block.a + block.a_rows[ahead],
                               to.data + row * to.row_step},
                     &squares[r], &crossings[r]);
        }
        const Vec inverses = inverses_for(sum_each(squares, count) * (1 / (float)block.depth));
        const Vec factors = vec_if_less(vec_zero(), inverses, 1 / inverses, vec_splat(1));
        const Vec starts = -sum_each(crossings, count) * factors * factors;
        vec_store(to.inverses + first, inverses);
        vec_store(to.starts + first, vec_if_less(vec_zero(), inverses, starts, vec_zero()));
        for (int64_t r = 0; r < count; r++) {
            float *row = to.data + (first + r) * to.row_step;
            const Vec factor = vec_splat(factors[r]);
            for (int64_t k = 0; k < block.depth; k += LANES)
                vec_store(row + k, vec_load(row + k) * factor);
        }
    }
}

// Three rows of the panel, of which `count` or all come from B.
TEMPLATE void scale_step(const ColumnVector *from, const Vec *factors, const float *depth_factors,
                         int64_t k, int64_t count, Vec *starts, float *to, int vectors,
                         bool is_half) {
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        Vec x[CROSSED_STEP] = {0};
        UNROLLED
        for (int i = 0; i < CROSSED_STEP; i++) {
            if (i < count)
                x[i] = vec_load_panel(from[v].data + (k + i) * from[v].row_bytes, 0, is_half) *
                       factors[v] * depth_factors[k + i];
            vec_store(to + ((k + i) * vectors + v) * LANES, x[i]);
        }
        starts[v] = vec_fma(x[0], x[1], starts[v]);
    }
}

TEMPLATE void scale_vectors(const GemmBlock *block, const ColumnVector *from,
                            const Balance *balance, float *to, int vectors, bool is_half) {
    const int64_t depth = block->depth;
    const float *depth_factors = balance->depth_factors;
    ColumnVector b[PANEL_VECTORS];
    Vec factors[PANEL_VECTORS], starts[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        b[v] = from[v];
        factors[v] = vec_load(balance->column_factors + v * LANES);
        starts[v] = vec_zero();
    }
    float *rows = to + vectors * LANES;
    int64_t k = 0;
    for (; k + CROSSED_STEP <= depth; k += CROSSED_STEP)
        scale_step(b, factors, depth_factors, k, CROSSED_STEP, starts, rows, vectors, is_half);
    if (k < depth)
        scale_step(b, factors, depth_factors, k, depth - k, starts, rows, vectors, is_half);
    UNROLLED
    for (int v = 0; v < vectors; v++)
        vec_store(to + v * LANES, -starts[v]);
}

static void scale_panel(const GemmBlock *block, const ColumnVector *from, const Balance *balance,
                        float *to) {
    UNROLLED
    for (int vectors = 1; vectors <= PANEL_VECTORS; vectors++) {
        if (vectors == vectors_for(block->columns) && block->b.is_half)
            scale_vectors(block, from, balance, to, vectors, true);
        else if (vectors == vectors_for(block->columns))
            scale_vectors(block, from, balance, to, vectors, false);
    }
}

// ---- Multiplying ----

typedef struct {
    int rows, vectors;
} Tile;

typedef Vec Sums[TALLEST][PANEL_VECTORS];

static const float ONES[TALLEST] = {1, 1, 1, 1, 1, 1, 1, 1};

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

TEMPLATE void add_pair(Tile tile, const float *const *a, int64_t k, const float *b, Sums sums) {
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
            sums[r][v] = add_crossed(a0, a1, first[v], second[v], sums[r][v]);
    }
}

TEMPLATE void add_single(Tile tile, const float *const *a, int64_t k, const float *b, Sums sums) {
    Vec weights[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++)
        weights[v] = vec_held(vec_load(b + v * LANES));
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = vec_splat(a[r][k]);
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            __asm__ volatile("vfmadd231ps %1, %2, %0" : "+v"(sums[r][v]) : "v"(x), "v"(weights[v]));
    }
}

// A block's constants, where no store can alias them.
typedef struct {
    Finish finish[PANEL_VECTORS];
    Vec inverses[PANEL_VECTORS];
    float *c;
    const float *residual;
    int last_count;
} Ending;

TEMPLATE Ending prepare_ending(const GemmBlock *block, const Balance *balance, int vectors) {
    static const Epilogue NONE = {0};
    const Epilogue *epilogue = block->epilogue ? block->epilogue : &NONE;
    Ending ending;
    ending.c = block->c;
    ending.residual = epilogue->residual;
    ending.last_count = block->columns - (vectors - 1) * LANES;
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        ending.finish[v] =
            finish_load(epilogue, v * LANES, v < vectors - 1 ? LANES : ending.last_count);
        ending.inverses[v] = vec_load(balance->column_inverses + v * LANES);
        if (!block->accumulates)
            ending.finish[v].scale *= ending.inverses[v];
    }
    return ending;
}

TEMPLATE void store_row(const Ending *ending, int vectors, bool accumulates, int64_t offset,
                        float inverse, Vec *sums) {
    float *c = ending->c + offset;
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums[v] *= inverse;
    if (accumulates) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] =
                vec_fma(sums[v], ending->inverses[v],
                        vec_load_n(c + v * LANES, v < vectors - 1 ? LANES : ending->last_count));
    }
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums[v] = vec_fma(sums[v], ending->finish[v].scale, ending->finish[v].shift);
    if (ending->residual) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] += vec_load_n(ending->residual + offset + v * LANES,
                                  v < vectors - 1 ? LANES : ending->last_count);
    }
    if (ending->finish[0].leaks) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] = vec_leak(sums[v], ending->finish[v].low);
    } else {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] = vec_clamp(sums[v], ending->finish[0].low, ending->finish[0].high);
    }
    UNROLLED
    for (int v = 0; v < vectors; v++)
        vec_store_n(c + v * LANES, sums[v], v < vectors - 1 ? LANES : ending->last_count);
}

// A tile ahead, as a line in a distant core's cache takes about as long as a tile.
TEMPLATE void prefetch_output(const GemmBlock *block, const Ending *ending, Tile tile,
                              int64_t row) {
    const int64_t *offsets = block->c_rows + tile_within(block, row, tile.rows);
    prefetch_tile(ending->c, ending->residual, offsets, tile.rows, tile.vectors);
}

typedef struct {
    GemmBlock block; // a copy that no store can alias
    CrossedRows rows;
    Prefetch upcoming;
} Work;

TEMPLATE void add_depth(Work *work, Tile tile, int64_t row, bool is_scaled, Sums sums) {
    const int64_t depth = work->block.depth;
    const int64_t row_size = tile.vectors * LANES;
    const float *b = work->block.b.data;
    const float *a[TALLEST];
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        a[r] = work->rows.data + (row + r) * work->rows.row_step;
        __asm__("" : "+r"(a[r])); // or the compiler keeps a counter for each
    }
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        const Vec start = is_scaled ? vec_load(b + v * LANES) : vec_zero();
        UNROLLED
        for (int r = 0; r < tile.rows; r++)
            sums[r][v] = start + work->rows.starts[row + r];
    }
    b += row_size;
    if (!is_scaled) {
        for (int64_t k = 0; k < depth; k++, b += row_size)
            add_single(tile, a, k, b, sums);
        return;
    }
    const float *next_a = a[tile.rows - 1] + work->rows.row_step;
    const char *upcoming = work->upcoming.next;
    for (int64_t k = 0; k < depth; k += CROSSED_STEP, b += CROSSED_STEP * row_size) {
        __asm__("" : "+r"(k));
        __builtin_prefetch(upcoming, 0, 2);
        upcoming += work->upcoming.pace;
        __builtin_prefetch(next_a);
        next_a += CROSSED_STEP * tile.rows;
        add_pair(tile, a, k, b, sums);
        add_single(tile, a, k + 2, b + 2 * row_size, sums);
    }
    work->upcoming.next = upcoming;
}

// It may run on into the spare rows. Those that could not be scaled take a second, plain pass.
TEMPLATE void multiply_tile(Work *work, Ending *ending, Tile tile, int64_t row) {
    const GemmBlock *block = &work->block;
    const float *inverses = work->rows.inverses + row;
    const int64_t count = block->rows - row < tile.rows ? block->rows - row : tile.rows;
    const uint32_t unscaled = vec_positive_lanes(-vec_load(inverses));
    if (block->c_is_cold && tile.rows <= block->rows) {
        if (row == 0)
            prefetch_output(block, ending, tile, 0);
        prefetch_output(block, ending, tile, row + tile.rows);
    }
    for (uint32_t left = (1U << count) - 1, chosen; left; left &= ~chosen) {
        const bool is_scaled = left & ~unscaled;
        chosen = is_scaled ? left & ~unscaled : left;
        Sums sums;
        add_depth(work, tile, row, is_scaled, sums);
        __asm__("" : "+m"(*ending)); // its vectors must not take registers from the loops above
        UNROLLED
        for (int r = 0; r < tile.rows; r++)
            if (chosen >> r & 1)
                store_row(ending, tile.vectors, block->accumulates, block->c_rows[row + r],
                          (is_scaled ? inverses : ONES)[r], sums[r]);
    }
}

TEMPLATE void multiply_tiles(const GemmBlock *block, const Balance *balance,
                             const CrossedRows *rows, Tile tile) {
    enum { SHORT_TILE = 3 };
    const int64_t steps = (block->rows / tile.rows + 1) * (block->depth / CROSSED_STEP);
    Work work = {*block, *rows, prefetch_over(block, steps)};
    Ending ending = prepare_ending(block, balance, tile.vectors);
    const int64_t left_over = tile.vectors == BEST_VECTORS ? SHORT_TILE : 0;
    int64_t row = 0;
    for (; row + left_over < work.block.rows; row += tile.rows)
        multiply_tile(&work, &ending, tile, row);
    if (left_over && row < work.block.rows)
        multiply_tile(&work, &ending, (Tile){SHORT_TILE, tile.vectors}, row);
}

static void multiply(const GemmBlock *block, const Balance *balance, const CrossedRows *rows) {
    UNROLLED
    for (int vectors = 1; vectors <= PANEL_VECTORS; vectors++)
        if (vectors == vectors_for(block->columns))
            multiply_tiles(block, balance, rows, (Tile){tile_rows(vectors), vectors});
    gemm_second_pass(block);
}

const CrossedKernels KERNEL(crossed) = {BEST_VECTORS, weigh_columns, weigh_rows,
                                        scale_rows,   scale_panel,   multiply};

#endif
