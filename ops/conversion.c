#include "ops/conversion.h"

#include "ops/support.h"

bool conversion_must_round(const OpCall *call, int port) {
    const ElementType declared = call->node->outputs[port].type;
    if (declared == call->out[port].type || (call->node->hints & HINT_NO_ROUNDING))
        return false;
    if (type_is_half(declared) && type_bits(op_input_type(call, port)) <= 8)
        return false;
    return declared != OVR_F32 || op_input_type(call, port) == OVR_F64;
}
