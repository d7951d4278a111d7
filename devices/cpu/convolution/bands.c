#include "devices/cpu/convolution/bands.h"

enum { BLOCK_ROWS = 128 };
enum { Y = WINDOW_Y, X = WINDOW_X };

void clear_around(const Kernels *kernels, Target block, Extent extent, Span rows, Span columns) {
    const Source zero = {&(const float){0}, 0, true};
    const int64_t step = block.row_step;
    const int64_t inside = rows.end - rows.begin;
    float *top = block.data + rows.begin * step;
    kernels->copy(block, zero, (Extent){rows.begin, extent.columns});
    kernels->copy((Target){top, step}, zero, (Extent){inside, columns.begin});
    kernels->copy((Target){top + columns.end, step}, zero,
                  (Extent){inside, extent.columns - columns.end});
    kernels->copy((Target){top + inside * step, step}, zero,
                  (Extent){extent.rows - rows.end, extent.columns});
}

static void copy_lines(const Kernels *kernels, const Staging *staging, Target to, const float *from,
                       int64_t plane, Extent pixels) {
    const BandLayout *layout = &staging->layout;
    const int64_t *in = staging->input_strides.step;
    if (layout->pixel_step != layout->channels || in[AXIS_WIDTH] != layout->channels) {
        for (int64_t line = 0; line < pixels.rows; line++)
            kernels->copy((Target){to.data + line * to.row_step, layout->pixel_step},
                          (Source){from + line * in[AXIS_HEIGHT], in[AXIS_WIDTH]},
                          (Extent){pixels.columns, layout->channels});
        return;
    }
    const Extent extent = {pixels.rows, pixels.columns * layout->channels};
    const Source copied = {to.data, to.row_step};
    const Source given = {from, in[AXIS_HEIGHT]};
    const Scaling *scaling = &staging->scaling;
    const int64_t first = plane * layout->plane_step;
    if (scaling->scales)
        kernels->binary(BINARY_MULTIPLY, to, given, (Source){scaling->scales + first}, extent);
    if (scaling->shifts)
        kernels->binary(BINARY_ADD, to, scaling->scales ? copied : given,
                        (Source){scaling->shifts + first}, extent);
    if (!scaling->scales && !scaling->shifts)
        kernels->copy(to, given, extent);
}

void stage_band(const Kernels *kernels, const Staging *staging, const float *image, Span rows,
                float *band) {
    const Window *window = &staging->window;
    const BandLayout *layout = &staging->layout;
    const int64_t *in = staging->input_strides.step;
    const int64_t first = rows.begin * window->stride[Y] - window->pad_begin[Y];
    const int64_t height = lines_for(window, Y, rows.end - rows.begin);
    const Span lines = span_inside(first, height, window->input[Y]);
    const Span pixels = span_inside(-window->pad_begin[X], lines_for(window, X, window->output[X]),
                                    window->input[X]);
    for (int64_t plane = 0; plane < layout->planes; plane++) {
        const Target to = {band + plane * layout->plane_step, layout->line_step};
        clear_around(kernels, to, (Extent){height, layout->plane_step}, lines,
                     (Span){pixels.begin * layout->pixel_step, pixels.end * layout->pixel_step});
        copy_lines(kernels, staging,
                   (Target){to.data + lines.begin * to.row_step + pixels.begin * layout->pixel_step,
                            to.row_step},
                   image + plane * in[AXIS_CHANNEL] + (first + lines.begin) * in[AXIS_HEIGHT] +
                       (pixels.begin - window->pad_begin[X]) * in[AXIS_WIDTH],
                   plane, (Extent){lines.end - lines.begin, pixels.end - pixels.begin});
    }
}

void multiply_pixels(const Kernels *kernels, const StepContext *context, const StepWeights *weights,
                     const Loops *pixels, Span passes, int64_t column, GemmBlock block) {
    int64_t a_rows[BLOCK_ROWS];
    int64_t c_rows[BLOCK_ROWS];
    block.a_rows = a_rows;
    block.c_rows = c_rows;
    block.depth = weights->depth;
    block.columns = panel_columns(kernels, weights->columns, column);
    block.b = panel_at(kernels, weights, context, 0, column, 0);
    if (!block.upcoming) {
        block.upcoming_bytes =
            panel_bytes(block.b, block.depth * panel_row_size(kernels, block.columns));
        block.upcoming = (const char *)block.b.data + block.upcoming_bytes;
    }
    const int64_t count = passes.end - passes.begin;
    const int64_t parts = ceil_div(count, BLOCK_ROWS);
    block.upcoming_bytes /= max_i64(parts, 1);
    for (int64_t part = 0; part < parts; part++, block.upcoming += block.upcoming_bytes) {
        const Span rows = even_part(count, parts, part);
        block.rows = rows.end - rows.begin;
        loops_list(pixels, GEMM_A, passes.begin + rows.begin, block.rows, a_rows);
        loops_list(pixels, GEMM_C, passes.begin + rows.begin, block.rows, c_rows);
        kernels->gemm(&block);
    }
}
