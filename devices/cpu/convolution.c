// Choosing how to run a convolution, and the general way: a GEMM that reads patches in place.
#include "devices/cpu/convolution.h"

enum { MOST_PLANAR_CHANNELS = 4, CONFLICTING_STRIDE = 128 };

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
    // Each channel visits all the taps, whose cache lines must not all fall into a few sets.
    const bool needs_gap = taps > 1 && channels % CONFLICTING_STRIDE == 0;
    const bool is_copied = is_padded || needs_gap;
    const View given = is_picture || is_copied ? input_floats(planner, input)
                                               : input_contiguous(planner, input, AXIS_CHANNEL);
    View volume = view_as_volume(&given);
    if (is_copied) {
        const AxisOrder order = is_picture && !view_is_contiguous(&volume, AXIS_CHANNEL)
                                    ? order_plain(VOLUME_RANK)
                                    : order_channels_last(VOLUME_RANK);
        return padded_with_zeros(planner, &volume, pad_before, pad_after, &order,
                                 needs_gap ? CACHE_LINE / sizeof(float) : 0);
    }
    for (int axis = AXIS_DEPTH; axis < VOLUME_RANK; axis++)
        volume.strides.offset -= pad_before[axis] * volume.strides.step[axis];
    return volume;
}

static bool lower_direct(Planner *planner, const Convolution *convolution) {
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    int64_t after[WINDOW_AXES];
    Shape reach = SHAPE(g->batch, g->in_channels, 0, 0, 0);
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int64_t read =
            (window->output[axis] - 1) * window->stride[axis] + window_span(window, axis);
        after[axis] = read - window->pad_begin[axis] - window->input[axis];
        reach.dims[AXIS_DEPTH + axis] = max_i64(read, window->input[axis]);
    }
    reach.dims[AXIS_BATCH] = 1;
    if (!gemm_can_reach(&reach))
        return false;
    const View input = patch_source(planner, convolution->node->inputs[0], window->pad_begin, after,
                                    window_volume(window->kernel));
    Destination to = convolution_destination(planner, convolution);
    Product product =
        product_start(&input, &to, window_volume(window->kernel) > 1 ? "direct gemm" : "gemm");
    const int64_t *in = input.strides.step;
    const int64_t *out = to.output.strides.step;
    const int64_t inputs = g->in_channels / g->groups;
    const int64_t outputs = g->out_channels / g->groups;
    loops_add(&product.batch, g->groups,
              (int64_t[]){inputs * in[AXIS_CHANNEL], outputs, 1, outputs});
    loops_add(&product.rows, g->batch, (int64_t[]){in[AXIS_BATCH], out[AXIS_BATCH]});
    loops_add(&product.depth, inputs, &in[AXIS_CHANNEL]);
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int64_t step = in[AXIS_DEPTH + axis];
        loops_add(&product.rows, window->output[axis],
                  (int64_t[]){window->stride[axis] * step, out[AXIS_DEPTH + axis]});
        loops_add(&product.depth, window->kernel[axis], (int64_t[]){window->dilation[axis] * step});
    }
    product.b = pack_filters(planner, convolution->node->inputs[1], g->groups, outputs, true);
    product_emit(planner, &product);
    convolution_finish(planner, &to);
    return true;
}

bool lower_convolution(Planner *planner, const OpCall *call) {
    Convolution convolution;
    return convolution_describe(planner, call->node, &convolution) &&
           (lower_depthwise(planner, &convolution) ||
            lower_expansion_and_depthwise(planner, &convolution) ||
            lower_winograd(planner, &convolution) || lower_direct(planner, &convolution));
}
