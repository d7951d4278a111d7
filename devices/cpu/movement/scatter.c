// ScatterUpdate and ScatterNDUpdate.
#include "ops/scatter.h"

#include "devices/cpu/shares.h"
#include "devices/fallback.h"
#include "ops/support.h"

enum { SHORTEST_ROW = 8, SHARE_ELEMENTS = 16 << 10 };

static void update_row(OpCall *call, const Kernels *kernels, int64_t start, int64_t update,
                       int64_t length) {
    static const BinaryKind KINDS[] = {[SCATTER_SUM] = BINARY_ADD,
                                       [SCATTER_PRODUCT] = BINARY_MULTIPLY,
                                       [SCATTER_MINIMUM] = BINARY_MINIMUM,
                                       [SCATTER_MAXIMUM] = BINARY_MAXIMUM,
                                       [SCATTER_DIFFERENCE] = BINARY_SUBTRACT};
    const ScatterKind reduction = ((const ScatterAttrs *)call->attrs)->reduction;
    const Tensor *updates = &call->in[SCATTER_UPDATES];
    if (reduction == SCATTER_REPLACE) {
        tensor_copy(&call->out[0], start, updates, update * length, length);
        return;
    }
    float *row = (float *)call->out[0].data + start;
    kernels->binary(KINDS[reduction], (Target){row}, (Source){row},
                    (Source){(const float *)updates->data + update * length}, (Extent){1, length});
}

// A share owns some rows of the output, so that those which repeat still get their updates in
// order.
static Status update_own_rows(OpCall *call, const Share *share) {
    ScatterTargets targets;
    TRY(scatter_locate(call, &targets));
    const Span rows = share_of(share, tensor_count(&call->out[0]) / targets.length);
    const int64_t begin = rows.begin * targets.length, end = rows.end * targets.length;
    int64_t *own = OP_SCRATCH(call, int64_t, targets.count), count = 0;
    REQUIRE_MEMORY(own, call->error);
    for (int64_t i = 0; i < targets.count; i++) { // with no branch to mispredict
        own[count] = i;
        count += (targets.starts[i] >= begin) & (targets.starts[i] < end);
    }
    for (int64_t i = 0; i < count; i++)
        update_row(call, share->kernels, targets.starts[own[i]], own[i], targets.length);
    return OVR_OK;
}

// Of each update, or 0 if that is not known yet.
static int64_t row_length(const OpCall *call) {
    const Shape *data = &call->in[SCATTER_DATA].shape, *indices = &call->in[SCATTER_INDICES].shape;
    if (call->in_count <= SCATTER_AXIS)
        return shape_product(data, (int)indices->dims[indices->rank - 1], data->rank);
    int axis;
    const bool has_axis = op_has_values(call, INPUT(SCATTER_AXIS)) &&
                          op_read_axis(call, SCATTER_AXIS, data->rank, &axis) == OVR_OK;
    return has_axis ? shape_split(data, axis).inner : 0;
}

static bool goes_by_rows(const OpCall *call) {
    const bool has_floats =
        call->out[0].type == OVR_F32 && call->in[SCATTER_UPDATES].type == OVR_F32;
    const bool replaces = ((const ScatterAttrs *)call->attrs)->reduction == SCATTER_REPLACE;
    return row_length(call) >= SHORTEST_ROW && (replaces || has_floats);
}

// The threads copy the data, from any layout, and it is updated in place.
static bool lower_scatter(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    View *views = evaluation_views(planner, node, 1);
    if (!views)
        return false;
    const View data = planner_view(planner, node->inputs[0]);
    views[0] = views[node->input_count];
    lower_copy(planner, &views[0], &data);
    if (goes_by_rows(call)) {
        // Every share reads all the indices, so a thread gets only one.
        const int64_t worthwhile = tensor_count(&call->in[SCATTER_UPDATES]) / SHARE_ELEMENTS;
        lower_in_shares(planner, views,
                        (Share){update_own_rows, task_count_for(planner, worthwhile, 1)},
                        "scatter of rows");
        return true;
    }
    const StepCall args = step_call_use(planner, node, views);
    planner_add_step(planner, (Step){.run = run_evaluation, .task_count = 1, .kernel = "scatter"},
                     &args, sizeof args);
    evaluation_place(planner, node, views);
    return true;
}

const Lowering scatter_lowerings[] = {
    {"ScatterUpdate", ANY_TYPE, lower_scatter},
    {"ScatterNDUpdate", ANY_TYPE, lower_scatter},
    {0},
};
