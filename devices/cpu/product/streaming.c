#include "devices/cpu/product/streaming.h"

enum {
    MOST_ROWS = 12,           // beyond which it pays to decode a panel once for all
    SMALLEST_TASK = 16 << 10, // bytes
    MOST_TASKS_PER_THREAD = 4,
    GATED_COLUMNS = 512, // at once
};

typedef struct {
    const Kernels *kernels;
    const Prepacked *b;
    Ref a;
    StepOutput to;
    int64_t rows, a_rows[MOST_ROWS], c_rows[MOST_ROWS];
    int64_t columns, unit, units; // tasks take whole units of columns
    int64_t task_count;
} StreamArgs;

static void stream_gated(const StreamArgs *args, const StepContext *context, GemmBlock block,
                         Span columns) {
    const int width = args->kernels->panel_width;
    int64_t sum_rows[MOST_ROWS];
    Epilogue epilogue;
    gemm_even_rows(sum_rows, args->rows, GATED_COLUMNS);
    block.c = context->scratch;
    block.c_rows = sum_rows;
    block.epilogue = &epilogue;
    for (int64_t column = columns.begin; column < columns.end; column += GATED_COLUMNS) {
        float *output = output_at(&args->to, context, column / 2, column, &epilogue);
        block.columns = (int)min_i64(GATED_COLUMNS, columns.end - column);
        args->kernels->stream(&block, &args->b->strips, column);
        for (int64_t row = 0; row < args->rows; row++)
            apply_gate(args->kernels, args->b, (Target){output + args->c_rows[row], width / 2},
                       block.c + sum_rows[row], block.columns / width);
    }
}

static void run_stream(const void *step_args, const StepContext *context, int64_t task) {
    const StreamArgs *args = step_args;
    const Span units = even_part(args->units, args->task_count, task);
    const Span columns = {units.begin * args->unit, min_i64(units.end * args->unit, args->columns)};
    Epilogue epilogue;
    GemmBlock block = {.rows = args->rows,
                       .columns = (int)(columns.end - columns.begin),
                       .a = step_address(context, args->a),
                       .a_rows = args->a_rows,
                       .c_rows = args->c_rows,
                       .epilogue = &epilogue};
    if (args->b->is_gated) {
        stream_gated(args, context, block, columns);
        return;
    }
    block.c = output_at(&args->to, context, columns.begin, columns.begin, &epilogue);
    args->kernels->stream(&block, &args->b->strips, columns.begin);
}

bool product_suits_streaming(const Product *product) {
    return product->prepacked->strips.data && shape_count(&product->rows.shape) <= MOST_ROWS &&
           shape_count(&product->depth.shape) % STRIP_STEP == 0 && product->columns <= INT32_MAX;
}

void streaming_emit(Planner *planner, const Product *product) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    const Prepacked *b = product->prepacked;
    StreamArgs args = {.kernels = kernels,
                       .b = b,
                       .a = planner_use(planner, &product->a),
                       .to = destination_use(planner, &product->to),
                       .rows = shape_count(&product->rows.shape),
                       .columns = product->columns,
                       .unit = b->is_gated ? kernels->panel_width : STRIP_VECTORS * kernels->lanes};
    const Loops a_rows = loops_of(&product->rows, GEMM_A);
    const Loops c_rows = loops_of(&product->rows, GEMM_C);
    loops_list(&a_rows, 0, 0, args.rows, args.a_rows);
    loops_list(&c_rows, 0, 0, args.rows, args.c_rows);
    args.units = ceil_div(args.columns, args.unit);
    const int64_t bytes = args.columns * b->strips.column_bytes * args.rows;
    args.task_count =
        task_count_for(planner, min_i64(bytes / SMALLEST_TASK, args.units), MOST_TASKS_PER_THREAD);
    destination_reuse_residual(planner, &product->to, args.a);
    const Step step = {.run = run_stream,
                       .task_count = args.task_count,
                       .scratch_bytes = b->is_gated ? args.rows * GATED_COLUMNS * sizeof(float) : 0,
                       .kernel = b->is_gated ? "gated stream" : "stream",
                       .flops = 2.0 * (double)(args.rows * args.columns) *
                                (double)shape_count(&product->depth.shape),
                       .last_node = product->to.last};
    planner_add_step(planner, step, &args, sizeof args);
}
