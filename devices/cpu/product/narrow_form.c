// For a handful of columns: vectors run along the depth. See narrow_gemm.
#include "devices/cpu/product/form.h"

#include <math.h>

static double narrow_cost(const Cpu *cpu, const ProductFacts *facts) {
    const double ending = 4; // of each sum, across its lanes
    const int lanes = cpu->kernels->lanes;
    if (facts->columns > min_i64(NARROW_COLUMNS, lanes / 2) || facts->run < lanes ||
        !facts->is_one || facts->prepacked)
        return INFINITY;
    const int64_t vectors = facts->depth / facts->run * ceil_div(facts->run, lanes);
    return (double)facts->columns * (0.6 * (double)vectors + ending);
}

// B is packed with its columns among its rows, and the innermost loop of the depth across.
static bool make_narrow(Planner *planner, const Product *product, Factor *factor) {
    Loops taps = product->depth;
    const int last = --taps.shape.rank;
    if (taps.shape.dims[last] < factor->kernels->lanes)
        return false;
    Matrices matrices = {loops_of(&product->batch, GEMM_B), loops_of(&taps, GEMM_B),
                         taps.shape.dims[last], taps.operands[GEMM_B].step[last]};
    loops_add(&matrices.depth, product->columns, &product->b_column_step);
    const View source =
        product->b.type == OVR_F32 ? product->b : input_floats(planner, product->weights);
    const Packed packed = pack_matrices(planner, product->weights, &source, matrices);
    factor->weights = packed_use(planner, &packed);
    factor->a_columns = gemm_columns(planner, loops_of(&taps, GEMM_A));
    factor->run = matrices.columns;
    return true;
}

static void multiply_narrow(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    Epilogue epilogue;
    GemmBlock block = block_for(pass, columns, 0, factor->columns, &epilogue);
    block.depth /= factor->run;
    block.b = (Panel){step_address(pass->context, factor->weights.data)};
    factor->kernels->narrow_gemm(&block, factor->run);
}

const Form narrow_form = {"narrow gemm", narrow_cost, make_narrow, NULL, multiply_narrow};
