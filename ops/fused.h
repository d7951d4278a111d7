// The ops that no file holds and only transforms make.
//
//     ScaleShift(x, shift[, scale])     x * scale + shift, both 1-D and as long as `axis`
//     LayerNorm(x[, gamma[, beta]])     (x - mean) / sqrt(variance + epsilon) * gamma + beta
//     RMSNorm(x[, gamma])               x / sqrt(mean of squares + epsilon) * gamma
//     ThresholdedRelu(x)                x <= threshold ? 0 : x
//     Quantize(x, scale, zero_point)    x / scale + zero_point, rounded to even and saturated
//     Dequantize(q, scale, zero_point)  (q - zero_point) * scale
//
// The norms work over the last axis, and gamma and beta are 1-D and as long as it. Transforms give
// these and ScaleShift's operands as f32 constants. A quantisation's scale and zero point broadcast
// to the data; the zero point has the quantised type, and the scale the float type.
#pragma once

#include <stdint.h>

typedef struct ScaleShiftAttrs {
    int64_t axis; // negative counts from the end
} ScaleShiftAttrs;

// Of LayerNorm and RMSNorm.
typedef struct NormAttrs {
    double epsilon;
} NormAttrs;

typedef struct ThresholdAttrs {
    double threshold;
} ThresholdAttrs;
