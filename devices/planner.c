#include "devices/planner.h"

#include "core/allowance.h"
#include "ops/call.h"

Status spend_work(int64_t *spare, int64_t work, Error *error) {
    *spare = work > *spare ? -1 : *spare - work;
    return *spare >= 0 ? OVR_OK
                       : UNSUPPORTED(error, "the run needs more work than WORK_LIMIT allows");
}

Status planner_open(Planner *planner, int64_t most_values) {
    planner->placement_bits = 1;
    while (INT64_C(1) << planner->placement_bits < 2 * most_values)
        planner->placement_bits++;
    planner->placements =
        ARENA_NEW(planner->scratch, Placement *, INT64_C(1) << planner->placement_bits);
    return planner->placements ? OVR_OK : NO_MEMORY(planner->error);
}

static Placement **placement_slot(const Planner *planner, const Value *value) {
    const int shift = 64 - planner->placement_bits;
    uint64_t slot = value->id * UINT64_C(0x9E3779B97F4A7C15) >> shift;
    while (planner->placements[slot] && planner->placements[slot]->value != value)
        slot = (slot + 1) << shift >> shift;
    return &planner->placements[slot];
}

Status planner_add_placement(Planner *planner, const Value *value, const Tensor *tensor) {
    Placement *placement = ARENA_NEW(planner->scratch, Placement, 1);
    REQUIRE_MEMORY(placement, planner->error);
    placement->tensor = *tensor;
    placement->value = value;
    *placement_slot(planner, value) = placement;
    return OVR_OK;
}

Placement *planner_placement(const Planner *planner, const Value *value) {
    return *placement_slot(planner, value);
}

bool planner_check(Planner *planner, Status status) {
    if (planner->status == OVR_OK)
        planner->status = status;
    return planner->status == OVR_OK;
}

static void *checked(Planner *planner, void *memory) {
    if (!memory)
        planner_check(planner, NO_MEMORY(planner->error));
    return memory;
}

void *planner_alloc(Planner *planner, int64_t count, size_t item_size) {
    enum { FREE_ITEMS = 1 << 14 }; // longer tables grow with a tensor, and count as work
    if (planner->status != OVR_OK ||
        (count > FREE_ITEMS &&
         !planner_check(planner, spend_work(planner->spare_work, count, planner->error))))
        return NULL;
    return checked(planner, arena_alloc(&planner->plan->memory, count, item_size));
}

void *planner_scratch(Planner *planner, int64_t count, size_t item_size) {
    if (planner->status != OVR_OK)
        return NULL;
    return checked(planner, arena_alloc(planner->scratch, count, item_size));
}

View *planner_remember(Planner *planner, const View *view) {
    return checked(planner, arena_copy(planner->scratch, view, 1, sizeof *view));
}

bool planner_call(Planner *planner, const Node *node, OpCall *call) {
    if (!planner_check(planner,
                       op_call_init(call, node, OVR_F32, planner->scratch, planner->error)))
        return false;
    for (int i = 0; i < node->input_count; i++)
        ((Tensor *)call->in)[i] = planner_placement(planner, node->inputs[i])->tensor;
    for (int i = 0; i < node->output_count; i++)
        call->out[i] = planner_placement(planner, &node->outputs[i])->tensor;
    return true;
}

int planner_add_buffer(Planner *planner, int base, uintptr_t offset, size_t size) {
    Plan *plan = planner->plan;
    PlanBuffer *buffers = checked(
        planner, arena_grow(&plan->memory, plan->buffers, plan->buffer_count, sizeof *buffers));
    if (!buffers)
        return 0;
    plan->buffers = buffers;
    buffers[plan->buffer_count] = (PlanBuffer){base, offset, size, INT32_MAX, -1};
    return plan->buffer_count++;
}

static Status check_view(ElementType type, const Shape *shape, Error *error) {
    TRY(shape_check(shape, error));
    return memory_check(type_bytes(type, shape_count(shape)), error);
}

View planner_new_view(Planner *planner, ElementType type, const Shape *shape,
                      const Strides *strides) {
    const bool fits =
        planner->status == OVR_OK &&
        planner_check(planner, node_blame(planner->node, check_view(type, shape, planner->error),
                                          planner->error));
    const size_t size = fits ? type_bytes(type, shape_count(shape)) : 0;
    View view = {planner_add_buffer(planner, BASE_ARENA, 0, size), type, *shape, *strides};
    view.strides.offset = 0;
    return view;
}

View planner_new_dense(Planner *planner, ElementType type, const Shape *shape) {
    const Strides dense = strides_dense(shape);
    return planner_new_view(planner, type, shape, &dense);
}

View planner_constant(Planner *planner, const Tensor *tensor) {
    const int buffer =
        planner_add_buffer(planner, BASE_CONSTANT, (uintptr_t)tensor->data, tensor_bytes(tensor));
    return (View){buffer, tensor->type, tensor->shape, strides_dense(&tensor->shape)};
}

bool view_has_strides(const View *view, const Strides *strides) {
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->shape.dims[axis] != 1 && view->strides.step[axis] != strides->step[axis])
            return shape_count(&view->shape) == 0;
    return true;
}

View planner_view(Planner *planner, const Value *value) {
    Placement *placement = planner_placement(planner, value);
    if (!placement->view.buffer) // constants are placed when they are first needed
        placement->view = planner_constant(planner, &placement->tensor);
    return placement->view;
}

View planner_view_as(Planner *planner, const Value *value, ElementType type,
                     const Strides *strides) {
    Placement *placement = planner_placement(planner, value);
    const View view = planner_view(planner, value);
    if (view.type == type && view_has_strides(&view, strides))
        return view;
    const View *other = placement->other;
    if (other && other->type == type && view_has_strides(other, strides))
        return *other;
    const View copy = planner_new_view(planner, type, &view.shape, strides);
    planner->copy(planner, &copy, &view);
    placement->other = planner_remember(planner, &copy);
    return copy;
}

View planner_view_dense(Planner *planner, const Value *value) {
    const View view = planner_view(planner, value);
    const Strides dense = strides_dense(&view.shape);
    return planner_view_as(planner, value, view.type, &dense);
}

static void keep_alive(Planner *planner, int buffer_index, int step) {
    PlanBuffer *buffer = &planner->plan->buffers[buffer_index];
    buffer->first_step = (int)min_i64(buffer->first_step, step);
    buffer->last_step = (int)max_i64(buffer->last_step, step);
}

void planner_place(Planner *planner, const Value *value, const View *view) {
    Plan *plan = planner->plan;
    planner_placement(planner, value)->view = *view;
    planner_placement(planner, value)->is_pending = false;
    if (!planner->observed)
        return;
    Tap *taps =
        checked(planner, arena_grow(&plan->memory, plan->taps, plan->tap_count, sizeof *taps));
    if (!taps)
        return;
    plan->taps = taps;
    taps[plan->tap_count++] = (Tap){value, *view, plan->step_count};
    // It is read after the last step so far, which therefore must not write over it.
    keep_alive(planner, view->buffer, plan->step_count);
}

bool planner_is_pending(const Planner *planner, const Node *node) {
    const Placement *placement =
        node->output_count ? planner_placement(planner, &node->outputs[0]) : NULL;
    return placement && placement->is_pending;
}

bool planner_is_ready(const Planner *planner, const Value *value) {
    const Placement *placement = planner_placement(planner, value);
    return !placement->is_pending &&
           (placement->view.buffer || tensor_has_values(&placement->tensor));
}

void planner_absorb(Planner *planner, const Node *node) {
    for (int i = 0; i < node->output_count; i++)
        planner_placement(planner, &node->outputs[i])->is_pending = false;
}

Ref planner_use(Planner *planner, const View *view) {
    keep_alive(planner, view->buffer, planner->plan->step_count);
    return (Ref){view->buffer, view->strides.offset * type_bits(view->type) / 8};
}

void planner_allow_overwrite(Planner *planner, const View *output, const View *input) {
    PlanBuffer *buffers = planner->plan->buffers;
    if (buffers[input->buffer].size == buffers[output->buffer].size &&
        input->type == output->type && input->strides.offset == output->strides.offset &&
        shape_equal(&input->shape, &output->shape) && view_has_strides(input, &output->strides))
        buffers[output->buffer].replaces = input->buffer;
}

void planner_add_step(Planner *planner, Step step, const void *args, size_t args_size) {
    Plan *plan = planner->plan;
    Step *steps =
        checked(planner, arena_grow(&plan->memory, plan->steps, plan->step_count, sizeof step));
    step.args = checked(planner, arena_copy(&plan->memory, args, 1, args_size));
    if (!steps || !step.args)
        return;
    step.node = step.node ? step.node : planner->node;
    step.last_node = step.last_node ? step.last_node : step.node;
    plan->steps = steps;
    steps[plan->step_count++] = step;
    plan->is_parallel |= step.task_count > 1;
    plan->scratch_bytes =
        max_i64((int64_t)plan->scratch_bytes, round_up((int64_t)step.scratch_bytes, CACHE_LINE));
}
