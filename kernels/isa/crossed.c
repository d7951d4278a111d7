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
            __builtin_prefetch(row->ahead + column);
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

// Finds the factors, and the rows' starts and inverses.
TEMPLATE Vec measure_rows(Vec *squares, Vec *crossings, int64_t count, int64_t depth, float *starts,
                          float *inverses) {
    const Vec sizes = inverses_for(sum_each(squares, count) * (1 / (float)depth));
    const Vec factors = vec_if_less(vec_zero(), sizes, 1 / sizes, vec_splat(1));
    vec_store(inverses, sizes);
    vec_store(starts, -sum_each(crossings, count) * factors * factors);
    return factors;
}

// As many rows at a time as stay in the nearest cache until their lengths are known.
static void scale_rows(const GemmBlock *shared, const Balance *balance, const CrossedRows *room) {
    enum { MOST_ROWS = 4 * LANES, CACHED_FLOATS = 3 << 10 };
    const GemmBlock block = *shared; // copies that no store can alias
    const CrossedRows to = *room;
    const float *depth_inverses = balance->depth_inverses;
    const int64_t batch = MOST_ROWS * to.row_step <= CACHED_FLOATS       ? MOST_ROWS
                          : MOST_ROWS * to.row_step <= 2 * CACHED_FLOATS ? MOST_ROWS / 2
                                                                         : LANES;
    for (int64_t first = 0; first < block.rows; first += batch) {
        const int64_t count = block.rows - first < batch ? block.rows - first : batch;
        Vec squares[MOST_ROWS], crossings[MOST_ROWS];
        float factors[MOST_ROWS];
        for (int64_t r = 0, row = first; r < count; r++, row++) {
            const int64_t ahead = row + ROWS_AHEAD < block.rows ? row + ROWS_AHEAD : row;
            copy_row(&block, depth_inverses,
                     (RowCopy){block.a + block.a_rows[row], block.a + block.a_rows[ahead],
                               to.data + row * to.row_step},
                     &squares[r], &crossings[r]);
        }
        for (int64_t r = 0; r < count; r += LANES)
            vec_store(factors + r, measure_rows(squares + r, crossings + r, count - r, block.depth,
                                                to.starts + first + r, to.inverses + first + r));
        for (int64_t k = 0; k < block.depth; k += LANES) {
            float *x = to.data + first * to.row_step + k;
#pragma GCC unroll 4
            for (int64_t r = 0; r < count; r++, x += to.row_step)
                vec_store(x, vec_load(x) * factors[r]);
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
    GemmBlock block;
    CrossedRows rows;
    Prefetch upcoming;
    Finish finish[PANEL_VECTORS];
    Vec inverses[PANEL_VECTORS];
    __mmask16 lanes[PANEL_VECTORS]; // that are columns
    const float *residual;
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
    if (finish->leaks) {
        UNROLLED
        for (int i = 0; i < count; i++)
            sums[i] = vec_leak(sums[i], finish[i % tile.vectors].low);
    } else {
        finish_activate(finish, sums, count);
    }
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

static void multiply(const GemmBlock *block, const Balance *balance, const CrossedRows *rows) {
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

const CrossedKernels KERNEL(crossed) = {BEST_VECTORS, weigh_columns, weigh_rows,
                                        scale_rows,   scale_panel,   multiply};

#endif
