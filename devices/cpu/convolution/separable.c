#include "devices/cpu/convolution/separable.h"

enum { Y = WINDOW_Y, X = WINDOW_X };

typedef struct {
    const SeparableArgs *args;
    const StepContext *context;
    const float *image;
    Strides patches;       // in it, over the pixels of the tile that are not padding
    Span rows;             // of the output
    int64_t output_offset; // of the first of them
    // The tile, in pixels.
    int64_t first_row, height, width;
    Span inside_rows, inside_columns; // that are not padding
} Band;

typedef struct {
    float *data;
    int64_t pixel_step, row_step;
    int64_t channel;
    int channels;
} Tile;

// Over the pixels of the tile that are not padding: their offsets in the input, and in the tile.
static void find_inside_pixels(const Band *band, const Tile *tile, Loops *pixels) {
    const Span rows = band->inside_rows;
    const Span columns = band->inside_columns;
    pixels->shape = SHAPE(rows.end - rows.begin, columns.end - columns.begin);
    pixels->operands[GEMM_A] = band->patches;
    pixels->operands[GEMM_C] =
        (Strides){rows.begin * tile->row_step + columns.begin * tile->pixel_step,
                  {tile->row_step, tile->pixel_step}};
}

static void multiply_layer(const Band *band, const Pointwise *layer, const Loops *pixels,
                           int64_t column, GemmBlock block) {
    block.a_columns = layer->a_columns;
    multiply_pixels(band->args->kernels, band->context, &layer->weights, pixels,
                    (Span){0, shape_count(&pixels->shape)}, column, block);
}

static void fill_tile(const Band *band, const Tile *tile) {
    const SeparableArgs *args = band->args;
    Loops pixels;
    find_inside_pixels(band, tile, &pixels);
    clear_around(args->kernels, (Target){tile->data, tile->row_step},
                 (Extent){band->height, tile->row_step}, band->inside_rows,
                 (Span){band->inside_columns.begin * tile->pixel_step,
                        band->inside_columns.end * tile->pixel_step});
    if (args->expansion.weights.columns) {
        const Epilogue epilogue = epilogue_at(&args->expansion_epilogue, tile->channel);
        multiply_layer(band, &args->expansion, &pixels, tile->channel,
                       (GemmBlock){.a = band->image, .c = tile->data, .epilogue = &epilogue});
        return;
    }
    const Strides *from = &pixels.operands[GEMM_A];
    const Strides *to = &pixels.operands[GEMM_C];
    for (int64_t y = 0; y < pixels.shape.dims[0]; y++)
        args->kernels->copy((Target){tile->data + to->offset + y * to->step[0], to->step[1]},
                            (Source){band->image + from->offset + y * from->step[0] + tile->channel,
                                     from->step[1], false},
                            (Extent){pixels.shape.dims[1], tile->channels});
}

static float *unprojected(const Band *band) {
    return (float *)band->context->scratch + band->args->tile_size;
}

static void convolve_panel(const Band *band, int64_t channel) {
    const SeparableArgs *args = band->args;
    const Kernels *kernels = args->kernels;
    const Window *window = &args->window;
    Tile tile = {.data = band->context->scratch,
                 .channel = channel,
                 .channels = panel_columns(kernels, args->weights.columns, channel)};
    tile.pixel_step = panel_row_size(kernels, tile.channels);
    tile.row_step = band->width * tile.pixel_step;
    fill_tile(band, &tile);

    Epilogue epilogue = epilogue_at(&args->depthwise_epilogue, channel);
    DepthwiseBlock block = {
        .height = band->rows.end - band->rows.begin,
        .width = window->output[X],
        .channels = tile.channels,
        .input = tile.data,
        .input_row_step = tile.row_step,
        .weights = panel_at(kernels, &args->weights, band->context, 0, channel, 0).data,
        .kernel = {window->kernel[Y], window->kernel[X]},
        .stride = {window->stride[Y], window->stride[X]},
        .dilation = {window->dilation[Y], window->dilation[X]},
        .epilogue = &epilogue};
    if (args->projection.weights.columns) {
        block.output = unprojected(band) + channel;
        block.output_pixel_step = panel_row_size(kernels, args->weights.columns);
        block.output_row_step = block.width * block.output_pixel_step;
    } else {
        block.output =
            output_at(&args->to, band->context, band->output_offset + channel, channel, &epilogue);
        block.output_is_cold = true;
        block.output_pixel_step = args->output_strides.step[AXIS_WIDTH];
        block.output_row_step = args->output_strides.step[AXIS_HEIGHT];
    }
    kernels->depthwise(&block);
}

static void project(const Band *band) {
    const SeparableArgs *args = band->args;
    const Kernels *kernels = args->kernels;
    const int64_t *out = args->output_strides.step;
    const int64_t width = args->window.output[X];
    const int64_t pixel_step = panel_row_size(kernels, args->weights.columns);
    Loops pixels;
    pixels.shape = SHAPE(band->rows.end - band->rows.begin, width);
    pixels.operands[GEMM_A] = (Strides){0, {width * pixel_step, pixel_step}};
    pixels.operands[GEMM_C] = (Strides){0, {out[AXIS_HEIGHT], out[AXIS_WIDTH]}};
    const int64_t columns = args->projection.weights.columns;
    for (int64_t column = 0; column < columns; column += kernels->panel_width) {
        Epilogue epilogue;
        GemmBlock block = {.a = unprojected(band),
                           .c = output_at(&args->to, band->context, band->output_offset + column,
                                          column, &epilogue),
                           .epilogue = &epilogue,
                           .c_is_cold = true};
        if (column + kernels->panel_width >= columns &&
            !args->staging.layout.planes) { // the next band's new rows
            const int64_t row_step = args->input_strides.step[AXIS_HEIGHT];
            block.upcoming =
                (const char *)(band->image + (band->first_row + band->inside_rows.end) * row_step);
            block.upcoming_bytes = pixels.shape.dims[0] * args->window.stride[Y] *
                                   max_i64(row_step, 0) * sizeof(float);
        }
        multiply_layer(band, &args->projection, &pixels, column, block);
    }
}

static void find_patches(Band *band) {
    const SeparableArgs *args = band->args;
    const int64_t *in = args->input_strides.step;
    const Span rows = {band->first_row + band->inside_rows.begin,
                       band->first_row + band->inside_rows.end};
    const int64_t first_column = band->inside_columns.begin - args->window.pad_begin[X];
    if (!args->staging.layout.planes || rows.begin == rows.end) {
        band->patches = (Strides){rows.begin * in[AXIS_HEIGHT] + first_column * in[AXIS_WIDTH],
                                  {in[AXIS_HEIGHT], in[AXIS_WIDTH]}};
        return;
    }
    float *staged = (float *)band->context->scratch + args->staged_start;
    stage_band(args->kernels, &args->staging, band->image, rows, staged);
    band->image = staged;
    band->patches = staged_steps(&args->staging);
    band->patches.offset = first_column * band->patches.step[1];
}

void run_separable(const void *step_args, const StepContext *context, int64_t task) {
    const SeparableArgs *args = step_args;
    const Window *window = &args->window;
    const int64_t item = task / args->panel_groups / args->bands;
    Band band = {
        .args = args,
        .context = context,
        .image = (const float *)step_address(context, args->input) +
                 item * args->input_strides.step[AXIS_BATCH],
        .rows = even_part(window->output[Y], args->bands, task / args->panel_groups % args->bands),
        .width = separable_tile_width(window)};
    band.output_offset = item * args->output_strides.step[AXIS_BATCH] +
                         band.rows.begin * args->output_strides.step[AXIS_HEIGHT];
    band.first_row = band.rows.begin * window->stride[Y] - window->pad_begin[Y];
    band.height = lines_for(window, Y, band.rows.end - band.rows.begin);
    band.inside_rows = span_inside(band.first_row, band.height, window->input[Y]);
    band.inside_columns = span_inside(-window->pad_begin[X], band.width, window->input[X]);

    find_patches(&band);

    const int width = args->kernels->panel_width;
    const Span panels = even_part(ceil_div(args->weights.columns, width), args->panel_groups,
                                  task % args->panel_groups);
    for (int64_t panel = panels.begin; panel < panels.end; panel++)
        convolve_panel(&band, panel * width);
    if (args->projection.weights.columns)
        project(&band);
}
