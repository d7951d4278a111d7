// Rotary embedding, and attention for a few queries.
#include "kernels/vector_math.h"

#include <math.h>

enum { KEY_VECTORS = ATTEND_KEYS / LANES, ROW_VECTORS = ACCUMULATORS >= 16 ? 4 : 2 };

typedef Vec Weights[ATTEND_QUERIES][KEY_VECTORS];

// Rotary embedding: x * cosines + (-second half of x, first half of x) * sines, for each row.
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

TEMPLATE void prefetch_row(const float *row, int64_t count) {
    for (int64_t i = 0; i < count; i += LINE_FLOATS)
        __builtin_prefetch(row + i);
}

// Of a query and LANES keys, of which those from `count` on repeat the last.
TEMPLATE Vec dot_products(const float *query, Source keys, int64_t count, int64_t depth,
                          bool is_whole) {
    Vec sums[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        sums[i] = vec_zero();
    }
    for (int64_t column = 0; column < depth; column += LANES) {
        const int64_t lanes = is_whole ? LANES : depth - column;
        const Vec factor = vec_load_n(query + column, lanes);
        const float *key = keys.data + column;
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            sums[i] = vec_fma(factor, vec_load_n(key, lanes), sums[i]);
            key += is_whole || i + 1 < count ? keys.row_step : 0;
        }
    }
    return vec_reduce_each(REDUCE_SUM, sums);
}

// Memory is kept busy throughout: reading the keys fetches the values, and reading the values
// fetches the next keys.
static void score_keys(const AttendBlock *block, Weights scores) {
    for (int64_t first = 0; first < block->count; first += LANES) {
        const int64_t left = block->count - first;
        const Source keys = {block->keys.data + first * block->keys.row_step, block->keys.row_step};
        const bool is_whole = left >= LANES && block->depth % LANES == 0;
        for (int i = 0; i < LANES && i < left; i++)
            prefetch_row(block->values.data + (first + i) * block->values.row_step,
                         block->value_depth);
        for (int q = 0; q < block->query_count; q++) {
            const float *query = block->queries[q];
            Vec score = (is_whole ? dot_products(query, keys, LANES, block->depth, true)
                                  : dot_products(query, keys, left, block->depth, false)) *
                        block->scale;
            if (block->masks[q])
                score += vec_load_n(block->masks[q] + first, left);
            scores[q][first / LANES] = vec_first_lanes(left, score, vec_splat(-INFINITY));
        }
    }
}

// Turns scores into weights, and gives the factor that brings the earlier sums to their scale.
TEMPLATE Vec weigh(Attended *state, Vec *scores, int vectors) {
    Vec largest = vec_splat(state->largest);
    for (int v = 0; v < vectors; v++)
        largest = vec_max(scores[v], largest);
    largest = vec_reduce_lanes(REDUCE_MAXIMUM, largest);
    const Vec correction = vec_exp(state->largest - largest);
    Vec sum = vec_zero();
    for (int v = 0; v < vectors; v++) {
        scores[v] = vec_exp(scores[v] - largest);
        sum += scores[v];
    }
    state->largest = largest[0];
    state->sum = state->sum * correction[0] + vec_reduce_lanes(REDUCE_SUM, sum)[0];
    return correction;
}

TEMPLATE void add_columns(const AttendBlock *block, Weights weights, const Vec *corrections,
                          int queries, int64_t column, int vectors, int64_t lanes) {
    Vec sums[ATTEND_QUERIES][ROW_VECTORS];
    UNROLLED
    for (int i = 0; i < queries * vectors; i++) {
        sums[i / vectors][i % vectors] = vec_zero();
    }
    const float *value = block->values.data + column;
    const float *next_key = block->upcoming_keys + column;
    for (int64_t key = 0; key < block->count; key++) {
        prefetch_row(next_key, vectors * LANES);
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            const Vec x = vec_held(vec_load_n(value + v * LANES, lanes));
            UNROLLED
            for (int q = 0; q < queries; q++)
                sums[q][v] = vec_fma(vec_splat(((const float *)weights[q])[key]), x, sums[q][v]);
        }
        value += block->values.row_step;
        next_key += block->keys.row_step;
    }
    UNROLLED
    for (int i = 0; i < queries * vectors; i++) {
        const int q = i / vectors;
        float *totals = block->states[q]->totals + column + i % vectors * LANES;
        vec_store(totals, vec_fma(vec_load(totals), corrections[q], sums[q][i % vectors]));
    }
}

TEMPLATE void add_values(const AttendBlock *block, Weights weights, const Vec *corrections,
                         int queries) {
    int64_t column = 0;
    for (; column + ROW_VECTORS * LANES <= block->value_depth; column += ROW_VECTORS * LANES)
        add_columns(block, weights, corrections, queries, column, ROW_VECTORS, LANES);
    for (; column < block->value_depth; column += LANES)
        add_columns(block, weights, corrections, queries, column, 1, block->value_depth - column);
}

void KERNEL(attend)(const AttendBlock *block) {
    Weights weights;
    Vec corrections[ATTEND_QUERIES];
    score_keys(block, weights);
    for (int q = 0; q < block->query_count; q++)
        corrections[q] = weigh(block->states[q], weights[q], vectors_for(block->count));
    UNROLLED
    for (int queries = 1; queries <= ATTEND_QUERIES; queries++) {
        if (queries == block->query_count)
            add_values(block, weights, corrections, queries);
    }
}
