// The geometry of Convolution and Deconvolution.
//
// Weights are [G, O/G, I/G, kernel...] for a convolution and [G, I/G, O/G, kernel...] for a
// deconvolution. Without the first axis there is one group.
#pragma once

#include "ops/window.h"

typedef struct ConvAttrs {
    WindowAttrs window;
    int64_t output_padding[WINDOW_AXES]; // for Deconvolution
} ConvAttrs;

typedef struct ConvGeometry {
    Window window;
    int64_t batch, groups;
    int64_t in_channels, out_channels; // of all groups together
} ConvGeometry;

// Both need inputs of known rank. What depends on a DYNAMIC dimension is DYNAMIC.
Status convolution_geometry(const OpCall *call, ConvGeometry *geometry);
// Here, output index = input index * stride + tap * dilation - pad_begin. Outputs that no tap
// reaches are zero; output_padding and the output_shape input are folded into the pads.
Status deconvolution_geometry(const OpCall *call, ConvGeometry *geometry);
