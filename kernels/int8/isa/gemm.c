// The matrix tile for codes.
#include "kernels/int8/simd.h"
#include "kernels/tile.h"

// The tile is given the product, which is the block's first member.
TEMPLATE const CodeBlock *code_block(const GemmBlock *block) {
    return (const CodeBlock *)block;
}

TEMPLATE Vec splat_left(const char *a) {
    int32_t quad;
    memcpy(&quad, a, sizeof quad);
    return vec_splat_word(quad);
}

TEMPLATE Vec add_product(Tile tile, Vec a, Vec b, Vec sum) {
    (void)tile;
    return vec_add_quads(a, vec_held(b), sum);
}

TEMPLATE void prefetch_output(const GemmBlock *block, Tile tile, int64_t row) {
    UNROLLED
    for (int r = 0; r < tile.rows; r++)
        __builtin_prefetch((const char *)block->c + block->c_rows[row + r], 1);
}

TEMPLATE void start_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    (void)row;
    UNROLLED
    for (int v = 0; v < tile.vectors; v++) {
        const Vec start = vec_load(code_block(block)->starts + v * LANES);
        UNROLLED
        for (int r = 0; r < tile.rows; r++)
            sums[r][v] = start;
    }
}

TEMPLATE void store_sums(const GemmBlock *block, Tile tile, int64_t row, Sums sums) {
    const int64_t *offsets = block->c_rows + row;
    const int columns = block->columns;
    char *c = (char *)block->c;
    if (tile.finish) {
        UNROLLED
        for (int r = 0; r < tile.rows; r++)
            vec_store_codes(c + offsets[r],
                            vec_order_codes(requantize(tile.finish, sums[r], tile.vectors)),
                            columns, tile.vectors * LANES);
        return;
    }
    const int last_count = lanes_in(block, tile, tile.vectors - 1);
    UNROLLED
    for (int r = 0; r < tile.rows; r++) {
        int32_t *to = (int32_t *)c + offsets[r];
        UNROLLED
        for (int v = 0; v < tile.vectors; v++)
            vec_store_n(to + v * LANES, sums[r][v], v < tile.vectors - 1 ? LANES : last_count);
    }
}

// Each k stands for four adjacent codes, and a row of B has a quad of weights for each column.
void KERNEL(int8_gemm)(const CodeBlock *block) {
    const Rescaling *how = block->rescaling;
    Requantizer requantizer;
    for (int v = 0; how && v < vectors_for(block->product.columns); v++) {
        const int count = block->product.columns - v * LANES;
        requantizer.scale[v] = load_factors(how, how->scale, v * LANES, count);
        requantizer.shift[v] = load_factors(how, how->shift, v * LANES, count);
        requantizer.low = vec_splat_code(how->low);
        requantizer.high = vec_splat_code(how->high);
    }
    multiply(&block->product, (Tile){.has_bytes = true, .finish = how ? &requantizer : NULL});
}

// The sums of all lanes of each of LANES vectors, in their order.
TEMPLATE Vec sum_lanes(Vec *sums) {
    UNROLLED
    for (int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED
        for (int i = 0; i < count; i++)
            sums[i] = (Vec)((Words)vec_zip_low(sums[i], sums[i + count]) +
                            (Words)vec_zip_high(sums[i], sums[i + count]));
    }
    return sums[0];
}

// For one column. Each k stands for `QUAD * lanes` adjacent codes, and B has as many weights.
// C must be dense, and gets sums.
void KERNEL(int8_narrow_gemm)(const CodeBlock *block) {
    const GemmBlock *product = &block->product;
    for (int64_t row = 0; row < product->rows; row += LANES) {
        int64_t offsets[LANES];
        Vec sums[LANES];
        UNROLLED
        for (int r = 0; r < LANES; r++) {
            offsets[r] = product->a_rows[row + r < product->rows ? row + r : row];
            sums[r] = vec_zero();
        }
        for (int64_t k = 0; k < product->depth; k++) {
            const Vec weights = vec_held(vec_load_panel(product->b.data, k * LANES, false));
            const char *a = (const char *)product->a + product->a_columns[k];
            UNROLLED
            for (int r = 0; r < LANES; r++)
                sums[r] = vec_add_quads(vec_load(a + offsets[r]), weights, sums[r]);
        }
        vec_store_n((int32_t *)product->c + row,
                    (Vec)((Words)sum_lanes(sums) + (uint32_t)block->starts[0]),
                    product->rows - row);
    }
}
