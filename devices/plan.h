// A plan: the steps that compute one part of a graph for one set of input shapes.
// It is shared between requests and holds no address of theirs.
#pragma once

#include "core/strides.h"
#include "ops/op.h"

// The addresses that a run supplies: these three, then the part's inputs, then its outputs.
enum { BASE_ARENA, BASE_CONSTANT, BASE_BORROWED, BASE_FIRST_PORT };

typedef struct PlanBuffer {
    int base;
    uintptr_t offset; // for a constant, its address
    size_t size;
    int first_step, last_step; // in which it is in use
    int replaces; // a buffer whose place it may take, if its first step is that one's last; or 0
} PlanBuffer;

// A tensor in a buffer, in any order of axes. Layouts, transposes and slices are all just strides.
typedef struct View {
    int buffer; // 0 for none
    ElementType type;
    Shape shape;
    Strides strides;
} View;

// Where a view starts. A zeroed Ref stands for NULL.
typedef struct Ref {
    int buffer;
    int64_t offset; // in bytes
} Ref;

// What a step needs for the rare work that allocates or fails. Only a one-task step may use it.
typedef struct Evaluation {
    Arena scratch;
    Status status;
    Error *error;
    const ovr_observer *observer;
    int64_t spare_work, spare_passes; // what is left of this run's limits
} Evaluation;

// Fails, and leaves `*spare` negative, if it does not cover the work.
Status spend_work(int64_t *spare, int64_t work, Error *error);

typedef struct StepContext {
    const PlanBuffer *buffers;
    void *const *bases;
    void *scratch; // this thread's own
    Evaluation *evaluation;
} StepContext;

static inline void *step_address(const StepContext *context, Ref ref) {
    const PlanBuffer *buffer = &context->buffers[ref.buffer];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): constants are addresses from a base of zero
    return (void *)((uintptr_t)context->bases[buffer->base] + buffer->offset + ref.offset);
}

typedef void StepFunction(const void *args, const StepContext *context, int64_t task);

// Its tasks run in parallel. How they are cut must not change any result.
typedef struct Step {
    StepFunction *run;
    const void *args;
    int64_t task_count;
    // It has as many tasks as the step before, and each needs nothing from that step's other tasks.
    // So it follows its own at once, on the same thread.
    bool joins_previous;
    size_t scratch_bytes;
    const char *kernel;
    double flops;
    const Node *node;      // the main one
    const Node *last_node; // the last of those fused with it
} Step;

// A value that can be read once `steps_done` steps have run.
typedef struct Tap {
    const Value *value;
    View view;
    int steps_done;
} Tap;

typedef struct Plan {
    Arena memory;
    Step *steps;
    PlanBuffer *buffers;
    Tap *taps; // only if the plan was made to be observed
    int step_count, buffer_count, tap_count;
    size_t arena_bytes;
    int lender;           // the base of an output whose first cache line is BASE_BORROWED, or 0
    size_t scratch_bytes; // for each thread
    int64_t work;         // of one run, as op_call_work counts it
    bool is_parallel;
} Plan;

// How many tasks first write a buffer of the arena. Its parts then lie in their threads' caches.
static inline int64_t plan_writers(const Plan *plan, const PlanBuffer *buffer) {
    const bool is_written = buffer->base == BASE_ARENA && buffer->first_step < plan->step_count;
    return is_written ? plan->steps[buffer->first_step].task_count : 1;
}
