// The CPU device's state, and its lowerings.
#pragma once

#include "core/parallel.h"
#include "devices/cpu/weight_store.h"
#include "devices/device.h"
#include "kernels/int8/kernels.h"

// Adds the steps for a node and returns true, or declines before it has changed anything.
typedef bool Lower(Planner *planner, const OpCall *call);

typedef struct Lowering {
    const char *op;
    Lower *lower;
    int kind;            // which kernel variant, where one function serves several ops
    bool takes_any_type; // else the output must be held in f32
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

static inline const Lowering *lowering_of(const Planner *planner, const Node *node) {
    return cpu_of(planner)->lowerings[node->id];
}

// About as many tasks as are worth it, but the same number for each thread.
static inline int64_t task_count_for(const Planner *planner, int64_t worthwhile,
                                     int64_t most_per_thread) {
    if (worthwhile <= planner->threads)
        return max_i64(worthwhile, 1);
    return min_i64(worthwhile / planner->threads, most_per_thread) * planner->threads;
}

Lower lower_convolution, lower_deconvolution, lower_matmul, lower_attention, lower_recurrent;
Lower lower_quantize;
Lower lower_dequantize;
Lower lower_fake_quantize, lower_pool, lower_reduce, lower_resize;
Lower lower_softmax, lower_layer_norm, lower_mvn, lower_group_norm;
Lower lower_reshape, lower_rearrangement, lower_concat, lower_pad, lower_gather, lower_convert;
Lower lower_linear, lower_embedding, lower_compressed_gather, lower_binary_convolution;
Lower lower_cached_attention, lower_rotary;
Lower lower_einsum, lower_best, lower_adaptive_pool, lower_grid_sample, lower_roi_align;
Lower lower_region_yolo, lower_normalize_l2, lower_local_response;
Lower lower_running_sum, lower_roll, lower_scatter, lower_in_slices;
CopyLowering lower_copy;

// Takes a node that scales or shifts a picture along with the convolution after it, or declines.
bool lower_scaled_picture(Planner *planner, const Node *node);
// For the ops on codes; else NULL.
const Lowering *int8_lowering(const Node *node);
