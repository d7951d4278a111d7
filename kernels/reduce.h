// What the kernels that reduce share.
#pragma once

#include "kernels/vector_math.h"

enum { CHAINS = 4 }; // independent results at once, to cover the latency of each operation

TEMPLATE Vec identity(ReduceKind kind) {
    return vec_splat(kind == REDUCE_SUM ? 0 : kind == REDUCE_MAXIMUM ? -INFINITY : INFINITY);
}
