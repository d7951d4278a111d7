// Checking what `optimize` makes of a graph.
#pragma once

#include "tests/support/literals.h"

typedef struct Rewrite {
    const char *graph; // as for model_from_text; if it has no Result, `y` is one
    const char *ops;   // as from graph_op_names, or NULL if no op may change
} Rewrite;

// Optimises a clone of the model's graph. On random inputs, with 3 for every dynamic dimension,
// each result and each value that has kept its name must be what it was, within the tolerance.
Graph *optimized_alike(Model *model, double tolerance);

// Checks the ops and the numbers of each graph, which follows on from `preamble`.
void check_rewrites(const char *preamble, const Rewrite *rewrites, int count, double tolerance);

#define CHECK_REWRITES(preamble, rewrites)                                                         \
    check_rewrites(preamble, rewrites, COUNT_OF(rewrites), 1e-5)
