// Preparing for the kernel `sample`.
#pragma once

#include "devices/cpu/layout/layout.h"

enum { Y, X, IMAGE_RANK = 4 };

// The kernel holds coordinates in floats, and offsets in 32 bits.
static inline bool sample_can_reach(const Shape *image, int64_t farthest) {
    return max_i64(max_i64(image->dims[2], image->dims[3]), farthest) < 1 << 22 &&
           shape_count(image) <= INT32_MAX;
}

// A block that lacks only its points and its addresses.
static inline SampleBlock sample_block_over(const View *image, SampleEdge edge) {
    SampleBlock block = {.edge = edge,
                         .channels = image->shape.dims[AXIS_CHANNEL],
                         .channel_step = image->strides.step[AXIS_CHANNEL]};
    for (int axis = Y; axis <= X; axis++)
        block.axes[axis] = (SampleAxis){.scale = 1,
                                        .extent = (int32_t)image->shape.dims[2 + axis],
                                        .step = (int32_t)image->strides.step[2 + axis]};
    return block;
}
