// ExtractImagePatches, as one copy from a view whose windows overlap.
#include "devices/cpu/layout/layout.h"
#include "ops/patches.h"

enum { TAP_AXIS = 1, CHANNEL_AXIS = 3, POSITION_AXIS = 4 }; // of that view

// The image with zeros wherever a window reaches. Declines if they would be most of the work.
static bool pad_image(Planner *planner, const OpCall *call, const Window *window, View *image) {
    int64_t before[MAX_RANK] = {0}, after[MAX_RANK] = {0};
    Shape padded = image->shape;
    for (int along = WINDOW_Y, axis = 2; along <= WINDOW_X; along++, axis++) {
        const int64_t read =
            (window->output[along] - 1) * window->stride[along] + window_span(window, along);
        before[axis] = window->pad_begin[along];
        after[axis] = max_i64(read - before[axis] - window->input[along], 0);
        padded.dims[axis] += before[axis] + after[axis];
    }
    const int64_t plane = saturating_multiply(padded.dims[2], padded.dims[3]);
    const int64_t size = saturating_multiply(plane, padded.dims[0] * padded.dims[1]);
    if (size / 2 > tensor_count(&call->in[0]) + tensor_count(&call->out[0]))
        return false;
    const AxisOrder order = order_of(image);
    *image = input_floats(planner, call->node->inputs[0]);
    if (!shape_equal(&padded, &image->shape))
        *image = padded_with_zeros(planner, image, before, after, &order, 0);
    return true;
}

static bool lower_image_patches(Planner *planner, const OpCall *call) {
    Window window;
    View image = planner_view(planner, call->node->inputs[0]);
    if (patches_window(call, &window) != OVR_OK || !pad_image(planner, call, &window, &image))
        return false;
    View windows = image;
    windows.shape = SHAPE(image.shape.dims[0], window.kernel[WINDOW_Y], window.kernel[WINDOW_X],
                          image.shape.dims[1], window.output[WINDOW_Y], window.output[WINDOW_X]);
    windows.strides.step[CHANNEL_AXIS] = image.strides.step[1];
    for (int i = 0; i < 2; i++) {
        const int64_t step = image.strides.step[2 + i], extent = image.shape.dims[2 + i];
        windows.strides.step[TAP_AXIS + i] = step * min_i64(window.dilation[WINDOW_Y + i], extent);
        windows.strides.step[POSITION_AXIS + i] =
            step * min_i64(window.stride[WINDOW_Y + i], extent);
    }
    const View output = planner_new_dense(planner, OVR_F32, &call->out[0].shape);
    const View patches = {output.buffer, OVR_F32, windows.shape, strides_dense(&windows.shape)};
    lower_copy(planner, &patches, &windows);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering image_patches_lowerings[] = {
    {"ExtractImagePatches", F32_ONLY, lower_image_patches},
    {0},
};
