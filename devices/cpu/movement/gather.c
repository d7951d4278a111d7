// Gather. An embedding table stays in the file's mapping, as it is stored.
#include "devices/cpu/cpu.h"
#include "ops/indexing.h"
#include "ops/movement.h"

#include <string.h>

enum { GATHER_TASK_ELEMENTS = 16 << 10, MOST_PICKS = 2 << 10 };

// A task reads some of the indices once, and picks by them from several slabs of the table.
typedef struct {
    const Kernels *kernels;
    GatherAttrs attrs;
    GatherGeometry geometry;
    Ref table, indices, output;
    ElementType table_type, index_type, output_type;
    int64_t picks_per_task, slabs_per_task;
    int64_t pick_parts, slab_parts;
} GatherArgs;

static void pick_rows(const GatherArgs *args, Tensor *output, int64_t row, const Tensor *table,
                      const int64_t *starts, int64_t count) {
    const int64_t length = args->geometry.inner;
    if (table->type != OVR_F16 || output->type != OVR_F32) {
        tensor_pick(output, row * length, table, starts, count, length);
        return;
    }
    float *to = (float *)output->data + row * length;
    for (int64_t i = 0; i < count; i++, to += length) {
        if (starts[i] < 0)
            memset(to, 0, length * sizeof *to);
        else
            args->kernels->widen(to, (const char *)table->data + 2 * starts[i], length);
    }
}

static void run_gather(const void *step_args, const StepContext *context, int64_t task) {
    const GatherArgs *args = step_args;
    const GatherGeometry *g = &args->geometry;
    Tensor table = {.type = args->table_type, .data = step_address(context, args->table)};
    const Tensor indices = {.type = args->index_type, .data = step_address(context, args->indices)};
    Tensor output = {.type = args->output_type, .data = step_address(context, args->output)};
    const int64_t pick = task % args->pick_parts * args->picks_per_task;
    const int64_t slab = task / args->pick_parts % args->slab_parts * args->slabs_per_task;
    const int64_t item = task / args->pick_parts / args->slab_parts;
    const int64_t row = (item * g->outer + slab) * g->picks + pick;
    const int64_t count = min_i64(args->picks_per_task, g->picks - pick);
    const size_t slab_bytes = type_bytes(table.type, g->extent * g->inner);
    int64_t starts[MOST_PICKS];
    gather_starts(g, &args->attrs, &indices, row, count, starts);
    for (int64_t i = 0; i < min_i64(args->slabs_per_task, g->outer - slab); i++) {
        if (i > 0 && slab_bytes)
            table.data = (char *)table.data + slab_bytes;
        pick_rows(args, &output, row + i * g->picks, &table, starts, count);
    }
}

static bool lower_gather(Planner *planner, const OpCall *call) {
    GatherArgs args = {.kernels = cpu_of(planner)->kernels,
                       .attrs = *(const GatherAttrs *)call->attrs};
    const GatherGeometry *g = &args.geometry;
    if (!planner_check(planner, gather_geometry(call, &args.geometry)))
        return true;
    const View table = planner_view_dense(planner, call->node->inputs[0]);
    const View indices = planner_view_dense(planner, call->node->inputs[1]);
    const View output = planner_new_dense(planner, call->out[0].type, &call->out[0].shape);
    args.table = planner_use(planner, &table);
    args.indices = planner_use(planner, &indices);
    args.output = planner_use(planner, &output);
    args.table_type = table.type;
    args.index_type = indices.type;
    args.output_type = output.type;
    args.picks_per_task =
        clamp_i64(GATHER_TASK_ELEMENTS / g->inner, 1, min_i64(g->picks, MOST_PICKS));
    // Slabs of a table in packed bits need not start at whole bytes.
    args.slabs_per_task = type_bits(table.type) % 8
                              ? 1
                              : ceil_div(GATHER_TASK_ELEMENTS, args.picks_per_task * g->inner);
    args.pick_parts = ceil_div(g->picks, args.picks_per_task);
    args.slab_parts = ceil_div(g->outer, args.slabs_per_task);
    const Step step = {.run = run_gather,
                       .task_count = g->batch * args.slab_parts * args.pick_parts,
                       .kernel = "gather"};
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering gather_lowerings[] = {
    {"Gather", ANY_TYPE, lower_gather},
    {0},
};
