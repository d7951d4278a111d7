// Tasks take whole rows where they can, so that the next product may join them with no barrier.
#include "devices/cpu/int8/padding.h"
#include "devices/cpu/int8/product_step.h"

enum { LONGEST_JOIN = 8, LARGEST_JOINED_WEIGHTS = 320 << 10 };

// Whether no row of the reader's operand meets another row of the writer's output. Each reads
// `reach` adjacent items, or -1 if it reads more than its own pixel.
static bool stays_on_rows(const ProductArgs *writer, const ProductArgs *reader, int operand,
                          int64_t reach) {
    const Ref read = operand == GEMM_A ? reader->a : reader->residual;
    if (read.buffer != writer->output.buffer)
        return true;
    const Loops rows = loops_of(&writer->rows, GEMM_C);
    const Loops own = loops_of(&reader->rows, operand);
    const int64_t skipped =
        (read.offset - writer->output.offset) / (writer->output_type == ITEM_CODE ? 1 : 4);
    bool stays = reach >= 0 && shape_equal(&rows.shape, &own.shape);
    for (int axis = 0; stays && axis < rows.shape.rank; axis++) {
        const int64_t step = rows.operands[0].step[axis];
        stays = own.operands[0].step[axis] == step && skipped + reach <= step &&
                writer->columns - skipped <= step;
    }
    return stays;
}

// The tiling of the last steps, if each of their tasks could go straight on to this product's rows.
static const Tiling *joinable_tiling(const Plan *plan, const ProductArgs *args, int64_t reach) {
    for (int i = plan->step_count - 1; i >= 0 && i >= plan->step_count - LONGEST_JOIN; i--) {
        const Step *step = &plan->steps[i];
        const ProductArgs *writer = step->args;
        int filled;
        if (step_fills_margins(step, &filled) && filled != args->a.buffer)
            continue;
        if (step->run != run_code_product || writer->tiling.rows != args->tiling.rows ||
            step->task_count != writer->tiling.row_blocks ||
            !stays_on_rows(writer, args, GEMM_A, reach) ||
            !stays_on_rows(writer, args, GEMM_RESIDUAL, args->columns))
            break;
        if (!step->joins_previous)
            return &writer->tiling;
    }
    return NULL;
}

bool cut_code_product(const Planner *planner, const Product *product, int64_t b_bytes,
                      ProductArgs *args) {
    enum { INTERLEAVING_COST = 3 };
    const Int8Kernels *kernels = args->cpu->int8;
    const Loops codes = loops_of(&product->depth, GEMM_A);
    const bool is_pointwise = !args->keeps_channels && codes.shape.rank == 1 &&
                              (codes.operands[0].step[0] == 1 || codes.shape.dims[0] == 1);
    const ProductSize size = {
        .matrices = shape_count(&args->batch.shape),
        .rows = shape_count(&args->rows.shape),
        .depth = args->keeps_channels ? INTERLEAVING_COST * args->depth : args->depth,
        .columns = args->is_narrow ? 1 : round_up(args->columns, kernels->lanes),
        .row_bytes = (args->keeps_channels ? args->columns : QUAD * args->depth) + args->columns,
        .b_bytes = b_bytes,
        .panel_width = (int)args->panel_width,
        .tile_rows = kernels->tile_rows,
        .fewest_tiles = 8};
    Tiling *tiling = &args->tiling;
    *tiling = tiling_cut(&size, planner->threads);
    if (size.matrices > 1 || (!tiling->rows_are_outer && b_bytes > LARGEST_JOINED_WEIGHTS))
        return false;
    const Tiling *last =
        joinable_tiling(planner->plan, args, is_pointwise ? codes.shape.dims[0] : -1);
    const int64_t blocks =
        last ? last->row_blocks
             : balanced_parts(max_i64(size.rows / (3 * kernels->tile_rows), tiling->row_blocks),
                              tiling->row_blocks, 1, planner->threads);
    if (blocks < min_i64(planner->threads, tiling_task_count(tiling)))
        return false;
    tiling->row_blocks = blocks;
    tiling->panel_groups = 1;
    tiling->rows_are_outer = true;
    tiling->prefetches = blocks <= 2 * planner->threads || tiling->prefetches;
    return last != NULL;
}
