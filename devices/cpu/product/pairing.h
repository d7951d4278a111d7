// The fast precision: a product's operands as pairs of 16-bit integers, with a scale for each row
// of A and each column of B. See the kernel `pair`.
#pragma once

#include "devices/cpu/product/gemm.h"

typedef struct Paired {
    View a;   // dense, a row for each pass of the product's row loops
    Packed b; // its depth counts pairs
    View row_scales, column_scales;
} Paired;

// Whether the products outweigh the pass that converts A.
bool sizes_suit_pairs(const Planner *planner, int64_t depth, int64_t columns);
bool product_suits_pairs(const Planner *planner, const Product *product);
// Packs B, and adds the step that converts A.
Paired pair_operands(Planner *planner, const Product *product);
