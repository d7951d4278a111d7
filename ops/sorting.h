// Putting numbers of any type in order, and the attributes of the ops that do.
#pragma once

#include "ops/number.h"

// Equal elements always keep their order, and NaN is chosen last.
typedef struct TopKAttrs {
    int64_t axis; // may be negative
    bool largest, by_index;
    ElementType index_type;
} TopKAttrs;

// An integer that orders as the number does. The two zeros are equal, and NaN comes last.
uint64_t sort_key(ElementType kind, Number value);

static inline int compare_keys(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

typedef struct Candidate {
    uint64_t key; // lower is better
    int64_t index;
} Candidate;

// The `k` items that TopK takes, in its order.
void select_best(const TopKAttrs *attrs, ElementType kind, const Number *items, int64_t length,
                 Candidate *best, int64_t k);
