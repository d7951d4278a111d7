// The attributes of the ops that put elements in order.
#pragma once

#include "core/element_type.h"

// Equal elements always keep their order, and NaN is chosen last.
typedef struct TopKAttrs {
    int64_t axis; // may be negative
    bool largest, by_index;
    ElementType index_type;
} TopKAttrs;
