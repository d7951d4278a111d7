// A request's own memory for a program.
#pragma once

#include "runtime/session.h"

// Holds a value between stages.
typedef struct Slot {
    Tensor tensor;
    void *bound; // the caller's buffer for a model output, or NULL
    size_t bound_capacity;
} Slot;

typedef struct StageMemory {
    KeyedPlan *plan;       // the last one used
    const Tensor **inputs; // in the slots
    void **bases;
    struct Frame *bodies[2];
    // For a loop:
    Buffer *carried;  // by result: its value from the last pass, while the next pass writes anew
    Buffer *gathered; // by output map: the parts so far, end to end
    int carried_count, gathered_count;
} StageMemory;

typedef struct Frame {
    const Program *program;
    Session *session;
    Slot *slots;
    Buffer *storage; // by slot: the data of a value that has its own
    StageMemory *stages;
    bool is_repeated; // inside a loop, so that its activations are not reported
} Frame;

// The frame lives in `arena`. Call frame_close on failure too.
Status frame_open(const Program *program, Session *session, bool is_repeated, Arena *arena,
                  Frame **frame, Error *error);
void frame_close(Frame *frame);

static inline int frame_slot_index(const Frame *frame, const Value *value) {
    return frame->program->slots[value->id];
}

static inline Tensor *frame_tensor(const Frame *frame, const Value *value) {
    return &frame->slots[frame_slot_index(frame, value)].tensor;
}

static inline Buffer *frame_storage(const Frame *frame, const Value *value) {
    return &frame->storage[frame_slot_index(frame, value)];
}

static inline const Value *frame_parameter(const Frame *frame, int index) {
    return &frame->program->graph->parameters[index]->outputs[0];
}

static inline const Value *frame_result(const Frame *frame, int index) {
    return &frame->program->graph->results[index]->outputs[0];
}

// For messages.
static inline const char *port_name(const Value *port) {
    return port->name_count ? port->names[0] : port->producer->name;
}

static inline Error *frame_error(const Frame *frame) {
    return frame->session->evaluation.error;
}

// Gives a value zeros of its declared shape, with no items along the axes that are not known.
Status frame_set_zeros(Frame *frame, const Value *value, const Shape *shape);
