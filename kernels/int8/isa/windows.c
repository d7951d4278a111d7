// Kernels that keep the channels apart. Four taps are interleaved, so that a lane holds the quad of
// one channel and a single instruction takes all four.
#include "kernels/int8/simd.h"

// Of VECTOR_CODES channels, in the order of depthwise_place.
typedef struct {
    Vec of[QUAD];
} Quads;

TEMPLATE Quads interleave(Vec a, Vec b, Vec c, Vec d) {
    Quads quads;
    UNROLLED
    for (int v = 0; v < QUAD; v++)
        quads.of[v] = vec_zip_pairs(vec_zip_bytes(a, b, v / 2), vec_zip_bytes(c, d, v / 2), v % 2);
    return quads;
}

TEMPLATE Quads load_quads(const void *from, int64_t index) {
    Quads quads;
    UNROLLED
    for (int v = 0; v < QUAD; v++)
        quads.of[v] = vec_load_panel(from, (index * QUAD + v) * LANES, false);
    return quads;
}

TEMPLATE void add_taps(Quads codes, Quads weights, Quads *sums) {
    UNROLLED
    for (int v = 0; v < QUAD; v++)
        sums->of[v] = vec_add_quads(codes.of[v], weights.of[v], sums->of[v]);
}

static void place_factors(const Rescaling *how, const float *factors, int channels, Vec *placed) {
    float plain[VECTOR_CODES];
    for (int first = 0; first < VECTOR_CODES; first += LANES)
        vec_store(plain + first, first < channels
                                     ? load_factors(how, factors, first, channels - first)
                                     : vec_zero());
    UNROLLED
    for (int first = 0; first < VECTOR_CODES; first += QUAD)
        memcpy((float *)placed + depthwise_place(LANES, first), plain + first,
               QUAD * sizeof *plain);
}

static void prepare(const CodeBlock *block, Requantizer *requantizer) {
    const Rescaling *how = block->rescaling;
    if (!how)
        return;
    place_factors(how, how->scale, block->product.columns, requantizer->scale);
    place_factors(how, how->shift, block->product.columns, requantizer->shift);
    requantizer->low = vec_splat_code(how->low);
    requantizer->high = vec_splat_code(how->high);
}

TEMPLATE void store_pixel(const CodeBlock *block, const Requantizer *requantizer, int64_t row,
                          Quads sums) {
    const GemmBlock *product = &block->product;
    if (block->rescaling) {
        vec_store_codes((char *)product->c + product->c_rows[row],
                        requantize(requantizer, sums.of, QUAD), product->columns, VECTOR_CODES);
        return;
    }
    int32_t *to = (int32_t *)product->c + product->c_rows[row];
    vec_order_sums(sums.of);
    UNROLLED
    for (int v = 0; v < QUAD; v++)
        if (v * LANES < product->columns)
            vec_store_n(to + v * LANES, sums.of[v], product->columns - v * LANES);
}

TEMPLATE Quads gather_taps(const char *a, const int32_t *taps) {
    return interleave(vec_load(a + taps[0]), vec_load(a + taps[1]), vec_load(a + taps[2]),
                      vec_load(a + taps[3]));
}

// Up to `QUAD * lanes` adjacent channels. Each k has four entries in a_columns, which are taps,
// and a row of B has their weights for each channel, in the order of depthwise_place.
// Two pixels at a time share the weights. A last odd one is computed twice.
void KERNEL(int8_depthwise)(const CodeBlock *shared) {
    enum { PIXELS = ACCUMULATORS >= 16 ? 2 : 1 };
    const CodeBlock block = *shared; // a copy that no store can alias
    const GemmBlock *product = &block.product;
    Requantizer requantizer;
    prepare(shared, &requantizer);
    for (int64_t row = 0; row < product->rows; row += PIXELS) {
        const int64_t rows[] = {row, row + 1 < product->rows ? row + 1 : row};
        Quads sums[] = {load_quads(block.starts, 0), load_quads(block.starts, 0)};
        for (int64_t k = 0; k < product->depth; k++) {
            UNROLLED
            for (int p = 0; p < PIXELS; p++)
                add_taps(gather_taps((const char *)product->a + product->a_rows[rows[p]],
                                     product->a_columns + k * QUAD),
                         load_quads(product->b.data, k), &sums[p]);
        }
        UNROLLED
        for (int p = 0; p < PIXELS; p++)
            store_pixel(&block, &requantizer, rows[p], sums[p]);
    }
}

TEMPLATE Quads gather_column(const char *a, const int64_t *taps) {
    const Vec last = vec_held(vec_load(a + taps[2]));
    return interleave(vec_held(vec_load(a + taps[0])), vec_held(vec_load(a + taps[1])), last, last);
}

// The same for a depth of 3, if each k has three taps that lie a fixed step after the last's.
// Along a line of the picture, a pixel needs only the columns of taps that the last one lacked.
void KERNEL(int8_sliding_depthwise)(const CodeBlock *shared) {
    const CodeBlock block = *shared;
    const GemmBlock *product = &block.product;
    const int64_t taps[] = {product->a_columns[0], product->a_columns[1], product->a_columns[2]};
    const int64_t step = product->a_columns[QUAD] - taps[0];
    const char *last = (const char *)product->a + product->a_rows[0];
    Requantizer requantizer;
    prepare(shared, &requantizer);
    Quads middle = gather_column(last, taps);
    Quads right = middle;
    for (int64_t row = 0; row < product->rows; row++) {
        const char *a = (const char *)product->a + product->a_rows[row];
        Quads sums = load_quads(block.starts, 0);
        if (a - last == step) {
            add_taps(middle, load_quads(product->b.data, 0), &sums);
            middle = right;
        } else {
            add_taps(a - last == 2 * step ? right : gather_column(a, taps),
                     load_quads(product->b.data, 0), &sums);
            middle = gather_column(a + step, taps);
        }
        add_taps(middle, load_quads(product->b.data, 1), &sums);
        right = gather_column(a + 2 * step, taps);
        add_taps(right, load_quads(product->b.data, 2), &sums);
        store_pixel(&block, &requantizer, row, sums);
        last = a;
    }
}

// The largest code of each channel, over one tap for each k. There is no B.
void KERNEL(int8_maximum)(const CodeBlock *block) {
    const GemmBlock product = block->product;
    for (int64_t row = 0; row < product.rows; row++) {
        const char *a = (const char *)product.a + product.a_rows[row];
        Vec largest = vec_zero();
#pragma GCC unroll 3
        for (int64_t k = 0; k < product.depth; k++)
            largest = vec_max_codes(largest, vec_load(a + product.a_columns[k]));
        vec_store_codes((char *)product.c + product.c_rows[row], largest, product.columns,
                        VECTOR_CODES);
    }
}
