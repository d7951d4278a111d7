#include "ops/convolution.h"

#include "ops/support.h"

// Fills in all but the window. `in_first` says that the weights list input channels first.
static Status read_weights_shape(const OpCall *call, bool in_first, ConvGeometry *geometry,
                                 int64_t *kernel) {
    const Shape *data = &call->in[0].shape;
    const Shape *weights = &call->in[1].shape;
    TRY(op_require_rank(call, 0, 3, 2 + WINDOW_AXES));
    TRY(op_require_rank(call, 1, data->rank, data->rank + 1));
    const bool grouped = weights->rank > data->rank;
    const int64_t *channels = weights->dims + grouped;
    geometry->batch = data->dims[0];
    geometry->groups = grouped ? weights->dims[0] : 1;
    geometry->in_channels = dim_multiply(geometry->groups, channels[!in_first]);
    geometry->out_channels = dim_multiply(geometry->groups, channels[in_first]);
    REQUIRE(geometry->groups != 0, call->error, "its weights have no groups");
    REQUIRE(dim_merge(&geometry->in_channels, data->dims[1]), call->error,
            "its input %s has other channels than its weights %s take", shape_text(data).text,
            shape_text(weights).text);
    window_extents(weights, data->rank - 2, kernel);
    return OVR_OK;
}

Status convolution_geometry(const OpCall *call, ConvGeometry *geometry) {
    const ConvAttrs *attrs = call->attrs;
    int64_t kernel[WINDOW_AXES];
    TRY(read_weights_shape(call, false, geometry, kernel));
    return window_resolve(call, &attrs->window, kernel, &geometry->window);
}

static Status resolve_deconvolution_axis(const OpCall *call, Window *window, int axis) {
    const ConvAttrs *attrs = call->attrs;
    const AutoPad auto_pad = attrs->window.auto_pad;
    const bool output_is_given = call->in_count > 2;
    if (!output_is_given)
        window->output[axis] = DYNAMIC;
    if (window->input[axis] == DYNAMIC || window->kernel[axis] == DYNAMIC)
        return OVR_OK;
    const int64_t reach =
        saturating_add(saturating_multiply(window->input[axis] - 1, window->stride[axis]),
                       window_span(window, axis));
    REQUIRE(reach <= MAX_ELEMENTS, call->error, "its output is too large");
    const int64_t unpadded = reach + attrs->output_padding[axis];
    if (!output_is_given) {
        window->output[axis] = unpadded - window->pad_begin[axis] - window->pad_end[axis];
        REQUIRE(window->output[axis] >= 0, call->error, "its pads are larger than its output");
    } else if (auto_pad == AUTO_PAD_SAME_UPPER || auto_pad == AUTO_PAD_SAME_LOWER) {
        // The reverse of a convolution's rule: same_upper cuts the odd element from the start.
        const int64_t total = max_i64(unpadded - window->output[axis], 0);
        window->pad_begin[axis] = auto_pad == AUTO_PAD_SAME_UPPER ? total - total / 2 : total / 2;
    }
    window->pad_end[axis] = reach - window->pad_begin[axis] - window->output[axis];
    return OVR_OK;
}

Status deconvolution_geometry(const OpCall *call, ConvGeometry *geometry) {
    const ConvAttrs *attrs = call->attrs;
    int64_t kernel[WINDOW_AXES];
    TRY(read_weights_shape(call, true, geometry, kernel));
    TRY(window_init(call, &attrs->window, kernel, &geometry->window));
    if (call->in_count > 2)
        TRY(window_read_output(call, 2, &geometry->window));
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        TRY(resolve_deconvolution_axis(call, &geometry->window, axis));
    return OVR_OK;
}
