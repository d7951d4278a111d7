#include "runtime/frame.h"

#include "core/clock.h"
#include "ops/builder.h"
#include "ops/call.h"
#include "runtime/control_flow.h"
#include "runtime/execution.h"
#include "runtime/planning.h"
#include "transforms/support.h"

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

static Status open_host_stage(Frame *frame, const Stage *stage, StageMemory *memory, Arena *arena,
                              Error *error) {
    const Node *node = stage->node;
    for (int i = 0; i < node->input_count; i++)
        if (value_is_constant(node->inputs[i]))
            *frame_tensor(frame, node->inputs[i]) = value_tensor(node->inputs[i]);
    if (node_is_loop(node)) {
        memory->buffers = ARENA_NEW(arena, Buffer, loop_buffer_count(node));
        REQUIRE_MEMORY(memory->buffers, error);
        memory->buffer_count = loop_buffer_count(node);
    }
    for (int i = 0; i < node->body_count; i++)
        if (stage->bodies[i])
            TRY(frame_open(stage->bodies[i], frame->session,
                           frame->is_repeated || node_is_loop(node), arena, &memory->bodies[i],
                           error));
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

void frame_close(Frame *frame) {
    if (!frame)
        return;
    for (int i = 0; i < frame->program->slot_count; i++)
        buffer_free(&frame->storage[i]);
    for (int i = 0; i < frame->program->stage_count; i++) {
        StageMemory *memory = &frame->stages[i];
        plan_release(memory->plan);
        for (int body = 0; body < COUNT_OF(memory->bodies); body++)
            frame_close(memory->bodies[body]);
        for (int buffer = 0; buffer < memory->buffer_count; buffer++)
            buffer_free(&memory->buffers[buffer]);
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

static Status prepare_output(Frame *frame, const SegmentPort *port, const Tensor *planned) {
    Slot *slot = &frame->slots[port->slot];
    slot->tensor = *planned;
    if (!slot->bound)
        return tensor_reserve(&slot->tensor, &frame->storage[port->slot], frame_error(frame));
    slot->tensor.data = slot->bound;
    REQUIRE(tensor_bytes(planned) <= slot->bound_capacity, frame_error(frame),
            "output \"%s\" of shape %s needs %zu bytes, but its buffer has %zu",
            port->value->name_count ? port->value->names[0] : port->value->producer->name,
            shape_text(&planned->shape).text, tensor_bytes(planned), slot->bound_capacity);
    return OVR_OK;
}

static bool is_wasteful(size_t held, size_t needed) {
    enum { LEAST_WASTE = 256 << 10, LEAST_RATIO = 16 };
    return held >= LEAST_WASTE && needed <= held / LEAST_RATIO;
}

// A long prompt's buffers would otherwise stay for all the tokens after it. The model's outputs do
// stay, as they are dear to get back.
static void shed_buffers(Frame *frame, const Segment *segment, const KeyedPlan *next,
                         size_t arena_before) {
    Buffer *arena = &frame->session->arena;
    if (is_wasteful(arena_before, next->plan.arena_bytes) ||
        (next->plan.lender && !arena_before)) // it is about to reach a new peak
        buffer_give_back(arena);
    for (int i = 0; i < segment->output_count; i++) {
        Buffer *storage = &frame->storage[segment->outputs[i].slot];
        if (is_wasteful(storage->capacity, tensor_bytes(&next->outputs[i])) &&
            !node_is(segment->outputs[i].value->producer, "Result"))
            buffer_give_back(storage);
    }
}

static Status run_segment(Frame *frame, Segment *segment, StageMemory *memory) {
    Session *session = frame->session;
    const bool observed = session->observer.on_activation && !frame->is_repeated;
    if (!memory->plan || !plan_fits(memory->plan, memory->inputs, observed)) {
        const size_t arena_before = memory->plan ? memory->plan->plan.arena_bytes : 0;
        plan_release(memory->plan);
        TRY(segment_plan(frame->program, segment, memory->inputs, observed,
                         &session->evaluation.spare_work, &session->evaluation.scratch,
                         &memory->plan, frame_error(frame)));
        shed_buffers(frame, segment, memory->plan, arena_before);
    }
    TRY(spend_work(&session->evaluation.spare_work, memory->plan->plan.work, frame_error(frame)));
    void **ports = memory->bases + BASE_FIRST_PORT;
    for (int i = 0; i < segment->input_count; i++)
        *ports++ = memory->inputs[i]->data;
    for (int i = 0; i < segment->output_count; i++) {
        TRY(prepare_output(frame, &segment->outputs[i], &memory->plan->outputs[i]));
        *ports++ = frame->slots[segment->outputs[i].slot].tensor.data;
    }
    return plan_execute(&memory->plan->plan, memory->bases, frame->program->options->threads,
                        session);
}

static Status run_read_value(Frame *frame, const Stage *stage) {
    const Node *node = stage->node;
    const Variable *variable = &frame->session->variables[stage->variable];
    if (!variable->is_set && node->input_count == 0)
        return frame_set_zeros(frame, &node->outputs[0], &node->outputs[0].shape);
    *frame_tensor(frame, &node->outputs[0]) =
        variable->is_set ? variable->tensor : *frame_tensor(frame, node->inputs[0]);
    return OVR_OK;
}

static Status run_read_cache(Frame *frame, const Stage *stage) {
    const Node *node = stage->node;
    const VariableInfo *info = &frame->session->variable_infos[stage->variable];
    Variable *variable = &frame->session->variables[stage->variable];
    Error *error = frame_error(frame);
    if (!variable->is_set) {
        const Tensor *initial = frame_tensor(frame, node->inputs[0]);
        TRY(variable_check_shape(info, &initial->shape, error));
        TRY(cached_state_load(&variable->cached, initial, error));
    }
    Cache *cache;
    TRY(cached_state_open(&variable->cached, &((const ReadCacheAttrs *)node->attrs)->gather,
                          node->input_count > 1 ? frame_tensor(frame, node->inputs[1]) : NULL,
                          &cache, error));
    const Value *outputs = node->outputs;
    *frame_tensor(frame, &outputs[READ_CACHE_BEFORE]) =
        (Tensor){OVR_F32, variable->cached.kept.shape, NULL};
    *frame_tensor(frame, &outputs[READ_CACHE_AFTER]) = (Tensor){OVR_F32, cache->shape, NULL};
    *frame_tensor(frame, &outputs[READ_CACHE_HANDLE]) =
        (Tensor){OVR_U8, SHAPE(sizeof *cache), cache};
    return variable_check_shape(info, &cache->shape, error);
}

static Status run_data_dependent(Frame *frame, const Node *node) {
    Evaluation *evaluation = &frame->session->evaluation;
    OpCall call;
    TRY(op_call_init(&call, node, frame->program->options->precision, &evaluation->scratch,
                     evaluation->error));
    call.storage = frame_storage(frame, &node->outputs[0]);
    for (int i = 0; i < node->input_count; i++)
        ((Tensor *)call.in)[i] = *frame_tensor(frame, node->inputs[i]);
    TRY(op_call_infer(&call));
    TRY(node_blame(node, spend_work(&evaluation->spare_work, op_call_work(&call), call.error),
                   call.error));
    TRY(op_call_evaluate(&call));
    for (int i = 0; i < node->output_count; i++)
        *frame_tensor(frame, &node->outputs[i]) = call.out[i];
    return OVR_OK;
}

static Status run_host_stage(Frame *frame, const Stage *stage, StageMemory *memory) {
    const Node *node = stage->node;
    if (node->body_count)
        return node_blame(node, run_control_flow(frame, node, memory), frame_error(frame));
    if (node->op->flags & OP_CONTROL)
        return node_is(node, "ReadCache") ? run_read_cache(frame, stage)
                                          : run_read_value(frame, stage);
    const double start = frame->session->observer.on_step ? seconds_now() : 0;
    const Status status = run_data_dependent(frame, node);
    arena_reset(&frame->session->evaluation.scratch);
    report_step(frame->session, &(Step){.kernel = "reference", .node = node, .last_node = node},
                start);
    return status;
}

// Those of ReadCache and ReadMask are no tensors of the model's.
static void report_outputs(const Frame *frame, const Node *node) {
    if (!frame->session->observer.on_activation || frame->is_repeated ||
        node_is_any(node, "ReadCache ReadMask"))
        return;
    for (int i = 0; i < node->output_count; i++)
        report_activation(frame->session, &node->outputs[i],
                          frame_tensor(frame, &node->outputs[i]));
}

Status frame_run(Frame *frame) {
    const Program *program = frame->program;
    if (!program->is_body) {
        frame->session->evaluation.spare_work = program->options->work_limit;
        frame->session->evaluation.spare_passes = program->options->loop_limit;
    }
    for (int i = 0; i < program->stage_count; i++) {
        const Stage *stage = &program->stages[i];
        if (stage->only_initialises && frame->session->is_initialised)
            continue;
        if (stage->segment) {
            TRY(run_segment(frame, stage->segment, &frame->stages[i]));
            continue;
        }
        TRY(run_host_stage(frame, stage, &frame->stages[i]));
        report_outputs(frame, stage->node);
    }
    return OVR_OK;
}
