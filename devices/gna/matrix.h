// The weights of an affine or convolution primitive, packed, and exact products with them.
#pragma once

#include "core/memory.h"
#include "devices/gna/network.h"
#include "kernels/integer/kernels.h"

typedef struct GnaMatrix {
    const IntegerKernels *kernels;
    int depth;
    bool is_int8;
    const void *panels;         // the rows are padded with zeros to whole panels
    const int32_t *multipliers; // for int8 weights
    const int32_t *norms;       // of each NORM_BLOCK of the depth: the largest of any row
    bool is_small;              // so that long spans fit in int32 whatever the input
} GnaMatrix;

// Zero for the kinds that have no matrix.
size_t gna_matrix_bytes(const IntegerKernels *kernels, const GnaPrimitive *primitive);
// `panels` is that many zeroed bytes.
Status gna_matrix_pack(GnaMatrix *matrix, const IntegerKernels *kernels,
                       const GnaPrimitive *primitive, const void *constants, void *panels,
                       Arena *arena, Error *error);

// Up to GNA_MOST_BATCH input vectors, with room for what a product derives from them.
typedef struct GnaColumns {
    int count;
    int64_t step;
    int16_t *data;
    int32_t *norms;
    DepthSpan *spans;
} GnaColumns;

// Both are multiples of a cache line.
size_t gna_columns_bytes(int depth);
GnaColumns gna_columns_in(void *scratch, int depth, int count);

// What to multiply, and where the results go: see Product.
typedef struct GnaProduct {
    int row_count;  // whole panels
    int begin, end; // in the depth, at most a chunk from a multiple of NORM_BLOCK
    int32_t *sums;
    int64_t *wide_sums;
} GnaProduct;

// Rows of sums are `row_count` apart. Returns the saturations.
int64_t gna_matrix_multiply(const GnaMatrix *matrix, const GnaColumns *columns, GnaProduct product);
