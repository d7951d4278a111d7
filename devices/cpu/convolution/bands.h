// What the steps that work on a band of a picture's rows share.
#pragma once

#include "devices/cpu/product/gemm.h"
#include "ops/window.h"

// Which of `count` places from `first` on lie in [0, extent), counted from `first`.
static inline Span span_inside(int64_t first, int64_t count, int64_t extent) {
    const int64_t begin = clamp_i64(-first, 0, count);
    return (Span){begin, clamp_i64(extent - first, begin, count)};
}

// Zeros all of a block but the given rows' given columns.
void clear_around(const Kernels *kernels, Target block, Extent extent, Span rows, Span columns);

// The input lines, or pixels, behind this many outputs.
static inline int64_t lines_for(const Window *window, int axis, int64_t outputs) {
    return (outputs - 1) * window->stride[axis] + window_span(window, axis);
}

// What a picture goes through before it is padded. Each has an item for each of a line, or is NULL.
typedef struct Scaling {
    const float *scales, *shifts;
} Scaling;

// A line of the band has the planes side by side, or else one plane of whole pixels.
typedef struct BandLayout {
    int64_t planes, channels; // of each plane
    int64_t pixel_step, plane_step, line_step;
} BandLayout;

// How a task pads the input of a convolution's band in its own memory.
typedef struct Staging {
    Window window;
    BandLayout layout;
    Scaling scaling;
    Strides input_strides; // of a volume
} Staging;

// For these rows of the output.
void stage_band(const Kernels *kernels, const Staging *staging, const float *image, Span rows,
                float *band);

static inline int64_t staged_size(const Staging *staging, int64_t rows) {
    return lines_for(&staging->window, WINDOW_Y, rows) * staging->layout.line_step;
}

// From one output pixel's patch to the next, down and across.
static inline Strides staged_steps(const Staging *staging) {
    return (Strides){0,
                     {staging->window.stride[WINDOW_Y] * staging->layout.line_step,
                      staging->window.stride[WINDOW_X] * staging->layout.pixel_step}};
}

// One panel of a product, for some passes through loops over A and C. The block comes with its A
// and a_columns, its C and its epilogue.
void multiply_pixels(const Kernels *kernels, const StepContext *context, const StepWeights *weights,
                     const Loops *pixels, Span passes, int64_t column, GemmBlock block);
