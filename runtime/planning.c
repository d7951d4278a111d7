#include "runtime/planning.h"

#include "core/allowance.h"
#include "ops/call.h"
#include "runtime/memory_plan.h"

#include <stdlib.h>

// Larger values that follow from shapes alone, such as masks, are computed at each run, as every
// cached plan would otherwise hold a copy.
enum { MOST_FOLDED_ELEMENTS = 1 << 16 };
// Packing a node's weights and making its tables is far quicker than evaluating it.
enum { ELEMENTS_PLANNED_IN_A_STEP = 32 };

// Planning takes kilobytes for each node, which a request should not hold on to.
enum { MOST_NODES_FOR_KEPT_SCRATCH = 256 };

static Status place_inputs(Planner *planner, const Segment *segment, const Tensor *const *inputs,
                           KeyedPlan *keyed) {
    for (int i = 0; i < segment->input_count; i++) {
        Tensor *key = &keyed->inputs[i];
        *key = (Tensor){inputs[i]->type, inputs[i]->shape, NULL};
        if (segment->inputs[i].is_key) {
            key->data =
                arena_copy(&keyed->plan.memory, inputs[i]->data, (int64_t)tensor_bytes(key), 1);
            REQUIRE_MEMORY(key->data, planner->error);
        }
        TRY(planner_add_placement(planner, segment->inputs[i].value, key));
        const int buffer = planner_add_buffer(planner, BASE_FIRST_PORT + i, 0, tensor_bytes(key));
        planner_placement(planner, segment->inputs[i].value)->view =
            (View){buffer, key->type, key->shape, strides_dense(&key->shape)};
    }
    return planner->status;
}

static bool is_worth_folding(const OpCall *call) {
    for (int i = 0; i < call->out_count; i++)
        if (tensor_count(&call->out[i]) > MOST_FOLDED_ELEMENTS)
            return false;
    return op_call_is_foldable(call);
}

static Status check_static(const OpCall *call) {
    for (int i = 0; i < call->out_count; i++)
        REQUIRE(shape_is_static(&call->out[i].shape), call->error,
                "the shape of output %d does not follow from its inputs", i);
    return OVR_OK;
}

// Works out the node's output shapes, and its elements too if they are known by now.
static Status infer_node(Planner *planner, const Program *program, const Node *node) {
    // The right shape is the one that f32 gives, whatever the precision of the data.
    const bool decides_shape = program->decides_shape[node->id];
    OpCall call;
    TRY(op_call_init(&call, node, decides_shape ? OVR_F32 : program->options->precision,
                     planner->scratch, planner->error));
    for (int i = 0; i < node->input_count; i++) {
        if (!planner_placement(planner, node->inputs[i])) // a constant
            TRY(planner_add_placement(planner, node->inputs[i], &call.in[i]));
        ((Tensor *)call.in)[i] = planner_placement(planner, node->inputs[i])->tensor;
    }
    TRY(op_call_infer(&call));
    TRY(node_blame(node, check_static(&call), planner->error));
    const bool folds = decides_shape || is_worth_folding(&call);
    const int64_t work = op_call_work(&call);
    const int64_t work_now = folds ? work : op_call_size(&call) / ELEMENTS_PLANNED_IN_A_STEP;
    TRY(node_blame(node, spend_work(planner->spare_work, work_now, planner->error),
                   planner->error));
    planner->plan->work = saturating_add(planner->plan->work, folds ? 0 : work);
    for (int i = 0; folds && i < call.out_count; i++)
        TRY(tensor_allocate(&call.out[i], &planner->plan->memory, planner->error));
    if (folds)
        TRY(op_call_evaluate(&call));
    for (int i = 0; i < call.out_count; i++) {
        TRY(planner_add_placement(planner, &node->outputs[i], &call.out[i]));
        planner_placement(planner, &node->outputs[i])->is_pending = !folds;
    }
    return OVR_OK;
}

static bool has_elements(const Planner *planner, const Node *node) {
    for (int i = 0; i < node->output_count; i++)
        if (tensor_count(&planner_placement(planner, &node->outputs[i])->tensor) != 0)
            return true;
    return false;
}

static void lower_node(Planner *planner, const Program *program, const Node *node) {
    planner->node = node;
    const bool is_pending = planner_is_pending(planner, node);
    if (is_pending && (node->op->flags & OP_SINK)) {
        const View view = planner_view(planner, node->inputs[0]);
        planner_placement(planner, &node->outputs[0])->view = view;
        planner_absorb(planner, node);
    } else if (is_pending && has_elements(planner, node)) {
        program->device->lower(planner, node);
    } else {
        for (int i = 0; i < node->output_count; i++) {
            const Tensor *known = &planner_placement(planner, &node->outputs[i])->tensor;
            if (is_pending || (planner->observed && known->data)) {
                const View view = planner_view(planner, &node->outputs[i]);
                planner_place(planner, &node->outputs[i], &view);
            }
        }
    }
}

// Where a tensor fills an arena buffer in plain order, its producer writes straight to the output.
static void export_output(Planner *planner, const Value *value, const Tensor *output, int base) {
    const View view = planner_view(planner, value);
    const Strides dense = strides_dense(&output->shape);
    PlanBuffer *buffer = &planner->plan->buffers[view.buffer];
    planner->node = value->producer;
    if (tensor_count(output) == 0)
        return;
    if (buffer->base == BASE_ARENA && buffer->size == tensor_bytes(output) &&
        view.type == output->type && view_has_strides(&view, &dense)) {
        buffer->base = base;
        return;
    }
    const int port = planner_add_buffer(planner, base, 0, tensor_bytes(output));
    planner->copy(planner, &(View){port, output->type, output->shape, dense}, &view);
}

static int64_t count_operands(const Segment *segment) {
    int64_t count = 0;
    for (int i = 0; i < segment->node_count; i++)
        count += segment->nodes[i]->input_count + segment->nodes[i]->output_count;
    return count;
}

static Status build(Planner *planner, const Program *program, const Segment *segment,
                    const Tensor *const *inputs, KeyedPlan *keyed) {
    TRY(planner_open(planner, min_i64(count_operands(segment), program->graph->value_ids)));
    keyed->inputs = ARENA_NEW(&keyed->plan.memory, Tensor, segment->input_count);
    keyed->outputs = ARENA_NEW(&keyed->plan.memory, Tensor, segment->output_count);
    REQUIRE_MEMORY(keyed->inputs && keyed->outputs, planner->error);
    planner_add_buffer(planner, BASE_CONSTANT, 0, 0); // what a zeroed Ref points to
    TRY(planner->status);
    TRY(place_inputs(planner, segment, inputs, keyed));
    for (int i = 0; i < segment->node_count; i++)
        TRY(infer_node(planner, program, segment->nodes[i]));
    for (int i = 0; i < segment->node_count; i++) {
        lower_node(planner, program, segment->nodes[i]);
        TRY(planner->status);
    }
    for (int i = 0; i < segment->output_count; i++) {
        const Value *value = segment->outputs[i].value;
        const Tensor *held = &planner_placement(planner, value)->tensor;
        const bool leaves_model = !program->options->is_body && node_is(value->producer, "Result");
        keyed->outputs[i] = (Tensor){leaves_model ? value->type : held->type, held->shape, NULL};
        export_output(planner, value, &keyed->outputs[i],
                      BASE_FIRST_PORT + segment->input_count + i);
    }
    TRY(planner->status);
    if (program->device->finish_plan)
        program->device->finish_plan(program->device_state);
    TRY(plan_memory(&keyed->plan, planner->scratch, planner->error));
    TRY(plan_borrowing(&keyed->plan, BASE_FIRST_PORT + segment->input_count, planner->scratch,
                       planner->error));
    size_t bytes = keyed->plan.arena_bytes;
    for (int i = 0; i < segment->output_count; i++)
        bytes += tensor_bytes(&keyed->outputs[i]);
    return memory_check(bytes, planner->error);
}

Status segment_plan(const Program *program, Segment *segment, const Tensor *const *inputs,
                    bool observed, int64_t *spare_work, Arena *scratch, KeyedPlan **plan,
                    Error *error) {
    *plan = plan_cache_find(&segment->cache, inputs, observed);
    if (*plan)
        return OVR_OK;
    KeyedPlan *keyed = calloc(1, sizeof *keyed);
    REQUIRE_MEMORY(keyed, error);
    keyed->input_count = segment->input_count;
    keyed->observed = observed;
    atomic_init(&keyed->references, 1);
    Planner planner = {.plan = &keyed->plan,
                       .device = program->device_state,
                       .copy = program->device->copy,
                       .threads = program->options->threads,
                       .observed = observed,
                       .scratch = scratch,
                       .spare_work = spare_work,
                       .error = error};
    const Status status = build(&planner, program, segment, inputs, keyed);
    if (segment->node_count > MOST_NODES_FOR_KEPT_SCRATCH)
        arena_give_back(scratch);
    else
        arena_reset(scratch);
    if (status != OVR_OK) {
        plan_release(keyed);
        return status;
    }
    plan_cache_add(&segment->cache, keyed);
    *plan = keyed;
    return OVR_OK;
}

Status segment_plan_ahead(const Program *program, Segment *segment, Arena *scratch, Error *error) {
    Tensor *tensors = ARENA_NEW(scratch, Tensor, segment->input_count);
    const Tensor **inputs = ARENA_NEW(scratch, const Tensor *, segment->input_count);
    REQUIRE_MEMORY(tensors && inputs, error);
    for (int i = 0; i < segment->input_count; i++) {
        const Value *value = segment->inputs[i].value;
        if (segment->inputs[i].is_key || !shape_is_static(&value->shape))
            return OVR_OK;
        const bool is_given = node_is(value->producer, "Parameter");
        tensors[i].type =
            is_given ? value->type : type_computed_in(value->type, program->options->precision);
        tensors[i].shape = value->shape;
        inputs[i] = &tensors[i];
    }
    KeyedPlan *plan;
    int64_t *spare_work = &program->graph->spare_work;
    const Status status =
        segment_plan(program, segment, inputs, false, spare_work, scratch, &plan, error);
    plan_release(plan);
    return status == OVR_UNSUPPORTED && *spare_work < 0 ? OVR_OK : status;
}
