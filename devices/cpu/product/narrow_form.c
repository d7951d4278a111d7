// For a handful of columns: vectors run along the depth. See narrow_gemm.
#include "devices/cpu/product/form.h"

#include <math.h>

static double narrow_cost(const Cpu *cpu, const ProductFacts *facts) {
    const double ending = 1.7, row = 1.5; // for each sum, across its lanes
    const int lanes = cpu->kernels->lanes;
    if (facts->columns > min_i64(NARROW_COLUMNS, lanes / 2) || facts->run < lanes ||
        !facts->is_one || facts->prepacked)
        return INFINITY;
    const int64_t vectors = facts->depth / facts->run * ceil_div(facts->run, lanes);
    return (double)facts->columns * (0.6 * (double)vectors + ending) + row;
}

// The runs are the innermost loop of the depth.
static bool make_narrow(Planner *planner, const Product *product, Factor *factor) {
    Loops taps = product->depth;
    const int last = --taps.shape.rank;
    if (taps.shape.dims[last] < factor->kernels->lanes)
        return false;
    Matrices rows = {loops_of(&taps, GEMM_B),
                     {.operand_count = 1},
                     taps.shape.dims[last],
                     taps.operands[GEMM_B].step[last]};
    loops_add(&rows.batch, product->columns, &product->b_column_step);
    const View source =
        product->b.type == OVR_F32 ? product->b : input_floats(planner, product->weights);
    const Packed packed = pack_matrices(planner, product->weights, &source, rows);
    factor->weights = packed_use(planner, &packed);
    factor->run = rows.columns;
    return true;
}

static void multiply_narrow(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    Epilogue epilogue;
    GemmBlock block = block_for(pass, columns, 0, factor->columns, &epilogue);
    block.b = (Panel){step_address(pass->context, factor->weights.data)};
    factor->kernels->narrow_gemm(&block, factor->run);
}

const Form narrow_form = {"narrow gemm", narrow_cost, make_narrow, NULL, multiply_narrow};
