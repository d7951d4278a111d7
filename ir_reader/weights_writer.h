// The .bin of an IR.
#pragma once

#include "core/graph.h"

#include <stdio.h>

typedef struct StoredConstant {
    const Value *value;
    int64_t offset, size;
} StoredConstant;

typedef struct StoredConstants {
    StoredConstant *items; // sorted by `value`
    int count;
} StoredConstants;

// Writes the constants of the graph and its bodies. The caller checks the stream for errors.
Status write_weights(const Graph *graph, FILE *bin, Arena *scratch, StoredConstants *stored,
                     Error *error);
const StoredConstant *find_stored_constant(const StoredConstants *stored, const Value *value);
