// Takes a model through compiling and running, as a host program would.
#pragma once

#include "core/model.h"

// The bits of `choices` pick instruction sets, precisions, and the sizes of dynamic dimensions.
// An input repeats the numbers in its layer's `values` attribute.
void run_everywhere(Model *model, uint32_t choices);

// Repeats a list of numbers, such as "1,-2.5,nan", over the tensor.
void fill_with_list(Tensor *tensor, const char *list);
