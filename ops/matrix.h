// The matrix product behind every op that has one, and the plain arrays that it works on.
#pragma once

#include "ops/op.h"

// Ops that unfold their operands do so in pieces of about this many elements.
enum { MATRIX_CHUNK = 1 << 19 };

// A row-major matrix of f32, f64 or i64.
typedef struct Matrix {
    ElementType type;
    void *data;
    int64_t stride;  // between stored rows, in elements
    bool transposed; // what is stored is the transpose
} Matrix;

// A zeroed scratch tensor of the type that products are computed in: i64 if output 0 is an integer,
// f64 if it is held in f64, else f32.
Status matrix_scratch(const OpCall *call, Shape shape, Tensor *tensor);
// The tensor as an aligned array of that type: itself if it is one, else a copy in scratch memory.
Status matrix_operand(const OpCall *call, const Tensor *tensor, Tensor *operand);
// The same for output 0, uninitialised. Hand it to matrix_finish when it has been filled.
Status matrix_result(const OpCall *call, Tensor *result);
void matrix_finish(OpCall *call, const Tensor *result);

// The matrix that starts at an element of a tensor from the functions above.
Matrix matrix_at(const Tensor *tensor, int64_t offset, int64_t stride);

static inline Matrix matrix_transposed(Matrix matrix) {
    matrix.transposed = !matrix.transposed;
    return matrix;
}

// c[m,n] = a[m,k] * b[k,n], all of one type. Integers wrap. `c` may not be transposed.
void matrix_multiply(const Blas *blas, int64_t m, int64_t n, int64_t k, Matrix a, Matrix b,
                     Matrix c);
// Adds the first element of each of `count` rows of `from` to that of `to`.
void matrix_add_column(Matrix to, Matrix from, int64_t count);
