// The lowerings that need no kernel, and always apply.
#pragma once

#include "devices/planner.h"

// `blas` may be NULL.
void lower_by_evaluation(Planner *planner, const Node *node, const Blas *blas);
CopyLowering lower_plain_copy;

// ---- For lowerings that use an op's own code in some other way ----

// A node's call, as a step's arguments.
typedef struct StepCall {
    const Node *node;
    const Blas *blas;
    const Tensor *tensors; // the inputs, then the outputs
    const Ref *refs;
} StepCall;

// Dense views of the inputs from `first_input` on, then room for the outputs. Earlier inputs have
// only their types and shapes. NULL on failure.
View *evaluation_views(Planner *planner, const Node *node, int first_input);
// The call on such views, for the next step.
StepCall step_call_use(Planner *planner, const Node *node, const View *views);
Status step_call_open(const StepCall *step_call, const StepContext *context, Arena *scratch,
                      Error *error, OpCall *call);
// A step of one task, whose arguments are a StepCall.
StepFunction run_evaluation;
void evaluation_place(Planner *planner, const Node *node, const View *views);
