// The exact integer micro-kernels, as one table for each instruction set.
//
// Sizes and steps count elements. Kernels do not allocate or fail, and need no alignment. Those
// that clamp return how many values it changed.
#pragma once

#include "integer_kernels.inc"
#include "kernels/tables.h"

#include <stdbool.h>
#include <stdint.h>

// ---- Products ----

enum {
    NORM_BLOCK = 32,
    PREFETCH_BYTES = 8192, // how far ahead weights are fetched; so much must follow them in memory
};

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

// ---- Elementwise ----

enum { MOST_PIECES = 128 };

// A piecewise-linear function, with its last piece repeated up to a power of two.
typedef struct Pieces {
    int count;
    int32_t tree[MOST_PIECES];   // the starts that a binary search tries: its root is tree[1]
    int32_t starts[MOST_PIECES]; // plus k, where the piece's shift is 8 * (k + 1)
    int32_t lines[MOST_PIECES];  // slope * 2^16 + the first value's 16 bits
} Pieces;

typedef struct IntegerKernels {
    const char *isa;
    int panel_rows;
    FOR_EACH_INTEGER_KERNEL(KERNEL_MEMBER)
} IntegerKernels;

// The fastest table that this processor runs, of those up to the instruction set `cap`, which may
// be NULL or empty. NULL if this build has no such instruction set.
const IntegerKernels *integer_kernels_up_to(const char *cap);
