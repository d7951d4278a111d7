// Saturating scale and shift, and piecewise-linear functions.
#include "kernels/integer/simd.h"

enum { MOST_SCALED_COLUMNS = 8 };

static const int32_t LANE_NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

TEMPLATE Ints saturating_sum(Ints a, Ints b, Ints *saturations) {
    const Ints sum = ints_wrapping_add(a, b);
    const Ints overflows = ((a ^ sum) & (b ^ sum)) >> 31;
    *saturations -= overflows;
    return ints_choose(overflows, ints_extreme(a), sum);
}

// The lanes of `rows` that serve the elements of the `part`th vector of a [LANES][columns] matrix.
TEMPLATE Ints spread(Ints rows, int part, int columns) {
    int32_t table[2 * LANES] = {0};
    ints_store(table, rows);
    const int reciprocal = 4096 / columns + 1; // divides exactly below 8 * LANES
    return ints_look_up(table, LANES, (ints_load(LANE_NUMBERS) + part * LANES) * reciprocal >> 12);
}

// LANES rows.
TEMPLATE void scale_rows(int32_t *sums, const int16_t *input, const int16_t *weights,
                         const int32_t *biases, int columns, Ints *saturations) {
    const Ints row_weights = ints_load_int16(weights), row_biases = ints_load(biases);
    for (int part = 0; part < columns; part++) {
        const Ints weight = columns == 1 ? row_weights : spread(row_weights, part, columns);
        const Ints bias = columns == 1 ? row_biases : spread(row_biases, part, columns);
        const Ints product = weight * ints_load_int16(input + part * LANES);
        ints_store(sums + part * LANES, saturating_sum(bias, product, saturations));
    }
}

// sums[r][c] = clamp32(biases[r] + weights[r] * input[r][c]), for at most 8 columns.
int64_t KERNEL(scale)(int32_t *sums, const int16_t *input, const int16_t *weights,
                      const int32_t *biases, int rows, int columns) {
    Ints saturations = {0};
    int64_t r = 0;
    for (; r + LANES <= rows; r += LANES)
        scale_rows(sums + r * columns, input + r * columns, weights + r, biases + r, columns,
                   &saturations);
    if (r < rows) {
        int16_t last_input[LANES * MOST_SCALED_COLUMNS] = {0}, last_weights[LANES] = {0};
        int32_t last_sums[LANES * MOST_SCALED_COLUMNS], last_biases[LANES] = {0};
        memcpy(last_input, input + r * columns, (rows - r) * columns * sizeof *input);
        memcpy(last_weights, weights + r, (rows - r) * sizeof *weights);
        memcpy(last_biases, biases + r, (rows - r) * sizeof *biases);
        scale_rows(last_sums, last_input, last_weights, last_biases, columns, &saturations);
        memcpy(sums + r * columns, last_sums, (rows - r) * columns * sizeof *sums);
    }
    return ints_sum(saturations);
}

TEMPLATE Ints find_piece(const Pieces *pieces, Ints x) {
    Ints piece = {0};
    for (int width = 1; width < pieces->count; width *= 2)
        piece = piece + piece - (x >= ints_look_up(pieces->tree + width, width, piece));
    return piece;
}

// floor(run * slope / 2^(8 * (k + 1))), where that is within 2^17 of zero; else something beyond.
TEMPLATE Ints rise(Words run, Ints slope, Ints k) {
    const Ints low = (Ints)(run & 0xffff) * slope;
    const Ints high = (Ints)(run >> 16) * slope + (low >> 16);
    const Ints fine = ints_clamp(high, -1024, 1024) * 256 + ((low >> 8) & 0xff);
    const Ints coarse = high >> (8 * ints_max(k - 1, (Ints){0}));
    return ints_choose(k == 0, fine, ints_clamp(coarse, -(1 << 18), 1 << 18));
}

// The function's values, not yet clamped.
TEMPLATE Ints evaluate(const Pieces *pieces, Ints x) {
    x = ints_max(x, ints_splat(pieces->starts[0] & ~3));
    const Ints piece = find_piece(pieces, x);
    const Ints start = ints_look_up(pieces->starts, pieces->count, piece);
    const Ints line = ints_look_up(pieces->lines, pieces->count, piece);
    const Words run = (Words)x - (Words)(start & ~3);
    return (ints_shift_left(line, 16) >> 16) + rise(run, line >> 16, start & 3);
}

TEMPLATE void store_clamped(int16_t *to, Ints y, Ints *saturations) {
    const Ints clamped = ints_clamp(y, INT16_MIN, INT16_MAX);
    *saturations -= clamped != y;
    ints_store_int16(to, clamped);
}

int64_t KERNEL(piecewise)(int16_t *to, const int32_t *from, int64_t count, const Pieces *pieces) {
    Ints saturations = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store_clamped(to + i, evaluate(pieces, ints_load(from + i)), &saturations);
    if (i < count) {
        // The least input gives the first piece's own value, which cannot saturate.
        Ints x = ints_splat(INT32_MIN);
        int16_t last[LANES];
        memcpy(&x, from + i, (count - i) * sizeof *from);
        store_clamped(last, evaluate(pieces, x), &saturations);
        memcpy(to + i, last, (count - i) * sizeof *to);
    }
    return ints_sum(saturations);
}
