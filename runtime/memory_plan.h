// Where a plan's buffers lie.
#pragma once

#include "devices/plan.h"

// Gives each buffer of the arena an offset, so that buffers in use at the same time do not overlap.
Status plan_memory(Plan *plan, Arena *scratch, Error *error);
// After that, moves buffers into a far larger output if they are dead before it is written. So a
// prompt's activations lie where its logits will. `outputs` is the base of the first output.
Status plan_borrowing(Plan *plan, int outputs, Arena *scratch, Error *error);
