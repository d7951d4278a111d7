// Splitting a graph between devices.
#pragma once

#include "ops/op.h"

typedef bool NodeFilter(const void *context, const Node *node);

// All but parameters, constants, results, state and nodes with bodies.
static inline bool node_can_be_outlined(const Node *node) {
    return node->op->infer && !(node->op->flags & (OP_SINK | OP_CONTROL));
}

// Moves each run of consecutive nodes that can be outlined, and that `stays` refuses, into the body
// of a Call. Constants are shared.
Status outline_nodes(Graph *graph, NodeFilter *stays, const void *context, Error *error);
