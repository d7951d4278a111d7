#include "devices/cpu/int8/product.h"

#include "devices/cpu/int8/margins.h"
#include "devices/cpu/int8/weights.h"
#include "devices/cpu/tiling.h"

#include <math.h>

enum { LONGEST_JOIN = 8, LARGEST_JOINED_WEIGHTS = 320 << 10 };

typedef struct {
    const Cpu *cpu;
    CodeKernel *kernel;
    Ref a, output, residual;
    ItemType output_type, residual_type;
    const int32_t *a_columns;
    int64_t depth;
    int taps; // entries of a_columns for each k
    const CodePanel *panels;
    int64_t columns, panel_width;
    bool keeps_channels; // each column reads its own channel of A
    bool is_narrow;
    bool may_join_rows; // for the stages, where they lie end to end
    Stages stages;
    int kernel_stages; // 1 if the kernel applies the first itself
    Loops batch, rows;
    Tiling tiling;
} ProductArgs;

// ---- Running ----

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
        tiling_prefetch(&args->tiling, tile, panel->bytes, &block.product);
    }
    if (args->kernel_stages == args->stages.count)
        args->kernel(&block);
    else
        multiply_in_stages(args, block, stages, scratch);
}

static void run_product(const void *step_args, const StepContext *context, int64_t task) {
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

// ---- Choosing the kernel ----

// Whether every sum of the product, rescaled, is a number that i32 can hold.
static bool stays_in_range(const Rescaling *how, int64_t depth, int64_t channels) {
    const float largest_sum = (float)depth * UINT8_MAX * UINT8_MAX;
    for (int64_t i = 0; i < (how->repeats ? 1 : channels); i++)
        if (!(fabsf(how->scale[i]) * largest_sum + fabsf(how->shift[i]) < 0x1p30F))
            return false;
    return true;
}

// Each entry serves `width` adjacent codes of a run.
static const int32_t *run_columns(Planner *planner, Loops codes, int64_t run, int64_t width) {
    const int last = codes.shape.rank - 1;
    if (run > 1) {
        codes.shape.dims[last] = ceil_div(run, width);
        codes.operands[0].step[last] = width;
    }
    return gemm_columns(planner, codes);
}

static CodeWeights choose_gemm(Planner *planner, const Product *product, ProductArgs *args) {
    enum { NARROW_OVERHEAD = 3 };
    const Int8Kernels *kernels = args->cpu->int8;
    const Loops depth = product_depth_by_runs(product);
    const Loops codes = loops_of(&depth, GEMM_A);
    const int last = codes.shape.rank - 1;
    const int64_t run = codes.operands[0].step[last] == 1 ? codes.shape.dims[last] : 1;
    const int64_t runs = shape_count(&codes.shape) / run;
    args->is_narrow = product->columns == 1 && args->stages.count > 0 &&
                      2 * runs * ceil_div(run, QUAD * kernels->lanes) + NARROW_OVERHEAD <
                          runs * ceil_div(run, QUAD);
    const WeightShape shape = {args->is_narrow ? WEIGHTS_NARROW : WEIGHTS_BY_COLUMN,
                               {loops_of(&product->batch, GEMM_B), loops_of(&depth, GEMM_B),
                                product->columns, product->b_column_step},
                               run};
    const Extent row = weight_row_extent(kernels, shape.order);
    args->kernel = args->is_narrow ? kernels->narrow_gemm : kernels->gemm;
    args->a_columns = run_columns(planner, codes, run, row.rows);
    args->depth = runs * ceil_div(run, row.rows);
    args->columns = product->columns;
    args->panel_width = row.columns;
    args->batch = product->batch;
    return pack_code_weights(planner, product->to.product, &shape);
}

// The taps of each run, in fours. A spare place repeats the last tap, and meets a weight of zero.
static const int32_t *tap_columns(Planner *planner, const Loops *taps, int64_t run, int64_t depth) {
    const int32_t *listed = gemm_columns(planner, *taps);
    int32_t *columns = planner_alloc(planner, depth * QUAD, sizeof *columns);
    const int64_t places = round_up(run, QUAD);
    for (int64_t i = 0; listed && columns && i < depth * QUAD; i++)
        columns[i] = listed[i / places * run + min_i64(i % places, run - 1)];
    return columns;
}

static CodeWeights choose_window(Planner *planner, const Product *product, CodeWork work,
                                 ProductArgs *args) {
    const Int8Kernels *kernels = args->cpu->int8;
    Loops depth = product->depth;
    args->keeps_channels = true;
    args->columns = shape_count(&product->batch.shape);
    args->panel_width = QUAD * kernels->lanes;
    args->depth = shape_count(&depth.shape);
    if (work == CODES_MAXIMUM) {
        args->kernel = kernels->maximum;
        args->a_columns = gemm_columns(planner, loops_of(&depth, GEMM_A));
        return (CodeWeights){0};
    }
    const bool can_slide =
        shape_equal(&depth.shape, &SHAPE(3, 3)) && depth.operands[GEMM_A].step[1] != 0;
    if (can_slide)
        loops_swap(&depth, 0, 1);
    const int64_t taps = args->depth;
    const WeightShape shape = {
        WEIGHTS_DEPTHWISE,
        {loops_of(&args->batch, GEMM_B), loops_of(&depth, GEMM_B), args->columns, taps},
        can_slide ? 3 : taps};
    const CodeWeights weights = pack_code_weights(planner, product->to.product, &shape);
    const Loops codes = loops_of(&depth, GEMM_A);
    args->taps = QUAD;
    args->depth = taps / shape.run * ceil_div(shape.run, QUAD);
    args->a_columns = tap_columns(planner, &codes, shape.run, args->depth);
    args->kernel = can_slide && weights.deepest == args->depth ? kernels->sliding_depthwise
                                                               : kernels->depthwise;
    return weights;
}

// ---- Cutting into tasks ----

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
        if (step->run != run_product || writer->tiling.rows != args->tiling.rows ||
            step->task_count != writer->tiling.row_blocks ||
            !stays_on_rows(writer, args, GEMM_A, reach) ||
            !stays_on_rows(writer, args, GEMM_RESIDUAL, args->columns))
            break;
        if (!step->joins_previous)
            return &writer->tiling;
    }
    return NULL;
}

// Tasks take whole rows where they can, so that the next product may join them with no barrier.
static bool cut_into_tasks(const Planner *planner, const Product *product, int64_t b_bytes,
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

// Whether each row of the operand starts after the end of the one before.
static bool rows_advance(const ProductArgs *args, int operand) {
    int64_t reach = args->columns;
    for (int axis = args->rows.shape.rank - 1; axis >= 0; axis--) {
        const int64_t step = args->rows.operands[operand].step[axis];
        if (step < reach)
            return false;
        reach += step * (args->rows.shape.dims[axis] - 1);
    }
    return true;
}

static const char *kernel_name(CodeWork work, const ProductArgs *args) {
    static const char *const NAMES[] = {"int8 gemm", "int8 depthwise", "int8 pool"};
    return args->is_narrow ? "int8 narrow gemm" : NAMES[work];
}

void code_product_emit(Planner *planner, const Product *product, CodeWork work,
                       const Stages *stages) {
    ProductArgs args = {.cpu = cpu_of(planner),
                        .a = planner_use(planner, &product->a),
                        .output = planner_use(planner, &product->to.output),
                        .residual = planner_use(planner, &product->to.residual),
                        .output_type = item_type_of(product->to.output.type),
                        .residual_type = item_type_of(product->to.residual.type),
                        .taps = 1,
                        .stages = *stages,
                        .rows = product->rows};
    const CodeWeights weights = work == CODES_GEMM ? choose_gemm(planner, product, &args)
                                                   : choose_window(planner, product, work, &args);
    const int64_t depth = shape_count(&product->depth.shape);
    const int64_t channels = shape_count(&product->batch.shape) * product->columns;
    const Stage *first = stages->list;
    args.panels = weights.panels;
    args.kernel_stages = stages->count > 0 && first->type == ITEM_CODE && !args.is_narrow &&
                         !first->rescaling.y_scale &&
                         stays_in_range(&first->rescaling, depth, channels);
    args.batch.operand_count = args.rows.operand_count = GEMM_OPERANDS;
    loops_coalesce(&args.batch);
    loops_coalesce(&args.rows);
    args.may_join_rows = (args.columns == 1 || !stages_vary(stages, args.kernel_stages)) &&
                         args.columns < args.panel_width + args.is_narrow &&
                         rows_advance(&args, GEMM_C) &&
                         (!args.residual.buffer || rows_advance(&args, GEMM_RESIDUAL));
    if (planner->status != OVR_OK)
        return;
    const bool joins = cut_into_tasks(planner, product, weights.bytes, &args);
    const Step step = {.run = run_product,
                       .task_count = tiling_task_count(&args.tiling),
                       .joins_previous = joins,
                       .scratch_bytes =
                           sizeof(StageScratch) + weights.deepest * args.taps * sizeof(int32_t),
                       .kernel = kernel_name(work, &args),
                       .flops = 2.0 * (double)(args.tiling.rows * channels) * (double)depth,
                       .last_node = product->to.last};
    planner_add_step(planner, step, &args, sizeof args);
}
