// The passes that turn a quantised graph into the ops of ops/codes.h. What they cannot lower keeps
// its meaning in floats.
#pragma once

#include "transforms/passes.h"

// `optimize`, with the passes below around it.
Pass optimize_to_integers;

// Runs before constants are folded. Where a product's input is quantised, its weights become an
// unfolded Dequantize of integers, with a scale for each output channel and no zero point. A
// product of i32 is lowered at once.
Pass keep_integer_weights;
// Splits each quantisation into a Rescale to codes and one back, and moves the second down through
// data movement, pooling and those products. Any weights that are left may then be folded.
Pass lower_quantization;
// Joins each Rescale with the scales, shifts, clamps and additions around it.
Pass merge_rescales;

// Whether the node is such a Dequantize.
static inline bool holds_integer_weights(const Node *node) {
    return node->hints & HINT_UNFOLDED;
}
