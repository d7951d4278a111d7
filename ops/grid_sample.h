// Where GridSample reads.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { SAMPLE_BILINEAR, SAMPLE_BICUBIC, SAMPLE_NEAREST } SampleMode;
typedef enum { PADDING_ZEROS, PADDING_BORDER, PADDING_REFLECTION } SamplePadding;

typedef struct GridSampleAttrs {
    SampleMode mode;
    SamplePadding padding;
    bool align_corners; // -1 and 1 are the centres of the outer pixels, not their edges
} GridSampleAttrs;

// The pixels that one coordinate draws on, along its axis.
typedef struct SampleTaps {
    int count;
    int64_t pixels[4];
    double weights[4];
} SampleTaps;

SampleTaps grid_sample_taps(const GridSampleAttrs *attrs, double coordinate, int64_t extent);
