// Products with constant weights, by the kernels of kernels/crossed.h. Whether one is crossed
// follows from its sizes and weights alone, so the threads change no result.
#pragma once

#include "devices/cpu/product/gemm.h"

bool sizes_suit_crossing(const Planner *planner, int64_t rows, int64_t depth, int64_t columns);
// Whether the product's sizes and the layout of A suit. Its depth must then be taken by runs.
bool product_suits_crossing(const Planner *planner, const Product *product);
// Adds the step, unless the weights turn out not to suit.
bool crossing_emit(Planner *planner, const Product *product, const Packed *weights,
                   const int32_t *a_columns);
