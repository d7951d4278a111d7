// The factors that even out a constant's packed weights, for crossed products.
#pragma once

#include "devices/cpu/weights/packing.h"
#include "kernels/crossed.h"

// Made once for all plans. `value` is a constant that has gone into the weights, which are one
// matrix. NULL on failure, or if they do not suit.
const Balance *balance_of(Planner *planner, const Value *value, const Packed *weights);
