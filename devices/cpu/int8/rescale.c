// A Rescale that no product has taken along.
#include "devices/cpu/int8/resize.h"
#include "devices/cpu/layout/loops.h"
#include "devices/cpu/layout/patches.h"
#include "ops/codes.h"

enum { TO, FROM, RESIDUAL, FACTORS, OPERANDS };
enum { TASK_ITEMS = 16 << 10 };

typedef struct {
    const Cpu *cpu;
    Stages stages;
    Ref operands[FACTORS];
    ItemType types[FACTORS];
    Blocks blocks;
    int64_t task_count;
} RescaleArgs;

static void rescale_block(const RescaleArgs *args, const StepContext *context, int64_t index) {
    const int64_t *steps = args->blocks.row_steps;
    int64_t offsets[MOST_OPERANDS];
    const Extent extent = blocks_at(&args->blocks, index, offsets);
    const int64_t rows = steps[FACTORS] ? 1 : extent.rows; // that share their factors
    for (int64_t row = 0; row < extent.rows; row += rows) {
        ItemLine items[FACTORS];
        for (int i = 0; i < FACTORS; i++)
            items[i] = items_at(context, args->operands[i], args->types[i],
                                offsets[i] + row * steps[i], steps[i]);
        const StageLine line = {items[TO],
                                items[FROM],
                                items[RESIDUAL],
                                {rows, extent.columns},
                                offsets[FACTORS] + row * steps[FACTORS],
                                args->blocks.column_steps[FACTORS] == 0};
        stages_run_line(args->cpu, &args->stages, &line, context->scratch);
    }
}

static void run_rescale(const void *step_args, const StepContext *context, int64_t task) {
    const RescaleArgs *args = step_args;
    const Span span = even_part(args->blocks.count, args->task_count, task);
    for (int64_t block = span.begin; block < span.end; block++)
        rescale_block(args, context, block);
}

// Floats are quicker to transpose than codes, so they are first put as a product wants them. The
// few planes of a picture it reads as they are.
static AxisOrder choose_order(const View *input, const Value *output) {
    const int rank = input->shape.rank;
    for (const Use *use = output->uses; use; use = use->next) {
        if (node_is(use->node, "IntegerMatMul"))
            return order_with_innermost(order_of(input), 1U << (rank - 1));
        if (node_is(use->node, "IntegerConvolution") &&
            input->shape.dims[AXIS_CHANNEL] > MOST_PLANAR_CHANNELS)
            return order_channels_last(rank);
    }
    // An axis of one item says nothing of where the items are adjacent.
    unsigned longer = 0;
    for (int axis = 0; axis < rank; axis++)
        longer |= (unsigned)(input->shape.dims[axis] > 1) << axis;
    return order_with_innermost(order_of(input), longer);
}

static View fit(Planner *planner, const View *view, const Shape *shape, const AxisOrder *order) {
    const View whole = view_broadcast(view, shape);
    return order->rank == 0 || view_is_contiguous(&whole, order->axes[order->rank - 1])
               ? whole
               : copy_in_order(planner, &whole, view->type, order);
}

static Blocks cut_blocks(const View *views, const AxisOrder *order, int factor_axis) {
    Loops loops = {.operand_count = OPERANDS};
    for (int i = 0; i < order->rank; i++) {
        const int axis = order->axes[i];
        loops_add(&loops, views[TO].shape.dims[axis],
                  (int64_t[]){views[TO].strides.step[axis], views[FROM].strides.step[axis],
                              views[RESIDUAL].strides.step[axis], axis == factor_axis});
    }
    loops_coalesce(&loops);
    const int last = loops.shape.rank - 1;
    bool has_rows = true;
    for (int i = 0; i < FACTORS; i++)
        has_rows = has_rows && (!views[i].buffer || loops.operands[i].step[last] == 1);
    if (!has_rows && loops.shape.dims[last] > 1) { // the order's last axis has one item
        loops.shape.dims[loops.shape.rank++] = 1;
        for (int i = 0; i < OPERANDS; i++)
            loops.operands[i].step[last + 1] = 0;
    }
    return blocks_cut(loops, STAGE_ITEMS, STAGE_ITEMS, 1);
}

static bool lower_rescale(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const Shape *shape = &call->out[0].shape;
    const int axis = tensor_count(&call->in[RESCALE_SCALE]) > 1
                         ? ((const RescaleAttrs *)call->attrs)->axis
                         : (int)min_i64(AXIS_CHANNEL, shape->rank - 1);
    const FoundStages found = stages_find(planner, node, axis);
    if (found.stages.count == 0 || shape->rank == MAX_RANK)
        return false;
    if (feeds_resize(planner, node) && axis == AXIS_CHANNEL && lower_code_resize(planner, &found))
        return true;
    View views[FACTORS] = {[FROM] = input_items(planner, node->inputs[RESCALE_X])};
    views[FROM] = view_broadcast(&views[FROM], shape);
    const AxisOrder order = choose_order(&views[FROM], found.last->outputs);
    views[FROM] = fit(planner, &views[FROM], shape, &order);
    if (found.residual) {
        views[RESIDUAL] = input_items(planner, found.residual);
        views[RESIDUAL] = fit(planner, &views[RESIDUAL], shape, &order);
    }
    views[TO] = output_in_order(planner, found.last->outputs, &order);
    RescaleArgs args = {cpu_of(planner), found.stages,
                        .blocks =
                            cut_blocks(views, &order, stages_vary(&found.stages, 0) ? axis : -1)};
    args.task_count =
        tasks_over(planner, &views[FROM], shape_count(shape) / TASK_ITEMS, args.blocks.count);
    for (int i = 0; i < FACTORS; i++) {
        args.operands[i] = planner_use(planner, &views[i]);
        args.types[i] = item_type_of(views[i].type);
    }
    const Step step = {.run = run_rescale,
                       .task_count = args.task_count,
                       .scratch_bytes = sizeof(StageScratch),
                       .kernel = "rescale",
                       .flops = 2.0 * (double)shape_count(shape) * found.stages.count,
                       .last_node = found.last};
    planner_add_step(planner, step, &args, sizeof args);
    fusion_finish(planner,
                  &(Destination){.output = views[TO], .product = node, .last = found.last});
    return true;
}

const Lowering rescale_lowerings[] = {
    {"Rescale", CODES, lower_rescale},
    {0},
};
