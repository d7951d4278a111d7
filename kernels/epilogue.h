// The end of every product kernel. What is cheap happens while a sum is still in its register, and
// any other activation afterwards, while the results are still in the nearest cache.
#pragma once

#include "kernels/simd.h"

#include <math.h>

// An epilogue's constants for one vector of columns.
typedef struct Finish {
    Vec scale, shift, low, high;
} Finish;

TEMPLATE Finish finish_load(const Epilogue *epilogue, int column, int count) {
    const bool clamps = epilogue->activation.kind == ACTIVATION_CLAMP;
    return (Finish){epilogue->scale ? vec_load_n(epilogue->scale + column, count) : vec_splat(1),
                    epilogue->shift ? vec_load_n(epilogue->shift + column, count) : vec_zero(),
                    vec_splat(clamps ? epilogue->activation.alpha : -INFINITY),
                    vec_splat(clamps ? epilogue->activation.beta : INFINITY)};
}

TEMPLATE Vec finish_value(const Finish *finish, Vec sum, const float *residual, int64_t offset,
                          int count) {
    Vec x = vec_fma(sum, finish->scale, finish->shift);
    if (residual)
        x += vec_load_n(residual + offset, count);
    return vec_clamp(x, finish->low, finish->high);
}

TEMPLATE void finish_store(const Finish *finish, Vec sum, float *output, const float *residual,
                           int64_t offset, int count) {
    vec_store_n(output + offset, finish_value(finish, sum, residual, offset, count), count);
}

static inline bool epilogue_has_second_pass(const Epilogue *epilogue) {
    return epilogue->slopes || epilogue->activation.kind > ACTIVATION_CLAMP;
}

static inline void epilogue_second_pass(const Epilogue *epilogue, Target rows, Extent extent) {
    const Source same = {rows.data, rows.row_step, false};
    if (!epilogue->slopes && rows.row_step == extent.columns)
        extent = (Extent){1, extent.rows * extent.columns};
    if (epilogue->slopes)
        KERNEL(binary)(BINARY_PRELU, rows, same, (Source){epilogue->slopes, 0, false}, extent);
    else
        KERNEL(activate)(&epilogue->activation, rows, same, extent);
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
