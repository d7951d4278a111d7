#include "devices/cpu/convolution/winograd_step.h"

enum { Z = WINDOW_Z, Y = WINDOW_Y, X = WINDOW_X };

// The tiles of one task.
typedef struct {
    int64_t group;
    WinogradTile inputs[MOST_TILES], outputs[MOST_TILES];
    int64_t fronts[MOST_TILES]; // the depth of each input tile's first tap
} Tiles;

// `corner` is its first pixel along the window's axes, in a picture of these extents.
static inline WinogradTile tile_at(const WinogradArgs *args, const Strides *strides, int64_t item,
                                   const int64_t *corner, const int64_t *extents, int size) {
    const int64_t *step = strides->step;
    const int64_t row = corner[args->row_axis], column = corner[args->column_axis];
    const int rows = args->are_lines ? 1 : size;
    return (WinogradTile){item * step[AXIS_BATCH] + corner[Z] * step[AXIS_DEPTH] +
                              corner[Y] * step[AXIS_HEIGHT] + corner[X] * step[AXIS_WIDTH],
                          (int)clamp_i64(-row, 0, rows),
                          (int)clamp_i64(extents[args->row_axis] - row, 0, rows),
                          (int)clamp_i64(-column, 0, size),
                          (int)clamp_i64(extents[args->column_axis] - column, 0, size)};
}

static void locate_tiles(const WinogradArgs *args, Span span, Tiles *tiles) {
    const Window *window = &args->window;
    int64_t index[1 + WINDOW_AXES];
    for (int64_t axis = WINDOW_AXES, rest = span.begin; axis >= 0; rest /= args->tiles.dims[axis--])
        index[axis] = rest % args->tiles.dims[axis];
    for (int64_t i = 0; i < span.end - span.begin; i++, index_next(index, &args->tiles)) {
        int64_t output[WINDOW_AXES], input[WINDOW_AXES];
        for (int axis = 0; axis < WINDOW_AXES; axis++) {
            output[axis] = index[1 + axis] * (is_transformed(args, axis) ? WINOGRAD_OUTPUT : 1);
            input[axis] = output[axis] * window->stride[axis] - window->pad_begin[axis];
        }
        tiles->fronts[i] = input[Z];
        tiles->outputs[i] =
            tile_at(args, &args->output_strides, index[0], output, window->output, WINOGRAD_OUTPUT);
        tiles->inputs[i] =
            tile_at(args, &args->input_strides, index[0], input, window->input, WINOGRAD_INPUT);
        tiles->inputs[i].offset += tiles->group * args->channels;
    }
}

// Transforms the block's channels, which start at `first` and may run on into later taps.
static void transform_inputs(const WinogradArgs *args, const Tiles *tiles, WinogradBlock block,
                             int64_t first) {
    WinogradTile shifted[MOST_TILES];
    block.tiles = shifted;
    for (const int64_t end = first + block.channels; first < end; first += block.channels) {
        const int64_t channel = first % args->channels;
        const int64_t shift = first / args->channels * args->window.dilation[Z];
        for (int i = 0; i < block.tile_count; i++) {
            const int64_t z = tiles->fronts[i] + shift;
            shifted[i] = z >= 0 && z < args->window.input[Z] ? tiles->inputs[i] : (WinogradTile){0};
            shifted[i].offset += shift * args->input_strides.step[AXIS_DEPTH] + channel;
        }
        block.channels = (int)min_i64(end - first, args->channels - channel);
        args->kernels->winograd_input(&block);
        block.points += block.channels;
    }
}

static void multiply_few(const WinogradArgs *args, GemmBlock block, int64_t c_tile_step) {
    const int few = args->kernels->few_tiles;
    for (int tile = 0; tile < block.rows; tile += few) {
        args->kernels->winograd_few(&block, args->input_point_step, args->product_point_step,
                                    c_tile_step);
        block.a += few * WINOGRAD_DEPTH;
        block.c += few * c_tile_step;
    }
}

// The same sums by way of transformed weights, a row of points at a time.
static void multiply_many(const WinogradArgs *args, GemmBlock block, float *points) {
    const Panel weights = block.b;
    block.upcoming_bytes /= tile_points(args);
    for (int row = 0; row < tile_points(args) / WINOGRAD_INPUT; row++) {
        if (args->are_lines)
            args->kernels->winograd_line_weights(points, args->weight_point_step, weights,
                                                 (int)block.depth, block.columns);
        else
            args->kernels->winograd_weights(points, args->weight_point_step, weights,
                                            (int)block.depth, block.columns, row);
        for (int column = 0; column < WINOGRAD_INPUT; column++) {
            block.b = (Panel){points + column * args->weight_point_step, false};
            args->kernels->gemm(&block);
            block.a += args->input_point_step;
            block.c += args->product_point_step;
            block.upcoming += block.upcoming_bytes;
        }
    }
}

// Adds each block of input channels to the products. A GemmBlock is that of the first point.
static void multiply_tiles(const WinogradArgs *args, const StepContext *context, const Tiles *tiles,
                           WinogradBlock input, const WinogradBlock *output, int64_t first_column) {
    const Kernels *kernels = args->kernels;
    float *weight_points = output->points + tile_points(args) * args->product_point_step;
    int64_t a_rows[MOST_TILES];
    int64_t c_rows[MOST_TILES];
    gemm_even_rows(a_rows, input.tile_count, input.tile_step);
    gemm_even_rows(c_rows, input.tile_count, output->tile_step);
    const int64_t depth = args->weights.depth / tile_taps(args);
    for (int64_t channel = 0; channel < depth; channel += args->depth_block) {
        input.channels = (int)min_i64(args->depth_block, depth - channel);
        transform_inputs(args, tiles, input, channel);
        for (int column = 0; column < output->channels; column += kernels->panel_width) {
            GemmBlock block = {.rows = input.tile_count,
                               .depth = input.channels,
                               .columns = panel_columns(kernels, output->channels, column),
                               .a = input.points,
                               .a_rows = a_rows,
                               .a_columns = args->a_columns,
                               .b = panel_at(kernels, &args->weights, context, tiles->group,
                                             first_column + column, tile_taps(args) * channel),
                               .c = output->points + column,
                               .c_rows = c_rows,
                               .accumulates = channel > 0};
            block.upcoming_bytes = panel_bytes(block.b, tile_taps(args) * block.depth *
                                                            panel_row_size(kernels, block.columns));
            block.upcoming = (const char *)block.b.data + block.upcoming_bytes;
            if (block.rows <= 2 * kernels->few_tiles && !args->are_lines)
                multiply_few(args, block, output->tile_step);
            else
                multiply_many(args, block, weight_points);
        }
    }
}

void run_winograd(const void *step_args, const StepContext *context, int64_t task) {
    const WinogradArgs *args = step_args;
    const int64_t block =
        args->tiles_are_outer ? task / args->column_groups : task % args->tile_blocks;
    const int64_t part =
        args->tiles_are_outer ? task % args->column_groups : task / args->tile_blocks;
    const int64_t parts_of_group = args->column_groups / args->groups;
    const int64_t column = part % parts_of_group * GROUP_COLUMNS;
    const Span span = even_part(args->tile_count, args->tile_blocks, block);
    const int count = (int)(span.end - span.begin);
    Tiles tiles;
    tiles.group = part / parts_of_group;
    locate_tiles(args, span, &tiles);

    const WinogradBlock input = {.image = step_address(context, args->input),
                                 .row_step = args->input_strides.step[AXIS_DEPTH + args->row_axis],
                                 .pixel_step =
                                     args->input_strides.step[AXIS_DEPTH + args->column_axis],
                                 .tile_count = count,
                                 .points = context->scratch,
                                 .point_step = args->input_point_step,
                                 .tile_step = WINOGRAD_DEPTH,
                                 .are_lines = args->are_lines};
    Epilogue epilogue;
    const int channels = (int)min_i64(GROUP_COLUMNS, args->weights.columns - column);
    const int64_t first = tiles.group * args->weights.columns + column;
    const WinogradBlock output = {
        .image = output_at(&args->to, context, first, first, &epilogue),
        .row_step = args->output_strides.step[AXIS_DEPTH + args->row_axis],
        .pixel_step = args->output_strides.step[AXIS_DEPTH + args->column_axis],
        .tiles = tiles.outputs,
        .tile_count = count,
        .channels = channels,
        .points = input.points + tile_points(args) * args->input_point_step,
        .point_step = args->product_point_step,
        .tile_step = panel_row_size(args->kernels, channels),
        .are_lines = args->are_lines};
    multiply_tiles(args, context, &tiles, input, &output, column);
    args->kernels->winograd_output(&output, &epilogue);
}
