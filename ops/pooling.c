#include "ops/pooling.h"

Status pool_geometry(const OpCall *call, Window *window) {
    const PoolAttrs *attrs = call->attrs;
    return window_resolve(call, &attrs->window, attrs->kernel, window);
}

int64_t pool_divisor(const Window *window, bool exclude_pad, int axis, int64_t output) {
    // Taps beyond the padding, which rounding up allows, never count.
    const int64_t padded = window->pad_begin[axis] + window->input[axis] + window->pad_end[axis];
    const Span taps = exclude_pad
                          ? window_taps(window, axis, output)
                          : window_clip(output * window->stride[axis], window->dilation[axis],
                                        window->kernel[axis], padded);
    return max_i64(taps.end - taps.begin, 1);
}
