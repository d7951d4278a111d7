// What the passes that unroll loops, sequences and cells all add to a graph, each before a node.
#pragma once

#include "core/graph.h"

Status gna_add_integers(Graph *graph, Node *before, ElementType type, Shape shape,
                        const int64_t *numbers, Value **value, Error *error);
// `count` indices of one axis, from `first` on.
Status gna_add_slice(Graph *graph, Node *before, Value *whole, int64_t axis, int64_t first,
                     int64_t count, Value **part, Error *error);
