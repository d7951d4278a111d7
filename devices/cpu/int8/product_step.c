#include "devices/cpu/int8/product_step.h"

typedef struct {
    int64_t a[MOST_BLOCK_ROWS], c[MOST_BLOCK_ROWS], residual[MOST_BLOCK_ROWS];
} RowOffsets;

static const int32_t *split_columns(const ProductArgs *args, const CodePanel *panel,
                                    int32_t *columns) {
    for (int64_t k = 0; k < panel->depth; k++)
        for (int tap = 0; tap < args->taps; tap++)
            columns[k * args->taps + tap] = args->a_columns[panel->origins[k] * args->taps + tap];
    return columns;
}

// Rows that only ever step forward, by their length or more.
static bool lie_end_to_end(const ItemRows *rows, Extent extent) {
    return !rows->data ||
           rows->offsets[extent.rows - 1] - rows->offsets[0] == (extent.rows - 1) * extent.columns;
}

// A few rows at a time, so that the sums stay in the nearest cache for the stages.
static void multiply_in_stages(const ProductArgs *args, CodeBlock block, StageBlock stages,
                               StageScratch *scratch) {
    GemmBlock *product = &block.product;
    const int64_t rows = product->rows;
    const int64_t tile_rows = args->cpu->int8->tile_rows;
    const int64_t parts = ceil_div(rows, stage_rows(product->columns) / tile_rows * tile_rows);
    const int64_t most_rows = min_i64(round_up(ceil_div(rows, parts), tile_rows), rows);
    stages.from = scratch_rows(scratch, args->kernel_stages ? ITEM_CODE : ITEM_SUM);
    gemm_even_rows(scratch->rows, most_rows, product->columns);
    product->c = stages.from.data;
    product->c_rows = scratch->rows;
    product->c_is_cold = false;
    product->upcoming_bytes /= parts;
    for (int64_t left = rows; left > 0; left -= product->rows) {
        product->rows = min_i64(left, most_rows);
        args->kernel(&block);
        stages.extent = (Extent){product->rows, product->columns};
        if (args->may_join_rows && lie_end_to_end(&stages.to, stages.extent) &&
            lie_end_to_end(&stages.residual, stages.extent))
            stages.extent = (Extent){1, product->rows * product->columns};
        stages_run(args->cpu, &args->stages, args->kernel_stages, &stages, scratch);
        product->a_rows += product->rows;
        if (product->upcoming)
            product->upcoming += product->upcoming_bytes;
        stages.to.offsets += product->rows;
        stages.residual.offsets += product->rows;
    }
}

static void multiply_panel(const ProductArgs *args, const StepContext *context,
                           const TaskTile *tile, const RowOffsets *rows, const int64_t *start,
                           int64_t panel_index) {
    StageScratch *scratch = context->scratch;
    const int64_t column = panel_index * args->panel_width;
    const ItemLine to =
        items_at(context, args->output, args->output_type, start[GEMM_C] + column, 0);
    const ItemLine residual =
        items_at(context, args->residual, args->residual_type, start[GEMM_RESIDUAL] + column, 0);
    const StageBlock stages = {.to = {to.data, rows->c, to.type},
                               .residual = {residual.data, rows->residual, residual.type},
                               .column = start[GEMM_EPILOGUE] + column,
                               .repeats = args->columns == 1};
    const Rescaling first = args->kernel_stages
                                ? rescaling_at(&args->stages.list[0].rescaling, stages.column)
                                : (Rescaling){0};
    CodeBlock block = {{.rows = tile->rows.end - tile->rows.begin,
                        .depth = args->depth,
                        .columns = (int)min_i64(args->panel_width, args->columns - column),
                        .a = items_at(context, args->a, ITEM_CODE,
                                      start[GEMM_A] + (args->keeps_channels ? column : 0), 0)
                                 .data,
                        .a_rows = rows->a,
                        .a_columns = args->a_columns,
                        .c = stages.to.data,
                        .c_rows = rows->c,
                        .c_is_cold = true},
                       .rescaling = args->kernel_stages ? &first : NULL};
    if (args->panels) {
        const CodePanel *panel = &args->panels[tile->matrix * args->tiling.panels + panel_index];
        block.starts = panel->starts;
        block.product.b.data = panel->rows;
        block.product.depth = panel->depth;
        if (panel->origins)
            block.product.a_columns = split_columns(args, panel, (int32_t *)(scratch + 1));
        fetch_after(tiling_fetching(&args->tiling, tile), panel->bytes, &block.product);
    }
    if (args->kernel_stages == args->stages.count)
        args->kernel(&block);
    else
        multiply_in_stages(args, block, stages, scratch);
}

void run_code_product(const void *step_args, const StepContext *context, int64_t task) {
    const ProductArgs *args = step_args;
    const TaskTile tile = tiling_task(&args->tiling, task);
    const int64_t count = tile.rows.end - tile.rows.begin;
    int64_t start[MOST_OPERANDS];
    RowOffsets rows;
    loops_offsets(&args->batch, tile.matrix, start);
    loops_list(&args->rows, GEMM_A, tile.rows.begin, count, rows.a);
    loops_list(&args->rows, GEMM_C, tile.rows.begin, count, rows.c);
    if (args->residual.buffer)
        loops_list(&args->rows, GEMM_RESIDUAL, tile.rows.begin, count, rows.residual);
    for (int64_t panel = tile.panels.begin; panel < tile.panels.end; panel++)
        multiply_panel(args, context, &tile, &rows, start, panel);
}
