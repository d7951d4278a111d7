// Exact products of int16 columns with packed weights, in 32-bit lanes throughout.
#include "kernels/integer/simd.h"

#include <math.h>

enum { MOST_WAYS = 4 };

// Sets norms[i] to no less than the Euclidean norm of block i of any of the columns.
void KERNEL(norms)(int32_t *norms, int blocks, const int16_t *columns, int column_count,
                   int64_t column_step) {
    for (int64_t block = 0; block < blocks; block++) {
        int32_t largest = 0;
        for (int c = 0; c < column_count; c++) {
            const int16_t *x = columns + c * column_step + block * NORM_BLOCK;
            int32_t squares = 0;
            for (int i = 0; i < NORM_BLOCK; i++) {
                const int16_t eighth = (int16_t)(x[i] >> 3); // so that the squares fit
                squares += eighth * eighth;
            }
            largest = squares > largest ? squares : largest;
        }
        // The dropped bits have a norm of at most 7 * sqrt(32), and the root is rounded twice.
        norms[block] = (int32_t)(8 * sqrtf((float)largest)) + 42;
    }
}

// high * 2^16 + low. Carries are left in `low` until the end.
typedef struct Wide {
    Ints high, low;
} Wide;

TEMPLATE Wide wide_add(Wide sum, Ints x, int shift) {
    return (Wide){sum.high + (x >> (16 - shift)), sum.low + (ints_shift_left(x, shift) & 0xffff)};
}

TEMPLATE Ints wide_clamp(Wide x, Ints *saturations) {
    const Ints high = x.high + (x.low >> 16);
    const Ints overflows = high != ints_clamp(high, INT16_MIN, INT16_MAX);
    *saturations -= overflows;
    return ints_choose(overflows, ints_extreme(high), ints_shift_left(high, 16) | (x.low & 0xffff));
}

TEMPLATE Ints splat_pair(const int16_t *pair) {
    int32_t bits;
    memcpy(&bits, pair, sizeof bits);
    return ints_splat(bits);
}

TEMPLATE void add_pair(Dots dots[][ROW_VECTORS], const char *weights, const int16_t *pair,
                       int64_t column_step, int columns, bool is_int8) {
    Ints rows[ROW_VECTORS];
    UNROLLED
    for (int v = 0; v < ROW_VECTORS; v++) {
        rows[v] = is_int8 ? ints_load_int8(weights + v * sizeof(Ints) / 2)
                          : ints_load(weights + v * sizeof(Ints));
    }
    UNROLLED
    for (int c = 0; c < columns; c++) {
        const Ints x = splat_pair(pair + c * column_step);
        UNROLLED
        for (int v = 0; v < ROW_VECTORS; v++) {
            dots[c][v] = dots_add(dots[c][v], rows[v], x);
        }
    }
}

TEMPLATE void add_span(Wide totals[][ROW_VECTORS], const char *panel, DepthSpan span,
                       int64_t column_step, int columns, bool is_int8) {
    // Few columns are summed in several ways, so that no addition waits for the one before.
    const int ways = columns == 1 ? MOST_WAYS : columns <= 3 && 2 * columns <= MOST_COLUMNS ? 2 : 1;
    const int input_bytes = is_int8 ? PANEL_ROWS : 2 * PANEL_ROWS;
    Dots dots[MOST_COLUMNS][ROW_VECTORS];
    UNROLLED
    for (int i = 0; i < ways * columns * ROW_VECTORS; i++) {
        dots[i / ROW_VECTORS][i % ROW_VECTORS] = (Dots){0};
    }
    for (int64_t k = span.begin; k < span.begin + span.length; k += 2 * ways) {
        const char *weights = panel + k * input_bytes;
        UNROLLED
        for (int line = 0; line < 2 * ways * input_bytes; line += LINE_BYTES) {
            __builtin_prefetch(weights + line + PREFETCH_BYTES);
        }
        UNROLLED
        for (int way = 0; way < ways; way++) {
            add_pair(dots + way * columns, weights + 2 * way * input_bytes,
                     span.columns + k + 2 * way, column_step, columns, is_int8);
        }
    }
    UNROLLED
    for (int i = 0; i < columns * ROW_VECTORS; i++) {
        const int c = i / ROW_VECTORS, v = i % ROW_VECTORS;
        Ints total = {0};
        UNROLLED
        for (int way = 0; way < ways; way++) {
            total = ints_wrapping_add(total, dots_total(dots[way * columns + c][v]));
        }
        totals[c][v] = wide_add(totals[c][v], total, span.shift);
    }
}

// Not inlined, or compilers keep the totals in registers and spill the dot products instead.
__attribute__((noinline)) static void add_any_span(Wide totals[][ROW_VECTORS], const Product *p,
                                                   const char *panel, const DepthSpan *span,
                                                   int first, int columns) {
    const DepthSpan shifted = {span->begin, span->length, span->columns + first * p->column_step,
                               span->shift};
    UNROLLED
    for (int constant = 1; constant <= MOST_COLUMNS; constant++) {
        if (columns == constant && p->is_int8)
            add_span(totals, panel, shifted, p->column_step, constant, true);
        else if (columns == constant)
            add_span(totals, panel, shifted, p->column_step, constant, false);
    }
}

TEMPLATE void store_total(const Product *p, Wide total, int64_t row, int column,
                          Ints *saturations) {
    const int64_t at = column * p->sum_step + row;
    if (p->multipliers) {
        const Ints multipliers = ints_load(p->multipliers + row);
        total = (Wide){total.high * multipliers, total.low * multipliers};
    }
    if (p->wide_sums) {
        for (int lane = 0; lane < LANES; lane++)
            p->wide_sums[at + lane] = (int64_t)total.high[lane] * 65536 + total.low[lane];
        return;
    }
    total = wide_add(total, ints_load(p->sums + at), 0);
    ints_store(p->sums + at, wide_clamp(total, saturations));
}

int64_t KERNEL(product)(const Product *p) {
    const int64_t row_bytes = p->is_int8 ? p->depth : 2 * p->depth;
    Ints saturations = {0};
    for (int64_t row = 0; row < p->panel_count * PANEL_ROWS; row += PANEL_ROWS) {
        for (int first = 0; first < p->column_count; first += MOST_COLUMNS) {
            const int left = p->column_count - first;
            const int columns = left < MOST_COLUMNS ? left : MOST_COLUMNS;
            Wide totals[MOST_COLUMNS][ROW_VECTORS];
            memset(totals, 0, columns * sizeof *totals);
            for (int i = 0; i < p->span_count; i++)
                add_any_span(totals, p, (const char *)p->weights + row * row_bytes, &p->spans[i],
                             first, columns);
            for (int c = 0; c < columns; c++)
                for (int v = 0; v < ROW_VECTORS; v++)
                    store_total(p, totals[c][v], row + v * LANES, first + c, &saturations);
        }
    }
    return ints_sum(saturations);
}
