// Rotary embedding, and attention for one query at a time.
#include "kernels/vector_math.h"

#include <math.h>

enum { KEY_VECTORS = ATTEND_KEYS / LANES, VALUE_VECTORS = 4 };

void KERNEL(rotate)(Target to, Source from, Source cosines, Source sines, Extent extent) {
    const int64_t half = extent.columns / 2;
    for (int64_t row = 0; row < extent.rows; row++) {
        const float *x = from.data + row * from.row_step;
        const float *cos = cosines.data + row * cosines.row_step;
        const float *sin = sines.data + row * sines.row_step;
        float *out = to.data + row * to.row_step;
        for (int64_t i = 0, j = half; i < half; i += LANES, j += LANES) {
            const int64_t n = half - i;
            const Vec first = vec_load_n(x + i, n);
            const Vec second = vec_load_n(x + j, n);
            vec_store_n(out + i, first * vec_load_n(cos + i, n) - second * vec_load_n(sin + i, n),
                        n);
            vec_store_n(out + j, second * vec_load_n(cos + j, n) + first * vec_load_n(sin + j, n),
                        n);
        }
    }
}

// Lane i of the result is the sum of the lanes of vector i.
TEMPLATE Vec sum_each(Vec *vectors) {
    UNROLLED
    for (int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            const Vec a = vectors[i];
            const Vec b = vectors[i + count];
            vectors[i] = vec_zip_low(a, b) + vec_zip_high(a, b);
        }
    }
    return vectors[0];
}

// The lanes beyond `count` repeat the last key.
TEMPLATE void add_products(const AttendBlock *block, const float *key, int64_t count,
                           int64_t column, int64_t lanes, Vec *sums) {
    const Vec query = vec_load_n(block->query + column, lanes);
    key += column;
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        sums[i] = vec_fma(query, vec_load_n(key, lanes), sums[i]);
        key += i + 1 < count ? block->keys.row_step : 0;
    }
}

TEMPLATE Vec dot_products(const AttendBlock *block, int64_t first, int64_t count) {
    const float *key = block->keys.data + first * block->keys.row_step;
    Vec sums[LANES] = {0};
    int64_t column = 0;
    for (; count >= LANES && column + LANES <= block->depth; column += LANES)
        add_products(block, key, LANES, column, LANES, sums);
    for (; column < block->depth; column += LANES)
        add_products(block, key, count, column, block->depth - column, sums);
    return sum_each(sums);
}

// Gives the largest score, in every lane.
TEMPLATE Vec score_keys(const AttendBlock *block, Vec *scores) {
    Vec largest = vec_splat(block->state->largest);
    for (int64_t first = 0; first < block->count; first += LANES) {
        const int64_t left = block->count - first;
        Vec score = dot_products(block, first, left) * block->scale;
        if (block->mask)
            score += vec_load_n(block->mask + first, left);
        score = vec_first_lanes(left, score, vec_splat(-INFINITY));
        scores[first / LANES] = score;
        largest = vec_max(score, largest);
    }
    return vec_reduce_lanes(REDUCE_MAXIMUM, largest);
}

// The upcoming rows are fetched at an even pace, so that memory is busy while the arithmetic runs.
TEMPLATE void add_values(const AttendBlock *block, const float *weights, Vec correction,
                         int64_t column, int vectors, int64_t lanes) {
    float *totals = block->state->totals + column;
    const float *value = block->values.data + column;
    const float *next_key = block->upcoming_keys + column;
    const float *next_value = block->upcoming_values + column;
    Vec sums[VALUE_VECTORS] = {0};
    for (int64_t i = 0, due = 0; i < block->count; i++, value += block->values.row_step) {
        if ((due += block->upcoming_count) >= block->count) {
            due -= block->count;
            UNROLLED
            for (int at = 0; at < vectors * LANES; at += LINE_FLOATS) {
                __builtin_prefetch(next_key + at);
                __builtin_prefetch(next_value + at);
            }
            next_key += block->keys.row_step;
            next_value += block->values.row_step;
        }
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            sums[v] = vec_fma(vec_splat(weights[i]), vec_load_n(value + v * LANES, lanes), sums[v]);
        }
    }
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        vec_store(totals + v * LANES, vec_fma(vec_load(totals + v * LANES), correction, sums[v]));
    }
}

void KERNEL(attend)(const AttendBlock *block) {
    Attended *state = block->state;
    Vec weights[KEY_VECTORS];
    const Vec largest = score_keys(block, weights);
    const Vec correction = vec_exp(state->largest - largest);
    Vec sum = vec_zero();
    for (int v = 0; v < vectors_for(block->count); v++) {
        weights[v] = vec_exp(weights[v] - largest);
        sum += weights[v];
    }
    state->largest = largest[0];
    state->sum = state->sum * correction[0] + vec_reduce_lanes(REDUCE_SUM, sum)[0];
    int64_t column = 0;
    for (; column + VALUE_VECTORS * LANES <= block->value_depth; column += VALUE_VECTORS * LANES)
        add_values(block, (const float *)weights, correction, column, VALUE_VECTORS, LANES);
    for (; column < block->value_depth; column += LANES)
        add_values(block, (const float *)weights, correction, column, 1,
                   block->value_depth - column);
}
