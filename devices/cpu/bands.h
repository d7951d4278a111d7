// What the steps that work on a band of a picture's rows share.
#pragma once

#include "devices/cpu/gemm.h"

// Which of `count` places from `first` on lie in [0, extent), counted from `first`.
static inline Span span_inside(int64_t first, int64_t count, int64_t extent) {
    const int64_t begin = clamp_i64(-first, 0, count);
    return (Span){begin, clamp_i64(extent - first, begin, count)};
}

// Zeros all of a block but the given rows' given columns.
void clear_around(const Kernels *kernels, Target block, Extent extent, Span rows, Span columns);

// One panel of a product, for some passes through loops over A and C. The block comes with its A
// and a_columns, its C and its epilogue.
void multiply_pixels(const Kernels *kernels, const StepContext *context, const StepWeights *weights,
                     const Loops *pixels, Span passes, int64_t column, GemmBlock block);
