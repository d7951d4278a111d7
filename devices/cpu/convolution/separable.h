// The step that runs a depthwise convolution, with the 1x1 convolutions before and after it.
//
// A task takes a band of rows. For each of its panels of channels it fills a padded tile in scratch
// memory, by copying or by computing the expansion, and convolves that. With a projection, the task
// takes every panel and projects the band at once. The wide tensors of such a block then never
// leave the core's cache.
#pragma once

#include "devices/cpu/convolution/bands.h"

// A 1x1 convolution. Its weights have no columns if there is none.
typedef struct Pointwise {
    StepWeights weights;
    const int32_t *a_columns;
} Pointwise;

typedef struct SeparableArgs {
    const Kernels *kernels;
    Window window;
    Ref input;
    Strides input_strides, output_strides; // of volumes
    Pointwise expansion, projection;
    Staging staging; // if it has planes, the expansion reads patches of that
    StepWeights weights;
    Epilogue expansion_epilogue, depthwise_epilogue; // the last layer's is in `to`
    StepOutput to;
    int64_t bands, panel_groups; // of each image; a task is one of each
    int64_t tile_size;           // in scratch memory, before the band to be projected
    int64_t staged_start;        // after both
} SeparableArgs;

StepFunction run_separable;

static inline int64_t separable_tile_width(const Window *window) {
    const int64_t outputs =
        round_up(window->output[WINDOW_X], depthwise_run(window->output[WINDOW_X]));
    return lines_for(window, WINDOW_X, outputs);
}
