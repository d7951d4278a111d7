// Products with a third fewer multiplications, for processors whose adders work beside their
// multipliers. By Winograd's identity of 1968,
//
//     a0 * b0 + a1 * b1 = (a0 + b1) * (a1 + b0) - a0 * a1 - b0 * b1
//
// and the last two terms are summed once for each row of A and each column of B. Two of every three
// k are crossed so, which fills both kinds of unit.
//
// The sums a + b lose nothing only if both are of a size. So each column of B, each k and each row
// of A is first scaled, and the error is then about twice that of the plain sum.
#pragma once

#include "kernels/kernels.h"

// Factors that give B a mean square of one, and their inverses, which are 0 where they are.
typedef struct Balance {
    const float *column_factors, *column_inverses; // padded to whole vectors
    const float *depth_factors, *depth_inverses;   // A gets the inverses
} Balance;

enum { CROSSED_STEP = 3, CROSSED_SPARE_ROWS = 16 };

// The rows of A, scaled, with zeros up to a whole step. Each array has room for the spare rows.
typedef struct CrossedRows {
    float *data;
    int64_t row_step;
    float *starts, *inverses; // one for each row; the inverse is -1 if it could not be scaled
} CrossedRows;

// One vector of columns, somewhere in a panel.
typedef struct ColumnVector {
    const char *data;
    int64_t row_bytes;
} ColumnVector;

typedef struct CrossedKernels {
    int best_vectors; // the quickest width for a scaled panel
    // Each column's sum of magnitudes. Returns how many of the other columns' weights are whole.
    int64_t (*weigh_columns)(float *sums, Panel b, int64_t depth, int columns);
    // Adds to each row's sum of squares, after the column factors.
    void (*weigh_rows)(float *sums, Panel b, int64_t depth, int columns, const float *factors);

    // These take the block's depth, and a balance that starts at its first column and k. From every
    // `lanes`-th k on, that many elements of A must be adjacent.
    void (*scale_rows)(const GemmBlock *block, const Balance *balance, const CrossedRows *to);
    // Writes a panel of f32, from as many vectors as the block's columns fill: one row of starts,
    // and whole steps. Of the block's B only the type counts.
    void (*scale_panel)(const GemmBlock *block, const ColumnVector *from, const Balance *balance,
                        float *to);
    // The block's A is left for `rows`, and its B is the scaled panel.
    void (*multiply)(const GemmBlock *block, const Balance *balance, const CrossedRows *rows);
} CrossedKernels;

// Those that go with a table, or NULL.
const CrossedKernels *crossed_kernels(const Kernels *kernels);
// Whether they are faster than plain products on this processor.
bool crossed_kernels_pay(void);
