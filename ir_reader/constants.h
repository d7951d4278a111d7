// Constants as views of the .bin.
#pragma once

#include "ir_reader/reading.h"

// Points `tensor`, which has its type and shape, to the elements of a Const layer.
Status read_constant(const Spelling *spelling, Tensor *tensor, const Reading *reading);
// A range of the .bin, or an error that says why it is not there.
Status read_weights(int64_t offset, int64_t size, const char **bytes, const Reading *reading);
