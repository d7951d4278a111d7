#include "devices/cpu/product/gemm.h"

#include "devices/cpu/product/factor.h"
#include "devices/cpu/product/tiling.h"

typedef struct {
    Factor factor;
    const Prepacked *gated; // B, if it is so
    Ref a;
    StepOutput to;
    Loops batch, rows;
    Tiling tiling;
} GemmArgs;

// A gated product's sums, before they are halved. They come first in the scratch memory.
static int64_t gated_floats(const GemmArgs *args) {
    return args->gated ? MOST_BLOCK_ROWS * args->factor.panel_width : 0;
}

// The rows of C must be evenly spaced. It gets half a panel of columns for each panel.
static void multiply_gated(const GemmArgs *args, Pass *pass, Span columns) {
    const int width = args->factor.panel_width;
    const int64_t first_row = pass->block.c_rows[0];
    float *sums = pass->context->scratch;
    int64_t sum_rows[MOST_BLOCK_ROWS];
    gemm_even_rows(sum_rows, pass->block.rows, width);
    pass->block.c_rows = sum_rows;
    pass->block.c_is_cold = false;
    for (int64_t column = columns.begin; column < columns.end; column += width) {
        Epilogue epilogue;
        float *output =
            output_at(&args->to, pass->context, first_row + column / 2, column, &epilogue);
        pass_multiply(pass, (Columns){column, column + width, sums, &epilogue});
        apply_gate(args->factor.kernels, args->gated, (Target){output, args->factor.columns / 2},
                   sums, pass->block.rows);
    }
    pass->block.c_rows = NULL;
}

static void run_gemm(const void *step_args, const StepContext *context, int64_t task) {
    const GemmArgs *args = step_args;
    const Factor *factor = &args->factor;
    const TaskTile tile = tiling_task(&args->tiling, task);
    int64_t start[MOST_OPERANDS];
    int64_t a_rows[MOST_BLOCK_ROWS];
    int64_t c_rows[MOST_BLOCK_ROWS];
    loops_offsets(&args->batch, tile.matrix, start);
    Pass pass = {factor,
                 context,
                 tile.matrix,
                 {.rows = tile.rows.end - tile.rows.begin,
                  .a = (const float *)step_address(context, args->a) + start[GEMM_A],
                  .a_rows = a_rows,
                  .c_rows = c_rows,
                  .c_is_cold = true},
                 tiling_fetching(&args->tiling, &tile),
                 (float *)context->scratch + gated_floats(args)};
    loops_list(&args->rows, GEMM_A, tile.rows.begin, pass.block.rows, a_rows);
    loops_list(&args->rows, GEMM_C, tile.rows.begin, pass.block.rows, c_rows);
    const Span columns = {tile.panels.begin * factor->panel_width,
                          min_i64(tile.panels.end * factor->panel_width, factor->columns)};
    if (args->gated) {
        multiply_gated(args, &pass, columns);
        return;
    }
    Epilogue epilogue;
    float *c = output_at(&args->to, context, start[GEMM_C] + columns.begin,
                         start[GEMM_EPILOGUE] + columns.begin, &epilogue);
    pass_multiply(&pass, (Columns){columns.begin, columns.end, c, &epilogue});
}

static Tiling cut_into_tasks(const GemmArgs *args, int threads) {
    enum { TILES_FOR_PANEL_COST = 4, FEWEST_TILES = 8 };
    const Factor *factor = &args->factor;
    const ProductSize size = {
        .matrices = shape_count(&args->batch.shape),
        .rows = shape_count(&args->rows.shape),
        .depth = factor->depth,
        .columns = panel_row_size(factor->kernels, factor->columns),
        .row_bytes = (factor->depth + factor->columns) * (int64_t)sizeof(float),
        .b_bytes = factor_bytes(factor, factor->columns),
        .panel_width = factor->panel_width,
        .tile_rows = factor->kernels->tile_rows,
        .fewest_tiles = (int)max_i64(TILES_FOR_PANEL_COST * factor->panel_cost, FEWEST_TILES)};
    return factor->form->copies_rows ? tiling_cut_coarsely(&size, factor->panel_cost, threads)
                                     : tiling_cut(&size, threads);
}

void product_emit(Planner *planner, const Product *product) {
    const Prepacked *prepacked = product->prepacked;
    GemmArgs args = {factor_of(planner, product),
                     prepacked && prepacked->is_gated ? prepacked : NULL};
    const Factor *factor = &args.factor;
    args.a = planner_use(planner, &product->a);
    args.to = destination_use(planner, &product->to);
    args.batch = product->batch;
    args.batch.operand_count = GEMM_OPERANDS;
    args.rows = product->rows;
    args.rows.operand_count = GEMM_C + 1;
    loops_coalesce(&args.batch);
    loops_coalesce(&args.rows);
    args.tiling = cut_into_tasks(&args, planner->threads);
    if (factor->depth_blocks == 1)
        destination_reuse_residual(planner, &product->to, args.a);
    const Tiling *tiling = &args.tiling;
    const int64_t room = factor_room(factor, ceil_div(tiling->rows, tiling->row_blocks));
    const Step step = {.run = run_gemm,
                       .task_count = tiling_task_count(tiling),
                       .scratch_bytes = (gated_floats(&args) + room) * sizeof(float),
                       .kernel = factor->form->name ? factor->form->name : product->kernel,
                       .flops = 2.0 * (double)(tiling->matrices * tiling->rows) *
                                (double)(factor->depth * factor->columns),
                       .last_node = product->to.last};
    planner_add_step(planner, step, &args, sizeof args);
}
