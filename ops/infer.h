// Types and shapes through a graph, as far as they follow from its parameters and constants.
#pragma once

#include "ops/op.h"

// Enough for any list of dimensions, pads or scales, and for the lengths of a long split.
enum { MOST_SHAPE_ELEMENTS = 64 };

// Sets the type and shape of the node's outputs, and their elements where these are few and known,
// since later shapes may depend on them.
Status node_infer(Graph *graph, Node *node, Error *error);
// The same for every node, as after a parameter's shape has changed.
Status graph_infer(Graph *graph, Error *error);
