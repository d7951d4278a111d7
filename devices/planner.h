// What a device uses to turn nodes into steps. The first failure sticks in `status` and later calls
// do no harm, so lowering code checks only the pointers that it follows.
#pragma once

#include "devices/plan.h"

typedef struct Planner Planner;
typedef void CopyLowering(Planner *planner, const View *to, const View *from);

// What is known of one value of the part being planned.
typedef struct Placement {
    Tensor tensor; // the type that holds it, its shape, and its elements if they are known now
    View view;     // where it is, once its producer has been lowered
    View *other;   // a copy in another layout, if one has been made
    View *derived; // something that the device has made of it, for all its consumers
    int64_t *part_starts;    // of a Concat's inputs along its axis, once a producer has asked
    struct Margins *margins; // room that the device has left around the view
    const Value *value;
    bool is_pending; // its producer is in this part and has yet to be lowered
} Placement;

struct Planner {
    Plan *plan;
    Placement **placements; // a hash table, so that a small part of a large graph is cheap
    int placement_bits;
    void *device; // the device's own state
    CopyLowering *copy;
    int threads;
    bool observed;
    const Node *node;    // being lowered
    Arena *scratch;      // lasts until the plan is made
    int64_t *spare_work; // what planning may still take
    Status status;
    Error *error;
};

// Makes room for the placements of this many values.
Status planner_open(Planner *planner, int64_t most_values);
Status planner_add_placement(Planner *planner, const Value *value, const Tensor *tensor);
// NULL for a value outside this part.
Placement *planner_placement(const Planner *planner, const Value *value);

static inline const Shape *planner_shape(const Planner *planner, const Value *value) {
    return &planner_placement(planner, value)->tensor.shape;
}

// Records a failure, and says whether all is still well.
bool planner_check(Planner *planner, Status status);
// Zeroed memory that lasts as long as the plan, or NULL.
void *planner_alloc(Planner *planner, int64_t count, size_t item_size);
// Zeroed memory that lasts until the plan is made, or NULL.
void *planner_scratch(Planner *planner, int64_t count, size_t item_size);
// A copy that lasts until the plan is made, or NULL.
View *planner_remember(Planner *planner, const View *view);
// A call with the node's shapes and known values, for the helpers of ops/. It has no error to give,
// as inference has passed.
bool planner_call(Planner *planner, const Node *node, OpCall *call);

// ---- Views ----

int planner_add_buffer(Planner *planner, int base, uintptr_t offset, size_t size);
// A new buffer in the request's arena. The strides must cover it without gaps.
View planner_new_view(Planner *planner, ElementType type, const Shape *shape,
                      const Strides *strides);
View planner_new_dense(Planner *planner, ElementType type, const Shape *shape);
// The data must outlive the plan.
View planner_constant(Planner *planner, const Tensor *tensor);
// Whether the view steps as `strides` do, along every axis that has more than one item.
bool view_has_strides(const View *view, const Strides *strides);

// Where an input of the node being lowered is.
View planner_view(Planner *planner, const Value *value);
// The value with this type and these strides, copied only if it has to be.
View planner_view_as(Planner *planner, const Value *value, ElementType type,
                     const Strides *strides);
View planner_view_dense(Planner *planner, const Value *value);
// Says where a value will be once the steps added so far have run.
void planner_place(Planner *planner, const Value *value, const View *view);

// Whether the node is in this part and has yet to be lowered.
bool planner_is_pending(const Planner *planner, const Node *node);
// Whether an input of a pending node can be read by the next step.
bool planner_is_ready(const Planner *planner, const Value *value);
// Says that a later node is computed by the steps of this one, and is not to be lowered.
void planner_absorb(Planner *planner, const Node *node);

// ---- Steps ----

// The address of a view, for the next step to be added. This keeps its buffer alive until then.
Ref planner_use(Planner *planner, const View *view);
// Says that the next step reads each element of `input` only just before it writes the same element
// of `output`, and reads that buffer in no other way. The two may then share memory.
void planner_allow_overwrite(Planner *planner, const View *output, const View *input);
// Copies the arguments. `node` defaults to the one being lowered, and `last_node` to `node`.
void planner_add_step(Planner *planner, Step step, const void *args, size_t args_size);
