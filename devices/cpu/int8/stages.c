#include "devices/cpu/int8/stages.h"

#include "devices/cpu/int8/resize.h"
#include "devices/cpu/product/gemm.h"
#include "ops/codes.h"

#include <math.h>

ItemType item_type_of(ElementType type) {
    return type == OVR_U8 ? ITEM_CODE : type == OVR_I32 ? ITEM_SUM : ITEM_FLOAT;
}

View input_items(Planner *planner, const Value *value) {
    const View view = planner_view(planner, value);
    return view.type == OVR_U8 ? view : input_floats(planner, value);
}

View input_items_in(Planner *planner, const Value *value, const AxisOrder *order) {
    const View view = input_items(planner, value);
    if (order->rank == 0 || view_is_contiguous(&view, order->axes[order->rank - 1]))
        return view;
    const Strides strides = order_strides(order, &view.shape);
    return view.type == OVR_U8 ? planner_view_as(planner, value, OVR_U8, &strides)
                               : input_in_order(planner, value, order);
}

static const Tensor *tensor_of(const Planner *planner, const Value *value) {
    return &planner_placement(planner, value)->tensor;
}

static bool take_rescale(Planner *planner, FoundStages *found, const Node *node, int axis,
                         Stage *stage) {
    const RescaleAttrs *attrs = node->attrs;
    const Tensor *output = tensor_of(planner, node->outputs);
    const Value *y = node->input_count > RESCALE_Y ? node->inputs[RESCALE_Y] : NULL;
    Rescaling how = {known_floats(planner, node->inputs[RESCALE_SCALE]),
                     known_floats(planner, node->inputs[RESCALE_SHIFT]),
                     y ? known_floats(planner, node->inputs[RESCALE_Y_SCALE]) : NULL,
                     tensor_count(tensor_of(planner, node->inputs[RESCALE_SCALE])) == 1,
                     attrs->low,
                     attrs->high};
    if (!how.scale || !how.shift || (!how.repeats && attrs->axis != axis) ||
        (y && (found->residual || !how.y_scale || !planner_is_ready(planner, y))))
        return false;
    // Only a step of its own can broadcast.
    if (node != found->first && y &&
        (!shape_equal(&tensor_of(planner, y)->shape, &output->shape) ||
         !shape_equal(&tensor_of(planner, node->inputs[RESCALE_X])->shape, &output->shape)))
        return false;
    found->residual = y ? y : found->residual;
    stage->rescaling = how;
    stage->type = item_type_of(output->type);
    return true;
}

static const Node *next_node(const Planner *planner, const Node *node) {
    const Node *next = value_sole_consumer(node->outputs);
    return next && planner_is_pending(planner, next) && next->inputs[0] == node->outputs ? next
                                                                                         : NULL;
}

Stage idle_stage(void) {
    static const float FACTORS[] = {1, -0.0F};
    return (Stage){.rescaling = {&FACTORS[0], &FACTORS[1], NULL, true, -INFINITY, INFINITY},
                   .type = ITEM_FLOAT};
}

// Starting at `node`.
static bool take_stage(Planner *planner, FoundStages *found, const Node *node, int axis) {
    Stage stage = idle_stage();
    Epilogue epilogue = {0};
    const int count = found->stages.count;
    const Node *last = NULL;
    if (count > 0 && axis >= 0 && found->stages.list[count - 1].type == ITEM_FLOAT &&
        epilogue_take_activation(planner, node, axis, &epilogue)) {
        stage.activation = epilogue.activation;
        stage.slopes = epilogue.slopes;
        last = node;
        node = next_node(planner, node);
    }
    if (node && node_is(node, "Rescale") &&
        (node == found->first || !feeds_resize(planner, node)) &&
        take_rescale(planner, found, node, axis, &stage))
        last = node;
    if (!last)
        return false;
    found->stages.list[found->stages.count++] = stage;
    found->last = last;
    return true;
}

FoundStages stages_find(Planner *planner, const Node *node, int axis) {
    FoundStages found = {.first = node, .last = node};
    const Node *next = node_is(node, "Rescale") ? node : next_node(planner, node);
    while (next && found.stages.count < MOST_STAGES && take_stage(planner, &found, next, axis))
        next = next_node(planner, found.last);
    return found;
}

Destination stages_destination(Planner *planner, const FoundStages *found, const AxisOrder *order) {
    Destination to = {.product = found->first, .last = found->last};
    if (found->residual)
        to.residual = input_items_in(planner, found->residual, order);
    to.output = output_in_order(planner, found->last->outputs, order);
    return to;
}

bool stages_vary(const Stages *stages, int first) {
    for (int i = first; i < stages->count; i++)
        if (!stages->list[i].rescaling.repeats || stages->list[i].slopes)
            return true;
    return false;
}

Rescaling rescaling_at(const Rescaling *whole, int64_t column) {
    Rescaling part = *whole;
    if (!part.repeats) {
        part.scale += column;
        part.shift += column;
        part.y_scale = part.y_scale ? part.y_scale + column : NULL;
    }
    return part;
}

static void activate(const Kernels *kernels, const Stage *stage, const StageBlock *block,
                     float *floats) {
    const Extent extent = block->extent;
    if (stage->slopes)
        kernels->binary(BINARY_PRELU, (Target){floats, extent.columns},
                        (Source){floats, extent.columns},
                        (Source){stage->slopes + block->column, 0, block->repeats}, extent);
    else if (stage->activation.kind != ACTIVATION_NONE)
        kernels->activate(&stage->activation, (Target){floats}, (Source){floats},
                          (Extent){1, extent.rows * extent.columns});
}

void stages_run(const Cpu *cpu, const Stages *stages, int first, const StageBlock *block,
                StageScratch *scratch) {
    ItemRows from = block->from;
    for (int i = first; i < stages->count; i++) {
        const Stage *stage = &stages->list[i];
        const ItemRows to = i == stages->count - 1 ? block->to : scratch_rows(scratch, stage->type);
        Rescaling how = rescaling_at(&stage->rescaling, block->column);
        how.repeats |= block->repeats;
        activate(cpu->kernels, stage, block, scratch->floats);
        cpu->int8->rescale(&how, &to, &from, how.y_scale ? &block->residual : &(ItemRows){0},
                           block->extent);
        from = to;
    }
}

// Short rows fill vectors better if they can be taken as one.
static bool is_one_run(const Stages *stages, const StageLine *line) {
    const int64_t columns = line->extent.columns;
    return line->to.step == columns && line->from.step == columns &&
           (!line->residual.data || line->residual.step == columns) &&
           (line->repeats || !stages_vary(stages, 0));
}

void stages_run_line(const Cpu *cpu, const Stages *stages, const StageLine *line,
                     StageScratch *scratch) {
    const Extent extent = line->extent;
    const bool joins_rows = is_one_run(stages, line);
    const int64_t most_rows =
        joins_rows ? STAGE_ITEMS / extent.columns : stage_rows(extent.columns);
    const int64_t listed = joins_rows ? 1 : min_i64(most_rows, extent.rows);
    const ItemLine operands[] = {line->to, line->from, line->residual};
    int64_t offsets[COUNT_OF(operands)][COUNT_OF(scratch->rows)];
    for (int i = 0; i < COUNT_OF(operands); i++)
        gemm_even_rows(offsets[i], listed, operands[i].step);
    gemm_even_rows(scratch->rows, listed, extent.columns);
    for (int64_t row = 0; row < extent.rows; row += most_rows) {
        ItemRows rows[COUNT_OF(operands)];
        for (int i = 0; i < COUNT_OF(operands); i++)
            rows[i] = (ItemRows){items_from(operands[i], row * operands[i].step).data, offsets[i],
                                 operands[i].type};
        const int64_t count = min_i64(most_rows, extent.rows - row);
        const Extent part =
            joins_rows ? (Extent){1, count * extent.columns} : (Extent){count, extent.columns};
        stages_run(cpu, stages, 0,
                   &(StageBlock){rows[0], rows[1], rows[2], part, line->column, line->repeats},
                   scratch);
    }
}
