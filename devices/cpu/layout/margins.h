// Codes are written straight into the padding that a window will need around them, and have slack
// after them for the kernels that read whole vectors.
#pragma once

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/patches.h"

typedef struct Margins {
    View whole; // a volume
    int64_t before[WINDOW_AXES], after[WINDOW_AXES];
    const uint8_t *pixel; // what they have been filled with, or NULL
} Margins;

// Room for a value of codes, with margins for the first of its consumers that has any.
View new_codes(Planner *planner, const Value *value, const AxisOrder *order);
// Room with none.
View new_bare_codes(Planner *planner, const Shape *shape, const AxisOrder *order);
// Makes the margins' whole, and returns the part inside them.
View new_within_margins(Planner *planner, Margins *margins, const Shape *shape,
                        const AxisOrder *order);

// Of an IntegerConvolution, or of a MaxPool as if it were a depthwise one.
bool code_window_geometry(Planner *planner, const Node *node, ConvGeometry *geometry);
// False if the window needs none.
bool margins_for(const ConvGeometry *geometry, Margins *margins);
// The order in which a window reads codes that lie in another.
AxisOrder window_order(const ConvGeometry *geometry, const Shape *shape, const AxisOrder *given);
