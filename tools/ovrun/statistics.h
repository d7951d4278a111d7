// A tensor's values in a few numbers.
#pragma once

#include "core/tensor.h"

// The range, mean and deviation are those of the finite values, and NaN if there are none.
typedef struct Statistics {
    double min, max, mean, deviation;
    int64_t nan_count, infinite_count;
} Statistics;

// The tensor must not hold strings.
Statistics statistics_of(const Tensor *tensor);
