// Rounds rows to pairs of 16-bit integers, for paired_gemm.
#include "kernels/simd.h"

#ifdef HAS_PAIRS

// A row of A, in runs of adjacent elements.
typedef struct {
    const float *start;
    const int32_t *columns;
    int64_t depth, run;
} Row;

// Each lane has its own part of the sum.
TEMPLATE Vec sum_squares(Row row, const float *ahead, Vec unit) {
    Vec sums[] = {vec_zero(), vec_zero()};
    for (int64_t k = 0; k < row.depth; k += row.run) {
        for (int64_t i = row.columns[k], left = row.run; left > 0; i += LANES, left -= LANES) {
            __builtin_prefetch(ahead + i, 0, 2);
            const Vec x = vec_load_n(row.start + i, left) * unit;
            const Vec sum = vec_fma(x, x, sums[0]);
            sums[0] = sums[1];
            sums[1] = sum;
        }
    }
    return sums[0] + sums[1];
}

// Writes whole vectors, with zeros past the end.
TEMPLATE void round_row(Row row, Vec factor, int16_t *to) {
    for (int64_t k = 0; k < row.depth; k += row.run)
        for (int64_t i = 0; i < row.run; i += LANES)
            vec_store_i16(to + k + i,
                          vec_load_n(row.start + row.columns[k] + i, row.run - i) * factor);
}

// No element's square is more than the largest lane of the sum.
TEMPLATE Vec factor_for(Vec sum, Vec largest_lane, int64_t depth) {
    return vec_min((INT16_MAX - 8) / vec_sqrt(largest_lane), pair_length(depth) / vec_sqrt(sum));
}

// For a row whose squares overflow or vanish.
static __attribute__((noinline)) float careful_factor(Row row) {
    Vec largest = vec_splat(1e-30F); // so that it has a reciprocal
    for (int64_t k = 0; k < row.depth; k += row.run)
        for (int64_t i = row.columns[k], left = row.run; left > 0; i += LANES, left -= LANES)
            largest = vec_max(vec_abs(vec_load_n(row.start + i, left)), largest);
    const Vec unit = 1 / vec_reduce_lanes(REDUCE_MAXIMUM, largest);
    const Vec sum = vec_reduce_lanes(REDUCE_SUM, sum_squares(row, row.start, unit));
    return (factor_for(sum, vec_splat(1), row.depth) * unit)[0];
}

// Up to LANES rows, which stay in the nearest cache until their lengths are known.
TEMPLATE void pair_few(const GemmBlock *block, int64_t first, Row row, float *pairs,
                       float *scales) {
    enum { ROWS_AHEAD = 4 };
    const int64_t count = block->rows - first < LANES ? block->rows - first : LANES;
    Vec squares[LANES];
    for (int64_t r = first; r < first + count; r++) {
        row.start = block->a + block->a_rows[r];
        squares[r - first] = sum_squares(
            row, block->a + block->a_rows[r + ROWS_AHEAD < block->rows ? r + ROWS_AHEAD : r],
            vec_splat(1));
    }
    const Vec sums = vec_reduce_stored(REDUCE_SUM, squares, count);
    Vec factors = factor_for(sums, vec_reduce_stored(REDUCE_MAXIMUM, squares, count), row.depth);
    const uint32_t usual = vec_positive_lanes(vec_min(sums - 1e-30F, 1e30F - sums));
    for (int64_t r = 0; r < count; r++) {
        row.start = block->a + block->a_rows[first + r];
        if (!(usual >> r & 1))
            factors[r] = careful_factor(row);
        round_row(row, vec_splat(factors[r]),
                  (int16_t *)(pairs + (first + r) * ((row.depth + 1) / 2)));
    }
    vec_store_n(scales + first, 1 / factors, count);
}

#endif

// Products in 16-bit integers, at twice the rate. A row of A or a column of B is scaled to a length
// at which no sum can overflow 32 bits, and two neighbours along k then take the place of one
// float. This does so for the block's A, which lies in runs of adjacent elements. The rows of pairs
// lie end to end, an odd one gains a zero, and the last needs a vector of room after it. Each scale
// is what to multiply its integers by; NaN if the row is not finite.
void KERNEL(pair_rows)(const GemmBlock *block, int64_t run, float *pairs, float *scales) {
#ifdef HAS_PAIRS
    const GemmBlock held = *block; // a copy that no store can alias
    for (int64_t first = 0; first < held.rows; first += LANES)
        pair_few(&held, first, (Row){NULL, held.a_columns, held.depth, run}, pairs, scales);
#endif
    (void)block, (void)run, (void)pairs, (void)scales;
}
