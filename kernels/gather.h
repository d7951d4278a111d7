// Loading lanes that are not adjacent.
#pragma once

#include "kernels/vector_math.h"

TEMPLATE Vec vec_gather(const float *from, const int32_t *offsets) {
    Vec x;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = from[offsets[lane]];
    return x;
}

// Leaves the even lanes of the two in the first, and the odd ones in the second. A zip turns the
// bits of each lane's number round by one, so enough of them undo a single one.
TEMPLATE void vec_unzip(Vec *two) {
    UNROLLED
    for (int width = LANES; width > 1; width /= 2) {
        const Vec low = vec_zip_low(two[0], two[1]);
        two[1] = vec_zip_high(two[0], two[1]);
        two[0] = low;
    }
}
