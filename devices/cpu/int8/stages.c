#include "devices/cpu/int8/stages.h"

#include "devices/cpu/product/gemm.h"

#include <math.h>

ItemType item_type_of(ElementType type) {
    return type == OVR_U8 ? ITEM_CODE : type == OVR_I32 ? ITEM_SUM : ITEM_FLOAT;
}

Stage idle_stage(void) {
    static const float FACTORS[] = {1, -0.0F};
    return (Stage){.rescaling = {&FACTORS[0], &FACTORS[1], NULL, true, -INFINITY, INFINITY},
                   .type = ITEM_FLOAT};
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
