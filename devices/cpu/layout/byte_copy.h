// The copies that kernels/kernels.h has for floats, for items of one byte.
#pragma once

#include "kernels/kernels.h"

enum { BYTE_SQUARE = 16 }; // the side of what is transposed at once

typedef struct ByteRows {
    uint8_t *data;
    int64_t step;
} ByteRows;

// With `repeats`, each row of the source is one byte.
void copy_bytes(ByteRows to, const uint8_t *from, int64_t from_step, bool repeats, Extent extent);
// The extent is the target's.
void transpose_bytes(ByteRows to, const uint8_t *from, int64_t from_step, Extent extent);
// Column i of a row comes from picks[i] in the source's.
void pick_bytes(ByteRows to, const uint8_t *from, int64_t from_step, const int64_t *picks,
                Extent extent);
