// The exact integer micro-kernels, as one table for each instruction set.
//
// Sizes and steps count elements. Kernels do not allocate or fail, and need no alignment. Those
// that clamp return how many values it changed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// ---- Products ----

enum {
    NORM_BLOCK = 32,
    PREFETCH_BYTES = 8192, // how far ahead weights are fetched; so much must follow them in memory
};

// Sets norms[i] to no less than the Euclidean norm of block i of any of the columns.
typedef void NormsKernel(int32_t *norms, int blocks, const int16_t *columns, int column_count,
                         int64_t column_step);

// A stretch of a dot product whose total fits in int32. Partial sums may wrap.
typedef struct DepthSpan {
    int begin, length;      // multiples of 8
    const int16_t *columns; // element 0 of the first, wherever the span begins
    int shift;              // its total counts 2^shift times: 0 or 8
} DepthSpan;

// For each column c and each row r of the panels: sums[c][r] += multipliers[r] * the total of the
// spans of weights[r] . columns[c]. A panel holds [depth / 2][panel_rows][2] weights.
typedef struct Product {
    const void *weights;
    bool is_int8; // else int16
    int panel_count, depth;
    const int32_t *multipliers; // from 0 to 255, or NULL
    const DepthSpan *spans;     // at most 2048, or 64 with multipliers; the result is below 2^45
    int span_count;
    int column_count;
    int64_t column_step;
    int32_t *sums;      // clamped
    int64_t *wide_sums; // if not NULL, these take the products instead: not added, not clamped
    int64_t sum_step;
} Product;

typedef int64_t ProductKernel(const Product *product);

// ---- Elementwise ----

// sums[r][c] = clamp32(biases[r] + weights[r] * input[r][c]), for at most 8 columns.
typedef int64_t ScaleKernel(int32_t *sums, const int16_t *input, const int16_t *weights,
                            const int32_t *biases, int rows, int columns);

enum { MOST_PIECES = 128 };

// A piecewise-linear function, with its last piece repeated up to a power of two.
typedef struct Pieces {
    int count;
    int32_t tree[MOST_PIECES];   // the starts that a binary search tries: its root is tree[1]
    int32_t starts[MOST_PIECES]; // plus k, where the piece's shift is 8 * (k + 1)
    int32_t lines[MOST_PIECES];  // slope * 2^16 + the first value's 16 bits
} Pieces;

typedef int64_t PiecewiseKernel(int16_t *to, const int32_t *from, int64_t count,
                                const Pieces *pieces);

// ---- Transposing between up to 8 long columns and rows that hold one element of each ----

typedef void InterleaveKernel(int16_t *rows, const int16_t *columns, int64_t column_step,
                              int row_count, int column_count);
typedef void DeinterleaveKernel(int16_t *columns, int64_t column_step, const int16_t *rows,
                                int row_count, int column_count);

#define FOR_EACH_INTEGER_KERNEL(X)                                                                 \
    X(NormsKernel, norms)                                                                          \
    X(ProductKernel, product)                                                                      \
    X(ScaleKernel, scale)                                                                          \
    X(PiecewiseKernel, piecewise)                                                                  \
    X(InterleaveKernel, interleave)                                                                \
    X(DeinterleaveKernel, deinterleave)

#define INTEGER_KERNEL_FIELD(Type, name) Type *name;

typedef struct IntegerKernels {
    const char *isa;
    int panel_rows;
    FOR_EACH_INTEGER_KERNEL(INTEGER_KERNEL_FIELD)
} IntegerKernels;

// The fastest table that this processor runs, of those up to the instruction set `cap`, which may
// be NULL or empty. NULL if this build has no such instruction set.
const IntegerKernels *integer_kernels_up_to(const char *cap);
