// Convolution one tap at a time, each for just the outputs at which it falls inside the input. With
// a wide dilation or a small image, most products would otherwise be with the padding.
#include "devices/cpu/convolution/convolution.h"
#include "devices/cpu/product/tiling.h"

enum { FEWEST_CHANNELS = 64 }; // the sums are stored and loaded again after so many products

typedef struct {
    const Kernels *kernels;
    Window window;
    Ref input;
    Strides input_strides, output_strides;
    StepWeights weights; // a row for each tap and channel, in that order
    StepOutput to;
    const int32_t *a_columns;
    int64_t channels;
    Tiling tiling;
} ClippedArgs;

typedef struct {
    int64_t corner[WINDOW_AXES]; // the input position of its first tap
    int64_t input, output;       // the offsets of that position and of itself
} OutputPixel;

static OutputPixel locate_pixel(const ClippedArgs *args, int64_t index) {
    const Window *window = &args->window;
    OutputPixel pixel = {0};
    for (int axis = WINDOW_AXES - 1; axis >= 0; index /= window->output[axis--]) {
        const int64_t position = index % window->output[axis];
        pixel.corner[axis] = position * window->stride[axis] - window->pad_begin[axis];
        pixel.input += pixel.corner[axis] * args->input_strides.step[AXIS_DEPTH + axis];
        pixel.output += position * args->output_strides.step[AXIS_DEPTH + axis];
    }
    pixel.input += index * args->input_strides.step[AXIS_BATCH];
    pixel.output += index * args->output_strides.step[AXIS_BATCH];
    return pixel;
}

// Lists the pixels at which the tap is inside, and returns how many there are.
static int64_t list_rows(const ClippedArgs *args, const OutputPixel *pixels, int64_t count,
                         const int64_t *tap, int64_t *a_rows, int64_t *c_rows) {
    int64_t rows = 0;
    for (const OutputPixel *pixel = pixels; pixel < pixels + count; pixel++) {
        bool is_inside = true;
        a_rows[rows] = pixel->input;
        c_rows[rows] = pixel->output;
        for (int axis = 0; axis < WINDOW_AXES; axis++) {
            const int64_t shift = tap[axis] * args->window.dilation[axis];
            is_inside &=
                (uint64_t)(pixel->corner[axis] + shift) < (uint64_t)args->window.input[axis];
            a_rows[rows] += shift * args->input_strides.step[AXIS_DEPTH + axis];
        }
        rows += is_inside;
    }
    return rows;
}

static void run_panel(const ClippedArgs *args, const StepContext *context,
                      const OutputPixel *pixels, int64_t count, int64_t column) {
    const Kernels *kernels = args->kernels;
    int64_t all_rows[MOST_BLOCK_ROWS], a_rows[MOST_BLOCK_ROWS], c_rows[MOST_BLOCK_ROWS];
    for (int64_t i = 0; i < count; i++)
        all_rows[i] = pixels[i].output;
    Epilogue epilogue;
    // With no depth, this clears the sums first, and applies the epilogue in the end.
    GemmBlock whole = {.rows = count,
                       .columns = panel_columns(kernels, args->weights.columns, column),
                       .c = output_at(&args->to, context, column, column, &epilogue),
                       .c_rows = all_rows};
    whole.a = whole.c;
    whole.a_rows = all_rows;
    kernels->gemm(&whole);
    GemmBlock block = {.depth = args->channels,
                       .columns = whole.columns,
                       .a = step_address(context, args->input),
                       .a_rows = a_rows,
                       .a_columns = args->a_columns,
                       .c = whole.c,
                       .c_rows = c_rows,
                       .accumulates = true};
    const int64_t *kernel = args->window.kernel;
    const Shape taps = SHAPE(kernel[0], kernel[1], kernel[2]);
    int64_t tap[WINDOW_AXES] = {0};
    for (int64_t row = 0; row < args->weights.depth;
         row += args->channels, index_next(tap, &taps)) {
        block.rows = list_rows(args, pixels, count, tap, a_rows, c_rows);
        block.b = panel_at(kernels, &args->weights, context, 0, column, row);
        if (block.rows)
            kernels->gemm(&block);
    }
    whole.accumulates = true;
    whole.epilogue = &epilogue;
    kernels->gemm(&whole);
}

static void run_clipped(const void *step_args, const StepContext *context, int64_t task) {
    const ClippedArgs *args = step_args;
    const TaskTile tile = tiling_task(&args->tiling, task);
    OutputPixel pixels[MOST_BLOCK_ROWS] = {0};
    for (int64_t row = tile.rows.begin; row < tile.rows.end; row++)
        pixels[row - tile.rows.begin] = locate_pixel(args, row);
    for (int64_t panel = tile.panels.begin; panel < tile.panels.end; panel++)
        run_panel(args, context, pixels, tile.rows.end - tile.rows.begin,
                  panel * args->kernels->panel_width);
}

// Of all the products, the share that is not with padding.
static double useful_share(const Window *window) {
    double share = 1;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        double inside = 0;
        for (int64_t tap = 0; tap < window->kernel[axis]; tap++) {
            const Span outputs =
                window_clip(tap * window->dilation[axis] - window->pad_begin[axis],
                            window->stride[axis], window->output[axis], window->input[axis]);
            inside += (double)(outputs.end - outputs.begin);
        }
        share *= inside / (double)window->kernel[axis] / (double)window->output[axis];
    }
    return share;
}

bool lower_clipped(Planner *planner, const Convolution *convolution) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    const ConvGeometry *g = &convolution->geometry;
    const int64_t taps = window_volume(g->window.kernel);
    int64_t after[WINDOW_AXES];
    if (g->groups > 1 || g->in_channels < FEWEST_CHANNELS || g->out_channels < kernels->lanes ||
        taps == 1 || !patches_are_in_reach(g, after) || useful_share(&g->window) > 0.75)
        return false;
    const Value *filters = convolution->node->inputs[1];
    const View input = input_contiguous(planner, convolution->node->inputs[0], AXIS_CHANNEL);
    const View source = dense_packing_source(planner, filters, true);
    const Matrices matrices = {{.operand_count = 1},
                               {SHAPE(taps, g->in_channels), 1, {{.step = {1, taps}}}},
                               g->out_channels,
                               g->in_channels * taps};
    const Packed weights = pack_matrices(planner, filters, &source, matrices);
    Destination to = convolution_destination(planner, convolution);
    const ProductSize size = {.matrices = 1,
                              .rows = g->batch * window_volume(g->window.output),
                              .depth = weights.depth,
                              .columns = g->out_channels,
                              .row_bytes = g->in_channels * (int64_t)sizeof(float),
                              .b_bytes = weights.matrix_size * (int64_t)sizeof(float),
                              .panel_width = kernels->panel_width,
                              .tile_rows = kernels->tile_rows,
                              .fewest_tiles = 20};
    const ClippedArgs args = {kernels,
                              g->window,
                              planner_use(planner, &input),
                              view_as_volume(&input).strides,
                              to.output.strides,
                              packed_use(planner, &weights),
                              destination_use(planner, &to),
                              gemm_even_columns(planner, g->in_channels, 1),
                              g->in_channels,
                              tiling_cut(&size, planner->threads)};
    const Step step = {.run = run_clipped,
                       .task_count = tiling_task_count(&args.tiling),
                       .kernel = "clipped gemm",
                       .flops = convolution_flops(g),
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
    return true;
}
