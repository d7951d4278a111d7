// An attention mask in the form that the attention step reads, made once for all the layers.
#pragma once

#include "devices/cpu/layout/layout.h"

// Whether the mask is known to change no score.
bool mask_is_idle(const Tensor *mask);
// Floats to add to the scores. Neighbouring queries are adjacent, or share their row.
View additive_mask(Planner *planner, const Value *mask);
