// Between strings and their unpacked form: the characters, and where each string begins and ends.
#include "ops/indexing.h"

enum { BEGINS, ENDS, CHARACTERS };

static Status types_pack(OpCall *call) {
    call->out[0].type = OVR_STRING;
    TRY(op_require_integers(call, INPUT(BEGINS) | INPUT(ENDS)));
    REQUIRE(op_input_type(call, CHARACTERS) == OVR_U8, call->error, "input 2 must be u8, not %s",
            type_name(op_input_type(call, CHARACTERS)));
    return OVR_OK;
}

static Status infer_pack(OpCall *call) {
    TRY(op_require_shape(call, ENDS, call->in[BEGINS].shape));
    TRY(op_require_rank(call, CHARACTERS, 1, 1));
    return op_infer_same_shape(call);
}

// A folded result has its strings copied one by one, and each may span all the characters.
static int64_t pack_work(const OpCall *call) {
    return work_per_element(&call->in[BEGINS], tensor_count(&call->in[CHARACTERS]));
}

static Status evaluate_pack(OpCall *call) {
    const int64_t count = tensor_count(&call->in[BEGINS]);
    const int64_t size = tensor_count(&call->in[CHARACTERS]);
    TRY(op_allocate_output_with_tail(call, 0, call->in[BEGINS].shape, size));
    if (count == 0)
        return OVR_OK;
    ovr_string *strings = call->out[0].data;
    char *characters = (char *)(strings + count);
    tensor_read(&call->in[CHARACTERS], 0, size, OVR_U8, characters);
    for (int64_t i = 0; i < count; i++) {
        const int64_t begin = index_value(&call->in[BEGINS], i);
        const int64_t end = index_value(&call->in[ENDS], i);
        REQUIRE(begin >= 0 && begin <= end && end <= size, call->error,
                "%" PRId64 " to %" PRId64 " is not a range of the %" PRId64 " characters", begin,
                end, size);
        strings[i] = (ovr_string){characters + begin, end - begin};
    }
    return OVR_OK;
}

static Status types_unpack(OpCall *call) {
    REQUIRE(op_input_type(call, 0) == OVR_STRING, call->error, "input 0 must be a string, not %s",
            type_name(op_input_type(call, 0)));
    call->out[BEGINS].type = call->out[ENDS].type = OVR_I32;
    call->out[CHARACTERS].type = OVR_U8;
    return OVR_OK;
}

static Status infer_unpack(OpCall *call) {
    call->out[BEGINS].shape = call->out[ENDS].shape = call->in[0].shape;
    call->out[CHARACTERS].shape = SHAPE(DYNAMIC);
    return OVR_OK;
}

static int64_t unpack_work(const OpCall *call) {
    const ovr_string *strings = call->in[0].data;
    int64_t characters = 0;
    for (int64_t i = 0, count = strings ? tensor_count(&call->in[0]) : 0; i < count; i++)
        characters = saturating_add(characters, (int64_t)strings[i].size);
    return characters;
}

static Status evaluate_unpack(OpCall *call) {
    const ovr_string *strings = call->in[0].data;
    const int64_t count = tensor_count(&call->in[0]);
    TRY(op_allocate_output(call, BEGINS, call->in[0].shape));
    TRY(op_allocate_output(call, ENDS, call->in[0].shape));
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(strings[i].size <= (size_t)(INT32_MAX - size), call->error,
                "the strings are too long for i32 offsets");
        tensor_set_int(&call->out[BEGINS], i, size);
        size += (int64_t)strings[i].size;
        tensor_set_int(&call->out[ENDS], i, size);
    }
    TRY(op_allocate_output(call, CHARACTERS, SHAPE(size)));
    for (int64_t i = 0; i < count; i++)
        tensor_write(&call->out[CHARACTERS], tensor_get_int(&call->out[BEGINS], i),
                     (int64_t)strings[i].size, OVR_U8, strings[i].bytes);
    return OVR_OK;
}

const Op strings_ops[] = {
    {.name = "StringTensorPack",
     .versions = OPSET(15),
     .min_inputs = 3,
     .flags = OP_ANY_RANK | OP_DATA_DEPENDENT | OP_STRINGS,
     .types = types_pack,
     .infer = infer_pack,
     .work = pack_work,
     .evaluate = evaluate_pack},
    {.name = "StringTensorUnpack",
     .versions = OPSET(15),
     .min_inputs = 1,
     .outputs = 3,
     .flags = OP_ANY_RANK | OP_DATA_DEPENDENT | OP_STRINGS,
     .types = types_unpack,
     .infer = infer_unpack,
     .work = unpack_work,
     .evaluate = evaluate_unpack},
    {0},
};
