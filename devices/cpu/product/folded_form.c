// For columns that fill a few halves of a vector. See folded_gemm.
#include "devices/cpu/product/form.h"

#include <math.h>
#include <string.h>

static int64_t halves_for(const Kernels *kernels, int64_t columns) {
    return ceil_div(2 * columns, kernels->lanes);
}

// An odd run's last two overlap those before, and weigh that element with zero.
static int64_t folded_depth(int64_t depth, int64_t run) {
    return depth / run * round_up(run, 2);
}

static double folded_cost(const Cpu *cpu, const ProductFacts *facts) {
    enum {
        FEWEST_ROWS = 16,
        DEEPEST = 2048
    }; // as the tile has one height, and the depth one block
    const double ending = 2.5;
    const int64_t halves = halves_for(cpu->kernels, facts->columns);
    if (!cpu->kernels->has_folds || halves == 4 || halves > FOLDED_HALVES || facts->run < 2 ||
        !facts->is_constant || facts->prepacked || facts->rows < FEWEST_ROWS ||
        facts->depth > DEEPEST)
        return INFINITY;
    return (halves == 1 ? 0.33 : 0.25 * (double)halves) *
               (double)folded_depth(facts->depth, facts->run) +
           ending * (double)facts->vectors;
}

// Where a k of the product comes in the folded depth.
static int64_t folded_index(const Factor *factor, int64_t k) {
    const int64_t run = factor->run;
    return k + (run % 2 ? (k + 1) / run : 0);
}

typedef struct {
    const Factor *factor;
    Panel panel;
    size_t size;
} Folding;

static void fold_weights(void *context, void *data) {
    const Folding *folding = context;
    const Factor *factor = folding->factor;
    const Kernels *kernels = factor->kernels;
    const int64_t width = panel_row_size(kernels, factor->columns);
    const int halves = (int)halves_for(kernels, factor->columns);
    memset(data, 0, folding->size);
    for (int64_t k = 0; k < factor->depth; k++) {
        float widened[WIDEST_PANEL];
        const void *row =
            (const char *)folding->panel.data + panel_bytes(folding->panel, k * width);
        if (folding->panel.is_half)
            kernels->widen(widened, row, width);
        const float *values = folding->panel.is_half ? widened : row;
        const int64_t index = folded_index(factor, k);
        for (int column = 0; column < factor->columns; column++)
            ((float *)data)[folded_place(kernels->lanes, halves, index, column)] = values[column];
    }
}

static const int32_t *columns_of_pairs(Planner *planner, const Factor *factor, int64_t pairs) {
    int32_t *columns = planner_alloc(planner, pairs, sizeof *columns);
    for (int64_t k = 0; columns && factor->a_columns && k < factor->depth; k++)
        if (folded_index(factor, k) % 2)
            columns[folded_index(factor, k) / 2] = factor->a_columns[k] - 1;
    return columns;
}

static bool make_folded(Planner *planner, const Product *product, Factor *factor) {
    const Kernels *kernels = factor->kernels;
    const Packed packed = product_pack(planner, product);
    const int64_t pairs = folded_depth(factor->depth, factor->run) / 2;
    Tensor folded = {OVR_F32, SHAPE(pairs, halves_for(kernels, factor->columns) * kernels->lanes)};
    Folding folding = {
        factor, {packed_address(planner, &packed), packed.is_half}, tensor_bytes(&folded)};
    folded.data = derive_form(planner, product->weights, &packed,
                              (DerivedForm){folding.size, factor->run, fold_weights, &folding});
    const View view = planner_constant(planner, &folded);
    factor->weights = (StepWeights){planner_use(planner, &view), false, pairs, factor->columns,
                                    tensor_count(&folded)};
    factor->a_columns = columns_of_pairs(planner, factor, pairs);
    return true;
}

static void multiply_folded(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    Epilogue epilogue;
    GemmBlock block = block_for(pass, columns, 0, factor->columns, &epilogue);
    block.depth = factor->weights.depth;
    block.b = (Panel){step_address(pass->context, factor->weights.data)};
    fetch_next(pass, factor->weights.matrix_size * sizeof(float), true, &block);
    factor->kernels->folded_gemm(&block);
}

const Form folded_form = {"folded gemm", folded_cost, make_folded, NULL, multiply_folded};
