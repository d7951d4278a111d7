#pragma once

#include "ops/op.h"

// Moves each variable of a loop's or a branch's body to the outermost graph. A loop carries its
// value from pass to pass, and the last one is assigned. Refuses a variable that is also used
// elsewhere, or whose initial value the body computes from its inputs.
Status lift_state(Graph *graph, Error *error);
