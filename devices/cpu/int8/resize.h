// Interpolate between a dequantisation and its stages, so that no large tensor of floats is made.
#pragma once

#include "devices/cpu/int8/stages.h"

// Whether the node turns codes into floats only for an Interpolate that enlarges them.
bool feeds_resize(const Planner *planner, const Node *rescale);
// For such a node, whose one stage is given. It may decline.
bool lower_code_resize(Planner *planner, const FoundStages *dequantization);
