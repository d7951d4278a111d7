// The layers that compute one tensor from the nearest known tensors before it.
#pragma once

#include "core/model.h"

// Whether it is a ReadValue, or has one in a body.
bool node_reads_state(const Node *node);
// Which values depend on the elements of the inputs or the state, and not only on their shapes.
// Returns a table by value id, or NULL.
bool *find_data_values(const Graph *graph, Arena *arena);

typedef struct Region {
    const Graph *graph;
    const Value *output;
    const Value **inputs;
    const Node **nodes; // in execution order, with the constants
    int input_count, node_count;
} Region;

// Walks up from `output` to the values whose entry in `known`, by id, is not negative.
// Every parameter must be known.
Status region_find(const Graph *graph, const Value *output, const int *known, Arena *arena,
                   Region *region, Error *error);

// The type of the port through which a value enters or leaves a region's model. Narrow floats are
// widened, so that cutting the graph adds no rounding.
ElementType region_port_type(const Value *value);
// A model of the region alone, for inputs of these shapes. It borrows the original's constants.
Status region_to_model(const Region *region, const Tensor *inputs, Model **model, Error *error);
