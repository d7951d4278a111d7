// Where GridSample reads.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { BILINEAR, BICUBIC, NEAREST } SampleMode;
typedef enum { ZEROS, BORDER, REFLECTION } SamplePadding;

typedef struct GridSampleAttrs {
    SampleMode mode;
    SamplePadding padding;
    bool align_corners; // -1 and 1 are the centres of the outer pixels, not their edges
} GridSampleAttrs;

// The pixels that one coordinate draws on, along its axis.
typedef struct Taps {
    int count;
    int64_t pixels[4];
    double weights[4];
} Taps;

Taps grid_sample_taps(const GridSampleAttrs *attrs, double coordinate, int64_t extent);
