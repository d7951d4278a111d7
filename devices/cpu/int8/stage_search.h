// Which nodes a step can take along as stages, and where their operands are.
#pragma once

#include "devices/cpu/int8/stages.h"

typedef struct FoundStages {
    Stages stages;
    const Node *first, *last;
    const Value *residual; // or NULL
} FoundStages;

// Starts with the node if it is a Rescale, and else after it. Factors may vary only along `axis`.
// This changes nothing in the plan.
FoundStages stages_find(Planner *planner, const Node *node, int axis);
// Room for the last output, and the residual with adjacent items along the same axis.
Destination stages_destination(Planner *planner, const FoundStages *found, const AxisOrder *order);

// Whether the node turns codes into floats only for an Interpolate that enlarges them.
bool feeds_resize(const Planner *planner, const Node *rescale);

// Codes as they are, and anything else in f32.
View input_items(Planner *planner, const Value *value);
// The same, with adjacent items along the order's last axis.
View input_items_in(Planner *planner, const Value *value, const AxisOrder *order);
