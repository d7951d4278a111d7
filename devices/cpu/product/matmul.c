// MatMul. Transposes and broadcasts of either side are only strides.
#include "ops/matmul.h"

#include "devices/cpu/product/gemm.h"

// The view as a batch of matrices [rows, columns]. A vector is one row, or one column if it is the
// right-hand side.
static View as_matrices(View view, bool is_transposed, bool is_right) {
    const int rank = view.shape.rank;
    if (rank == 1) {
        view_reshape(
            &view, is_right ? &SHAPE(view.shape.dims[0], 1) : &SHAPE(1, view.shape.dims[0]), &view);
    } else if (is_transposed) {
        const View original = view;
        for (int i = 0; i < 2; i++) {
            view.shape.dims[rank - 1 - i] = original.shape.dims[rank - 2 + i];
            view.strides.step[rank - 1 - i] = original.strides.step[rank - 2 + i];
        }
    }
    return view;
}

static View with_batch(const View *view, const Shape *result) {
    Shape shape = *result;
    for (int i = 1; i <= 2; i++)
        shape.dims[shape.rank - i] = view->shape.dims[view->shape.rank - i];
    return view_broadcast(view, &shape);
}

static View left_side(Planner *planner, const OpCall *call, int64_t columns) {
    const Value *value = call->node->inputs[0];
    const int rank = call->in[0].shape.rank;
    const bool is_transposed = ((const MatMulAttrs *)call->attrs)->transpose_a && rank > 1;
    // Reading down a column is fine once, but not for each of many panels.
    const bool is_reread = columns > 2 * WIDEST_PANEL;
    return as_matrices(is_reread ? input_contiguous(planner, value, rank - 1 - is_transposed)
                                 : input_floats(planner, value),
                       is_transposed, false);
}

static bool lower_matmul(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    if (!gemm_can_reach(&call->in[0].shape))
        return false;
    const View source = packing_source(planner, node->inputs[1], true);
    View b = as_matrices(source, ((const MatMulAttrs *)call->attrs)->transpose_b, true);
    const int64_t columns = b.shape.dims[b.shape.rank - 1];
    View a = left_side(planner, call, columns);

    // The result with the axes that vectors drop.
    Shape result = SCALAR_SHAPE;
    Shape a_batch = a.shape;
    Shape b_batch = b.shape;
    a_batch.rank -= 2;
    b_batch.rank -= 2;
    shape_broadcast(&a_batch, &b_batch, &result);
    const int row_axis = result.rank;
    result.dims[result.rank++] = a.shape.dims[a.shape.rank - 2];
    result.dims[result.rank++] = columns;
    a = with_batch(&a, &result);
    b = with_batch(&b, &result);

    const int rank = call->out[0].shape.rank;
    const Fusion fusion = fusion_find(planner, node, call->in[1].shape.rank > 1 ? rank - 1 : -1);
    const AxisOrder plain = order_plain(rank);
    const Destination to = fusion_destination(planner, &fusion, &plain);
    View c = to.output;
    view_reshape(&to.output, &result, &c);

    Product product = {.a = a,
                       .b = source,
                       .weights = node->inputs[1],
                       .columns = columns,
                       .b_column_step = b.strides.step[row_axis + 1],
                       .to = to,
                       .kernel = "gemm"};
    for (int axis = 0; axis <= row_axis; axis++) {
        const int64_t b_step = axis < row_axis ? b.strides.step[axis] : 0;
        product_loop(b_step ? &product.batch : &product.rows, result.dims[axis],
                     (ProductSteps){a.strides.step[axis], c.strides.step[axis], b_step});
    }
    product_loop(&product.depth, b.shape.dims[row_axis],
                 (ProductSteps){.a = a.strides.step[row_axis + 1], .b = b.strides.step[row_axis]});
    product_emit(planner, &product);
    fusion_finish(planner, &to);
    return true;
}

const Lowering matmul_lowerings[] = {
    {"MatMul", F32_ONLY, lower_matmul},
    {0},
};
