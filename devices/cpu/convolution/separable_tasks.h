// How a separable block is cut into tasks and bands.
#pragma once

#include "devices/cpu/convolution/separable_step.h"

typedef struct Separable {
    const Convolution *expansion, *depthwise, *projection; // the outer two may be NULL
    int panel_width;
    bool copies_rows; // the expansion does, in each task
    int64_t stretches, panel_groups;
    double cost; // multiply-adds of the busiest thread, times the threads
} Separable;

static inline double multiply_adds(const Convolution *convolution) {
    return convolution ? convolution_flops(&convolution->geometry) / 2 : 0;
}

// With the cheapest stretches and panel groups, and their cost.
Separable separable_cut(const Planner *planner, Separable block);
// Puts the cut into arguments that have their factors and weights. Returns the scratch floats.
int64_t separable_lay_out(const Separable *block, SeparableArgs *args);
