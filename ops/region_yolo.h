// The attributes of RegionYolo. For each region, the channels hold the box's coordinates, its
// objectness and the classes' scores.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct RegionYolo {
    int64_t regions, coords, classes;
    bool softmax; // YOLOv2: the classes compete, and the axes `first` to `last` are flattened
    int64_t first, last;
} RegionYolo;
