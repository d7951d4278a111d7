// Shape paths: the values whose elements go on to decide the shape of some tensor.
#pragma once

#include "ops/op.h"

// Sets `on_shape_path` on everything upstream of an op's `shape_inputs`, as far as ShapeOf. It
// follows values into and out of bodies and round their back edges. Types and shapes need not have
// been inferred.
void mark_shape_paths(Graph *graph);

bool node_is_on_shape_path(const Node *node);

static inline bool node_takes_shape_at(const Node *node, int input) {
    return input < 32 && (node->op->shape_inputs & INPUT(input));
}
