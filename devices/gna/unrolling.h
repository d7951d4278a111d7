// What the passes that unroll loops and cells both add to a graph, before a node.
#pragma once

#include "core/graph.h"

// `count` indices of one axis, from `first` on.
Status gna_add_slice(Graph *graph, Node *before, Value *whole, int64_t axis, int64_t first,
                     int64_t count, Value **part, Error *error);
