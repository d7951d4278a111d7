// Sums of rows that lie anywhere in a table.
#include "kernels/simd.h"

enum { VECTORS = 4 };

typedef struct {
    const void *table;
    const int64_t *starts;
    const float *weights;
    int64_t count;
} Picks;

// Each vector has `lanes` columns.
TEMPLATE void add_strip(float *to, Picks picks, int64_t column, int vectors, int64_t lanes,
                        bool is_half) {
    Vec sums[VECTORS] = {0};
    for (int64_t i = 0; i < picks.count; i++) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            const int64_t at = picks.starts[i] + column + v * LANES;
            sums[v] = vec_fma(vec_load_some(picks.table, at, lanes, is_half),
                              vec_splat(picks.weights[i]), sums[v]);
        }
    }
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        float *at = to + column + v * LANES;
        vec_store_n(at, vec_load_n(at, lanes) + sums[v], lanes);
    }
}

// Adds to one row the sum of those that begin at `starts`, each times its weight.
void KERNEL(add_rows)(float *to, Panel table, const int64_t *starts, const float *weights,
                      Extent extent) {
    const Picks picks = {table.data, starts, weights, extent.rows};
    int64_t column = 0;
    for (; column + VECTORS * LANES <= extent.columns; column += VECTORS * LANES) {
        if (table.is_half)
            add_strip(to, picks, column, VECTORS, LANES, true);
        else
            add_strip(to, picks, column, VECTORS, LANES, false);
    }
    for (; column < extent.columns; column += LANES)
        add_strip(to, picks, column, 1, extent.columns - column, table.is_half);
}
