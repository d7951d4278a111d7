#include "devices/cpu/layout/patches.h"

#include "devices/cpu/layout/views.h"

bool patches_are_in_reach(const ConvGeometry *g, int64_t *after) {
    const Window *window = &g->window;
    Shape reach = SHAPE(1, g->in_channels, 0, 0, 0);
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int64_t read =
            (window->output[axis] - 1) * window->stride[axis] + window_span(window, axis);
        after[axis] = read - window->pad_begin[axis] - window->input[axis];
        reach.dims[AXIS_DEPTH + axis] = max_i64(read, window->input[axis]);
    }
    return gemm_can_reach(&reach);
}
