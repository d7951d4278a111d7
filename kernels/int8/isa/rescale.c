// Between codes, sums and floats. The choices among them are made for four vectors at a time, which
// costs next to nothing.
#include "kernels/int8/simd.h"

typedef struct {
    int64_t first, count;
    int vectors;
} Columns;

TEMPLATE int64_t lanes_in(Columns columns, int vector) {
    return vector < columns.vectors - 1 ? LANES : columns.count - vector * LANES;
}

TEMPLATE void load_items(ItemRows from, int64_t row, Columns columns, Vec *items) {
    const int64_t first = from.offsets[row] + columns.first;
    if (from.type == ITEM_CODE) {
        UNROLLED
        for (int v = 0; v < columns.vectors; v++)
            items[v] =
                vec_widen_codes((uint8_t *)from.data + first + v * LANES, lanes_in(columns, v));
        return;
    }
    UNROLLED
    for (int v = 0; v < columns.vectors; v++)
        items[v] = vec_load_n((float *)from.data + first + v * LANES, lanes_in(columns, v));
    if (from.type == ITEM_SUM) {
        UNROLLED
        for (int v = 0; v < columns.vectors; v++)
            items[v] = vec_widen_sums(items[v]);
    }
}

typedef struct {
    Vec low, high, low_codes;
} Bounds;

TEMPLATE void store_items(ItemRows to, int64_t row, Columns columns, Bounds bounds, Vec *items) {
    const int64_t first = to.offsets[row] + columns.first;
    UNROLLED
    for (int v = 0; v < QUAD; v++)
        items[v] =
            v < columns.vectors ? vec_min(bounds.high, items[v]) : items[v % 2 % columns.vectors];
    if (to.type == ITEM_CODE) {
        const Vec codes = vec_max_codes(vec_pack_codes(items), bounds.low_codes);
        vec_store_codes((uint8_t *)to.data + first, vec_order_codes(codes), columns.count,
                        columns.vectors * LANES);
        return;
    }
    UNROLLED
    for (int v = 0; v < columns.vectors; v++)
        vec_store_n((float *)to.data + first + v * LANES, vec_max(bounds.low, items[v]),
                    lanes_in(columns, v));
}

typedef struct {
    Rescaling how;
    ItemRows to, x, y;
    int64_t rows;
    Bounds bounds;
} Work;

TEMPLATE void rescale_columns(const Work *work, Columns columns) {
    const Rescaling *how = &work->how;
    Vec scale[QUAD], shift[QUAD], y_scale[QUAD];
    UNROLLED
    for (int v = 0; v < columns.vectors; v++) {
        const int64_t column = columns.first + v * LANES;
        scale[v] = load_factors(how, how->scale, column, lanes_in(columns, v));
        shift[v] = load_factors(how, how->shift, column, lanes_in(columns, v));
        y_scale[v] = work->y.data ? load_factors(how, how->y_scale, column, lanes_in(columns, v))
                                  : vec_zero();
    }
    for (int64_t row = 0; row < work->rows; row++) {
        Vec x[QUAD], y[QUAD];
        load_items(work->x, row, columns, x);
        UNROLLED
        for (int v = 0; v < columns.vectors; v++)
            x[v] = vec_fused(x[v], scale[v], shift[v]);
        if (work->y.data) {
            load_items(work->y, row, columns, y);
            UNROLLED
            for (int v = 0; v < columns.vectors; v++)
                x[v] = vec_fused(y[v], y_scale[v], x[v]);
        }
        store_items(work->to, row, columns, work->bounds, x);
    }
}

// `y` may have no data. The target may be x itself, unless its items are wider.
void KERNEL(int8_rescale)(const Rescaling *how, const ItemRows *to, const ItemRows *x,
                          const ItemRows *y, Extent extent) {
    const Bounds bounds = {vec_splat(how->low), vec_splat(how->high),
                           vec_splat_code(to->type == ITEM_CODE ? how->low : 0)};
    const Work work = {*how, *to, *x, *y, extent.rows, bounds}; // a copy that no store can alias
    int64_t first = 0;
    for (; first + VECTOR_CODES <= extent.columns; first += VECTOR_CODES)
        rescale_columns(&work, (Columns){first, VECTOR_CODES, QUAD});
    const int64_t rest = extent.columns - first;
    UNROLLED
    for (int vectors = 1; vectors <= QUAD; vectors++)
        if (vectors == vectors_for(rest))
            rescale_columns(&work, (Columns){first, rest, vectors});
}
