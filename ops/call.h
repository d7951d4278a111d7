// Applying a node's op. Errors gain the layer's name, type and line here.
#pragma once

#include "ops/op.h"

// A call on the node's values as the graph knows them, with its arrays in `scratch`. The outputs
// have no data, and the types that hold them when floats are computed in `precision`.
Status op_call_init(OpCall *call, const Node *node, ElementType precision, Arena *scratch,
                    Error *error);
// Sets the shapes of call->out.
Status op_call_infer(OpCall *call);
// Fills call->out, which must have its shapes and data unless the op is OP_DATA_DEPENDENT.
Status op_call_evaluate(OpCall *call);
// Infers the shapes, allocates the outputs in `arena` and evaluates, for any op but OP_CONTROL.
Status op_call_compute(OpCall *call, Arena *arena);
// Whether the op can be evaluated ahead of any run, from what the call knows of its inputs.
bool op_call_is_foldable(const OpCall *call);

// Returns `status`, after naming the node in the error if it is a failure.
Status node_blame(const Node *node, Status status, Error *error);

// These two need a call that has been inferred, with static inputs. Both saturate.
// The elements that it reads and writes.
int64_t op_call_size(const OpCall *call);
// About how many steps it may take to evaluate, an element or a multiply-add being one.
int64_t op_call_work(const OpCall *call);
