// The ops that transforms make of a product with compressed weights, and of a look-up in them.
//
//     CompressedMatMul(x, codes, scales, zero_points)          x * W, or x * transpose(W)
//     CompressedGather(indices, codes, scales, zero_points)    rows of W
//
// W is (codes - zero_points) * scales. All three are matrices. Each dimension of the last two
// divides that of the codes, so that one of their elements serves a block of codes. Zero points are
// integers that the codes' type can hold, and the scales have the type of the result.
#pragma once

#include "ops/movement.h"

enum { COMPRESSED_CODES = 1, COMPRESSED_SCALES, COMPRESSED_ZERO_POINTS, COMPRESSED_INPUTS };
enum { COMPRESSED_STEP = 8 };

typedef struct CompressedAttrs {
    bool transpose_b;
    GatherAttrs gather;
} CompressedAttrs;

typedef struct Compressed {
    Tensor codes, scales, zero_points;
} Compressed;

// Of a node whose last three inputs are constants.
Compressed compressed_of(const Node *node);
// How many codes along an axis have the same scale and zero point. 0 unless that is all of them or
// a multiple of COMPRESSED_STEP, the only sizes that are worth keeping compressed for a product.
int64_t compressed_group(const Compressed *weights, int axis);

// Codes along a row that have the same scale and zero point.
typedef struct CompressedRun {
    int64_t end;
    double scale, zero_point;
} CompressedRun;

CompressedRun compressed_run(const Compressed *weights, int64_t row, int64_t column);
// Writes a row of W from an element of `to` on.
void compressed_read_row(const Compressed *weights, int64_t row, Tensor *to, int64_t start);

// How many codes along an axis share one element of the scales or of the zero points.
static inline int64_t compressed_block(const Tensor *codes, const Tensor *shared, int axis) {
    return codes->shape.dims[axis] / shared->shape.dims[axis];
}
