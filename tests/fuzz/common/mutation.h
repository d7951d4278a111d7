// Changes to an input of ir_fuzzer that mostly leave it well formed, so that they reach the ops.
#pragma once

#include "tests/fuzz/common/markup.h"

// In place. Returns the new size.
size_t mutate_ir(char *data, size_t size, size_t room, unsigned seed);
// Joins two networks, so that a tensor of the first feeds the second in place of its first layer.
void graft_ir(const char *first, const char *second, unsigned seed, Draft *out);
