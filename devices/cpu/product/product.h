// A batch of matrix products, as MatMul, convolution, deconvolution and recurrent layers describe
// it.
#pragma once

#include "devices/cpu/layout/patches.h"
#include "devices/cpu/product/fusion.h"
#include "devices/cpu/weights/prepacked.h"

enum { LINE_FLOATS = CACHE_LINE / sizeof(float) };

// The operands of a product's loops. The epilogue steps through its columns. Only the residual of a
// product of codes has strides of its own.
enum { GEMM_A, GEMM_C, GEMM_B, GEMM_EPILOGUE, GEMM_RESIDUAL, GEMM_OPERANDS };

// Of the views only the buffers and offsets count; the loops say where the elements are.
typedef struct Product {
    View a, b;                  // B is from packing_source
    const Value *weights;       // that B is a view of
    const Prepacked *prepacked; // if not NULL, it stands in for both
    Loops batch;                // each pass has its own matrix of B
    Loops rows, depth;
    int64_t columns, b_column_step;
    Destination to; // its columns must be adjacent
    const char *kernel;
} Product;

typedef struct ProductSteps {
    int64_t a, c, b, epilogue, residual;
} ProductSteps;

static inline void product_loop(Loops *loops, int64_t extent, ProductSteps steps) {
    loops->operand_count = GEMM_OPERANDS;
    loops_add(loops, extent,
              (int64_t[]){steps.a, steps.c, steps.b, steps.epilogue, steps.residual});
}

// The depth loops, with the one along which A is contiguous innermost.
Loops product_depth_by_runs(const Product *product);
// How many elements of A are then adjacent, from each multiple of that number on.
int64_t product_run(const Product *product);
// B in the GEMM's own panels.
Packed product_pack(Planner *planner, const Product *product);

// GemmBlock's `a_columns` for loops over one operand, in the plan's memory. NULL on failure.
const int32_t *gemm_columns(Planner *planner, Loops depth);
const int32_t *gemm_even_columns(Planner *planner, int64_t depth, int64_t step);

static inline void gemm_even_rows(int64_t *offsets, int64_t count, int64_t step) {
    for (int64_t i = 0; i < count; i++)
        offsets[i] = i * step;
}
