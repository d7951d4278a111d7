// Variables that last from one run to the next.
#include "ops/control.h"
#include "ops/support.h"

static void parse_variable(AttributeReader *reader, void *attrs) {
    *(VariableAttrs *)attrs = (VariableAttrs){
        .id = attr_text(reader, attr_required(reader, "variable_id"), ""),
        .type = attr_type(reader, "variable_type", OVR_UNDEFINED),
        .has_shape = attr_has(reader, "variable_shape"),
        .shape = attr_shape(reader, "variable_shape", UNKNOWN_SHAPE),
    };
}

static Status types_read_value(OpCall *call) {
    const VariableAttrs *variable = call->attrs;
    if (call->in_count == 0)
        call->out[0].type = variable->type;
    else
        REQUIRE(variable->type == OVR_UNDEFINED || variable->type == call->in[0].type, call->error,
                "the variable is %s, but its initial value is %s", type_name(variable->type),
                type_name(call->in[0].type));
    return OVR_OK;
}

static Status infer_read_value(OpCall *call) {
    const VariableAttrs *variable = call->attrs;
    if (call->in_count)
        TRY(op_require_shape(call, 0, variable->shape));
    call->out[0].shape =
        variable->has_shape || !call->in_count ? variable->shape : call->in[0].shape;
    return OVR_OK;
}

const Op state_ops[] = {
    {.name = "ReadValue",
     .versions = OPSET(3) | OPSET(6),
     .max_inputs = 1,
     .flags = OP_CONTROL | OP_ANY_RANK,
     .attrs_size = sizeof(VariableAttrs),
     .parse = parse_variable,
     .types = types_read_value,
     .infer = infer_read_value},
    // Its output becomes the variable's value once the whole run has succeeded.
    {.name = "Assign",
     .versions = OPSET(3) | OPSET(6),
     .min_inputs = 1,
     .flags = OP_SINK | OP_ANY_RANK,
     .attrs_size = sizeof(VariableAttrs),
     .parse = parse_variable,
     .infer = op_infer_same_shape,
     .evaluate = op_evaluate_copy},
    {0},
};
