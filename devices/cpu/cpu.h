// The CPU device's state.
#pragma once

#include "core/parallel.h"
#include "devices/cpu/lowering.h"
#include "devices/cpu/weights/weight_store.h"
#include "devices/device.h"
#include "kernels/int8/kernels.h"

typedef struct Cpu {
    const Kernels *kernels;
    const Int8Kernels *int8;
    const struct CrossedKernels *crossed; // or NULL
    const DeviceOptions *options;
    LoweringList **lowerings; // by node id
    bool widens_in_registers; // else f16 panels are widened ahead of their use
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

// Shares the op's own `evaluate` among the threads, or declines.
bool lower_in_slices(Planner *planner, const OpCall *call);
CopyLowering lower_copy;

// Takes a node that scales or shifts a picture along with the convolution after it, or declines.
bool lower_scaled_picture(Planner *planner, const Node *node);
