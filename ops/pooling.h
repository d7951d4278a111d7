// The geometry of MaxPool and AvgPool.
//
// A window may lie wholly in the padding: its maximum is then -inf, and its average 0.
#pragma once

#include "ops/window.h"

typedef struct PoolAttrs {
    WindowAttrs window;
    int64_t kernel[WINDOW_AXES];
    bool exclude_pad;       // AvgPool: padding does not count in the divisor
    int64_t index_axis;     // MaxPool: output 1 counts elements from this axis on
    ElementType index_type; // MaxPool
} PoolAttrs;

// Needs an input of known rank. What depends on a DYNAMIC dimension is DYNAMIC.
Status pool_geometry(const OpCall *call, Window *window);
// An average divides by the product of this over the three axes. It is at least 1.
int64_t pool_divisor(const Window *window, bool exclude_pad, int axis, int64_t output);
