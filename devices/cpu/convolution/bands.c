#include "devices/cpu/convolution/bands.h"

enum { Y = WINDOW_Y, X = WINDOW_X };

// Which of `count` places from `first` on lie in [0, extent), counted from `first`.
static Span span_inside(int64_t first, int64_t count, int64_t extent) {
    const int64_t begin = clamp_i64(-first, 0, count);
    return (Span){begin, clamp_i64(extent - first, begin, count)};
}

// Zeros all of a block but the given rows' given columns.
static void clear_around(const Kernels *kernels, Target block, Extent extent, Span rows,
                         Span columns) {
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

static int64_t listing_room(int64_t pixels) {
    return round_up(2 * pixels * (int64_t)sizeof(int64_t), CACHE_LINE) / (int64_t)sizeof(float);
}

int64_t pixel_pass_room(const Factor *factor, int64_t pixels) {
    return factor->form ? listing_room(pixels) + factor_room(factor, pixels) : 0;
}

Pass pass_over_pixels(const Factor *factor, const StepContext *context, const float *a,
                      Loops *pixels, Span turns, float *room) {
    const int64_t count = turns.end - turns.begin;
    int64_t *a_rows = (int64_t *)room, *c_rows = a_rows + count;
    loops_coalesce(pixels);
    loops_list(pixels, GEMM_A, turns.begin, count, a_rows);
    loops_list(pixels, GEMM_C, turns.begin, count, c_rows);
    return (Pass){.factor = factor,
                  .context = context,
                  .block = {.rows = count, .a = a, .a_rows = a_rows, .c_rows = c_rows},
                  .fetching = {0, 1},
                  .room = room + listing_room(count)};
}
