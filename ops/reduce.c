#include "ops/reduce.h"

#include "ops/support.h"

Status reduce_axes(const OpCall *call, unsigned *mask) {
    const int rank = call->in[0].shape.rank;
    // A scalar may be reduced along axis 0, as in PyTorch.
    TRY(op_read_axes(call, 1, rank ? rank : 1, mask));
    *mask &= (1U << rank) - 1;
    return OVR_OK;
}

Status reduce_types_float(OpCall *call) {
    TRY(op_require_floats(call, INPUT(0)));
    return op_require_integers(call, INPUT(1));
}
