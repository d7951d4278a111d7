// The functions that an activation can be, and the line segments that stand for them.
#pragma once

#include "devices/gna/network.h"
#include "ops/op.h"

typedef enum GnaFunctionKind {
    GNA_NO_FUNCTION,
    GNA_CLAMP, // to [a, b]
    GNA_LEAKY, // a * x where x is negative
    GNA_POWER, // to the positive a; a fractional one takes negative numbers for 0
    GNA_LOG,
    GNA_CURVE, // an op's own
} GnaFunctionKind;

// It is monotonic, and bends one way only, on each side of 0, and for a clamp of a and b.
typedef struct GnaFunction {
    GnaFunctionKind kind;
    double a, b;
    double (*curve)(double x);
} GnaFunction;

GnaFunction gna_identity(void);
// What the node applies to its first input, if it is an activation.
GnaFunction gna_function_of(const Node *node);
bool gna_functions_equal(const GnaFunction *a, const GnaFunction *b);
// Finite for every finite x, as padding passes through it too and is then multiplied by zero.
double gna_function_at(const GnaFunction *function, double x);
// As floats have it: NaN outside its domain, and maybe infinite.
double gna_function_exactly(const GnaFunction *function, double x);

// A function between integers: y = round(f(x / input_scale) * output_scale).
typedef struct GnaTransfer {
    GnaFunction function;
    double input_scale, output_scale;
} GnaTransfer;

// Covers all of int32 with as few segments as keep within `tolerance` steps of y, or else as
// closely as the most segments allow. Where y leaves int16 they saturate. Returns how many.
int gna_fit_segments(const GnaTransfer *transfer, double tolerance,
                     GnaSegment segments[GNA_MOST_SEGMENTS]);
