// Making a plan for a segment, once its inputs' shapes are known.
#pragma once

#include "runtime/program.h"

// A reference to a plan for these inputs, from the segment's cache or new. Only key inputs need
// their elements. `scratch` is reset.
Status segment_plan(const Program *program, Segment *segment, const Tensor *const *inputs,
                    bool observed, int64_t *spare_work, Arena *scratch, KeyedPlan **plan,
                    Error *error);

// Gives each buffer of the arena an offset, so that buffers in use at the same time do not overlap.
Status plan_memory(Plan *plan, Arena *scratch, Error *error);
// After that, moves buffers into a far larger output if they are dead before it is written. So a
// prompt's activations lie where its logits will. `outputs` is the base of the first output.
Status plan_borrowing(Plan *plan, int outputs, Arena *scratch, Error *error);
