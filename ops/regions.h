// Regions of interest on feature maps, for the ROI ops.
#pragma once

#include "core/span.h"
#include "ops/boxes.h"
#include "ops/support.h"

#include <math.h>

// Bounds the work that one attribute can ask for in each bin.
enum { MOST_SAMPLES_PER_AXIS = 256 };

typedef struct Region {
    int64_t image; // or -1 for padding, which pools to zeros
    Box box;
} Region;

// The cells of an axis that lie wholly or partly between two coordinates.
static inline Span span_covering(double from, double to, int64_t extent) {
    return (Span){clamp_i64(saturating_truncate(floor(from)), 0, extent),
                  clamp_i64(saturating_truncate(ceil(to)), 0, extent)};
}

// The four cells of a plane around a point, and their shares.
typedef struct Bilinear {
    int64_t cells[4];
    double weights[4];
} Bilinear;

// Whether a point is at most `margin` outside the plane's outermost cells. This is judged in f32,
// so that rounding does not push out a point that is meant to lie on the limit.
static inline bool bilinear_reaches(double x, double y, int64_t width, int64_t height,
                                    float margin) {
    return (float)(x + 1) >= 1 - margin && (float)x <= (float)(width - 1) + margin &&
           (float)(y + 1) >= 1 - margin && (float)y <= (float)(height - 1) + margin;
}

// A point outside the plane moves to its edge. The plane must not be empty.
static inline Bilinear bilinear_at(double x, double y, int64_t width, int64_t height) {
    x = x > 0 ? (x < width - 1 ? x : width - 1) : 0;
    y = y > 0 ? (y < height - 1 ? y : height - 1) : 0;
    const int64_t left = (int64_t)x, top = (int64_t)y;
    const double across = x - left, down = y - top;
    const int64_t cell = top * width + left, right = across > 0, below = down > 0 ? width : 0;
    return (Bilinear){
        {cell, cell + right, cell + below, cell + below + right},
        {(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across}};
}

// Reads an attribute that counts samples along one axis of a bin.
int regions_parse_samples(AttributeReader *reader, const char *name, int fallback, int least);
// Input `input` must be [N, C, H, W] with cells to sample.
Status regions_require_features(const OpCall *call, int input);
// Gives the regions, one for each row of output 0, their images: every `step`th element of an
// input. They must be images of input 0, up to a -1 that marks the rest as padding.
Status regions_read_images(const OpCall *call, int input, int64_t step, Region **regions);
// Reads input 1, whose rows are an image, left, top, right and bottom.
Status regions_read(const OpCall *call, Region **regions);
// The coordinate, along an axis of `extent` cells, of one of `count` points spread evenly from
// `from` to `to`, where 0 means the first cell and 1 the last. A single point lies halfway.
double regions_spread(double from, double to, int64_t index, int64_t count, int64_t extent);
