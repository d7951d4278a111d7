#include "runtime/frame.h"

#include "ops/builder.h"

static Status open_segment(Frame *frame, const Segment *segment, StageMemory *memory, Arena *arena,
                           Error *error) {
    memory->inputs = ARENA_NEW(arena, const Tensor *, segment->input_count);
    memory->bases =
        ARENA_NEW(arena, void *, BASE_FIRST_PORT + segment->input_count + segment->output_count);
    REQUIRE_MEMORY(memory->inputs && memory->bases, error);
    for (int i = 0; i < segment->input_count; i++)
        memory->inputs[i] = &frame->slots[segment->inputs[i].slot].tensor;
    return OVR_OK;
}

static Status open_loop(const Body *body, StageMemory *memory, Arena *arena, Error *error) {
    memory->carried = ARENA_NEW(arena, Buffer, body->graph->result_count);
    memory->gathered = ARENA_NEW(arena, Buffer, body->output_count);
    REQUIRE_MEMORY(memory->carried && memory->gathered, error);
    memory->carried_count = body->graph->result_count;
    memory->gathered_count = body->output_count;
    return OVR_OK;
}

static Status open_host_stage(Frame *frame, const Stage *stage, StageMemory *memory, Arena *arena,
                              Error *error) {
    const Node *node = stage->node;
    for (int i = 0; i < node->input_count; i++)
        if (value_is_constant(node->inputs[i]))
            *frame_tensor(frame, node->inputs[i]) = value_tensor(node->inputs[i]);
    const bool is_loop = node_is(node, "Loop") || node_is(node, "TensorIterator");
    if (is_loop)
        TRY(open_loop(node->bodies, memory, arena, error));
    for (int i = 0; i < node->body_count; i++)
        if (stage->bodies[i])
            TRY(frame_open(stage->bodies[i], frame->session, frame->is_repeated || is_loop, arena,
                           &memory->bodies[i], error));
    return OVR_OK;
}

Status frame_open(const Program *program, Session *session, bool is_repeated, Arena *arena,
                  Frame **frame, Error *error) {
    const Frame opened = {.program = program,
                          .session = session,
                          .slots = ARENA_NEW(arena, Slot, program->slot_count),
                          .storage = ARENA_NEW(arena, Buffer, program->slot_count),
                          .stages = ARENA_NEW(arena, StageMemory, program->stage_count),
                          .is_repeated = is_repeated};
    REQUIRE_MEMORY(opened.slots && opened.storage && opened.stages, error);
    *frame = arena_copy(arena, &opened, 1, sizeof opened);
    REQUIRE_MEMORY(*frame, error);
    for (int i = 0; i < program->stage_count; i++) {
        const Stage *stage = &program->stages[i];
        TRY(stage->segment ? open_segment(*frame, stage->segment, &opened.stages[i], arena, error)
                           : open_host_stage(*frame, stage, &opened.stages[i], arena, error));
    }
    return OVR_OK;
}

static void free_buffers(Buffer *buffers, int count) {
    for (int i = 0; i < count; i++)
        buffer_free(&buffers[i]);
}

void frame_close(Frame *frame) {
    if (!frame)
        return;
    free_buffers(frame->storage, frame->program->slot_count);
    for (int i = 0; i < frame->program->stage_count; i++) {
        StageMemory *memory = &frame->stages[i];
        plan_release(memory->plan);
        for (int body = 0; body < COUNT_OF(memory->bodies); body++)
            frame_close(memory->bodies[body]);
        free_buffers(memory->carried, memory->carried_count);
        free_buffers(memory->gathered, memory->gathered_count);
    }
}

Status frame_set_zeros(Frame *frame, const Value *value, const Shape *shape) {
    Tensor *tensor = frame_tensor(frame, value);
    *tensor = (Tensor){type_computed_in(value->type, frame->program->options->precision),
                       shape_emptied(shape), NULL};
    TRY(tensor_reserve(tensor, frame_storage(frame, value), frame_error(frame)));
    tensor_clear(tensor);
    return OVR_OK;
}
