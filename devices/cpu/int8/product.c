// Choosing the kernel for a product of codes.
#include "devices/cpu/int8/product_step.h"

#include <math.h>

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
    const int64_t run = product_run(product);
    const int64_t runs = shape_count(&codes.shape) / run;
    args->is_narrow = product->columns == 1 && args->stages.count > 0 &&
                      2 * runs * ceil_div(run, QUAD * kernels->lanes) + NARROW_OVERHEAD <
                          runs * ceil_div(run, QUAD);
    const WeightShape shape = {args->is_narrow ? WEIGHTS_NARROW : WEIGHTS_BY_COLUMN,
                               {loops_of(&product->batch, GEMM_B), loops_of(&depth, GEMM_B),
                                product->columns, product->b_column_step},
                               run,
                               product->columns};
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

// A vector of factors, `times` times over.
static const float *repeated(Planner *planner, const float *factors, int64_t count, int64_t times) {
    float *all = factors ? planner_alloc(planner, count * times, sizeof *all) : NULL;
    for (int64_t i = 0; all && i < count * times; i++)
        all[i] = factors[i % count];
    return all;
}

// Few channels would leave most of a vector idle, so adjacent pixels are taken as one with more.
static void fold_pixels(Planner *planner, ProductArgs *args) {
    Loops *rows = &args->rows;
    const int last = rows->shape.rank - 1;
    const int64_t channels = args->columns;
    int64_t pixels = last < 0 ? 1 : args->panel_width / channels;
    while (pixels > 1 && rows->shape.dims[last] % pixels != 0)
        pixels--;
    if (pixels < 2 || rows->operands[GEMM_A].step[last] != channels ||
        rows->operands[GEMM_C].step[last] != channels ||
        rows->operands[GEMM_RESIDUAL].step[last] != channels)
        return;
    args->columns *= pixels;
    rows->shape.dims[last] /= pixels;
    for (int operand = 0; operand < GEMM_OPERANDS; operand++)
        rows->operands[operand].step[last] *= pixels;
    for (Stage *stage = args->stages.list; stage < args->stages.list + args->stages.count;
         stage++) {
        Rescaling *how = &stage->rescaling;
        stage->slopes = repeated(planner, stage->slopes, channels, pixels);
        if (how->repeats)
            continue;
        how->scale = repeated(planner, how->scale, channels, pixels);
        how->shift = repeated(planner, how->shift, channels, pixels);
        how->y_scale = repeated(planner, how->y_scale, channels, pixels);
    }
}

static CodeWeights choose_window(Planner *planner, const Product *product, CodeWork work,
                                 ProductArgs *args) {
    const Int8Kernels *kernels = args->cpu->int8;
    Loops depth = product->depth;
    const int64_t channels = shape_count(&product->batch.shape);
    args->keeps_channels = true;
    args->columns = channels;
    args->panel_width = QUAD * kernels->lanes;
    args->depth = shape_count(&depth.shape);
    fold_pixels(planner, args);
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
        can_slide ? 3 : taps,
        channels};
    const CodeWeights weights = pack_code_weights(planner, product->to.product, &shape);
    const Loops codes = loops_of(&depth, GEMM_A);
    args->taps = QUAD;
    args->depth = taps / shape.run * ceil_div(shape.run, QUAD);
    args->a_columns = tap_columns(planner, &codes, shape.run, args->depth);
    args->kernel = can_slide && weights.deepest == args->depth ? kernels->sliding_depthwise
                                                               : kernels->depthwise;
    return weights;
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
    if (planner->status != OVR_OK)
        return;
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
    const bool joins = cut_code_product(planner, product, weights.bytes, &args);
    const Step step = {
        .run = run_code_product,
        .task_count = tiling_task_count(&args.tiling),
        .joins_previous = joins,
        .scratch_bytes = sizeof(StageScratch) + weights.deepest * args.taps * sizeof(int32_t),
        .kernel = kernel_name(work, &args),
        .flops = 2.0 * (double)(shape_count(&product->rows.shape) * channels) * (double)depth,
        .last_node = product->to.last};
    planner_add_step(planner, step, &args, sizeof args);
}
