// Recognising a tensor as a simple rearrangement or function of the one that was expected.
#pragma once

#include "core/tensor.h"
#include "tools/ovcheck/wording.h"

// Adds words that follow "it is", such as "transposed by the order [0,2,3,1]", and leaves `words`
// alone if it finds nothing. Knows reshapes, transposes, reorderings along one axis, a scale, an
// offset, rounding to f16, and a softmax or sigmoid on either side.
Status describe_relation(const Tensor *actual, const Tensor *expected, Line *words, Error *error);

// Says where the error is if it keeps to a few slices: "only at index 3 and 7 of axis 1".
Status describe_extent(const Tensor *actual, const Tensor *expected, Line *words, Error *error);
