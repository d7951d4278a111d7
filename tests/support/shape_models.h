// Graphs that compute a size with floats, as converters write them for Resize.
#pragma once

#include "core/model.h"

// These use `width`, `scale` and `epsilon`.
#define NUDGED_SCALE "sum = Add(scale, epsilon); size = Multiply(width, sum)"
#define NUDGED_PRODUCT "product = Multiply(width, scale); size = Add(product, epsilon)"

// Resizes a vector `x`, of `length` elements or "?", to floor(size). The arithmetic is in `type`,
// and `epsilon` is 1e-5.
Model *resize_model(const char *length, const char *type, const char *scale, const char *formula);
