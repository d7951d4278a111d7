#include "devices/cpu/convolution/separable_step.h"

enum { Y = WINDOW_Y, X = WINDOW_X };

typedef struct {
    const SeparableArgs *args;
    const StepContext *context;
    const float *image;
    Span rows;             // of the output
    int64_t output_offset; // of the first of them
    int64_t origin;        // the line of their first taps, which may be padding
    Span lines;            // of the depthwise layer's input that they read
    Span new_lines;        // of those, that the band before did not
    Span panels;
} Band;

static float *scratch_at(const Band *band, int64_t offset) {
    return (float *)band->context->scratch + offset;
}

static int64_t tile_pixel_step(const SeparableArgs *args) {
    return min_i64(args->panel_width, args->weights.matrix_size);
}

// From the input's pixels, or patches of them, to a tile's.
static Pass begin_expansion(const Band *band) {
    const SeparableArgs *args = band->args;
    const Span lines = band->new_lines;
    const int64_t *in = args->input_strides.step;
    const int64_t width = args->window.input[X], step = tile_pixel_step(args);
    const int64_t first = lines.begin % args->tile_lines;
    const float *image = band->image + lines.begin * in[AXIS_HEIGHT];
    Loops pixels = {
        SHAPE(lines.end - lines.begin, width),
        2,
        {{0, {in[AXIS_HEIGHT], in[AXIS_WIDTH]}}, {first * width * step, {width * step, step}}}};
    if (args->staging.layout.planes) {
        float *staged = scratch_at(band, args->room.staged);
        stage_band(args->kernels, &args->staging, band->image, lines, staged);
        image = staged;
        pixels.operands[GEMM_A] = staged_steps(&args->staging);
    }
    const Pass pass =
        pass_over_pixels(&args->expansion, band->context, image, &pixels,
                         (Span){0, shape_count(&pixels.shape)}, scratch_at(band, args->room.pass));
    const int64_t ring = args->tile_lines * width * step, count = pass.block.rows;
    for (int64_t i = (args->tile_lines - first) * width; i < count; i++)
        ((int64_t *)pass.block.c_rows)[i] -= ring;
    return pass;
}

// What the panels have in common.
static DepthwiseBlock depthwise_block(const Band *band) {
    const SeparableArgs *args = band->args;
    const Window *window = &args->window;
    DepthwiseBlock block = {.height = band->rows.end - band->rows.begin,
                            .width = window->output[X],
                            .input_height = band->lines.end - band->lines.begin,
                            .input_width = window->input[X],
                            .wrapped_line = INT64_MAX,
                            .input_row_step = args->input_strides.step[AXIS_HEIGHT],
                            .input_pixel_step = args->input_strides.step[AXIS_WIDTH],
                            .origin = {band->origin - band->lines.begin, -window->pad_begin[X]},
                            .weights = step_address(band->context, args->weights.data),
                            .weight_step = args->weights.matrix_size,
                            .kernel = {window->kernel[Y], window->kernel[X]},
                            .stride = {window->stride[Y], window->stride[X]},
                            .dilation = {window->dilation[Y], window->dilation[X]},
                            .output_row_step = args->output_strides.step[AXIS_HEIGHT],
                            .output_pixel_step = args->output_strides.step[AXIS_WIDTH],
                            .output_is_cold = !args->projection.form};
    if (args->expansion.form) {
        block.input_pixel_step = tile_pixel_step(args);
        block.input_row_step = block.input_width * block.input_pixel_step;
        block.wrapped_line = args->tile_lines - band->lines.begin % args->tile_lines;
        block.ring_lines = args->tile_lines;
    }
    if (args->projection.form) {
        block.output_pixel_step = unprojected_pixel_step(args->kernels, args->weights.columns);
        block.output_row_step = block.width * block.output_pixel_step;
    }
    return block;
}

static void convolve_panel(const Band *band, Pass *expansion, DepthwiseBlock block, int64_t panel) {
    const SeparableArgs *args = band->args;
    const int64_t channel = panel * args->panel_width;
    float *tile = scratch_at(band, (panel - band->panels.begin) * args->room.tile_step);
    block.channels = (int)min_i64(args->panel_width, args->weights.columns - channel);
    block.weights += channel;
    block.input = args->expansion.form
                      ? tile + band->lines.begin % args->tile_lines * block.input_row_step
                      : band->image + band->lines.begin * block.input_row_step + channel;
    Epilogue epilogue = epilogue_at(&args->expansion_epilogue, channel);
    if (expansion->block.rows)
        pass_multiply(expansion, (Columns){channel, channel + block.channels, tile, &epilogue});
    epilogue = epilogue_at(&args->depthwise_epilogue, channel);
    block.epilogue = &epilogue;
    block.output = args->projection.form
                       ? scratch_at(band, args->room.unprojected + channel)
                       : output_at(&args->to, band->context, band->output_offset + channel, channel,
                                   &epilogue);
    args->kernels->depthwise(&block);
}

static void project(const Band *band) {
    const SeparableArgs *args = band->args;
    const int64_t *out = args->output_strides.step;
    const int64_t rows = band->rows.end - band->rows.begin;
    const int64_t width = args->window.output[X];
    const int64_t step = unprojected_pixel_step(args->kernels, args->weights.columns);
    Loops pixels = {SHAPE(rows, width),
                    2,
                    {{0, {width * step, step}}, {0, {out[AXIS_HEIGHT], out[AXIS_WIDTH]}}}};
    Pass pass =
        pass_over_pixels(&args->projection, band->context, scratch_at(band, args->room.unprojected),
                         &pixels, (Span){0, rows * width}, scratch_at(band, args->room.pass));
    pass.block.c_is_cold = true;
    if (!args->staging.layout.planes && band->lines.end < args->window.input[Y]) {
        const int64_t line_step =
            args->input_strides.step[AXIS_HEIGHT]; // the next band's new lines
        pass.block.upcoming = (const char *)(band->image + band->lines.end * line_step);
        pass.block.upcoming_bytes =
            rows * args->window.stride[Y] * max_i64(line_step, 0) * sizeof(float);
    }
    Epilogue epilogue;
    float *c = output_at(&args->to, band->context, band->output_offset, 0, &epilogue);
    pass_multiply(&pass, (Columns){0, args->projection.columns, c, &epilogue});
}

static void run_band(const Band *band) {
    const SeparableArgs *args = band->args;
    Pass expansion = {0};
    if (args->expansion.form && band->new_lines.begin < band->new_lines.end)
        expansion = begin_expansion(band);
    const DepthwiseBlock block = depthwise_block(band);
    for (int64_t panel = band->panels.begin; panel < band->panels.end; panel++)
        convolve_panel(band, &expansion, block, panel);
    if (args->projection.form)
        project(band);
}

static void move_band(Band *band, int64_t item, Span rows) {
    const Window *window = &band->args->window;
    const int64_t *out = band->args->output_strides.step;
    const int64_t done = band->lines.end;
    band->rows = rows;
    band->output_offset = item * out[AXIS_BATCH] + rows.begin * out[AXIS_HEIGHT];
    band->origin = rows.begin * window->stride[Y] - window->pad_begin[Y];
    const int64_t end = band->origin + lines_for(window, Y, rows.end - rows.begin);
    band->lines =
        (Span){clamp_i64(band->origin, 0, window->input[Y]), clamp_i64(end, 0, window->input[Y])};
    band->new_lines = (Span){max_i64(band->lines.begin, done), band->lines.end};
}

void run_separable(const void *step_args, const StepContext *context, int64_t task) {
    const SeparableArgs *args = step_args;
    const int64_t item = task / args->panel_groups / args->stretches;
    const Span rows = even_part(args->window.output[Y], args->stretches,
                                task / args->panel_groups % args->stretches);
    Band band = {.args = args,
                 .context = context,
                 .image = (const float *)step_address(context, args->input) +
                          item * args->input_strides.step[AXIS_BATCH],
                 .panels = even_part(ceil_div(args->weights.columns, args->panel_width),
                                     args->panel_groups, task % args->panel_groups)};
    const int64_t bands = ceil_div(rows.end - rows.begin, args->band_rows);
    for (int64_t i = 0; i < bands; i++) {
        const Span part = even_part(rows.end - rows.begin, bands, i);
        move_band(&band, item, (Span){rows.begin + part.begin, rows.begin + part.end});
        run_band(&band);
    }
}
