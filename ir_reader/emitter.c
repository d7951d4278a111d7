#include "ir_reader/emitter.h"

bool emitter_note(Emitter *emitter, Status status) {
    if (emitter->status == OVR_OK)
        emitter->status = status;
    return emitter->status == OVR_OK;
}

bool emitter_support(Emitter *emitter, bool condition, const char *what) {
    return EMITTER_TRY(
        emitter, condition ? OVR_OK : UNSUPPORTED(emitter->error, "%s is not supported", what));
}

void *emitter_has(Emitter *emitter, void *memory) {
    return EMITTER_TRY(emitter, memory ? OVR_OK : NO_MEMORY(emitter->error)) ? memory : NULL;
}

Value *emitter_adopt(Emitter *emitter, Node *node) {
    char *name = arena_printf(emitter->graph->arena, "%.200s/%s_%d", emitter->origin,
                              node->op->name, node->id);
    if (!emitter_has(emitter, name))
        return NULL;
    node->name = name;
    node->line = emitter->line;
    return node->outputs;
}

Value *emit_op(Emitter *emitter, const char *op, Value *const *inputs, int count) {
    Node *node;
    if (!EMITTER_TRY(emitter,
                     graph_add_op(emitter->graph, NULL, op, inputs, count, &node, emitter->error)))
        return NULL;
    return emitter_adopt(emitter, node);
}

Value *emit_constant(Emitter *emitter, const Tensor *data) {
    Value *value;
    if (!EMITTER_TRY(emitter, graph_add_constant(emitter->graph, NULL, data->type, data, &value,
                                                 emitter->error)))
        return NULL;
    return emitter_adopt(emitter, value->producer);
}

Value *emit_copy(Emitter *emitter, Tensor data) {
    data.data =
        emitter_has(emitter, arena_copy(emitter->graph->arena, data.data, 1, tensor_bytes(&data)));
    return emit_constant(emitter, &data);
}

Value *emit_integers(Emitter *emitter, Shape shape, const int64_t *values) {
    return emit_copy(emitter, (Tensor){OVR_I64, shape, (void *)values});
}

Value *emit_index(Emitter *emitter, int64_t value) {
    return emit_integers(emitter, SCALAR_SHAPE, &value);
}

Value *emit_add(Emitter *emitter, Value *a, Value *b) {
    return EMIT(emitter, "Add-1 auto_broadcast=numpy", a, b);
}

Value *emit_multiply(Emitter *emitter, Value *a, Value *b) {
    return EMIT(emitter, "Multiply-1 auto_broadcast=numpy", a, b);
}

Value *emit_slice(Emitter *emitter, Value *value, int axis, int64_t begin, int64_t end) {
    const int64_t bounds[] = {begin, end, 1, axis};
    Value *inputs[1 + COUNT_OF(bounds)] = {value};
    for (int i = 0; i < COUNT_OF(bounds); i++)
        inputs[1 + i] = emit_integers(emitter, SHAPE(1), &bounds[i]);
    return emit_op(emitter, "Slice-8", inputs, COUNT_OF(inputs));
}
