#include "runtime/segment.h"

#include "runtime/execution.h"
#include "runtime/planning.h"

static Status prepare_output(Frame *frame, const SegmentPort *port, const Tensor *planned) {
    Slot *slot = &frame->slots[port->slot];
    slot->tensor = *planned;
    if (!slot->bound)
        return tensor_reserve(&slot->tensor, &frame->storage[port->slot], frame_error(frame));
    slot->tensor.data = slot->bound;
    REQUIRE(tensor_bytes(planned) <= slot->bound_capacity, frame_error(frame),
            "output \"%s\" of shape %s needs %zu bytes, but its buffer has %zu",
            port_name(port->value), shape_text(&planned->shape).text, tensor_bytes(planned),
            slot->bound_capacity);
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

Status segment_run(Frame *frame, Segment *segment, StageMemory *memory) {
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
