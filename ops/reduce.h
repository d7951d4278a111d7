// What the Reduce ops share.
#pragma once

#include "ops/op.h"

typedef struct ReduceAttrs {
    bool keep_dims;
} ReduceAttrs;

typedef struct CumSumAttrs {
    bool exclusive, reverse;
} CumSumAttrs;

// The axes of input 0 that input 1 lists, a bit for each. Input 1 must have its values. Also serves
// NormalizeL2, LRN and CumSum.
Status reduce_axes(const OpCall *call, unsigned *mask);
// `types`: input 0 must be a float, and the axes integers.
Status reduce_types_float(OpCall *call);
