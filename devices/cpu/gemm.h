// A batch of matrix products as one step: the blocking and threading that MatMul, convolution,
// deconvolution and recurrent layers share.
#pragma once

#include "devices/cpu/fusion.h"
#include "devices/cpu/packing.h"

// The operands of a product's loops.
enum { GEMM_A, GEMM_C, GEMM_MATRIX, GEMM_COLUMN };

typedef struct Product {
    View a;      // only its buffer and offset count; the loops say where its elements are
    Loops batch; // steps through A, C, the matrices of B, and the epilogue's columns
    Loops rows;  // through A and C
    Loops depth; // through A
    Packed b;
    Destination to; // its columns must be adjacent
    const char *kernel;
} Product;

Product product_start(const View *a, const Destination *to, const char *kernel);
void product_emit(Planner *planner, Product *product);

// The GEMM reaches along a row of A with 32-bit offsets.
static inline bool gemm_can_reach(const Shape *a) {
    return shape_count(a) <= INT32_MAX / 2;
}

// GemmBlock's `a_columns` for loops over one operand, in the plan's memory. NULL on failure.
const int32_t *gemm_columns(Planner *planner, Loops depth);
const int32_t *gemm_even_columns(Planner *planner, int64_t depth, int64_t step);

static inline void gemm_even_rows(int64_t *offsets, int64_t count, int64_t step) {
    for (int64_t i = 0; i < count; i++)
        offsets[i] = i * step;
}
