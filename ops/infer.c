#include "ops/infer.h"

#include "ops/call.h"

static Status infer_types(OpCall *call, Node *node) {
    const Op *op = node->op;
    for (int i = 0; i < call->in_count; i++)
        REQUIRE(node->inputs[i]->type != OVR_STRING || (op->flags & OP_STRINGS), call->error,
                "input %d cannot be a string", i);
    for (int i = 0; i < call->out_count; i++)
        call->out[i].type = call->in_count ? node->inputs[0]->type : OVR_UNDEFINED;
    if (op->types)
        TRY(op->types(call));
    for (int i = 0; i < call->out_count; i++) {
        const ElementType type = call->out[i].type;
        REQUIRE(type != OVR_UNDEFINED && (type != OVR_STRING || (op->flags & OP_STRINGS)),
                call->error, "output %d cannot be of type %s", i, type_name(type));
        node->outputs[i].type = type;
        call->out[i].type = type_computed_in(type, OVR_F32);
    }
    return OVR_OK;
}

static bool are_few(const Tensor *tensors, int count) {
    for (int i = 0; i < count; i++)
        if (!shape_is_static(&tensors[i].shape) || tensor_count(&tensors[i]) > MOST_SHAPE_ELEMENTS)
            return false;
    return true;
}

static bool is_worth_evaluating(const OpCall *call) {
    enum { MOST_WORK = 1 << 12 };
    return op_call_is_foldable(call) && are_few(call->out, call->out_count) &&
           ((call->node->op->flags & OP_READS_SHAPE) || are_few(call->in, call->in_count)) &&
           op_call_work(call) <= MOST_WORK;
}

static Status infer(Graph *graph, Node *node, Arena *scratch, Error *error) {
    if (!node->op->infer) // parameters and constants are what they are declared to be
        return OVR_OK;
    OpCall call;
    TRY(op_call_init(&call, node, OVR_F32, scratch, error));
    // `types` sees declared types.
    Tensor *in = (Tensor *)call.in;
    for (int i = 0; i < call.in_count; i++)
        in[i].type = node->inputs[i]->type;
    TRY(node_blame(node, infer_types(&call, node), error));
    for (int i = 0; i < call.in_count; i++)
        in[i] = value_tensor(node->inputs[i]);

    TRY(op_call_infer(&call));
    // A fault here may lie on a path that no run takes, so it is left for the run to report.
    bool evaluated = false;
    if (is_worth_evaluating(&call))
        TRY(tolerate(op_call_compute(&call, graph->arena), &evaluated));
    for (int i = 0; i < call.out_count; i++) {
        node->outputs[i].shape = call.out[i].shape;
        node->outputs[i].stored_type = call.out[i].type;
        node->outputs[i].data = evaluated ? call.out[i].data : NULL;
    }
    return OVR_OK;
}

Status node_infer(Graph *graph, Node *node, Error *error) {
    Arena scratch = {0};
    const Status status = infer(graph, node, &scratch, error);
    arena_free(&scratch);
    return status;
}

Status graph_infer(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next)
        TRY(node_infer(graph, node, error));
    return OVR_OK;
}
