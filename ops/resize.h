// Interpolate, in any version and mode, as one filter for each axis that changes.
#pragma once

#include "ops/op.h"

typedef enum {
    RESIZE_NEAREST,
    RESIZE_LINEAR, // may be antialiased
    RESIZE_LINEAR_ONNX,
    RESIZE_CUBIC,
    RESIZE_BILINEAR_PILLOW,
    RESIZE_BICUBIC_PILLOW,
} ResizeMode;

typedef enum {
    RESIZE_HALF_PIXEL,
    RESIZE_PYTORCH_HALF_PIXEL,
    RESIZE_ASYMMETRIC,
    RESIZE_TF_HALF_PIXEL,
    RESIZE_ALIGN_CORNERS,
    RESIZE_BY_LAYOUT, // version 1: asymmetric for the planes of an NCHW image, else half-pixel
} ResizeCoordinates;

typedef enum {
    RESIZE_PREFER_FLOOR,
    RESIZE_PREFER_CEIL,
    RESIZE_FLOOR,
    RESIZE_CEIL,
    RESIZE_SIMPLE, // up when shrinking, else toward zero
} ResizeRounding;

typedef struct ResizeAttrs {
    ResizeMode mode;
    ResizeCoordinates coordinates;
    ResizeRounding rounding;
    bool antialias;
    double cube_coefficient;
    Ints pads_begin, pads_end; // zeros around the input; missing entries are 0
    bool by_scales;
    int target_input; // holds the sizes or the scales
    int axes_input;   // or 0 if there is none
    Ints axes;        // used without such an input; if empty, all axes
} ResizeAttrs;

// Along `axis`, output[i] is the sum over t < taps of
// weights[i * taps + t] * input[sources[i * taps + t]].
// Every source lies inside the input. Padding and unused taps have weight 0.
typedef struct ResizeFilter {
    int axis;
    int64_t input, output, taps;
    const int64_t *sources;
    const double *weights;
} ResizeFilter;

typedef struct Resize {
    ResizeFilter filters[MAX_RANK]; // by rising axis
    int filter_count;
} Resize;

// The output's shape, as far as the call tells.
Status resize_output_shape(const OpCall *call, Shape *shape);
int64_t resize_work(const OpCall *call);
// Needs static shapes, the values of the shape inputs, and an output that is not empty. The tables
// go in `arena`. Nearest has one tap, of weight 1 or 0.
Status resize_describe(const OpCall *call, Arena *arena, Resize *resize);

// Keys's cubic kernel, whose slope at distance 1 is `a`.
double resize_cubic_weight(double distance, double a);

static inline bool resize_is_pillow(ResizeMode mode) {
    return mode == RESIZE_BILINEAR_PILLOW || mode == RESIZE_BICUBIC_PILLOW;
}
