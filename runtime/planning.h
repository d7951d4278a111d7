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
