// Layer norms and softmaxes.
#include "kernels/vector_math.h"

#include <math.h>

// The mean is taken out before squaring, so a large offset costs no accuracy.
TEMPLATE float squares_about(const float *row, int64_t count, Vec centre) {
    Vec even = vec_zero();
    Vec odd = vec_zero();
    int64_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        const Vec x = vec_load(row + i) - centre;
        const Vec y = vec_load(row + i + LANES) - centre;
        even = vec_fma(x, x, even);
        odd = vec_fma(y, y, odd);
    }
    for (; i < count; i += LANES) {
        const Vec x = vec_load_or(row + i, count - i, centre) - centre;
        even = vec_fma(x, x, even);
    }
    return vec_reduce_lanes(REDUCE_SUM, even + odd)[0];
}

TEMPLATE float mean_square_about(const float *row, int64_t count, Vec centre) {
    double sum = 0;
    for (int64_t i = 0; i < count; i += LONGEST_SUM)
        sum += squares_about(row + i, count - i < LONGEST_SUM ? count - i : LONGEST_SUM, centre);
    return (float)sum / (float)count;
}

// Each stage waits for the last, so short rows take each stage together and their waits overlap.
TEMPLATE int64_t rows_at_once(int64_t rows, int64_t columns) {
    const int64_t fitting = columns > 2048 ? 1 : columns > 256 ? 2 : LANES;
    return rows < fitting ? rows : fitting;
}

TEMPLATE void normalize_vector(const Normalization *how, float *out, const float *in, int64_t i,
                               int64_t count, Vec mean, Vec scale) {
    Vec x = (vec_load_n(in + i, count) - mean) * scale;
    if (how->gamma)
        x *= vec_load_n(how->gamma + i, count);
    if (how->beta)
        x += vec_load_n(how->beta + i, count);
    vec_store_n(out + i, x, count);
}

static void normalize_rows(const Normalization *shared, Target to, Source from, Extent extent) {
    const Normalization how = *shared;
    const int64_t count = extent.columns;
    float means[LANES] = {0};
    float scales[LANES] = {0};
    if (how.centres)
        KERNEL(reduce_rows)(REDUCE_SUM, means, from, extent, 1);
    vec_store(means, vec_load(means) / (float)count);
    for (int64_t row = 0; row < extent.rows; row++) {
        if (count <= 1024)
            prefetch_for_writing(to.data + row * to.row_step, count);
        scales[row] =
            mean_square_about(from.data + row * from.row_step, count, vec_splat(means[row]));
    }
    vec_store(scales, 1 / (vec_sqrt(vec_load(scales) + how.epsilon) + how.epsilon_outside));
    for (int64_t row = 0; row < extent.rows;
         row++, from.data += from.row_step, to.data += to.row_step) {
        const Vec mean = vec_splat(means[row]), scale = vec_splat(scales[row]);
        int64_t i = 0;
        for (; i + LANES <= count; i += LANES)
            normalize_vector(&how, to.data, from.data, i, LANES, mean, scale);
        if (i < count)
            normalize_vector(&how, to.data, from.data, i, count - i, mean, scale);
    }
}

void KERNEL(normalize)(const Normalization *how, Target to, Source from, Extent extent) {
    for (int64_t row = 0, rows; row < extent.rows; row += rows) {
        rows = rows_at_once(extent.rows - row, extent.columns);
        normalize_rows(how, (Target){to.data + row * to.row_step, to.row_step},
                       (Source){from.data + row * from.row_step, from.row_step},
                       (Extent){rows, extent.columns});
    }
}

// The sum of e^(x - largest) over a row. The terms go to `out`, unless that is NULL.
TEMPLATE float sum_weights(float *out, const float *in, int64_t count, float largest) {
    double total = 0;
    for (int64_t first = 0; first < count; first += LONGEST_SUM) {
        Vec sum = vec_zero();
        for (int64_t i = first; i < count && i < first + LONGEST_SUM; i += LANES) {
            const Vec x = count - i >= LANES ? vec_load(in + i)
                                             : vec_load_or(in + i, count - i, vec_splat(-INFINITY));
            const Vec weight = vec_exp(x - largest);
            if (out)
                vec_store_n(out + i, weight, count - i);
            sum += weight;
        }
        total += vec_reduce_lanes(REDUCE_SUM, sum)[0];
    }
    return (float)total;
}

static void softmax_rows(bool is_logarithm, Target to, Source from, Extent extent) {
    const int64_t count = extent.columns;
    float maxima[LANES];
    float sums[LANES];
    KERNEL(reduce_rows)(REDUCE_MAXIMUM, maxima, from, extent, 1);
    for (int64_t row = 0; row < extent.rows; row++)
        sums[row] = sum_weights(is_logarithm ? NULL : to.data + row * to.row_step,
                                from.data + row * from.row_step, count, maxima[row]);
    for (int64_t row = 0; row < extent.rows;
         row++, from.data += from.row_step, to.data += to.row_step) {
        const float by = is_logarithm ? logf(sums[row]) : 1 / sums[row];
        for (int64_t i = 0, left = count; left > 0; i += LANES, left -= LANES)
            vec_store_n(to.data + i,
                        is_logarithm ? vec_load_n(from.data + i, left) - maxima[row] - by
                                     : vec_load_n(to.data + i, left) * by,
                        left);
    }
}

void KERNEL(softmax)(bool is_logarithm, Target to, Source from, Extent extent) {
    for (int64_t row = 0, rows; row < extent.rows; row += rows) {
        rows = rows_at_once(extent.rows - row, extent.columns);
        softmax_rows(is_logarithm, (Target){to.data + row * to.row_step, to.row_step},
                     (Source){from.data + row * from.row_step, from.row_step},
                     (Extent){rows, extent.columns});
    }
}

// Down each of at most STRIP_COLUMNS columns, which must be short enough for a sum in f32.
void KERNEL(softmax_down)(bool is_logarithm, Target to, Source from, Extent extent) {
    const int vectors = vectors_for(extent.columns);
    Vec largest[STRIP_COLUMNS / LANES], sums[STRIP_COLUMNS / LANES];
    for (int v = 0; v < vectors; v++) {
        largest[v] = vec_splat(-INFINITY);
        sums[v] = vec_zero();
    }
    for (int64_t row = 0; row < extent.rows; row++)
        for (int64_t v = 0, left = extent.columns; left > 0; v++, left -= LANES)
            largest[v] =
                vec_max(vec_load_n(from.data + row * from.row_step + v * LANES, left), largest[v]);
    for (int64_t row = 0; row < extent.rows; row++, from.data += from.row_step) {
        for (int64_t v = 0, left = extent.columns; left > 0; v++, left -= LANES) {
            const Vec x = vec_load_n(from.data + v * LANES, left) - largest[v];
            const Vec weight = vec_exp(x);
            vec_store_n(to.data + row * to.row_step + v * LANES, is_logarithm ? x : weight, left);
            sums[v] += weight;
        }
    }
    for (int v = 0; v < vectors; v++)
        sums[v] = is_logarithm ? vec_log(sums[v]) : 1 / sums[v];
    for (int64_t row = 0; row < extent.rows; row++, to.data += to.row_step) {
        for (int64_t v = 0, left = extent.columns; left > 0; v++, left -= LANES) {
            const Vec x = vec_load_n(to.data + v * LANES, left);
            vec_store_n(to.data + v * LANES, is_logarithm ? x - sums[v] : x * sums[v], left);
        }
    }
}

// e^x for x up to 0. Near 0, where weights matter, one multiplication is exact enough.
TEMPLATE Vec decay(Vec x) {
    const Vec lowest = vec_splat(-100);
    const Vec exponent = x * LOG2_E;
    return vec_if_less(exponent, lowest, vec_zero(), vec_exp2(vec_max(lowest, exponent)));
}

TEMPLATE void softmax_vectors(const SoftmaxColumns *block, int vectors) {
    Vec largest[PANEL_VECTORS];
    Vec sums[PANEL_VECTORS];
    float *const end = block->scores + block->score_rows * vectors * LANES;
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        largest[v] = vec_load(block->maxima + v * LANES);
    }
    for (const float *row = block->scores; row < end; row += vectors * LANES) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            largest[v] = vec_max(vec_load(row + v * LANES), largest[v]);
        }
    }
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        const Vec correction = decay(vec_load(block->maxima + v * LANES) - largest[v]);
        vec_store(block->maxima + v * LANES, largest[v]);
        vec_store(block->sums + v * LANES, vec_load(block->sums + v * LANES) * correction);
        sums[v] = vec_zero(); // small weights would be lost in the sum of all earlier blocks
        for (int64_t row = 0; row < block->total_rows; row++) {
            float *total = block->totals + (row * vectors + v) * LANES;
            vec_store(total, vec_load(total) * correction);
        }
    }
    for (float *row = block->scores; row < end; row += vectors * LANES) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            const Vec weight = decay(vec_load(row + v * LANES) - largest[v]);
            vec_store(row + v * LANES, weight);
            sums[v] += weight;
        }
    }
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        vec_store(block->sums + v * LANES, vec_load(block->sums + v * LANES) + sums[v]);
    }
}

void KERNEL(softmax_columns)(const SoftmaxColumns *block) {
    UNROLLED
    for (int vectors = 1; vectors <= PANEL_VECTORS; vectors++) {
        if (vectors == vectors_for(block->columns))
            softmax_vectors(block, vectors);
    }
}
