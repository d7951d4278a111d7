// Sums, products, extremes and weighted sums, of rows or of columns.
#include "kernels/reduce.h"

#include <string.h>

TEMPLATE float reduce_row(ReduceKind kind, const float *row, int64_t count) {
    Vec results[CHAINS] = {identity(kind), identity(kind), identity(kind), identity(kind)};
    int64_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        UNROLLED
        for (int v = 0; v < CHAINS; v++) {
            results[v] = vec_reduce(kind, results[v], vec_load(row + i + v * LANES));
        }
    }
    for (; i < count; i += LANES)
        results[0] = vec_reduce(kind, results[0], vec_load_or(row + i, count - i, identity(kind)));
    return vec_reduce_lanes(kind, vec_reduce(kind, vec_reduce(kind, results[0], results[1]),
                                             vec_reduce(kind, results[2], results[3])))[0];
}

static double sum_in_pieces(const float *row, int64_t count) {
    double sum = 0;
    for (; count > LONGEST_SUM; count -= LONGEST_SUM, row += LONGEST_SUM)
        sum += reduce_row(REDUCE_SUM, row, LONGEST_SUM);
    return sum + reduce_row(REDUCE_SUM, row, count);
}

// Row r gives to[r].
void KERNEL(reduce_rows)(ReduceKind wanted, float *to, Source from, Extent extent, float scale) {
    if (wanted == REDUCE_SUM && extent.columns > LONGEST_SUM) {
        for (int64_t row = 0; row < extent.rows; row++)
            to[row] =
                (float)(sum_in_pieces(from.data + row * from.row_step, extent.columns) * scale);
        return;
    }
    UNROLLED
    for (int kind = REDUCE_SUM; kind <= REDUCE_MINIMUM; kind++) {
        for (int64_t row = 0; kind == (int)wanted && row < extent.rows; row++)
            to[row] = reduce_row(kind, from.data + row * from.row_step, extent.columns) * scale;
    }
}

// Each column's sum of squared distances from its entry in `centres`.
void KERNEL(squared_distances)(float *to, const float *centres, Source from, Extent extent) {
    for (int64_t i = 0; i < extent.columns; i += LANES) {
        const int64_t count = extent.columns - i;
        const Vec centre = vec_load_n(centres + i, count);
        Vec sums[CHAINS] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
        for (int64_t row = 0; row < extent.rows; row += CHAINS) {
            UNROLLED
            for (int r = 0; r < CHAINS; r++) {
                if (row + r >= extent.rows)
                    continue;
                const Vec x = vec_load_n(from.data + (row + r) * from.row_step + i, count) - centre;
                sums[r] = vec_fma(x, x, sums[r]);
            }
        }
        vec_store_n(to + i, (sums[0] + sums[1]) + (sums[2] + sums[3]), count);
    }
}

// The last vector has `count` lanes.
TEMPLATE void blend_vectors(Blend row, float *to, const float *from, int vectors, int64_t count) {
    Vec sums[CHAINS] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
#pragma GCC unroll 2
    for (int64_t tap = 0; tap < row.taps; tap++) {
        if (row.weights[tap] == 0)
            continue;
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            const Vec x =
                vec_load_n(from + row.offsets[tap] + v * LANES, v < vectors - 1 ? LANES : count);
            sums[v] = vec_fma(vec_splat(row.weights[tap]), x, sums[v]);
        }
    }
    UNROLLED
    for (int v = 0; v < vectors; v++)
        vec_store_n(to + v * LANES, sums[v], v < vectors - 1 ? LANES : count);
}

// The rows end in `vectors` vectors, after any number of whole sets.
TEMPLATE void blend_rows(Blend row, Target to, const float *from, Extent extent, int vectors) {
    const int64_t whole = (extent.columns - 1) / (CHAINS * LANES) * (CHAINS * LANES);
    const int64_t count = extent.columns - whole - (vectors - 1) * LANES;
    for (int64_t done = 0; done < extent.rows; done++, to.data += to.row_step) {
        for (int64_t i = 0; i < whole; i += CHAINS * LANES)
            blend_vectors(row, to.data + i, from + i, CHAINS, LANES);
        blend_vectors(row, to.data + whole, from + whole, vectors, count);
        row.offsets += row.taps;
        row.weights += row.taps;
    }
}

void KERNEL(blend)(const Blend *blend, Target to, const float *from, Extent extent) {
    UNROLLED
    for (int vectors = 1; vectors <= CHAINS; vectors++)
        if (vectors == (vectors_for(extent.columns) - 1) % CHAINS + 1)
            blend_rows(*blend, to, from, extent, vectors);
}

// For each lane, the product or else the sum of squares, over `count` vectors that lie `step`
// apart, of which the last has `last_lanes`.
TEMPLATE void fold_lanes(bool is_product, double *to, const float *from, int64_t count,
                         int64_t step, int64_t lanes, int64_t last_lanes) {
    double results[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        results[lane] = is_product;
    for (int64_t i = 0; i < count; i++) {
        const int64_t used = i < count - 1 ? lanes : last_lanes;
        float x[LANES];
        vec_store(x, is_product && used < LANES ? vec_load_or(from + i * step, used, vec_splat(1))
                                                : vec_load_n(from + i * step, used));
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            results[lane] =
                is_product ? results[lane] * x[lane] : results[lane] + (double)x[lane] * x[lane];
    }
    memcpy(to, results, sizeof results);
}

static void sum_squares(double *to, const float *from, int64_t count, int64_t step, int64_t lanes,
                        int64_t last_lanes) {
    fold_lanes(false, to, from, count, step, lanes, last_lanes);
}

static void multiply_lanes(double *to, const float *from, int64_t count, int64_t step,
                           int64_t lanes, int64_t last_lanes) {
    fold_lanes(true, to, from, count, step, lanes, last_lanes);
}

static float length_from(const Length *how, double squares) {
    squares += how->added;
    return (float)sqrt(squares < how->least ? how->least : squares);
}

// A length for each column, or for each row if `of_rows`.
void KERNEL(length)(const Length *how, bool of_rows, float *to, Source from, Extent extent) {
    double sums[LANES];
    for (int64_t row = 0; of_rows && row < extent.rows; row++) {
        sum_squares(sums, from.data + row * from.row_step, (extent.columns + LANES - 1) / LANES,
                    LANES, LANES, (extent.columns - 1) % LANES + 1);
        UNROLLED
        for (int i = LANES - 1; i > 0; i--)
            sums[(i - 1) / 2] += sums[i];
        to[row] = length_from(how, sums[0]);
    }
    for (int64_t i = 0, left = extent.columns; !of_rows && left > 0; i += LANES, left -= LANES) {
        sum_squares(sums, from.data + i, extent.rows, from.row_step, left, left);
        for (int lane = 0; lane < LANES && lane < left; lane++)
            to[i + lane] = length_from(how, sums[lane]);
    }
}

// Lanes may leave the range of a double where a product in order would not.
static float settled_product(double of_lanes, const float *row, int64_t count) {
    if (isnormal(of_lanes))
        return (float)of_lanes;
    double product = 1;
    for (int64_t i = 0; i < count; i++)
        product *= row[i];
    return (float)product;
}

// The same for products, which are taken in double.
void KERNEL(multiply_out)(bool of_rows, float *to, Source from, Extent extent) {
    double lanes[LANES];
    for (int64_t row = 0; of_rows && row < extent.rows; row++, from.data += from.row_step) {
        multiply_lanes(lanes, from.data, (extent.columns + LANES - 1) / LANES, LANES, LANES,
                       (extent.columns - 1) % LANES + 1);
        UNROLLED
        for (int i = LANES - 1; i > 0; i--)
            lanes[(i - 1) / 2] *= lanes[i];
        to[row] = settled_product(lanes[0], from.data, extent.columns);
    }
    for (int64_t i = 0, left = extent.columns; !of_rows && left > 0; i += LANES, left -= LANES) {
        multiply_lanes(lanes, from.data + i, extent.rows, from.row_step, left, left);
        for (int lane = 0; lane < LANES && lane < left; lane++)
            to[i + lane] = (float)lanes[lane];
    }
}
