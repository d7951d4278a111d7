// BinaryConvolution's attributes and weights.
#pragma once

#include "ops/convolution.h"

typedef struct BinaryConvAttrs {
    ConvAttrs conv; // first, for convolution_geometry
    double pad_value;
} BinaryConvAttrs;

// Whether it is +1. Packed weights start at the low bit, unlike any other u1 tensor.
static inline bool binary_weight(const Tensor *weights, int64_t index) {
    return weights->type == OVR_U1 ? ((const uint8_t *)weights->data)[index / 8] >> index % 8 & 1
                                   : tensor_get_float(weights, index) > 0;
}
