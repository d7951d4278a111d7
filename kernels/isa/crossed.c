// The depth is taken in groups of three vectors, of which the first two are crossed, and then
// plainly.
#include "kernels/crossed.h"

#include "kernels/epilogue.h"

#ifdef VECTOR_REGISTERS

enum { GROUP = CROSSED_GROUP * LANES, TALLEST = 8, ROWS_AHEAD = 4 };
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
    for (int64_t i = count; i < LANES; i++)
        sums[i] = vec_zero();
    Vec held[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
        held[i] = sums[i];
    return vec_sum_each(held);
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

TEMPLATE Vec copy_part(const GemmBlock *block, const float *factors, const float *a, int64_t k,
                       int64_t count, float *to) {
    const Vec x = vec_load_n(a + block->a_columns[k], count) * vec_load_n(factors + k, count);
    vec_store(to, x);
    return x;
}

TEMPLATE void copy_row(const GemmBlock *block, const float *factors, const float *a, float *to,
                       int64_t group_step, Vec *squares, Vec *crossings) {
    Vec sums[] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
    Words bits = {0};
    int64_t k = 0;
    for (; k + GROUP <= block->depth; k += GROUP, to += group_step) {
        Vec x[3];
        UNROLLED
        for (int i = 0; i < 3; i++) {
            x[i] = copy_part(block, factors, a, k + i * LANES, LANES, to + i * LANES);
            sums[i] = vec_fma(x[i], x[i], sums[i]);
            bits |= (Words)x[i];
        }
        sums[3] = vec_fma(x[0], x[1], sums[3]);
    }
    for (; k < block->depth; k += LANES, to += LANES) {
        const Vec x = copy_part(block, factors, a, k, block->depth - k, to);
        sums[0] = vec_fma(x, x, sums[0]);
        bits |= (Words)x;
    }
    // A trace of any bit tells squares that have underflowed from a row of zeros.
    const Vec trace = (Vec)((Words)(bits << 1 != 0) & (Words)vec_splat(1e-33F));
    *squares = sums[0] + sums[1] + sums[2] + trace;
    *crossings = sums[3];
}

TEMPLATE void scale_group(float *rows, int64_t count, const float *factors) {
    for (int64_t r = 0; r < count; r++, rows += GROUP) {
        UNROLLED
        for (int i = 0; i < GROUP; i += LANES)
            vec_store(rows + i, vec_load(rows + i) * factors[r]);
    }
}

// Rows are short and far apart, so the hardware does not foresee them.
TEMPLATE void prefetch_row(const GemmBlock *block, int64_t row) {
    for (int64_t k = 0; row < block->rows && k < block->depth; k += LINE_FLOATS)
        __builtin_prefetch(block->a + block->a_rows[row] + block->a_columns[k], 0, 2);
}

// A few rows at a time, which stay in the nearest cache until their lengths are known.
static void scale_rows(const GemmBlock *shared, const Balance *balance, const CrossedRows *to) {
    const GemmBlock block = *shared; // a copy that no store can alias

    for (int64_t first = 0; first < block.rows; first += LANES) {
        const int64_t count = block.rows - first < LANES ? block.rows - first : LANES;
        float *rows = to->data + first * GROUP;
        Vec squares[LANES], crossings[LANES];
        for (int64_t r = 0; r < count; r++) {
            prefetch_row(&block, first + r + ROWS_AHEAD);
            copy_row(&block, balance->depth_inverses, block.a + block.a_rows[first + r],
                     rows + r * GROUP, to->group_step, &squares[r], &crossings[r]);
        }
        const Vec mean = sum_each(squares, count) * (1 / (float)block.depth);
        const Vec too_small = vec_if_less(vec_zero(), mean, vec_splat(NAN), vec_zero());
        const Vec inverse = vec_if_less(
            mean, vec_splat(1e30F), vec_if_less(vec_splat(1e-30F), mean, vec_sqrt(mean), too_small),
            vec_splat(NAN));
        const Vec factors = vec_if_less(vec_zero(), inverse, 1 / inverse, vec_zero());
        vec_store(to->inverses + first, inverse);
        vec_store(to->starts + first, -sum_each(crossings, count) * factors * factors);
        for (int64_t k = 0; k < block.depth; k += GROUP, rows += to->group_step)
            scale_group(rows, count, (const float *)&factors);
    }
}

// The three rows that one step of the product takes come to lie together. The starts come first.
TEMPLATE void scale_vectors(const GemmBlock *block, const ColumnVector *from,
                            const Balance *balance, float *to, int vectors, bool is_half) {
    const int64_t grouped = block->depth / GROUP * GROUP;
    const float *depth_factors = balance->depth_factors;
    ColumnVector b[PANEL_VECTORS];
    Vec factors[PANEL_VECTORS], starts[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        b[v] = from[v];
        factors[v] = vec_load(balance->column_factors + v * LANES);
        starts[v] = vec_zero();
    }
    float *next = to + vectors * LANES;
    for (int64_t k = 0; k < grouped; k += k % LANES == LANES - 1 ? 2 * LANES + 1 : 1) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            Vec x[3];
            UNROLLED
            for (int i = 0; i < 3; i++) {
                x[i] = vec_load_panel(b[v].data + (k + i * LANES) * b[v].row_bytes, 0, is_half) *
                       factors[v] * depth_factors[k + i * LANES];
                vec_store(next + (i * vectors + v) * LANES, x[i]);
            }
            starts[v] = vec_fma(x[0], x[1], starts[v]);
        }
        next += 3 * vectors * LANES;
    }
    for (int64_t k = grouped, depth = block->depth; k < depth; k++) {
        UNROLLED
        for (int v = 0; v < vectors; v++, next += LANES)
            vec_store(next, vec_load_panel(b[v].data + k * b[v].row_bytes, 0, is_half) *
                                factors[v] * depth_factors[k]);
    }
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

TEMPLATE void add_pair(Tile tile, const float *a, const float *b, Sums sums) {
    Vec first[PANEL_VECTORS], second[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        first[v] = vec_held(vec_load(b + v * LANES));
        second[v] = vec_held(vec_load(b + (tile.vectors + v) * LANES));
    }
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec a0 = vec_splat(a[r * GROUP]);
        const Vec a1 = vec_splat(a[r * GROUP + LANES]);
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            sums[r][v] = add_crossed(a0, a1, first[v], second[v], sums[r][v]);
    }
}

TEMPLATE void add_single(Tile tile, const float *a, const float *b, Sums sums) {
    Vec weights[PANEL_VECTORS];
    UNROLLED
    for (int v = 0; v < tile.vectors; v++)
        weights[v] = vec_held(vec_load(b + v * LANES));
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        const Vec x = vec_splat(a[r * GROUP]);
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
    UNROLLED
    for (int v = 0; v < vectors; v++)
        vec_store_n(c + v * LANES,
                    vec_clamp(sums[v], ending->finish[0].low, ending->finish[0].high),
                    v < vectors - 1 ? LANES : ending->last_count);
}

TEMPLATE void prefetch_output(const Ending *ending, const int64_t *offsets, Tile tile) {
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        UNROLLED
        for (int i = 0; i < tile.vectors * LANES; i += LINE_FLOATS) {
            __builtin_prefetch(ending->c + offsets[r] + i, 1);
            if (ending->residual && ending->residual != ending->c)
                __builtin_prefetch(ending->residual + offsets[r] + i);
        }
    }
}

typedef struct {
    GemmBlock block; // a copy that no store can alias
    CrossedRows rows;
    const char *upcoming;
    size_t pace;
} Work;

// It may run on into the spare rows, and stores none of them.
TEMPLATE void multiply_tile(Work *work, Ending *ending, Tile tile, int64_t row) {
    const GemmBlock *block = &work->block;
    const int64_t steps = block->depth / GROUP * LANES;
    const int64_t row_size = tile.vectors * LANES;
    const float *a = work->rows.data + row * GROUP;
    const float *b = block->b.data;
    Sums sums;
    // A tile ahead, as a line in a distant core's cache takes about as long as a tile.
    if (block->c_is_cold && row == 0 && tile.rows <= block->rows)
        prefetch_output(ending, block->c_rows, tile);
    if (block->c_is_cold && row + tile.rows < block->rows) {
        const int64_t last_row = block->rows - tile.rows;
        prefetch_output(ending,
                        block->c_rows + (row + tile.rows < last_row ? row + tile.rows : last_row),
                        tile);
    }
    UNROLLED
    for (int i = 0; i < tile.rows * tile.vectors; i++)
        sums[i / tile.vectors][i % tile.vectors] =
            vec_load(b + i % tile.vectors * LANES) + work->rows.starts[row + i / tile.vectors];
    b += row_size;
    for (int64_t step = 0; step < steps; b += 3 * row_size) {
        const int64_t lane = step++ & (LANES - 1);
        __builtin_prefetch(work->upcoming, 0, 2);
        work->upcoming += work->pace;
        __builtin_prefetch(a + work->rows.group_step + lane * (tile.rows * GROUP / LANES));
        add_pair(tile, a + lane, b, sums);
        add_single(tile, a + lane + 2 * LANES, b + 2 * row_size, sums);
        a += -(lane == LANES - 1) & work->rows.group_step; // a branch would be mispredicted
    }
    for (int64_t k = 3 * steps; k < block->depth; k++, b += row_size)
        add_single(tile, a++, b, sums);
    __asm__("" : "+m"(*ending)); // its vectors must not take registers from the loops above
    UNROLLED
    for (int r = 0; r < tile.rows; r++)
        if (r == 0 || row + r < block->rows)
            store_row(ending, tile.vectors, block->accumulates, block->c_rows[row + r],
                      work->rows.inverses[row + r], sums[r]);
}

TEMPLATE void multiply_tiles(const GemmBlock *block, const Balance *balance,
                             const CrossedRows *rows, Tile tile) {
    enum { SHORT_TILE = 3 };
    Work work = {*block, *rows, (const char *)block};
    if (block->upcoming_bytes) {
        const size_t steps = (block->rows / tile.rows + 1) * (block->depth / 3) + 1;
        work.upcoming = block->upcoming;
        work.pace = block->upcoming_bytes / steps < LINE_BYTES ? block->upcoming_bytes / steps + 1
                                                               : LINE_BYTES;
    }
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

const CrossedKernels KERNEL(crossed) = {BEST_VECTORS,  (VECTOR_REGISTERS - 4) / BEST_VECTORS - 2,
                                        weigh_columns, weigh_rows,
                                        scale_rows,    scale_panel,
                                        multiply};

#endif
