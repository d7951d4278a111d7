// Changing the type in which a model stores its floats. Both directions enter bodies, and keep the
// names and types of the inputs and outputs.
#pragma once

#include "ops/op.h"

typedef enum {
    COMPRESSED,
    KEPT_FOR_SHAPES,
    KEPT_AS_PRECISE,
    KEPT_FOR_QUANTIZATION, // a range, scale or zero point, or weights that are yet to be quantized
    KEPT_FOR_INTEGERS,     // it is converted to integers, which rounding would change
    KEPT_FROM_OVERFLOW,
    KEPT_FROM_UNDERFLOW, // most of it would vanish, or all of it be subnormal
} CompressionVerdict;

// What f16 does, or would do, to one f32 or f64 constant.
typedef struct ConstantReport {
    const char *name;
    int line;
    ElementType type;
    int64_t count;
    int64_t overflowing; // finite values that become infinite
    int64_t vanishing;   // nonzero values that become zero
    CompressionVerdict verdict;
} ConstantReport;

// Lives in the graph's arena.
typedef struct CompressionReport {
    ConstantReport *constants;
    int count;
} CompressionReport;

// Stores constants as f16, each behind a Convert that takes its name, where that is safe.
Status compress_to_f16(Graph *graph, CompressionReport *report, Error *error);
// Makes f16 and bf16 constants and arithmetic f32. A Convert that rounds data still does.
Status widen_to_f32(Graph *graph, Error *error);
