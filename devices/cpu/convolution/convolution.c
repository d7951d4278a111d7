// Choosing how to run a convolution, and the general way: a GEMM that reads patches in place.
#include "devices/cpu/convolution/convolution.h"

bool convolution_describe(Planner *planner, const Node *node, Convolution *convolution) {
    OpCall call;
    const bool is_transposed = node_is(node, "Deconvolution");
    if ((!is_transposed && !node_is(node, "Convolution")) || !planner_call(planner, node, &call) ||
        call.out[0].type != OVR_F32 || tensor_count(&call.out[0]) == 0)
        return false;
    convolution->node = node;
    convolution->fusion = fusion_find(planner, node, AXIS_CHANNEL);
    return planner_check(planner, is_transposed
                                      ? deconvolution_geometry(&call, &convolution->geometry)
                                      : convolution_geometry(&call, &convolution->geometry));
}

Destination convolution_destination(Planner *planner, const Convolution *convolution) {
    const AxisOrder order = order_channels_last(convolution->geometry.window.rank + 2);
    Destination to = fusion_destination(planner, &convolution->fusion, &order);
    to.output = view_as_volume(&to.output);
    return to;
}

void convolution_finish(Planner *planner, Destination *to) {
    view_reshape(&to->output, &planner_placement(planner, &to->last->outputs[0])->tensor.shape,
                 &to->output);
    fusion_finish(planner, to);
}

double convolution_flops(const ConvGeometry *g) {
    const int64_t depth = g->in_channels / g->groups * window_volume(g->window.kernel);
    return 2.0 * (double)(g->batch * g->out_channels * window_volume(g->window.output)) *
           (double)depth;
}

View patch_source(Planner *planner, const Value *input, const int64_t *before, const int64_t *after,
                  int64_t taps) {
    int64_t pad_before[VOLUME_RANK] = {0};
    int64_t pad_after[VOLUME_RANK] = {0};
    bool is_padded = false;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        pad_before[AXIS_DEPTH + axis] = before[axis];
        pad_after[AXIS_DEPTH + axis] = after[axis];
        is_padded |= before[axis] > 0 || after[axis] > 0;
    }
    // The few planes of a picture are read as they are.
    const int64_t channels = planner_placement(planner, input)->tensor.shape.dims[AXIS_CHANNEL];
    const bool is_picture = channels <= MOST_PLANAR_CHANNELS;
    const int64_t gap = patch_gap(channels, taps);
    const bool is_copied = is_padded || gap;
    const View given = is_picture || is_copied ? input_floats(planner, input)
                                               : input_contiguous(planner, input, AXIS_CHANNEL);
    View volume = view_as_volume(&given);
    if (is_copied) {
        const AxisOrder order = is_picture && !view_is_contiguous(&volume, AXIS_CHANNEL)
                                    ? order_plain(VOLUME_RANK)
                                    : order_channels_last(VOLUME_RANK);
        return padded_with_zeros(planner, &volume, pad_before, pad_after, &order, gap);
    }
    for (int axis = AXIS_DEPTH; axis < VOLUME_RANK; axis++)
        volume.strides.offset -= pad_before[axis] * volume.strides.step[axis];
    return volume;
}

Product convolution_product(const Convolution *convolution, const View *input, const View *weights,
                            const Destination *to) {
    const ConvGeometry *g = &convolution->geometry;
    const bool is_transposed = node_is(convolution->node, "Deconvolution");
    const int64_t inputs = g->in_channels / g->groups;
    const int64_t outputs = g->out_channels / g->groups;
    const int64_t taps = window_volume(g->window.kernel);
    const int64_t *in = input->strides.step;
    Product product = {.a = *input,
                       .b = *weights,
                       .weights =
                           convolution->node->input_count > 1 ? convolution->node->inputs[1] : NULL,
                       .columns = outputs,
                       .b_column_step = is_transposed ? taps : inputs * taps,
                       .to = *to};
    product_loop(&product.batch, g->groups,
                 (ProductSteps){inputs * in[AXIS_CHANNEL], outputs, inputs * outputs * taps,
                                outputs, outputs});
    product_loop(&product.rows, g->batch,
                 (ProductSteps){in[AXIS_BATCH], to->output.strides.step[AXIS_BATCH],
                                .residual = to->residual.strides.step[AXIS_BATCH]});
    product_loop(&product.depth, inputs,
                 (ProductSteps){.a = in[AXIS_CHANNEL], .b = is_transposed ? outputs * taps : taps});
    return product;
}

Product direct_product(const Convolution *convolution, const View *input, const View *weights,
                       const Destination *to) {
    const Window *window = &convolution->geometry.window;
    const View residual = to->residual.buffer ? view_as_volume(&to->residual) : to->output;
    int64_t taps = window_volume(window->kernel);
    Product product = convolution_product(convolution, input, weights, to);
    product.kernel = taps > 1 ? "direct gemm" : "gemm";
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int64_t step = input->strides.step[AXIS_DEPTH + axis];
        taps /= window->kernel[axis];
        product_loop(&product.rows, window->output[axis],
                     (ProductSteps){window->stride[axis] * step,
                                    to->output.strides.step[AXIS_DEPTH + axis],
                                    .residual = residual.strides.step[AXIS_DEPTH + axis]});
        product_loop(&product.depth, window->kernel[axis],
                     (ProductSteps){.a = window->dilation[axis] * step, .b = taps});
    }
    return product;
}

Factor convolution_factor(Planner *planner, const Convolution *convolution, const Strides *input) {
    const View weights = dense_packing_source(planner, convolution->node->inputs[1],
                                              cpu_of(planner)->widens_in_registers);
    const Product product =
        direct_product(convolution, &(View){.strides = *input}, &weights, &(Destination){0});
    return factor_of(planner, &product);
}

static bool lower_direct(Planner *planner, const Convolution *convolution) {
    const Window *window = &convolution->geometry.window;
    int64_t after[WINDOW_AXES];
    if (!patches_are_in_reach(&convolution->geometry, after))
        return false;
    const View input = patch_source(planner, convolution->node->inputs[0], window->pad_begin, after,
                                    window_volume(window->kernel));
    const View weights = dense_packing_source(planner, convolution->node->inputs[1], true);
    Destination to = convolution_destination(planner, convolution);
    const Product product = direct_product(convolution, &input, &weights, &to);
    product_emit(planner, &product);
    convolution_finish(planner, &to);
    return true;
}

static bool lower_convolution(Planner *planner, const OpCall *call) {
    Convolution convolution;
    return convolution_describe(planner, call->node, &convolution) &&
           (lower_separable(planner, &convolution) || lower_grouped(planner, &convolution) ||
            lower_winograd(planner, &convolution) || lower_clipped(planner, &convolution) ||
            lower_banded(planner, &convolution) || lower_direct(planner, &convolution));
}

const Lowering convolution_lowerings[] = {
    {"Convolution", F32_ONLY, lower_convolution},
    {0},
};
