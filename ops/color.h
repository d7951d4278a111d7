// Between RGB images [N,H,W,3] and YUV 4:2:0 (BT.601, limited range).
//
// A YUV image is a luma plane and chroma at half the resolution: U and V interleaved (NV12) or in
// two planes (I420). The planes are separate tensors, or follow each other in one [N,H*3/2,W,1].
#pragma once

#include "ops/op.h"

enum { COLOR_Y, COLOR_U, COLOR_V, COLOR_COMPONENTS };

// The `variant` of these ops.
typedef struct ColorFormat {
    bool interleaved, blue_first;
} ColorFormat;

extern const double YUV_ZERO[COLOR_COMPONENTS];
// In thousandths, with which bytes give exact sums.
extern const double YUV_TO_RGB[COLOR_COMPONENTS][COLOR_COMPONENTS];

typedef struct ColorPlace {
    int tensor;
    int64_t index;
} ColorPlace;

// Where a component of a pixel lies in `count` tensors. `pixel` counts through all images.
ColorPlace color_locate(const ColorFormat *format, const Shape *image, int count, int component,
                        int64_t pixel);
