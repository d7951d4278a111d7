// Convolution, MatMul and MaxPool of codes.
#include "devices/cpu/convolution/convolution.h"
#include "devices/cpu/int8/padding.h"
#include "devices/cpu/int8/product.h"
#include "devices/cpu/int8/stage_search.h"
#include "ops/builder.h"
#include "ops/codes.h"
#include "ops/matmul.h"

static bool has_constant_weights(const Node *node) {
    const Value *weights = node->inputs[PRODUCT_WEIGHTS];
    return value_is_constant(weights) && value_is_constant(node->inputs[PRODUCT_ZERO_POINTS]) &&
           shape_count(&weights->shape) > 0;
}

static bool lower_window(Planner *planner, const Node *node, const FoundStages *found) {
    Convolution convolution = {node};
    const ConvGeometry *g = &convolution.geometry;
    int64_t after[WINDOW_AXES];
    if (!code_window_geometry(planner, node, &convolution.geometry) ||
        !patches_are_in_reach(g, after))
        return false;
    const bool is_depthwise =
        g->groups > 1 && g->groups == g->in_channels && g->groups == g->out_channels;
    const View input = padded_codes(planner, node, g);
    const AxisOrder order = order_channels_last(g->window.rank + 2);
    const Destination to = stages_destination(planner, found, &order);
    Destination volume = to;
    volume.output = view_as_volume(&to.output);
    const Product product = direct_product(&convolution, &input, &(View){0}, &volume);
    code_product_emit(planner, &product,
                      node_is(node, "MaxPool") ? CODES_MAXIMUM
                      : is_depthwise           ? CODES_DEPTHWISE
                                               : CODES_GEMM,
                      &found->stages);
    fusion_finish(planner, &to);
    return true;
}

static bool lower_integer_convolution(Planner *planner, const OpCall *call) {
    const FoundStages found = stages_find(planner, call->node, AXIS_CHANNEL);
    return has_constant_weights(call->node) && lower_window(planner, call->node, &found);
}

// A window that lies wholly in the padding gives 0, as the op does for the lowest u8.
static bool lower_code_pool(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    return node->outputs[0].type == OVR_U8 && (call->out_count == 1 || !node->outputs[1].uses) &&
           lower_window(planner, node, &(FoundStages){.first = node, .last = node});
}

static bool lower_integer_matmul(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const MatMulAttrs *attrs = call->attrs;
    const Shape *weights = &call->in[PRODUCT_WEIGHTS].shape;
    if (!has_constant_weights(node) || weights->rank != 2 || attrs->transpose_a ||
        !gemm_can_reach(&call->in[PRODUCT_CODES].shape))
        return false;
    const int last = call->out[0].shape.rank - 1;
    const int64_t depth = weights->dims[attrs->transpose_b];
    const AxisOrder plain = order_plain(last + 1);
    const FoundStages found = stages_find(planner, node, last);
    const View codes = planner_view(planner, node->inputs[PRODUCT_CODES]);
    Product product = {.a = readable_codes(planner, &codes, &plain),
                       .columns = weights->dims[!attrs->transpose_b],
                       .b_column_step = attrs->transpose_b ? depth : 1};
    product.to = stages_destination(planner, &found, &plain);
    for (int axis = 0; axis < last; axis++)
        product_loop(&product.rows, codes.shape.dims[axis],
                     (ProductSteps){product.a.strides.step[axis],
                                    product.to.output.strides.step[axis],
                                    .residual = product.to.residual.strides.step[axis]});
    product_loop(&product.depth, depth,
                 (ProductSteps){.a = 1, .b = attrs->transpose_b ? 1 : product.columns});
    code_product_emit(planner, &product, CODES_GEMM, &found.stages);
    fusion_finish(planner, &product.to);
    return true;
}

const Lowering code_layer_lowerings[] = {
    {"IntegerConvolution", CODES, lower_integer_convolution},
    {"IntegerMatMul", CODES, lower_integer_matmul},
    {"MaxPool", CODES, lower_code_pool},
    {0},
};
