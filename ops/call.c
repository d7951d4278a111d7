#include "ops/call.h"

#include "ops/support.h"

Status node_blame(const Node *node, Status status, Error *error) {
    if (status == OVR_OK)
        return status;
    const char *type = node->spelling.type ? node->spelling.type : node->op->name;
    if (node->line)
        error_prefix(error, "line %d, layer \"%.200s\" (%s)", node->line, node->name, type);
    else if (*node->name)
        error_prefix(error, "layer \"%.200s\" (%s)", node->name, type);
    else
        error_prefix(error, "%s", type);
    return status;
}

Status op_call_init(OpCall *call, const Node *node, ElementType precision, Arena *scratch,
                    Error *error) {
    Tensor *in = ARENA_NEW(scratch, Tensor, node->input_count + node->output_count);
    REQUIRE_MEMORY(in, error);
    Tensor *out = in + node->input_count;
    for (int i = 0; i < node->input_count; i++)
        in[i] = value_tensor(node->inputs[i]);
    for (int i = 0; i < node->output_count; i++)
        out[i] = (Tensor){type_computed_in(node->outputs[i].type, precision),
                          node->outputs[i].shape, NULL};
    *call = (OpCall){.node = node,
                     .attrs = node->attrs,
                     .in = in,
                     .out = out,
                     .in_count = node->input_count,
                     .out_count = node->output_count,
                     .scratch = scratch,
                     .error = error};
    return OVR_OK;
}

static Status infer(OpCall *call) {
    const Op *op = call->node->op;
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape.rank = DYNAMIC;
    for (int i = 0; i < call->in_count; i++)
        if (call->in[i].shape.rank == DYNAMIC && !(op->flags & OP_ANY_RANK))
            return OVR_OK;
    TRY(op->infer(call));
    for (int i = 0; i < call->out_count; i++)
        TRY(shape_check(&call->out[i].shape, call->error));
    return OVR_OK;
}

Status op_call_infer(OpCall *call) {
    return node_blame(call->node, infer(call), call->error);
}

Status op_call_evaluate(OpCall *call) {
    const Op *op = call->node->op;
    if (!op->evaluate)
        return node_blame(call->node,
                          UNSUPPORTED(call->error, "this device cannot run it on these tensors"),
                          call->error);
    bool has_work = op->flags & OP_DATA_DEPENDENT;
    for (int i = 0; i < call->out_count; i++)
        has_work = has_work || tensor_count(&call->out[i]) != 0;
    return has_work ? node_blame(call->node, op->evaluate(call), call->error) : OVR_OK;
}

static Status move_to_arena(Tensor *tensor, Arena *arena, Error *error) {
    const Tensor stored = *tensor;
    TRY(tensor_allocate(tensor, arena, error));
    tensor_copy(tensor, 0, &stored, 0, tensor_count(tensor));
    ovr_string *strings = tensor->type == OVR_STRING ? tensor->data : NULL;
    for (int64_t i = 0; strings && i < tensor_count(tensor); i++) {
        strings[i].bytes = arena_strndup(arena, strings[i].bytes, strings[i].size);
        REQUIRE_MEMORY(strings[i].bytes, error);
    }
    return OVR_OK;
}

static Status compute_data_dependent(OpCall *call, Arena *arena) {
    call->storage = OP_SCRATCH(call, Buffer, call->out_count);
    REQUIRE_MEMORY(call->storage, call->error);
    Status status = op_call_evaluate(call);
    for (int i = 0; i < call->out_count; i++) {
        if (status == OVR_OK)
            status = move_to_arena(&call->out[i], arena, call->error);
        buffer_free(&call->storage[i]);
    }
    return status;
}

Status op_call_compute(OpCall *call, Arena *arena) {
    TRY(op_call_infer(call));
    if (call->node->op->flags & OP_DATA_DEPENDENT)
        return compute_data_dependent(call, arena);
    for (int i = 0; i < call->out_count; i++) {
        if (!shape_is_static(&call->out[i].shape))
            return node_blame(call->node,
                              INVALID(call->error, "the shape of output %d is undetermined", i),
                              call->error);
        TRY(tensor_allocate(&call->out[i], arena, call->error));
    }
    return op_call_evaluate(call);
}

bool op_call_is_foldable(const OpCall *call) {
    const Op *op = call->node->op;
    if (!op->evaluate || (op->flags & (OP_VOLATILE | OP_SINK)))
        return false;
    if (op->flags & OP_READS_SHAPE)
        return shape_is_static(&call->in[0].shape);
    return op_has_values(call, ~0U);
}

int64_t op_call_size(const OpCall *call) {
    int64_t size = 0;
    for (int i = 0; i < call->in_count && !(call->node->op->flags & OP_READS_SHAPE); i++)
        size = saturating_add(size, shape_span(&call->in[i].shape));
    for (int i = 0; i < call->out_count; i++)
        size = saturating_add(size, shape_span(&call->out[i].shape));
    return size;
}

int64_t op_call_work(const OpCall *call) {
    const Op *op = call->node->op;
    return saturating_add(op_call_size(call), op->work ? op->work(call) : 0);
}
