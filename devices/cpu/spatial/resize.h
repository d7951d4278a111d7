// What resizing floats and resizing codes share.
#pragma once

#include "devices/cpu/cpu.h"
#include "ops/resize.h"

// A filter for the blend kernel, over items that lie `step` apart. Its tables last as the plan
// does.
Blend filter_blend(Planner *planner, const ResizeFilter *filter, int64_t step);
