// Questions that several passes ask of nodes and constants.
#pragma once

#include "ops/builder.h"

// Whether the node's op is among names such as "Floor Ceiling".
bool node_is_any(const Node *node, const char *op_names);
// Whether output 0 is input 0's elements in the same order, under another shape.
bool node_only_reshapes(const Node *node);
