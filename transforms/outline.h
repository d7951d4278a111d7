// Splitting a graph between devices.
#pragma once

#include "ops/op.h"

typedef bool NodeFilter(const void *context, const Node *node);

// Moves each run of consecutive nodes that `stays` refuses into the body of a Call. Parameters,
// results, state and nodes with bodies always stay; constants are shared.
Status outline_nodes(Graph *graph, NodeFilter *stays, const void *context, Error *error);
