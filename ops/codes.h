// The ops that a quantised graph is lowered to. Its activations are then *codes*: bytes that stand
// for code * scale + shift.
//
//     IntegerConvolution(codes, weights, zero_points)   the Convolution of codes - zero_points
//     IntegerMatMul(codes, weights, zero_points)        the same for MatMul
//     Rescale(x, scale, shift[, y, y_scale])            x * scale + shift + y * y_scale, clamped
//
// The products are exact, in i32. Codes and zero points are u8, and there is one zero point for
// each group. Weights are i8, or i16 from -255 to 255.
//
// Rescale quantises, dequantises, requantises and adds. x and y are numbers of any type, and
// broadcast. The other inputs are f32 vectors of one length: 1, or that of `axis`. It is computed
// in f32, with one rounding for each multiply-add. A result in u8 is rounded to even, and NaN gives
// `low`.
#pragma once

#include "ops/op.h"

enum { PRODUCT_CODES, PRODUCT_WEIGHTS, PRODUCT_ZERO_POINTS, PRODUCT_INPUTS };
enum { RESCALE_X, RESCALE_SCALE, RESCALE_SHIFT, RESCALE_Y, RESCALE_Y_SCALE, RESCALE_INPUTS };

// No sum of this many products of nine bits by eight can overflow.
enum { DEEPEST_INTEGER_PRODUCT = 32768 };

typedef struct RescaleAttrs {
    int axis;
    float low, high; // whole numbers from 0 to 255, for codes
    ElementType type;
} RescaleAttrs;

// `types`, for the products.
Status integer_product_types(OpCall *call);
// Runs `evaluate` on the weights, and on the codes less their zero points.
Status integer_product_evaluate(const OpCall *call, Status (*evaluate)(OpCall *call));
