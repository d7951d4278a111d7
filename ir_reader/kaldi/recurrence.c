#include "ir_reader/kaldi/recurrence.h"

Status recurrence_begin(Recurrence *loop, Emitter *emitter) {
    *loop = (Recurrence){emitter, emitter->graph, graph_create(emitter->graph->arena)};
    REQUIRE_MEMORY(loop->body, emitter->error);
    emitter->graph = loop->body;
    return OVR_OK;
}

static PortMap port_map(int index, bool by_frame) {
    return (PortMap){index,     index,       by_frame,      .axis = TIME_AXIS,
                     .end = -1, .stride = 1, .part_size = 1};
}

static Status add_input(Recurrence *loop, Value *outer, bool by_frame, Node **parameter) {
    Arena *arena = loop->body->arena;
    Error *error = loop->emitter->error;
    const int index = loop->input_count;
    loop->inputs = arena_grow(arena, loop->inputs, index, sizeof(Value *));
    loop->input_maps = arena_grow(arena, loop->input_maps, index, sizeof(PortMap));
    REQUIRE_MEMORY(loop->inputs && loop->input_maps, error);
    loop->inputs[index] = outer;
    loop->input_maps[loop->input_count++] = port_map(index, by_frame);
    const Shape shape = by_frame ? SHAPE(1, width_of(outer)) : outer->shape;
    return graph_add_parameter(loop->body, OVR_F32, &shape, parameter, error);
}

static Value *emit_input(Recurrence *loop, Value *outer, bool by_frame) {
    Node *parameter = NULL;
    if (!EMITTER_TRY(loop->emitter, add_input(loop, outer, by_frame, &parameter)))
        return NULL;
    return emitter_adopt(loop->emitter, parameter);
}

static Status add_output(Recurrence *loop, Value *inner, bool by_frame) {
    const int index = loop->output_count;
    loop->output_maps = arena_grow(loop->body->arena, loop->output_maps, index, sizeof(PortMap));
    REQUIRE_MEMORY(loop->output_maps, loop->emitter->error);
    loop->output_maps[loop->output_count++] = port_map(index, by_frame);
    Node *result;
    return graph_add_result(loop->body, inner, &result, loop->emitter->error);
}

static int emit_output(Recurrence *loop, Value *inner, bool by_frame) {
    return EMITTER_TRY(loop->emitter, add_output(loop, inner, by_frame)) ? loop->output_count - 1
                                                                         : -1;
}

Value *recurrence_import(Recurrence *loop, Value *outer) {
    for (int i = 0; outer && i < loop->input_count; i++)
        if (loop->inputs[i] == outer)
            return loop->body->parameters[i]->outputs;
    return emit_input(loop, outer, true);
}

int recurrence_export(Recurrence *loop, Value *inner) {
    return emit_output(loop, inner, true);
}

static Status add_memory(Recurrence *loop, const Memory *memory) {
    loop->memories =
        arena_grow(loop->body->arena, loop->memories, loop->memory_count, sizeof(Memory));
    REQUIRE_MEMORY(loop->memories, loop->emitter->error);
    loop->memories[loop->memory_count++] = *memory;
    return OVR_OK;
}

Value *recurrence_recall(Recurrence *loop, const NnetNode *node, int64_t frames) {
    Emitter *emitter = loop->emitter;
    for (int i = 0; emitter->status == OVR_OK && i < loop->memory_count; i++)
        if (loop->memories[i].node == node && loop->memories[i].frames == frames)
            return loop->memories[i].oldest;
    Memory memory = {node, frames, .parameter = loop->input_count};
    emitter->graph = loop->outer;
    memory.state = emit_read_state(emitter, OVR_F32, SHAPE(frames, node->dim));
    emitter->graph = loop->body;
    Value *held = emit_input(loop, memory.state, false);
    memory.oldest = frames == 1 ? held : emit_slice(emitter, held, TIME_AXIS, 0, 1);
    return EMITTER_TRY(emitter, add_memory(loop, &memory)) ? memory.oldest : NULL;
}

void recurrence_remember(Recurrence *loop, Memory *memory, Value *present) {
    if (memory->frames > 1) {
        Value *held = loop->body->parameters[memory->parameter]->outputs;
        Value *parts[] = {emit_slice(loop->emitter, held, TIME_AXIS, 1, memory->frames), present};
        present = emit_concat(loop->emitter, TIME_AXIS, parts, 2);
    }
    memory->output = emit_output(loop, present, false);
}

static Status add_iterator(const Recurrence *loop, Node **iterator) {
    Arena *arena = loop->outer->arena;
    Body *body = ARENA_NEW(arena, Body, 1);
    BackEdge *edges = ARENA_NEW(arena, BackEdge, loop->memory_count);
    REQUIRE_MEMORY(body && edges, loop->emitter->error);
    for (int i = 0; i < loop->memory_count; i++)
        edges[i] = (BackEdge){loop->memories[i].output, loop->memories[i].parameter};
    *body = (Body){.graph = loop->body,
                   .inputs = loop->input_maps,
                   .outputs = loop->output_maps,
                   .back_edges = edges,
                   .input_count = loop->input_count,
                   .output_count = loop->output_count,
                   .back_edge_count = loop->memory_count,
                   .iteration_parameter = -1,
                   .condition_result = -1};
    const NodeSpec spec = {.spelling = {.type = "TensorIterator", .opset = 1},
                           .inputs = loop->inputs,
                           .input_count = loop->input_count,
                           .output_count = loop->output_count,
                           .bodies = body,
                           .body_count = 1};
    return graph_add_node(loop->outer, &spec, iterator, loop->emitter->error);
}

Value *recurrence_end(Recurrence *loop) {
    Emitter *emitter = loop->emitter;
    graph_prune_all(loop->body);
    emitter->graph = loop->outer;
    Node *iterator = NULL;
    if (!EMITTER_TRY(emitter, add_iterator(loop, &iterator)) || !iterator)
        return NULL;
    for (const Memory *memory = loop->memories; memory < loop->memories + loop->memory_count;
         memory++)
        emit_write_state(emitter, memory->state, &iterator->outputs[memory->output]);
    return emitter_adopt(emitter, iterator);
}
