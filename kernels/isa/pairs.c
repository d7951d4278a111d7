// Rounds rows to pairs of 16-bit integers, for paired_gemm.
#include "kernels/vector_math.h"

#ifdef HAS_PAIRS

// A row of A, in runs of adjacent elements.
typedef struct {
    const float *start;
    const int32_t *columns;
    int64_t depth, run;
} Row;

enum { STEP = 2 * LANES };

// Each lane has its own part of the sum.
TEMPLATE Vec sum_squares(Row row, const float *ahead, Vec unit) {
    const int64_t whole = row.run & -STEP, rest = row.run - whole;
    Vec sums[] = {vec_zero(), vec_zero()};
    for (int64_t k = 0; k < row.depth; k += row.run) {
        int64_t i = row.columns[k];
        for (const int64_t end = i + whole; i < end; i += STEP) {
            UNROLLED
            for (int v = 0; v < 2; v++) {
                __builtin_prefetch(ahead + i + v * LANES);
                const Vec x = vec_load(row.start + i + v * LANES) * unit;
                sums[v] = vec_fma(x, x, sums[v]);
            }
        }
        UNROLLED
        for (int v = 0; v < 2; v++) {
            if (rest > v * LANES) {
                const Vec x = vec_load_n(row.start + i + v * LANES, rest - v * LANES) * unit;
                sums[v] = vec_fma(x, x, sums[v]);
            }
        }
    }
    return sums[0] + sums[1];
}

// Writes whole vectors, with zeros past the end.
TEMPLATE void round_row(Row row, Vec factor, int16_t *to) {
    const int64_t whole = row.run & -STEP, rest = row.run - whole;
    for (int64_t k = 0; k < row.depth; k += row.run, to += row.run) {
        const float *from = row.start + row.columns[k];
        for (int64_t i = 0; i < whole; i += STEP)
            vec_store(to + i, vec_to_pairs(vec_load(from + i), vec_load(from + i + LANES), factor));
        if (rest) {
            const Vec high =
                rest > LANES ? vec_load_n(from + whole + LANES, rest - LANES) : vec_zero();
            vec_store(to + whole, vec_to_pairs(vec_load_n(from + whole, rest), high, factor));
        }
    }
}

// No element's square is more than `largest`.
TEMPLATE Vec scale_for(Vec sum, Vec largest, int64_t depth) {
    const float length = pair_length(depth), element = INT16_MAX - 8;
    return vec_sqrt(vec_max(largest * (1 / (element * element)), sum * (1 / (length * length))));
}

// For a row whose squares overflow or vanish.
static __attribute__((noinline)) float careful_scale(Row row) {
    Vec largest = vec_splat(1e-30F); // so that it has a reciprocal
    for (int64_t k = 0; k < row.depth; k += row.run)
        for (int64_t i = row.columns[k], left = row.run; left > 0; i += LANES, left -= LANES)
            largest = vec_max(vec_abs(vec_load_n(row.start + i, left)), largest);
    largest = vec_reduce_lanes(REDUCE_MAXIMUM, largest);
    const Vec sum = vec_reduce_lanes(REDUCE_SUM, sum_squares(row, row.start, 1 / largest));
    return (scale_for(sum, vec_splat(1), row.depth) * largest)[0];
}

// Up to LANES rows, which stay in the nearest cache until their lengths are known.
TEMPLATE void pair_few(const GemmBlock *block, int64_t first, Row row, float *pairs,
                       float *scales) {
    enum { ROWS_AHEAD = 4, SHALLOW = 256 };
    const int64_t count = block->rows - first < LANES ? block->rows - first : LANES;
    Vec squares[LANES];
    for (int64_t r = first; r < first + count; r++) {
        row.start = block->a + block->a_rows[r];
        squares[r - first] = sum_squares(
            row, block->a + block->a_rows[r + ROWS_AHEAD < block->rows ? r + ROWS_AHEAD : r],
            vec_splat(1));
    }
    const Vec sums = vec_reduce_stored(REDUCE_SUM, squares, count);
    // A shallow row keeps enough bits though it is scaled as if one element were all of it.
    const Vec largest =
        row.depth <= SHALLOW ? sums : vec_reduce_stored(REDUCE_MAXIMUM, squares, count);
    float factors[LANES];
    vec_store(factors, scale_for(sums, largest, row.depth));
    const uint32_t usual = vec_positive_lanes(vec_min(sums - 1e-25F, 1e30F - sums));
    for (int64_t r = 0; (~usual & ((1U << count) - 1)) && r < count; r++) {
        row.start = block->a + block->a_rows[first + r];
        factors[r] = usual >> r & 1 ? factors[r] : careful_scale(row);
    }
    vec_store_n(scales + first, vec_load(factors), count);
    vec_store(factors, 1 / vec_load(factors));
    const int64_t pair_count = (row.depth + 1) / 2;
    for (int64_t r = first; r < first + count; r++) {
        row.start = block->a + block->a_rows[r];
        round_row(row, vec_splat(factors[r - first]), (int16_t *)(pairs + r * pair_count));
    }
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
    for (int64_t first = 0; first < held.rows; first += LANES) {
        if (run == held.depth) // with a loop less
            pair_few(&held, first, (Row){NULL, &(int32_t){held.a_columns[0]}, run, run}, pairs,
                     scales);
        else
            pair_few(&held, first, (Row){NULL, held.a_columns, held.depth, run}, pairs, scales);
    }
#endif
    (void)block, (void)run, (void)pairs, (void)scales;
}

// The same for the columns of a shallow panel of weights from 0 to 1, which the pairs overwrite.
void KERNEL(pair_weights)(float *panel, Extent extent, float *scales) {
#ifdef HAS_PAIRS
    const int64_t width = extent.columns, whole = extent.rows & -2;
    for (float *first = panel; first < panel + width; first += LANES, scales += LANES) {
        const Vec last = whole < extent.rows ? vec_load(first + whole * width) : vec_zero();
        Vec sums[] = {last * last, vec_splat(1e-25F)}; // less weighs nothing
        for (int64_t row = 0; row < whole; row += 2) {
            UNROLLED
            for (int i = 0; i < 2; i++) {
                const Vec x = vec_load(first + (row + i) * width);
                sums[i] += x * x;
            }
        }
        const Vec scale = scale_for(sums[0] + sums[1], sums[0] + sums[1], extent.rows);
        const Vec factor = 1 / scale;
        vec_store(scales, scale);
        for (int64_t row = 0; row < whole; row += 2)
            vec_store(first + row / 2 * width,
                      vec_pair_up(vec_load(first + row * width),
                                  vec_load(first + (row + 1) * width), factor));
        if (whole < extent.rows)
            vec_store(first + whole / 2 * width, vec_pair_up(last, vec_zero(), factor));
    }
#endif
    (void)panel, (void)extent, (void)scales;
}
