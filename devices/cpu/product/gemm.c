#include "devices/cpu/product/gemm.h"

#include "devices/cpu/product/crossing.h"
#include "devices/cpu/product/pairing.h"
#include "devices/cpu/product/tiling.h"

#include <stdlib.h>

enum { FEWEST_ROWS_TO_WIDEN = 24 };

typedef struct {
    const Kernels *kernels;
    Ref a;
    const int32_t *a_columns;
    StepWeights b;
    const Prepacked *decoded, *gated; // B, if it is either
    Ref row_scales, column_scales;    // if A and B are in pairs
    StepOutput to;
    Loops batch, rows;
    Tiling tiling;
    int64_t depth_blocks;
    bool widens_first;
    int64_t narrow_channels; // if not 0, for the narrow kernel
} GemmArgs;

// A gated product's sums, before they are halved. They come first in the scratch memory.
static int64_t gated_floats(const GemmArgs *args) {
    return args->gated ? MOST_BLOCK_ROWS * args->kernels->panel_width : 0;
}

// The block's panel is for the first of the rows of B; this works down all of them.
static void multiply_panel(const GemmArgs *args, const StepContext *context, GemmBlock block,
                           int64_t row, int64_t column) {
    float *scratch = (float *)context->scratch + gated_floats(args);
    const Kernels *kernels = args->kernels;
    const int64_t row_size = panel_row_size(kernels, block.columns);
    if (args->narrow_channels) {
        block.depth = args->b.depth / args->narrow_channels;
        block.a_columns = args->a_columns;
        kernels->narrow_gemm(&block, args->narrow_channels);
        return;
    }
    const Panel panel = block.b;
    const Epilogue *epilogue = block.epilogue;
    block.upcoming_bytes /= args->depth_blocks;
    for (int64_t i = 0; i < args->depth_blocks; i++) {
        const Span depth = even_part(args->b.depth, args->depth_blocks, i);
        block.depth = depth.end - depth.begin;
        block.a_columns = args->a_columns + depth.begin;
        block.b = panel;
        if (args->decoded)
            block.b = decode_panel(kernels, args->decoded, column, block.columns, depth, scratch);
        else if (depth.begin)
            block.b.data = (const char *)panel.data + panel_bytes(panel, depth.begin * row_size);
        if (args->widens_first && !args->decoded) {
            kernels->widen(scratch, block.b.data, block.depth * row_size);
            block.b = (Panel){scratch, false};
        }
        if (i > 0 && block.upcoming)
            block.upcoming += block.upcoming_bytes;
        block.accumulates = i > 0;
        block.epilogue = i == args->depth_blocks - 1 ? epilogue : NULL;
        if (args->row_scales.buffer)
            kernels->paired_gemm(
                &block, (const float *)step_address(context, args->row_scales) + row,
                (const float *)step_address(context, args->column_scales) + column);
        else
            kernels->gemm(&block);
    }
}

// The rows of C must be evenly spaced.
static void multiply_gated(const GemmArgs *args, const StepContext *context, GemmBlock block,
                           int64_t row, int64_t column) {
    const Target to = {block.c + block.c_rows[0], args->b.columns / 2};
    int64_t sum_rows[MOST_BLOCK_ROWS];
    gemm_even_rows(sum_rows, block.rows, block.columns);
    block.c = context->scratch;
    block.c_rows = sum_rows;
    block.c_is_cold = false;
    multiply_panel(args, context, block, row, column);
    apply_gate(args->kernels, args->gated, to, block.c, block.rows);
}

static int64_t stored_bytes(const GemmArgs *args, int64_t columns) {
    const int64_t padded = panel_row_size(args->kernels, columns);
    return args->decoded
               ? padded * args->decoded->strips.column_bytes
               : (int64_t)panel_bytes((Panel){NULL, args->b.is_half}, padded * args->b.depth);
}

// If the task has one row, takes the panels that it can in one go. Returns the next.
static int64_t multiply_row(const GemmArgs *args, const StepContext *context, const TaskTile *tile,
                            const int64_t *start, GemmBlock block) {
    const Kernels *kernels = args->kernels;
    const int64_t column = tile->panels.begin * kernels->panel_width;
    if (block.rows > 1 || args->decoded || args->gated || args->row_scales.buffer ||
        args->narrow_channels || !args->b.depth)
        return tile->panels.begin;
    Epilogue epilogue;
    block.epilogue = &epilogue;
    block.depth = args->b.depth;
    block.a_columns = args->a_columns;
    block.columns = (int)min_i64(
        min_i64(tile->panels.end * kernels->panel_width, args->b.columns) - column, INT32_MAX);
    block.b = panel_at(kernels, &args->b, context, tile->matrix, column, 0);
    block.c = output_at(&args->to, context, start[GEMM_C] + column, start[GEMM_EPILOGUE] + column,
                        &epilogue);
    return tile->panels.begin + kernels->row_gemm(&block) / kernels->panel_width;
}

static void run_gemm(const void *step_args, const StepContext *context, int64_t task) {
    const GemmArgs *args = step_args;
    const Kernels *kernels = args->kernels;
    const TaskTile tile = tiling_task(&args->tiling, task);
    const Span rows = tile.rows;

    int64_t start[MOST_OPERANDS];
    int64_t a_rows[MOST_BLOCK_ROWS];
    int64_t c_rows[MOST_BLOCK_ROWS];
    Epilogue epilogue;
    GemmBlock block = {
        .rows = rows.end - rows.begin, .a_rows = a_rows, .c_rows = c_rows, .epilogue = &epilogue};
    loops_offsets(&args->batch, tile.matrix, start);
    loops_list(&args->rows, GEMM_A, rows.begin, block.rows, a_rows);
    loops_list(&args->rows, GEMM_C, rows.begin, block.rows, c_rows);
    block.a = (const float *)step_address(context, args->a) + start[GEMM_A];
    for (int64_t panel = multiply_row(args, context, &tile, start, block); panel < tile.panels.end;
         panel++) {
        const int64_t column = panel * kernels->panel_width;
        block.c_is_cold = true;
        block.columns = panel_columns(kernels, args->b.columns, column);
        block.c = output_at(&args->to, context, start[GEMM_C] + (args->gated ? column / 2 : column),
                            start[GEMM_EPILOGUE] + column, &epilogue);
        if (args->b.depth) {
            block.b = args->decoded
                          ? (Panel){args->decoded->strips.data + stored_bytes(args, column)}
                          : panel_at(kernels, &args->b, context, tile.matrix, column, 0);
            tiling_prefetch(&args->tiling, &tile, stored_bytes(args, block.columns), &block);
        }
        (args->gated ? multiply_gated : multiply_panel)(args, context, block, rows.begin, column);
    }
}

const int32_t *gemm_columns(Planner *planner, Loops depth) {
    const int64_t count = shape_count(&depth.shape);
    const int inner = depth.shape.rank - 1;
    int64_t reach = 0;
    for (int axis = 0; axis <= inner; axis++)
        reach += llabs(depth.operands[0].step[axis]) * (depth.shape.dims[axis] - 1);
    if (reach > INT32_MAX) // a small view of a huge buffer
        planner_check(planner, UNSUPPORTED(planner->error,
                                           "a row of a product spans more than 2^31 elements"));
    int32_t *offsets = planner_alloc(planner, count, sizeof *offsets);
    for (int64_t k = 0; offsets && k < count; k += depth.shape.dims[inner]) {
        int64_t start;
        loops_offsets(&depth, k, &start);
        for (int64_t i = 0; i < depth.shape.dims[inner]; i++)
            offsets[k + i] = (int32_t)(start + i * depth.operands[0].step[inner]);
    }
    return offsets;
}

const int32_t *gemm_even_columns(Planner *planner, int64_t depth, int64_t step) {
    return gemm_columns(planner, (Loops){SHAPE(depth), 1, {{.step = {step}}}});
}

// Each block of rows widens or decodes the panels anew.
static int fewest_tiles(const GemmArgs *args) {
    if (args->decoded)
        return (int)ceil_div(MOST_BLOCK_ROWS, args->kernels->tile_rows);
    return args->widens_first ? 20 : 8;
}

static void emit(Planner *planner, const Product *product, GemmArgs *args) {
    const Cpu *cpu = cpu_of(planner);
    args->kernels = cpu->kernels;
    args->to = destination_use(planner, &product->to);
    args->batch = product->batch;
    args->batch.operand_count = GEMM_OPERANDS;
    args->rows.operand_count = GEMM_C + 1;
    loops_coalesce(&args->batch);
    loops_coalesce(&args->rows);
    const int64_t rows = shape_count(&args->rows.shape);
    const Prepacked *prepacked = product->prepacked;
    args->decoded = prepacked && prepacked->strips.data ? prepacked : NULL;
    args->gated = prepacked && prepacked->is_gated ? prepacked : NULL;
    args->widens_first = args->decoded || (args->b.is_half && !cpu->widens_in_registers &&
                                           rows >= FEWEST_ROWS_TO_WIDEN);
    const Panel read = {NULL, args->b.is_half && !args->widens_first};
    const size_t row_bytes = panel_bytes(read, cpu->kernels->panel_width);
    args->depth_blocks =
        max_i64(ceil_div(args->b.depth * (int64_t)row_bytes, PANEL_CACHE_BYTES), 1);
    const int64_t batches = shape_count(&args->batch.shape);
    if (args->depth_blocks == 1)
        destination_reuse_residual(planner, &product->to, args->a);
    const ProductSize size = {.matrices = batches,
                              .rows = rows,
                              .depth = args->b.depth,
                              .columns = panel_row_size(cpu->kernels, args->b.columns),
                              .row_bytes =
                                  (args->b.depth + args->b.columns) * (int64_t)sizeof(float),
                              .b_bytes = stored_bytes(args, args->b.columns),
                              .panel_width = cpu->kernels->panel_width,
                              .tile_rows = cpu->kernels->tile_rows,
                              .fewest_tiles = fewest_tiles(args)};
    args->tiling = tiling_cut(&size, planner->threads);
    const int64_t widened_rows =
        args->widens_first ? ceil_div(args->b.depth, args->depth_blocks) + SPARE_DECODED_ROWS : 0;
    const Step step = {.run = run_gemm,
                       .task_count = tiling_task_count(&args->tiling),
                       .scratch_bytes =
                           gated_floats(args) * sizeof(float) + widened_rows * row_bytes,
                       .kernel = args->row_scales.buffer ? "i16 gemm"
                                 : args->narrow_channels ? "narrow gemm"
                                                         : product->kernel,
                       .flops = 2.0 * (double)(batches * rows) *
                                (double)(shape_count(&product->depth.shape) * product->columns),
                       .last_node = product->to.last};
    planner_add_step(planner, step, args, sizeof *args);
}

static void emit_in_pairs(Planner *planner, const Product *product) {
    const Paired paired = pair_operands(planner, product);
    GemmArgs args = {.a = planner_use(planner, &paired.a),
                     .a_columns = gemm_even_columns(planner, paired.b.depth, 1),
                     .b = packed_use(planner, &paired.b),
                     .row_scales = planner_use(planner, &paired.row_scales),
                     .column_scales = planner_use(planner, &paired.column_scales),
                     .rows = product->rows};
    Strides *rows = &args.rows.operands[GEMM_A];
    *rows = strides_dense(&args.rows.shape);
    for (int axis = 0; axis < args.rows.shape.rank; axis++)
        rows->step[axis] *= paired.b.depth;
    emit(planner, product, &args);
}

bool sizes_suit_narrow(const Kernels *kernels, int64_t depth, int64_t columns) {
    return columns <= min_i64(NARROW_COLUMNS, kernels->lanes / 2) &&
           depth >= columns * kernels->lanes;
}

// B is packed with its columns among its rows, and the channels across.
static bool emit_narrow(Planner *planner, const Product *product) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    Loops taps = product_depth_by_runs(product);
    const int last = taps.shape.rank - 1;
    if (!sizes_suit_narrow(kernels, shape_count(&taps.shape), product->columns) ||
        shape_count(&product->batch.shape) > 1 || taps.operands[GEMM_A].step[last] != 1 ||
        taps.shape.dims[last] < kernels->lanes)
        return false;
    Matrices matrices = {.columns = taps.shape.dims[last],
                         .column_step = taps.operands[GEMM_B].step[last]};
    taps.shape.rank--;
    matrices.depth = loops_of(&taps, GEMM_B);
    loops_add(&matrices.depth, product->columns, &product->b_column_step);
    matrices.batch = loops_of(&product->batch, GEMM_B);
    const View source =
        product->b.type == OVR_F32 ? product->b : input_floats(planner, product->weights);
    const Packed b = pack_matrices(planner, product->weights, &source, matrices);
    GemmArgs args = {.a = planner_use(planner, &product->a),
                     .a_columns = gemm_columns(planner, loops_of(&taps, GEMM_A)),
                     .b = packed_use(planner, &b),
                     .rows = product->rows,
                     .narrow_channels = matrices.columns};
    args.b.depth = shape_count(&product->depth.shape);
    args.b.columns = product->columns;
    emit(planner, product, &args);
    return true;
}

Loops product_depth_by_runs(const Product *product) {
    Loops depth = product->depth;
    for (int axis = 0; axis < depth.shape.rank - 1; axis++)
        if (depth.operands[GEMM_A].step[axis] == 1)
            loops_swap(&depth, axis, axis + 1);
    return depth;
}

static Packed pack_right_side(Planner *planner, const Product *product) {
    if (product->prepacked && product->prepacked->strips.data)
        return (Packed){.depth = shape_count(&product->depth.shape), .columns = product->columns};
    if (product->prepacked)
        return product->prepacked->panels;
    const Matrices matrices = {loops_of(&product->batch, GEMM_B), loops_of(&product->depth, GEMM_B),
                               product->columns, product->b_column_step};
    return pack_matrices(planner, product->weights, &product->b, matrices);
}

void product_emit(Planner *planner, const Product *product) {
    const Prepacked *prepacked = product->prepacked;
    if (!prepacked && emit_narrow(planner, product))
        return;
    if (prepacked ? prepacked->pair_scales != NULL : product_suits_pairs(planner, product)) {
        emit_in_pairs(planner, product);
        return;
    }
    const bool may_cross = product_suits_crossing(planner, product);
    Product ordered = *product;
    ordered.depth = may_cross ? product_depth_by_runs(product) : product->depth;
    const Packed b = pack_right_side(planner, &ordered);
    const int32_t *a_columns = gemm_columns(planner, loops_of(&ordered.depth, GEMM_A));
    if (!may_cross || !crossing_emit(planner, product, &b, a_columns))
        emit(planner, product,
             &(GemmArgs){.a = planner_use(planner, &product->a),
                         .a_columns = a_columns,
                         .b = packed_use(planner, &b),
                         .rows = product->rows});
}
