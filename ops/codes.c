#include "ops/codes.h"

#include "ops/support.h"

Status integer_product_types(OpCall *call) {
    const ElementType weights = op_input_type(call, PRODUCT_WEIGHTS);
    REQUIRE(op_input_type(call, PRODUCT_CODES) == OVR_U8 &&
                op_input_type(call, PRODUCT_ZERO_POINTS) == OVR_U8 &&
                (weights == OVR_I8 || weights == OVR_I16),
            call->error, "codes and zero points must be u8, and weights i8 or i16");
    call->out[0].type = OVR_I32;
    return OVR_OK;
}

Status integer_product_evaluate(const OpCall *call, Status (*evaluate)(OpCall *call)) {
    const Tensor *codes = &call->in[PRODUCT_CODES];
    const Tensor *zero_points = &call->in[PRODUCT_ZERO_POINTS];
    const int64_t groups = tensor_count(zero_points);
    const int64_t count = tensor_count(codes);
    const int64_t group_size = groups > 1 ? count / codes->shape.dims[0] / groups : count;
    Tensor in[] = {{OVR_I16, codes->shape, NULL}, call->in[PRODUCT_WEIGHTS]};
    TRY(tensor_allocate(&in[0], call->scratch, call->error));
    for (int64_t i = 0; i < count; i++)
        tensor_set_int(&in[0], i,
                       tensor_get_int(codes, i) -
                           tensor_get_int(zero_points, i / group_size % groups));
    OpCall centred = *call;
    centred.in = in;
    centred.in_count = COUNT_OF(in);
    return evaluate(&centred);
}
