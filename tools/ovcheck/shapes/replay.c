#include "tools/ovcheck/shapes/replay.h"

#include "ops/call.h"
#include "ops/infer.h"
#include "ops/shape_paths.h"

#include <math.h>

static Status append_step(const ShapeStep *draft, Arena *arena, ShapeReplay *replay, Error *error) {
    ShapeStep *step = arena_copy(arena, draft, 1, sizeof *draft);
    replay->steps = arena_grow(arena, replay->steps, replay->count, sizeof step);
    REQUIRE_MEMORY(step && replay->steps, error);
    replay->steps[replay->count++] = step;
    replay->shape_count += step->takes_shape;
    for (int i = 0; step->computes && i < step->node->output_count; i++)
        replay->declares_narrow |= type_is_narrow_float(step->node->outputs[i].type);
    return OVR_OK;
}

static Status collect_steps(const Graph *graph, Arena *arena, ShapeReplay *replay, Error *error) {
    ShapeStep **step_of = ARENA_NEW(arena, ShapeStep *, graph->node_ids);
    REQUIRE_MEMORY(step_of, error);
    for (const Node *node = graph->first; node; node = node->next) {
        ShapeStep step = {node, ARENA_NEW(arena, ShapeStep *, node->input_count)};
        REQUIRE_MEMORY(step.sources, error);
        bool involves_floats = false;
        for (int i = 0; i < node->output_count; i++)
            involves_floats |= type_is_float(node->outputs[i].type);
        for (int i = 0; i < node->input_count && !(node->op->flags & OP_READS_SHAPE); i++) {
            step.sources[i] = step_of[node->inputs[i]->producer->id];
            involves_floats |= step.sources[i] != NULL;
            step.takes_shape |= step.sources[i] && node_takes_shape_at(node, i);
        }
        step.computes = involves_floats && node_is_on_shape_path(node);
        if (step.computes || step.takes_shape)
            TRY(append_step(&step, arena, replay, error));
        if (step.computes)
            step_of[node->id] = replay->steps[replay->count - 1];
        for (int i = 0; i < node->body_count; i++)
            TRY(collect_steps(node->bodies[i].graph, arena, replay, error));
    }
    return OVR_OK;
}

Status shape_replay_prepare(const Graph *graph, Arena *arena, ShapeReplay *replay, Error *error) {
    *replay = (ShapeReplay){0};
    return collect_steps(graph, arena, replay, error);
}

static bool knows_shape_inputs(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node_takes_shape_at(node, i) && !node->inputs[i]->data)
            return false;
    return true;
}

// Data keeps its right shape in a replay, so one fault does not show up as many further on.
static Status compare_shapes(ShapeStep *step, OpCall *call) {
    const Node *node = step->node;
    const Status status = op_call_infer(call);
    if (status == OVR_NO_MEMORY)
        return status;
    step->checked = true;
    for (int i = 0; i < node->output_count && !step->latest.found; i++) {
        step->latest.right = node->outputs[i].shape;
        step->latest.wrong = call->out[i].shape;
        step->latest.impossible = status != OVR_OK;
        step->latest.found =
            status != OVR_OK || !shapes_compatible(&call->out[i].shape, &node->outputs[i].shape);
    }
    return OVR_OK;
}

static void round_elements(Tensor *tensor, ElementType type, ShapeFault *note) {
    double worst = 0;
    for (int64_t i = 0; i < tensor_count(tensor); i++) {
        const double exact = tensor_get_float(tensor, i);
        const double rounded = round_to_type(type, exact);
        tensor_set_float(tensor, i, rounded);
        if (fabs(rounded - exact) > worst) {
            worst = fabs(rounded - exact);
            note->exact = exact;
            note->rounded = rounded;
        }
    }
}

static Status copy_known_outputs(const Node *node, OpCall *call) {
    for (int i = 0; i < call->out_count; i++) {
        const Tensor known = value_tensor(&node->outputs[i]);
        TRY(tensor_allocate(&call->out[i], call->scratch, call->error));
        tensor_copy(&call->out[i], 0, &known, 0, tensor_count(&known));
    }
    return OVR_OK;
}

// An op is computed in f32 and its result rounded, which is what f16 hardware gives.
static Status compute_step(ShapeStep *step, OpCall *call, const Arithmetic *rounding) {
    const Node *node = step->node;
    const bool is_computed = node->op->evaluate && node->input_count > 0;
    const Status status =
        is_computed ? op_call_compute(call, call->scratch) : copy_known_outputs(node, call);
    if (status != OVR_OK)
        return status == OVR_NO_MEMORY ? status : OVR_OK;
    for (int i = 0; rounding && i < node->output_count; i++) {
        const ElementType declared = node->outputs[i].type;
        if (type_is_narrow_float(declared))
            round_elements(&call->out[i], declared, &step->latest);
        else if (declared == OVR_F32 && (*rounding == ALL_F16 ||
                                         (*rounding == F16_CONSTANTS && node_is(node, "Constant"))))
            round_elements(&call->out[i], OVR_F16, &step->latest);
    }
    step->outputs = call->out;
    return OVR_OK;
}

// A NULL `rounding` leaves this step in f32.
static Status replay_step(ShapeStep *step, const Arithmetic *rounding, Arena *scratch,
                          Error *error) {
    const Node *node = step->node;
    step->outputs = NULL;
    step->latest = (ShapeFault){0};
    if (node->output_count == 0 || node->outputs[0].type == OVR_UNDEFINED)
        return OVR_OK; // in a branch that is not taken
    OpCall call;
    TRY(op_call_init(&call, node, OVR_F32, scratch, error));
    for (int i = 0; i < node->input_count; i++)
        if (step->sources[i] && step->sources[i]->outputs)
            ((Tensor *)call.in)[i] = step->sources[i]->outputs[node->inputs[i]->index];
    if (step->takes_shape && knows_shape_inputs(node))
        TRY(compare_shapes(step, &call));
    // Inference has worked out every small value that does not depend on data.
    const bool is_known =
        node->outputs[0].data && shape_count(&node->outputs[0].shape) <= MOST_SHAPE_ELEMENTS;
    if (step->computes && is_known && !step->latest.found)
        TRY(compute_step(step, &call, rounding));
    return OVR_OK;
}

// Replays the steps before `end`, rounding only in those before `rounding_end`.
static Status replay_steps(const ShapeReplay *replay, Arithmetic arithmetic, int rounding_end,
                           int end, Arena *scratch, Error *error) {
    arena_reset(scratch);
    for (int i = 0; i < end; i++)
        TRY(replay_step(replay->steps[i], i < rounding_end ? &arithmetic : NULL, scratch, error));
    return OVR_OK;
}

// Bisects for the step such that the shape is right if rounding stops before it, and wrong if
// rounding stops after it.
static Status find_culprit(const ShapeReplay *replay, Arithmetic arithmetic, int faulty,
                           Arena *scratch, Error *error) {
    ShapeStep *step = replay->steps[faulty];
    int right = 0;
    int wrong = faulty;
    while (wrong - right > 1) {
        const int middle = right + (wrong - right) / 2;
        TRY(replay_steps(replay, arithmetic, middle, faulty + 1, scratch, error));
        *(step->latest.found ? &wrong : &right) = middle;
    }
    TRY(replay_steps(replay, arithmetic, wrong, wrong, scratch, error));
    const ShapeStep *culprit = replay->steps[right];
    ShapeFault *fault = &step->faults[arithmetic];
    fault->culprit = culprit->node;
    fault->exact = culprit->latest.exact;
    fault->rounded = culprit->latest.rounded;
    return OVR_OK;
}

Status shape_replay_find_faults(ShapeReplay *replay, Arithmetic arithmetic,
                                const Shape *input_shapes, Arena *scratch, int *found,
                                Error *error) {
    TRY(replay_steps(replay, arithmetic, replay->count, replay->count, scratch, error));
    *found = 0;
    for (int i = 0; i < replay->count; i++) {
        ShapeStep *step = replay->steps[i];
        if (step->latest.found && !step->faults[arithmetic].found) {
            step->faults[arithmetic] = step->latest;
            step->faults[arithmetic].input_shapes = input_shapes;
            ++*found;
        }
    }
    for (int i = 0; i < replay->count; i++) {
        const ShapeFault *fault = &replay->steps[i]->faults[arithmetic];
        if (fault->found && !fault->culprit)
            TRY(find_culprit(replay, arithmetic, i, scratch, error));
    }
    return OVR_OK;
}

void shape_replay_trace_faults(ShapeReplay *replay) {
    for (int i = replay->count - 1; i >= 0; i--) {
        const ShapeStep *step = replay->steps[i];
        bool is_faulty = false;
        for (int arithmetic = 0; arithmetic < ARITHMETIC_COUNT; arithmetic++)
            is_faulty |= step->faults[arithmetic].found;
        for (int j = 0; j < step->node->input_count; j++)
            if (step->sources[j] &&
                (step->feeds_a_fault || (is_faulty && node_takes_shape_at(step->node, j))))
                step->sources[j]->feeds_a_fault = true;
    }
}
