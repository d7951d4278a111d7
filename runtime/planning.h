// Making a plan for a segment, once its inputs' shapes are known.
#pragma once

#include "runtime/program.h"

// A reference to a plan for these inputs, from the segment's cache or new. Only key inputs need
// their elements. `scratch` is reset.
Status segment_plan(const Program *program, Segment *segment, const Tensor *const *inputs,
                    bool observed, int64_t *spare_work, Arena *scratch, KeyedPlan **plan,
                    Error *error);
// Plans it if its shapes are known already, so that compiling packs the weights and the first run
// is as quick as the rest. What the graph's spare work does not cover is left for that run.
Status segment_plan_ahead(const Program *program, Segment *segment, Arena *scratch, Error *error);
