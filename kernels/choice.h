// Which instruction set to use.
#pragma once

#include "kernels/kernels.h"

// The index of this instruction set for kernels_at, or that of its NULL if there is none.
int kernels_index(const char *isa);
// The fastest table that this processor runs, of those up to the instruction set `cap`, which may
// be NULL or empty. NULL if this build has no such instruction set.
const Kernels *kernels_up_to(const char *cap);
