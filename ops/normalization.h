// The attributes of the ops that normalise.
#pragma once

#include "ops/number.h"
#include "ops/op.h"

// Of Softmax and LogSoftmax.
typedef struct SoftmaxAttrs {
    int64_t axis; // may be negative
} SoftmaxAttrs;

typedef struct MvnAttrs {
    double epsilon;
    bool epsilon_inside_sqrt;
    bool normalize_variance;
    // Without an axes input: these axes or, if there are none, all from `first_axis` on.
    Ints listed_axes;
    int first_axis;
} MvnAttrs;

typedef struct BatchNormAttrs {
    double epsilon;
    int data, gamma, beta, mean, variance; // which input each is
} BatchNormAttrs;

// The inputs are data, scale and bias.
typedef struct GroupNormAttrs {
    int64_t groups;
    double epsilon;
} GroupNormAttrs;

// Of NormalizeL2 and GRN.
typedef struct L2Attrs {
    double epsilon;
    bool epsilon_is_floor; // of the sum of squares, and not added to it
} L2Attrs;

typedef struct LrnAttrs {
    double alpha, beta, bias;
    int64_t size;
} LrnAttrs;

// The axes that an MVN normalises over, a bit for each. An axes input must have its values.
Status mvn_axes(const OpCall *call, unsigned *mask);

double row_sum_of_squares(const Number *items, int64_t length);
// Subtracts the mean, and returns the variance.
double row_center(Number *items, int64_t length);
// These two take scores that lie `step` apart. The first keeps exp from overflowing on them.
void row_subtract_largest(Number *items, int64_t length, int64_t step);
void row_softmax(Number *items, int64_t length, int64_t step);
