// The end of every product kernel. What is cheap happens while a sum is still in its register, and
// any other activation afterwards, while the results are still in the nearest cache.
#pragma once

#include "kernels/simd.h"

#include <math.h>

// An epilogue's constants for one vector of columns.
typedef struct Finish {
    Vec scale, shift;
    Vec low, high; // if it leaks, `low` holds the slopes
    // The parts that do anything. After a shallow product, each is felt.
    bool scales, leaks, has_low, has_high;
} Finish;

TEMPLATE Finish finish_load(const Epilogue *epilogue, int column, int count) {
    const Activation *activation = &epilogue->activation;
    const bool clamps = activation->kind == ACTIVATION_CLAMP;
    return (Finish){epilogue->scale ? vec_load_n(epilogue->scale + column, count) : vec_splat(1),
                    epilogue->shift ? vec_load_n(epilogue->shift + column, count) : vec_zero(),
                    epilogue->slopes ? vec_load_n(epilogue->slopes + column, count)
                                     : vec_splat(activation->alpha),
                    vec_splat(activation->beta),
                    epilogue->scale != NULL,
                    epilogue->slopes || activation->kind == ACTIVATION_LEAKY,
                    clamps,
                    clamps && activation->beta < INFINITY};
}

// These two are for rows of so many vectors, each with its own Finish, and choose once for all.

TEMPLATE void finish_scale(const Finish *finish, int vectors, Vec *x, int count) {
    if (finish->scales) {
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] = vec_fma(x[i], finish[i % vectors].scale, finish[i % vectors].shift);
    } else {
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] += finish[i % vectors].shift;
    }
}

TEMPLATE void finish_activate(const Finish *finish, int vectors, Vec *x, int count) {
    if (finish->leaks) {
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] = vec_if_less(x[i], vec_zero(), x[i] * finish[i % vectors].low, x[i]);
    } else if (finish->has_low) {
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] = vec_max(finish->low, x[i]);
        if (!finish->has_high)
            return;
        UNROLLED
        for (int i = 0; i < count; i++)
            x[i] = vec_min(finish->high, x[i]);
    }
}

TEMPLATE Vec finish_value(const Finish *finish, Vec sum, const float *residual, int64_t offset,
                          int count) {
    Vec x = vec_fma(sum, finish->scale, finish->shift);
    if (residual)
        x += vec_load_n(residual + offset, count);
    finish_activate(finish, 1, &x, 1);
    return x;
}

TEMPLATE void finish_store(const Finish *finish, Vec sum, float *output, const float *residual,
                           int64_t offset, int count) {
    vec_store_n(output + offset, finish_value(finish, sum, residual, offset, count), count);
}

static inline bool epilogue_has_second_pass(const Epilogue *epilogue) {
    return epilogue->activation.kind > ACTIVATION_LEAKY;
}

static inline void epilogue_second_pass(const Epilogue *epilogue, Target rows, Extent extent) {
    if (rows.row_step == extent.columns)
        extent = (Extent){1, extent.rows * extent.columns};
    KERNEL(activate)(&epilogue->activation, rows, (Source){rows.data, rows.row_step}, extent);
}

// Takes the rows in runs that are evenly spaced.
static inline void gemm_second_pass(const GemmBlock *block) {
    if (!block->epilogue || !epilogue_has_second_pass(block->epilogue))
        return;
    const int64_t *offsets = block->c_rows;
    for (int64_t begin = 0, end; begin < block->rows; begin = end) {
        const int64_t step = begin + 1 < block->rows ? offsets[begin + 1] - offsets[begin] : 0;
        for (end = begin + 1; end < block->rows && offsets[end] - offsets[end - 1] == step;)
            end++;
        epilogue_second_pass(block->epilogue, (Target){block->c + offsets[begin], step},
                             (Extent){end - begin, block->columns});
    }
}
