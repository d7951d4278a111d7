#include "ops/matmul.h"
#include "transforms/passes.h"
#include "transforms/support.h"

static int leading_axes_kept(const Permutation *order) {
    int kept = 0;
    while (kept < order->rank && order->axes[kept] == kept)
        kept++;
    return kept;
}

static Status simplify_transpose(Graph *graph, Node *node, Permutation order, Error *error) {
    Value *inputs[2] = {node->inputs[0]};
    Permutation earlier;
    if (node_permutation(inputs[0]->producer, &earlier) && earlier.rank == order.rank) {
        inputs[0] = inputs[0]->producer->inputs[0];
        for (int i = 0; i < order.rank; i++)
            order.axes[i] = earlier.axes[order.axes[i]];
    }
    if (leading_axes_kept(&order) == order.rank) {
        node_bypass(graph, node, inputs[0]);
        return OVR_OK;
    }
    if (inputs[0] == node->inputs[0])
        return OVR_OK;
    TRY(add_constant_copy(graph, node, OVR_I64, (Tensor){OVR_I64, SHAPE(order.rank), order.axes},
                          &inputs[1], error));
    return node_replace_inputs(graph, node, inputs, 2, error);
}

static Status absorb_into_matmul(Graph *graph, Node *node, Error *error) {
    const Node *transpose = node->inputs[1]->producer;
    Permutation order;
    if (!node_permutation(transpose, &order) || leading_axes_kept(&order) != order.rank - 2)
        return OVR_OK;
    MatMulAttrs *attrs = node_unshare_attrs(graph, node);
    REQUIRE_MEMORY(attrs, error);
    attrs->transpose_b = !attrs->transpose_b;
    return node_replace_inputs(graph, node, (Value *[]){node->inputs[0], transpose->inputs[0]}, 2,
                               error);
}

Status fold_transposes(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next) {
        Permutation order;
        if (node_permutation(node, &order))
            TRY(simplify_transpose(graph, node, order, error));
        else if (node_is(node, "MatMul"))
            TRY(absorb_into_matmul(graph, node, error));
    }
    return OVR_OK;
}
