#include "ops/matmul.h"
#include "transforms/passes.h"
#include "transforms/support.h"

// Output axis i is input axis axes[i].
typedef struct Order {
    int rank;
    int64_t axes[MAX_RANK];
} Order;

// False unless the node is a Transpose by a known and valid order.
static bool read_order(const Node *node, Order *order) {
    if (!node_is(node, "Transpose"))
        return false;
    const Tensor listed = value_tensor(node->inputs[1]);
    const int rank = node->inputs[0]->shape.rank;
    if (rank == DYNAMIC || !listed.data)
        return false;
    const int64_t count = tensor_count(&listed); // none means the reverse
    *order = (Order){.rank = rank};
    for (int i = 0; i < rank && (count == 0 || count == rank); i++)
        order->axes[i] = count ? tensor_get_int(&listed, i) : rank - 1 - i;
    unsigned seen = 0;
    for (int i = 0; i < rank; i++)
        seen |= order->axes[i] >= 0 && order->axes[i] < rank ? 1U << order->axes[i] : 0;
    return seen == (1U << rank) - 1 && (count == 0 || count == rank);
}

static int leading_axes_kept(const Order *order) {
    int kept = 0;
    while (kept < order->rank && order->axes[kept] == kept)
        kept++;
    return kept;
}

static Status simplify_transpose(Graph *graph, Node *node, Order order, Error *error) {
    Value *inputs[2] = {node->inputs[0]};
    Order earlier;
    if (read_order(inputs[0]->producer, &earlier) && earlier.rank == order.rank) {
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
    Tensor axes;
    TRY(add_blank_constant(graph, node, OVR_I64, SHAPE(order.rank), &axes, &inputs[1], error));
    tensor_write(&axes, 0, order.rank, OVR_I64, order.axes);
    return node_replace_inputs(graph, node, inputs, 2, error);
}

static Status absorb_into_matmul(Graph *graph, Node *node, Error *error) {
    const Node *transpose = node->inputs[1]->producer;
    Order order;
    if (!read_order(transpose, &order) || leading_axes_kept(&order) != order.rank - 2)
        return OVR_OK;
    MatMulAttrs *attrs = node_unshare_attrs(graph, node);
    REQUIRE_MEMORY(attrs, error);
    attrs->transpose_b = !attrs->transpose_b;
    return node_replace_inputs(graph, node, (Value *[]){node->inputs[0], transpose->inputs[0]}, 2,
                               error);
}

Status fold_transposes(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next) {
        Order order;
        if (read_order(node, &order))
            TRY(simplify_transpose(graph, node, order, error));
        else if (node_is(node, "MatMul"))
            TRY(absorb_into_matmul(graph, node, error));
    }
    return OVR_OK;
}
