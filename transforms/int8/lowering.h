// The parts of lower_quantization.
#pragma once

#include "transforms/int8/rescale.h"

// If the value comes from codes through ops that only move them, makes those ops work on the codes.
// Its producer then `dequantizes`. The value is the node's input, which this may replace.
Status pull_codes(Editor *editor, Node *node, int input);

// These leave the node as it is unless its input is dequantised, and it has an integer form.
Status lower_product(Editor *editor, Node *node);
Status lower_average(Editor *editor, Node *node);
