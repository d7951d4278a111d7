// Ops that move data. Most become views, and cost nothing until a kernel needs another layout.
#include "ops/movement.h"

#include "devices/cpu/layout.h"
#include "devices/cpu/loops.h"
#include "ops/indexing.h"

#include <string.h>

// Floats become aligned f32 here, so that no view of them is anything else.
static View movable_input(Planner *planner, const OpCall *call) {
    const Value *value = call->node->inputs[0];
    return call->out[0].type == OVR_F32 ? input_floats(planner, value)
                                        : planner_view(planner, value);
}

static View reshaped(Planner *planner, const View *view, const Shape *shape) {
    View result;
    if (view_reshape(view, shape, &result))
        return result;
    const AxisOrder plain = order_plain(view->shape.rank);
    result = copy_in_order(planner, view, view->type, &plain);
    result.shape = *shape;
    result.strides = strides_dense(shape);
    return result;
}

bool lower_reshape(Planner *planner, const OpCall *call) {
    const View input = movable_input(planner, call);
    const View output = reshaped(planner, &input, &call->out[0].shape);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

bool lower_rearrangement(Planner *planner, const OpCall *call) {
    const View input = movable_input(planner, call);
    for (int i = 0; i < call->out_count; i++) {
        const Value *value = &call->node->outputs[i];
        Rearrangement walk;
        View output;
        if (tensor_count(&call->out[i]) == 0) {
            output = planner_view(planner, value);
        } else if (planner_check(planner, op_rearrangement(call, i, &walk))) {
            const View walked = {input.buffer, input.type, walk.shape,
                                 rearrangement_strides(&walk, &input.strides)};
            output = reshaped(planner, &walked, &call->out[i].shape);
        } else {
            break;
        }
        planner_place(planner, value, &output);
    }
    return true;
}

static View new_concat_output(Planner *planner, const OpCall *call) {
    int largest = 0;
    for (int i = 1; i < call->in_count; i++)
        if (tensor_count(&call->in[i]) > tensor_count(&call->in[largest]))
            largest = i;
    const View model = planner_view(planner, call->node->inputs[largest]);
    const AxisOrder order = order_of(&model);
    if (call->out[0].type == OVR_F32)
        return output_in_order(planner, &call->node->outputs[0], &order);
    return new_in_order(planner, call->out[0].type, &call->out[0].shape, &order);
}

bool lower_concat(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    View output = planner_placement(planner, &node->outputs[0])->view; // if a producer has made it
    if (!output.buffer)
        output = new_concat_output(planner, call);
    const int axis = axis_from_start(((const ConcatAttrs *)call->attrs)->axis, output.shape.rank);
    Copy *copies = ARENA_NEW(planner->scratch, Copy, call->in_count);
    int count = 0;
    if (!planner_check(planner, copies ? OVR_OK : NO_MEMORY(planner->error)))
        return true;
    for (int64_t i = 0, start = 0; i < call->in_count; start += call->in[i++].shape.dims[axis]) {
        const View input = planner_view(planner, node->inputs[i]);
        const View part = view_slice(&output, axis, start, input.shape.dims[axis]);
        if (input.buffer != part.buffer || input.strides.offset != part.strides.offset ||
            !view_has_strides(&input, &part.strides))
            copies[count++] = (Copy){part, input};
    }
    lower_copies(planner, copies, count);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

bool lower_convert(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const bool rounds = node->outputs[0].type != OVR_F32 && !(node->hints & HINT_NO_ROUNDING);
    if (rounds)
        return false;
    const View output = input_floats(planner, node->inputs[0]);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

enum { GATHER_TASK_ELEMENTS = 16 << 10 };

typedef struct {
    const Kernels *kernels;
    const GatherAttrs *attrs;
    GatherGeometry geometry;
    Ref table, indices, output;
    ElementType table_type, index_type;
    int64_t task_count;
} GatherArgs;

static void run_gather(const void *step_args, const StepContext *context, int64_t task) {
    const GatherArgs *args = step_args;
    const GatherGeometry *g = &args->geometry;
    const Tensor table = {.type = args->table_type, .data = step_address(context, args->table)};
    const Tensor indices = {.type = args->index_type, .data = step_address(context, args->indices)};
    float *output = step_address(context, args->output);
    const Span rows = even_part(g->batch * g->outer * g->picks, args->task_count, task);
    for (int64_t row = rows.begin; row < rows.end; row++) {
        const int64_t slab = row / g->picks;
        const int64_t index = index_value(&indices, slab / g->outer * g->picks + row % g->picks);
        const int64_t position = gather_position(args->attrs, index, g->extent);
        const int64_t from = (slab * g->extent + position) * g->inner;
        float *to = output + row * g->inner;
        if (position < 0)
            memset(to, 0, g->inner * sizeof *to);
        else if (table.type == OVR_F16)
            args->kernels->widen(to, (const char *)table.data + 2 * from, g->inner);
        else
            tensor_read(&table, from, g->inner, OVR_F32, to);
    }
}

// One known index picks a slice.
static bool lower_as_slice(Planner *planner, const OpCall *call, const GatherGeometry *geometry) {
    if (!call->in[1].data || tensor_count(&call->in[1]) != 1 || call->in[0].data)
        return false;
    const int64_t position =
        gather_position(call->attrs, index_value(&call->in[1], 0), geometry->extent);
    if (position < 0)
        return false;
    const View input = movable_input(planner, call);
    const View slice = view_slice(&input, geometry->axis, position, 1);
    const View output = reshaped(planner, &slice, &call->out[0].shape);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

// An embedding table stays in the file's mapping, as it is stored.
bool lower_gather(Planner *planner, const OpCall *call) {
    GatherArgs args = {.kernels = cpu_of(planner)->kernels, .attrs = call->attrs};
    if (!planner_check(planner, gather_geometry(call, &args.geometry)) ||
        lower_as_slice(planner, call, &args.geometry))
        return true;
    const View table = planner_view_dense(planner, call->node->inputs[0]);
    const View indices = planner_view_dense(planner, call->node->inputs[1]);
    const View output = planner_new_dense(planner, OVR_F32, &call->out[0].shape);
    const int64_t count = tensor_count(&call->out[0]);
    args.table = planner_use(planner, &table);
    args.indices = planner_use(planner, &indices);
    args.output = planner_use(planner, &output);
    args.table_type = table.type;
    args.index_type = indices.type;
    args.task_count = min_i64(ceil_div(count, GATHER_TASK_ELEMENTS), count / args.geometry.inner);
    planner_add_step(planner,
                     (Step){.run = run_gather, .task_count = args.task_count, .kernel = "gather"},
                     &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}
