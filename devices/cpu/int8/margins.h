// Codes are written straight into the padding that a window will need around them, and have slack
// after them for the kernels that read whole vectors.
#pragma once

#include "devices/cpu/layout/layout.h"
#include "ops/convolution.h"

// Room for a value of codes, with margins for the first of its consumers that has any.
View new_codes(Planner *planner, const Value *value, const AxisOrder *order);
// The same with none.
View new_bare_codes(Planner *planner, const Shape *shape, const AxisOrder *order);
// The view, or a copy if it has no slack or no adjacent items along the order's last axis.
View readable_codes(Planner *planner, const View *view, const AxisOrder *order);

// Of an IntegerConvolution, or of a MaxPool as if it were a depthwise one.
bool code_window_geometry(Planner *planner, const Node *node, ConvGeometry *geometry);
// The input of such a node, as a volume that starts where its first window does. The padding holds
// each group's zero point, or 0 for a MaxPool.
View padded_codes(Planner *planner, const Node *node, const ConvGeometry *geometry);

// Whether the step only fills margins, and which buffer's.
bool step_fills_margins(const Step *step, int *buffer);
