#include "devices/cpu/product/product.h"

#include <stdlib.h>

Loops product_depth_by_runs(const Product *product) {
    Loops depth = product->depth;
    for (int axis = 0; axis < depth.shape.rank - 1; axis++)
        if (depth.operands[GEMM_A].step[axis] == 1)
            loops_swap(&depth, axis, axis + 1);
    return depth;
}

int64_t product_run(const Product *product) {
    const Loops depth = product_depth_by_runs(product);
    const Loops runs = loops_of(&depth, GEMM_A);
    const int inner = runs.shape.rank - 1;
    return runs.operands[0].step[inner] == 1 ? runs.shape.dims[inner] : 1;
}

Packed product_pack(Planner *planner, const Product *product) {
    if (product->prepacked && product->prepacked->strips.data)
        return (Packed){.depth = shape_count(&product->depth.shape), .columns = product->columns};
    if (product->prepacked)
        return product->prepacked->panels;
    const Matrices matrices = {loops_of(&product->batch, GEMM_B), loops_of(&product->depth, GEMM_B),
                               product->columns, product->b_column_step};
    return pack_matrices(planner, product->weights, &product->b, matrices);
}

const int32_t *gemm_columns(Planner *planner, Loops depth) {
    const int64_t count = shape_count(&depth.shape);
    const int inner = depth.shape.rank - 1;
    int64_t reach = 0;
    for (int axis = 0; axis <= inner; axis++)
        reach += llabs(depth.operands[0].step[axis]) * (depth.shape.dims[axis] - 1);
    if (reach > INT32_MAX) // a small view of a huge buffer
        planner_check(planner, UNSUPPORTED(planner->error,
                                           "a row of a product spans more than 2^31 elements"));
    int32_t *offsets = planner_alloc(planner, count, sizeof *offsets);
    for (int64_t k = 0; offsets && k < count; k += depth.shape.dims[inner]) {
        int64_t start;
        loops_offsets(&depth, k, &start);
        for (int64_t i = 0; i < depth.shape.dims[inner]; i++)
            offsets[k + i] = (int32_t)(start + i * depth.operands[0].step[inner]);
    }
    return offsets;
}

const int32_t *gemm_even_columns(Planner *planner, int64_t depth, int64_t step) {
    return gemm_columns(planner, (Loops){SHAPE(depth), 1, {{.step = {step}}}});
}
