// What the steps that work on a band of a picture's rows share.
#pragma once

#include "devices/cpu/product/factor.h"
#include "ops/window.h"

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

// In floats, of whole cache lines.
static inline int64_t staged_size(const Staging *staging, int64_t rows) {
    return round_up(lines_for(&staging->window, WINDOW_Y, rows) * staging->layout.line_step,
                    LINE_FLOATS);
}

// From one output pixel's patch to the next, down and across.
static inline Strides staged_steps(const Staging *staging) {
    return (Strides){0,
                     {staging->window.stride[WINDOW_Y] * staging->layout.line_step,
                      staging->window.stride[WINDOW_X] * staging->layout.pixel_step}};
}

// A pass for some of the turns of loops over A and C, with its rows listed in its room.
Pass pass_over_pixels(const Factor *factor, const StepContext *context, const float *a,
                      Loops *pixels, Span turns, float *room);
// In floats.
int64_t pixel_pass_room(const Factor *factor, int64_t pixels);
