// Bounds on an input's dimensions, as in "1..8,3,..1024,32..". A Shape does not keep them, but the
// parameter's spelling does.
#pragma once

#include "core/graph.h"

// The shape as the file spells it, if that has bounds and the parameter has kept it; else NULL.
const char *parameter_bounded_shape(const Node *parameter);
Bounds parameter_bounds(const Node *parameter, int axis);
void parameter_drop_bounds(Node *parameter);
