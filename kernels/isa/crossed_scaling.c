// Bringing the operands of crossed products to one size.
#include "kernels/crossed_tile.h"
#include "kernels/simd.h"

#include <math.h>

#ifdef VECTOR_REGISTERS

enum { GROUP = CROSSED_STEP * LANES, ROWS_AHEAD = 4 };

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
    int64_t batch = MOST_ROWS;
    while (batch > LANES && batch * to.row_step > CACHED_FLOATS)
        batch /= 2;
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

const CrossedKernels KERNEL(crossed) = {BEST_VECTORS, weigh_columns, weigh_rows,
                                        scale_rows,   scale_panel,   multiply_crossed_block};

#endif
