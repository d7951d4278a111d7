// The step that runs a depthwise convolution, with the 1x1 convolutions before and after it.
//
// A task takes a stretch of rows, band by band. For each of its panels of channels it computes the
// expansion into a tile in scratch memory, and convolves that. With a projection, the task takes
// every panel and projects the band at once. The wide tensors of such a block then never leave the
// core's cache. A tile is a ring of lines, which keeps those that the next band needs too.
#pragma once

#include "devices/cpu/convolution/convolution.h"

// Where things lie in a thread's scratch memory, in floats. The tiles come first.
typedef struct SeparableRoom {
    int64_t tile_step; // from panel to panel; 0 if they can share one
    int64_t unprojected, staged;
    int64_t pass; // either factor's, in turn
} SeparableRoom;

typedef struct SeparableArgs {
    const Kernels *kernels;
    Window window;
    Ref input;
    Strides input_strides, output_strides; // of volumes
    Factor expansion, projection;          // each has no form if there is none
    Staging staging;                       // if it has planes, the expansion reads patches of that
    StepWeights weights;                   // a matrix of one row for each tap
    int panel_width;
    Epilogue expansion_epilogue, depthwise_epilogue; // the last layer's is in `to`
    StepOutput to;
    int64_t stretches, panel_groups; // of each image; a task is one of each
    int64_t band_rows, tile_lines;
    SeparableRoom room;
} SeparableArgs;

StepFunction run_separable;

// Of the band that is to be projected. Its pixels must not all fall into a few sets of the cache.
static inline int64_t unprojected_pixel_step(const Kernels *kernels, int64_t channels) {
    return panel_row_size(kernels, channels) + patch_gap(channels, 2);
}
