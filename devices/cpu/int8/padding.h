// Codes as a product reads them: with slack, and with their margins filled.
#pragma once

#include "devices/cpu/layout/margins.h"

// The view, or a copy if it has no slack or no adjacent items along the order's last axis.
View readable_codes(Planner *planner, const View *view, const AxisOrder *order);
// The input of an IntegerConvolution or a MaxPool, as a volume that starts where its first window
// does. The padding holds each group's zero point, or 0 for a MaxPool.
View padded_codes(Planner *planner, const Node *node, const ConvGeometry *geometry);

// Whether the step only fills margins, and which buffer's.
bool step_fills_margins(const Step *step, int *buffer);
