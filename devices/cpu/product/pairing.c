#include "devices/cpu/product/pairing.h"

#include "ops/builder.h"

#include <string.h>

enum {
    SHALLOWEST = 96,
    DEEPEST = 12 << 10, // a column must fit on a worker's stack; deeper ones also lose precision
    FEWEST_COLUMNS = 64,
    SHORTEST_RUN = 16,
    PAIR_TASK_ELEMENTS = 8 << 10,
};

bool sizes_suit_pairs(const Planner *planner, int64_t depth, int64_t columns) {
    return cpu_of(planner)->uses_pairs && depth >= SHALLOWEST && depth <= DEEPEST &&
           columns >= FEWEST_COLUMNS;
}

bool product_suits_pairs(const Planner *planner, const Product *product) {
    if (!sizes_suit_pairs(planner, shape_count(&product->depth.shape), product->columns) ||
        !value_is_constant(product->weights) || shape_count(&product->batch.shape) > 1)
        return false;
    const Loops ordered = product_depth_by_runs(product);
    const Loops runs = loops_of(&ordered, GEMM_A);
    const int inner = runs.shape.rank - 1;
    return runs.operands[0].step[inner] == 1 && runs.shape.dims[inner] >= SHORTEST_RUN;
}

typedef struct {
    const Kernels *kernels;
    Matrices matrices;
    ElementType type;
    int64_t depth, pair_count;
} WeightArgs;

static void read_column(const WeightArgs *args, const char *source, int64_t column, float *values,
                        uint16_t *halves) {
    const Loops *depth = &args->matrices.depth;
    Strides from = depth->operands[0];
    from.offset += column * args->matrices.column_step;
    const Strides dense = strides_dense(&depth->shape);
    const bool is_half = args->type == OVR_F16;
    strided_copy(&(Tensor){.type = args->type, .data = is_half ? (void *)halves : values}, &dense,
                 &(Tensor){.type = args->type, .data = (void *)source}, &from, &depth->shape);
    if (is_half)
        args->kernels->widen(values, halves, args->depth);
}

// The column scales come first, then the panels.
static void pack_panel(const void *weight_args, char *packed, const char *source, int64_t panel) {
    const WeightArgs *args = weight_args;
    const Kernels *kernels = args->kernels;
    const int64_t first = panel * kernels->panel_width;
    const int columns = panel_columns(kernels, args->matrices.columns, first);
    const int64_t row_size = panel_row_size(kernels, columns);
    float *scales = (float *)packed + first;
    float *pairs = (float *)packed + panel_row_size(kernels, args->matrices.columns) +
                   first * args->pair_count;
    memset(scales, 0, row_size * sizeof *scales);
    memset(pairs, 0, row_size * args->pair_count * sizeof *pairs);
    float values[DEEPEST];
    float narrow[DEEPEST / 2];
    for (int column = 0; column < columns; column++) {
        read_column(args, source, first + column, values, (uint16_t *)narrow);
        scales[column] = kernels->pair(narrow, values, args->depth);
        for (int64_t k = 0; k < args->pair_count; k++)
            memcpy(&pairs[k * row_size + column], &narrow[k], sizeof *pairs);
    }
}

static void pair_weights(Planner *planner, const Product *product, const Loops *depth,
                         Paired *paired) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    WeightArgs args = {kernels,
                       {.depth = loops_of(depth, GEMM_B),
                        .columns = product->columns,
                        .column_step = product->b_column_step},
                       product->b.type,
                       shape_count(&depth->shape)};
    args.pair_count = ceil_div(args.depth, 2);
    const int64_t width = panel_row_size(kernels, product->columns);
    Tensor whole = {OVR_F32, SHAPE(1 + args.pair_count, width), NULL};
    const ConstantForm form = {
        &args.matrices,       OVR_I16,
        tensor_bytes(&whole), ceil_div(product->columns, kernels->panel_width),
        pack_panel,           &args};
    whole.data = pack_constant(planner, product->weights, &product->b, &form);
    paired->column_scales = planner_constant(planner, &whole);
    paired->b = (Packed){view_slice(&paired->column_scales, 0, 1, args.pair_count), false,
                         args.pair_count, product->columns, args.pair_count * width};
}

// They become pairs only as they are decoded.
static void pair_strips(Planner *planner, const Product *product, Paired *paired) {
    const Tensor scales = {OVR_F32, SHAPE(product->columns),
                           (void *)product->prepacked->pair_scales};
    paired->column_scales = planner_constant(planner, &scales);
    paired->b = (Packed){.depth = ceil_div(shape_count(&product->depth.shape), 2),
                         .columns = product->columns};
}

typedef struct {
    const Kernels *kernels;
    Ref from, to, scales;
    Loops rows, runs;
    int64_t depth, task_count;
} RowArgs;

// A patch of a convolution is first gathered from its runs.
static const float *whole_row(const RowArgs *args, const float *row, float *scratch) {
    const int64_t run = args->runs.shape.dims[args->runs.shape.rank - 1];
    if (run == args->depth)
        return row;
    for (int64_t k = 0; k < args->depth; k += run) {
        int64_t offset;
        loops_offsets(&args->runs, k, &offset);
        memcpy(scratch + k, row + offset, run * sizeof *row);
    }
    return scratch;
}

static void run_rows(const void *step_args, const StepContext *context, int64_t task) {
    const RowArgs *args = step_args;
    const float *from = step_address(context, args->from);
    float *to = step_address(context, args->to);
    float *scales = step_address(context, args->scales);
    const Span rows = even_part(shape_count(&args->rows.shape), args->task_count, task);
    for (int64_t row = rows.begin; row < rows.end; row++) {
        int64_t offset;
        loops_offsets(&args->rows, row, &offset);
        scales[row] =
            args->kernels->pair(to + row * ((args->depth + 1) / 2),
                                whole_row(args, from + offset, context->scratch), args->depth);
    }
}

Paired pair_operands(Planner *planner, const Product *product) {
    const Loops depth = product_depth_by_runs(product);
    const int64_t rows = shape_count(&product->rows.shape);
    Paired paired;
    if (product->prepacked)
        pair_strips(planner, product, &paired);
    else
        pair_weights(planner, product, &depth, &paired);
    paired.a = planner_new_dense(planner, OVR_F32, &SHAPE(rows, paired.b.depth));
    paired.row_scales = planner_new_dense(planner, OVR_F32, &SHAPE(rows));
    const int64_t count = shape_count(&depth.shape);
    const RowArgs args = {cpu_of(planner)->kernels,
                          planner_use(planner, &product->a),
                          planner_use(planner, &paired.a),
                          planner_use(planner, &paired.row_scales),
                          loops_of(&product->rows, GEMM_A),
                          loops_of(&depth, GEMM_A),
                          count,
                          clamp_i64(rows * count / PAIR_TASK_ELEMENTS, 1, rows)};
    const Step step = {.run = run_rows,
                       .task_count = args.task_count,
                       .scratch_bytes = count * sizeof(float),
                       .kernel = "to i16"};
    planner_add_step(planner, step, &args, sizeof args);
    return paired;
}
