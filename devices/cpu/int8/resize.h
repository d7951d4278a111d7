// Interpolate between a dequantisation and its stages, so that no large tensor of floats is made.
#pragma once

#include "devices/cpu/int8/stage_search.h"

// For a node that feeds_resize, whose one stage is given. It may decline.
bool lower_code_resize(Planner *planner, const FoundStages *dequantization);
