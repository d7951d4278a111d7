// The attributes of elementwise ops, and how their inputs line up with the output.
#pragma once

#include "ops/op.h"

#include <math.h>

typedef enum { AUTO_BROADCAST_NONE, AUTO_BROADCAST_NUMPY, AUTO_BROADCAST_PDPD } AutoBroadcast;

// Of every arithmetic, comparison, logical and bitwise op with two inputs, and of Select.
typedef struct ElementwiseAttrs {
    AutoBroadcast broadcast;
    // In pdpd mode, one input has the output's shape and the others start at an axis of it, or end
    // with it if the axis is -1.
    int pdpd_input;
    int pdpd_axis;
    bool floor_division; // Divide rounds integers down, not toward zero
} ElementwiseAttrs;

typedef struct ClampAttrs {
    double min, max;
} ClampAttrs;

typedef struct EluAttrs {
    double alpha;
} EluAttrs;

typedef struct RoundAttrs {
    bool ties_away; // from zero, and not to even
} RoundAttrs;

typedef struct GeluAttrs {
    bool tanh_form;
} GeluAttrs;

// Of IsFinite, IsInf and IsNaN: the answer for each class of value.
typedef struct ClassAttrs {
    bool finite, nan, negative_infinity, positive_infinity;
} ClassAttrs;

static inline double logistic(double x) {
    return 1 / (1 + exp(-x));
}

// The shape of an input, padded with ones to the output's rank.
Shape elementwise_align(const ElementwiseAttrs *attrs, int input, const Shape *shape, int rank);
// The same for PRelu's slope: a vector as long as axis 1 is per channel, and all else is as in
// NumPy. A DYNAMIC length counts as a match.
Shape prelu_align_slope(const Shape *data, const Shape *slope);

// ---- For descriptors ----

// `parse`, for attributes that are or begin with ElementwiseAttrs.
void elementwise_parse(AttributeReader *reader, void *attrs);
// `infer`: the inputs broadcast to one shape.
Status elementwise_infer(OpCall *call);
// For `infer`: the other inputs broadcast to input 0, never the reverse.
Status elementwise_infer_onto_first(OpCall *call, const ElementwiseAttrs *attrs);
// `slicing`, for one input or for several with ElementwiseAttrs.
OpSlicing elementwise_slicing(const OpCall *call);
// `types`: the inputs have one type, which is not boolean.
Status elementwise_types_numeric(OpCall *call);
// The input, lined up as `aligned`, must broadcast to `target` without enlarging it.
Status elementwise_require_fit(const OpCall *call, int input, const Shape *aligned,
                               const Shape *target);
