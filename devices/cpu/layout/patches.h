// What a layout must offer for the GEMM to read it in place.
#pragma once

#include "ops/convolution.h"

// So few planes are read as they are, not channels-last.
enum { MOST_PLANAR_CHANNELS = 4 };

// The GEMM reaches along a row of A with 32-bit offsets.
static inline bool gemm_can_reach(const Shape *a) {
    return shape_count(a) <= INT32_MAX / 2;
}

// The same for a convolution's patches. Gives how far they go past the input's end along each axis.
bool patches_are_in_reach(const ConvGeometry *geometry, int64_t *after);
