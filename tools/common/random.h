// Seeded random inputs, the same on every machine.
#pragma once

#include "core/tensor.h"

// Allocates and fills a tensor whose type and static shape are set. Floats are uniform in [0, 1).
// Integers of up to 8 bits cover their range. Wider ones are 0 or 1, since they tend to be indices
// or masks. Strings are short words.
Status random_tensor(Tensor *tensor, uint64_t seed, Arena *arena, Error *error);
