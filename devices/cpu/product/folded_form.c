// For columns that fill a few halves of a vector. See folded_gemm.
#include "devices/cpu/product/form.h"

#include <math.h>
#include <string.h>

static int64_t halves_for(const Kernels *kernels, int64_t columns) {
    return ceil_div(2 * columns, kernels->lanes);
}

static double folded_cost(const Cpu *cpu, const ProductFacts *facts) {
    enum {
        FEWEST_ROWS = 16,
        DEEPEST = 2048
    }; // as the tile has one height, and the depth one block
    const double ending = 3;
    const int64_t halves = halves_for(cpu->kernels, facts->columns);
    if (!cpu->kernels->has_folds || halves == 4 || halves > FOLDED_HALVES || facts->run % 2 ||
        !facts->is_constant || facts->prepacked || facts->rows < FEWEST_ROWS ||
        facts->depth > DEEPEST)
        return INFINITY;
    return (halves == 1 ? 0.33 : 0.25 * (double)halves) * (double)facts->depth +
           ending * (double)facts->vectors;
}

typedef struct {
    const Factor *factor;
    Panel panel;
} Folding;

static void fold_weights(void *context, void *data) {
    const Folding *folding = context;
    const Factor *factor = folding->factor;
    const Kernels *kernels = factor->kernels;
    const int64_t width = panel_row_size(kernels, factor->columns);
    const int halves = (int)halves_for(kernels, factor->columns);
    memset(data, 0, factor->depth / 2 * halves * kernels->lanes * sizeof(float));
    for (int64_t k = 0; k < factor->depth; k++) {
        float widened[WIDEST_PANEL];
        const void *row =
            (const char *)folding->panel.data + panel_bytes(folding->panel, k * width);
        if (folding->panel.is_half)
            kernels->widen(widened, row, width);
        const float *values = folding->panel.is_half ? widened : row;
        for (int column = 0; column < factor->columns; column++)
            ((float *)data)[folded_place(kernels->lanes, halves, k, column)] = values[column];
    }
}

static bool make_folded(Planner *planner, const Product *product, Factor *factor) {
    const Kernels *kernels = factor->kernels;
    const Packed packed = product_pack(planner, product);
    Folding folding = {factor, {packed_address(planner, &packed), packed.is_half}};
    Tensor folded = {
        OVR_F32, SHAPE(factor->depth / 2, halves_for(kernels, factor->columns) * kernels->lanes)};
    folded.data = derive_form(planner, product->weights, &packed,
                              (DerivedForm){tensor_bytes(&folded), fold_weights, &folding});
    const View view = planner_constant(planner, &folded);
    factor->weights = (StepWeights){planner_use(planner, &view), false, factor->depth,
                                    factor->columns, tensor_count(&folded)};
    return true;
}

static void multiply_folded(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    Epilogue epilogue;
    GemmBlock block = block_for(pass, columns, 0, factor->columns, &epilogue);
    block.b = (Panel){step_address(pass->context, factor->weights.data)};
    fetch_next(pass, factor->weights.matrix_size * sizeof(float), true, &block);
    factor->kernels->folded_gemm(&block);
}

const Form folded_form = {"folded gemm", folded_cost, make_folded, NULL, multiply_folded};
