// How far one tensor is from another.
#pragma once

#include "core/tensor.h"

// NaNs and infinities that match count as equal. Those that do not make the errors infinite.
typedef struct Comparison {
    bool same_shape; // if not, the errors are infinite and the other fields are empty
    int64_t count;
    int64_t unequal;
    double max_absolute;
    double max_relative; // over the elements that are not expected to be zero
    double relative_l2;
    // The same without the huge negative values of an attention mask, which would hide the rest.
    double unmasked_l2;
    double cosine;
    int64_t worst; // where the absolute error is largest, or -1 if all are equal
    int64_t actual_nans, expected_nans;
} Comparison;

// The types may differ.
Comparison compare_tensors(const Tensor *actual, const Tensor *expected);
// Exact, for 64-bit integers and strings too.
bool elements_equal(const Tensor *a, const Tensor *b, int64_t index);

typedef struct Magnitude {
    double peak; // of the finite elements
    int64_t not_finite;
} Magnitude;

Magnitude measure_magnitude(const Tensor *tensor);

// A row-major position as an index, and as text such as "[0,2,17]".
Shape index_of(const Shape *shape, int64_t position);
ShapeText index_text(const Shape *shape, int64_t position);

// Walks two tensors of one size in runs of doubles:
//
//     for (Runs runs = {a, b}; runs_next(&runs);)
enum { RUN_LENGTH = 512 };
typedef struct Runs {
    const Tensor *first, *second; // the second may be NULL
    int64_t start, count;
    double a[RUN_LENGTH], b[RUN_LENGTH];
} Runs;

bool runs_next(Runs *runs);
