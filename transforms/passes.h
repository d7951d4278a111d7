// Graph-to-graph passes, one a file. None changes a result beyond rounding or removes a model
// output, and none enters the bodies of loops and branches, which are compiled on their own.
#pragma once

#include "ops/op.h"

typedef Status Pass(Graph *graph, Error *error);

// Removes the nodes that reach no result and no Assign.
Pass remove_dead_code;
