// One row's sums for a single panel would each wait for the last multiply-add, so several panels go
// side by side.
#include "kernels/epilogue.h"

enum { VECTORS = ROW_GEMM_VECTORS, PANELS = VECTORS / PANEL_VECTORS };

TEMPLATE void multiply_panels(const GemmBlock *block, int64_t first, bool is_half) {
    const float *a = block->a + block->a_rows[0];
    const int64_t offset = block->c_rows[0] + first;
    const int64_t depth = block->depth;
    Vec sums[VECTORS];
    UNROLLED
    for (int v = 0; v < VECTORS; v++)
        sums[v] = block->accumulates ? vec_load(block->c + offset + v * LANES) : vec_zero();
    for (int64_t k = 0; k < depth; k++) {
        const Vec x = vec_splat(a[block->a_columns[k]]);
        UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            const int64_t panel = (first + v / PANEL_VECTORS * PANEL_WIDTH) * depth;
            const int64_t index = panel + k * PANEL_WIDTH + v % PANEL_VECTORS * LANES;
            sums[v] = vec_fma(x, vec_load_panel(block->b.data, index, is_half), sums[v]);
        }
    }
    UNROLLED
    for (int v = 0; v < VECTORS; v++) {
        const Finish finish = finish_load(block->epilogue, (int)first + v * LANES, LANES);
        finish_store(&finish, sums[v], block->c, block->epilogue->residual, offset + v * LANES,
                     LANES);
    }
}

// A GEMM of one row and an epilogue, with any number of panels that lie end to end. It takes only
// whole sets of ROW_GEMM_VECTORS vectors, and returns how many columns that is.
int KERNEL(row_gemm)(const GemmBlock *block) {
    GemmBlock done = *block;
    done.columns -= block->columns % (PANELS * PANEL_WIDTH);
    for (int first = 0; first < done.columns; first += PANELS * PANEL_WIDTH) {
        if (block->b.is_half)
            multiply_panels(block, first, true);
        else
            multiply_panels(block, first, false);
    }
    if (done.columns)
        gemm_second_pass(&done);
    return done.columns;
}
