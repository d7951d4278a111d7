// The attributes and inputs of FakeQuantize.
#pragma once

#include "ops/elementwise.h"

#include <math.h>

enum { FQ_DATA, FQ_INPUT_LOW, FQ_INPUT_HIGH, FQ_OUTPUT_LOW, FQ_OUTPUT_HIGH };

typedef struct FakeQuantizeAttrs {
    ElementwiseAttrs elementwise; // lines the four limits up with the data
    int64_t levels;               // at least 2
} FakeQuantizeAttrs;

// From 0 to `steps`, or NaN. The spec's formula with each step in f32 decides near-ties as OpenVINO
// does when it folds weights.
static inline double fake_quantize_level(double x, double low, double high, double steps,
                                         bool is_f64) {
    if (x <= low && x <= high)
        return 0;
    if (x > low && x > high)
        return steps;
    if (is_f64)
        return rint((x - low) / (high - low) * steps);
    return rintf((float)(x - low) / (float)(high - low) * (float)steps);
}
