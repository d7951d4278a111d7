#include "ir_reader/kaldi/emitter.h"

#include <string.h>

float *emitter_floats(Emitter *emitter, int64_t count) {
    emitter->spare_floats -= count;
    if (emitter->status == OVR_OK && emitter->spare_floats < 0)
        emitter->status = UNSUPPORTED(emitter->error, "it expands to far more than the file holds");
    if (emitter->status != OVR_OK)
        return NULL;
    return emitter_has(emitter, ARENA_NEW(emitter->graph->arena, float, count));
}

int64_t width_of(const Value *value) {
    return value ? value->shape.dims[COLUMN_AXIS] : 0;
}

Value *emit_matrix(Emitter *emitter, KaldiMatrix matrix) {
    return emit_constant(emitter,
                         &(Tensor){OVR_F32, SHAPE(matrix.rows, matrix.columns), matrix.data});
}

Value *emit_scalar(Emitter *emitter, double value) {
    return emit_copy(emitter, (Tensor){OVR_F32, SHAPE(1, 1), &(float){(float)value}});
}

Value *emit_scaled(Emitter *emitter, Value *value, double factor) {
    return factor == 1 ? value : emit_multiply(emitter, value, emit_scalar(emitter, factor));
}

Value *emit_linear(Emitter *emitter, Value *value, KaldiMatrix weights) {
    return EMIT(emitter, "MatMul-1 transpose_a=false transpose_b=true", value,
                emit_matrix(emitter, weights));
}

Value *emit_concat(Emitter *emitter, int axis, Value *const *parts, int count) {
    if (count == 1)
        return parts[0];
    return emit_op(emitter, axis == TIME_AXIS ? "Concat-1 axis=0" : "Concat-1 axis=1", parts,
                   count);
}

static bool joins_columns(const Node *node) {
    return node_is(node, "Concat") && strcmp(spelling_find(&node->spelling, "axis"), "1") == 0;
}

// nnet3 often joins matrices only to take them apart again, so this looks through a Concat.
Value *emit_columns(Emitter *emitter, Value *value, int64_t first, int64_t count) {
    if (!value || (first == 0 && count == width_of(value)))
        return value;
    const Node *source = value->producer;
    int64_t start = 0;
    for (int i = 0; joins_columns(source) && i < source->input_count; i++) {
        const int64_t end = start + width_of(source->inputs[i]);
        if (first >= start && first + count <= end)
            return emit_columns(emitter, source->inputs[i], first - start, count);
        start = end;
    }
    return emit_slice(emitter, value, COLUMN_AXIS, first, first + count);
}

Value *emit_read_state(Emitter *emitter, ElementType type, Shape shape) {
    char *op = arena_printf(
        emitter->graph->arena,
        "ReadValue-6 variable_id=%s/state_%d variable_type=%s variable_shape=%s", emitter->origin,
        emitter->graph->node_ids, type_name(type), shape_list_text(&shape).text);
    return emit_op(emitter, emitter_has(emitter, op), NULL, 0);
}

void emit_write_state(Emitter *emitter, const Value *read, Value *next) {
    if (emitter->status != OVR_OK)
        return;
    char *op = arena_printf(emitter->graph->arena, "Assign-6 variable_id=%s",
                            spelling_find(&read->producer->spelling, "variable_id"));
    EMIT(emitter, emitter_has(emitter, op), next);
}
