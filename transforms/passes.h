// Graph-to-graph passes, one a file. None changes a result beyond rounding or removes a model
// output, and none enters the bodies of loops and branches, which are compiled on their own.
// A value that keeps its names keeps its meaning.
#pragma once

#include "ops/op.h"

typedef Status Pass(Graph *graph, Error *error);

// Every pass below, in the order that suits a device which computes in floats.
Pass optimize;

// Removes the nodes that reach no result and no Assign.
Pass remove_dead_code;
// Removes Identity, and conversions and reshapes that change nothing. ConvertLike becomes Convert.
Pass remove_no_ops;
// Evaluates what depends on no input. A widened or reshaped constant shares the original's bytes.
Pass fold_constants;
// Computes once what several nodes compute alike.
Pass merge_duplicates;
