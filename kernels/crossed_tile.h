// The multiplying part of CrossedKernels.
#pragma once

#include "kernels/crossed.h"

enum { BEST_VECTORS = 3 }; // by seven rows take the fewest loads for their work

void multiply_crossed_block(const GemmBlock *block, const Balance *balance,
                            const CrossedRows *rows);
