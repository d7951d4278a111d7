// The CPU device's state, and its lowerings.
#pragma once

#include "core/parallel.h"
#include "devices/cpu/weights/weight_store.h"
#include "devices/device.h"
#include "kernels/int8/kernels.h"

// Adds the steps for a node and returns true, or declines before it has changed anything.
typedef bool Lower(Planner *planner, const OpCall *call);

// What a node's output may be held in.
typedef enum { F32_ONLY, ANY_TYPE } LoweredTypes;

typedef struct Lowering {
    const char *op;
    LoweredTypes types;
    Lower *ways[3]; // tried in this order
} Lowering;

typedef struct Cpu {
    const Kernels *kernels;
    const Int8Kernels *int8;
    const struct CrossedKernels *crossed; // or NULL
    const DeviceOptions *options;
    const Lowering **lowerings; // by node id; NULL where there is none
    bool widens_in_registers;   // else f16 panels are widened ahead of their use
    bool uses_winograd;
    bool uses_pairs; // of 16-bit integers, for the fast precision
    bool has_state;  // so it likely runs a token or a frame at a time
    WeightStore weights;
    Contention packing_contention; // under the weight store's lock
} Cpu;

static inline Cpu *cpu_of(const Planner *planner) {
    return planner->device;
}

// About as many tasks as are worth it, but the same number for each thread.
static inline int64_t task_count_for(const Planner *planner, int64_t worthwhile,
                                     int64_t most_per_thread) {
    if (worthwhile <= planner->threads)
        return max_i64(worthwhile, 1);
    return min_i64(worthwhile / planner->threads, most_per_thread) * planner->threads;
}

#define LOWERING(op, types, ...) Lower __VA_ARGS__;
#include "devices/cpu/lowerings.inc"
#undef LOWERING

Lower lower_reshape, lower_rearrangement, lower_in_slices;
CopyLowering lower_copy;

// Takes a node that scales or shifts a picture along with the convolution after it, or declines.
bool lower_scaled_picture(Planner *planner, const Node *node);
// For the ops on codes; else NULL.
const Lowering *int8_lowering(const Node *node);
