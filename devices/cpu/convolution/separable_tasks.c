#include "devices/cpu/convolution/separable_tasks.h"

#include <math.h>

enum {
    LONE_BAND_BYTES = 128 << 10,
    PROJECTED_BAND_BYTES = 192 << 10,
    EXPANDED_BAND_BYTES = 512 << 10,

    BANDS_FOR_STRETCH = 8,   // more would leave a slow thread's tasks to itself
    FEWEST_PIXELS = 96,      // of a band, for a pass over the weights
    SMALLEST_TASK = 1 << 16, // multiply-adds
    // In the time of multiply-adds: one tap, and a value that is likely to go to another core.
    TAP_COST = 2,
    TRANSFER_COST = 10,
};
enum { Y = WINDOW_Y, X = WINDOW_X };

static const Window *window_of(const Separable *block) {
    return &block->depthwise->geometry.window;
}

// Of the input, that each band has in common with the next.
static int64_t shared_lines(const Window *window) {
    return max_i64(window_span(window, Y) - window->stride[Y], 0);
}

static int64_t tile_line_size(const Kernels *kernels, const Separable *block) {
    const int64_t channels = panel_row_size(kernels, block->depthwise->geometry.groups);
    return window_of(block)->input[X] * min_i64(block->panel_width, channels);
}

static int64_t unprojected_row_size(const Kernels *kernels, const Separable *block) {
    const ConvGeometry *g = &block->depthwise->geometry;
    return block->projection ? g->window.output[X] * unprojected_pixel_step(kernels, g->groups) : 0;
}

static int64_t panels_of_task(const Separable *block) {
    return ceil_div(ceil_div(block->depthwise->geometry.groups, block->panel_width),
                    block->panel_groups);
}

// Of a band that takes about so many bytes, with so many tiles.
static int64_t rows_that_fit(const Kernels *kernels, const Separable *block, int64_t bytes,
                             int64_t tiles) {
    const Window *window = window_of(block);
    const int64_t line = tiles * tile_line_size(kernels, block);
    const int64_t rows = (bytes / (int64_t)sizeof(float) - shared_lines(window) * line) /
                         (window->stride[Y] * line + unprojected_row_size(kernels, block));
    return block->expansion || block->projection
               ? max_i64(rows, ceil_div(FEWEST_PIXELS, window->output[X]))
               : rows;
}

// Of a stretch that is one band, which needs only one tile.
static int64_t lone_band_rows(const Kernels *kernels, const Separable *block) {
    const int64_t bytes = block->expansion    ? EXPANDED_BAND_BYTES
                          : block->projection ? PROJECTED_BAND_BYTES
                                              : LONE_BAND_BYTES;
    const Window *window = window_of(block);
    // Never so few that most of its lines are shared with its neighbours.
    return max_i64(rows_that_fit(kernels, block, bytes, 1),
                   max_i64(2 * shared_lines(window) / window->stride[Y], 1));
}

// A task reads its weights from afar, at the cost of a few pixels, and may copy its rows.
static double cost_of(const Planner *planner, const Separable *block) {
    enum { PIXELS_FOR_WEIGHTS = 3, COLUMNS_FOR_COPY = 12 };
    const ConvGeometry *g = &block->depthwise->geometry;
    const Window *window = &g->window;
    const int64_t rows = ceil_div(window->output[Y], block->stretches);
    const int64_t channels = min_i64(panels_of_task(block) * block->panel_width, g->groups);
    const int64_t lines =
        min_i64(lines_for(window, Y, rows) - (block->stretches <= 2) * window->pad_begin[Y],
                window->input[Y]);
    const int64_t pixels = rows * window->output[X];
    double task =
        (double)TAP_COST * (double)(pixels * channels) * (double)window_volume(window->kernel);
    if (block->expansion) {
        const ConvGeometry *first = &block->expansion->geometry;
        task += (double)(max_i64(lines, 0) * window->input[X] + PIXELS_FOR_WEIGHTS) *
                (double)(first->in_channels * window_volume(first->window.kernel)) *
                (double)(channels + block->copies_rows * COLUMNS_FOR_COPY);
    }
    if (block->panel_groups > 1) // the steps on either side share out rows
        task += TRANSFER_COST * (double)(pixels * channels);
    if (block->projection)
        task += (double)(pixels + PIXELS_FOR_WEIGHTS) *
                (double)(channels * block->projection->geometry.out_channels);
    return task *
           (double)round_up(g->batch * block->stretches * block->panel_groups, planner->threads);
}

Separable separable_cut(const Planner *planner, Separable block) {
    const ConvGeometry *g = &block.depthwise->geometry;
    const double work = TAP_COST * multiply_adds(block.depthwise) +
                        multiply_adds(block.projection) + multiply_adds(block.expansion);
    const int64_t bands = block.expansion && shared_lines(&g->window) ? BANDS_FOR_STRETCH : 1;
    block.stretches =
        ceil_div(g->window.output[Y], bands * lone_band_rows(cpu_of(planner)->kernels, &block));
    block.panel_groups = 1;
    block.cost = work;
    if (work < 2.0 * SMALLEST_TASK)
        return block;
    const int64_t most_stretches = min_i64(block.stretches + planner->threads, g->window.output[Y]);
    const int64_t most_groups =
        block.projection ? 1 : min_i64(ceil_div(g->groups, block.panel_width), planner->threads);
    Separable best = {.cost = INFINITY};
    for (; block.stretches <= most_stretches; block.stretches++) {
        for (block.panel_groups = 1; block.panel_groups <= most_groups; block.panel_groups++) {
            block.cost = cost_of(planner, &block);
            best = block.cost < best.cost ? block : best;
        }
    }
    return best;
}

int64_t separable_lay_out(const Separable *block, SeparableArgs *args) {
    const Kernels *kernels = args->kernels;
    const Window *window = &args->window;
    const int64_t longest = ceil_div(window->output[Y], block->stretches);
    const bool carries = longest > lone_band_rows(kernels, block);
    const int64_t tiles = carries ? panels_of_task(block) : 1;
    args->panel_width = block->panel_width;
    args->stretches = block->stretches;
    args->panel_groups = block->panel_groups;
    args->band_rows =
        carries ? min_i64(rows_that_fit(kernels, block, EXPANDED_BAND_BYTES, tiles), longest)
                : longest;
    args->tile_lines = min_i64(lines_for(window, Y, args->band_rows), window->input[Y]);
    const int64_t tile_size =
        block->expansion ? args->tile_lines * tile_line_size(kernels, block) : 0;
    SeparableRoom *room = &args->room;
    room->tile_step = carries ? tile_size : 0;
    room->unprojected = tiles * tile_size;
    room->staged = room->unprojected + args->band_rows * unprojected_row_size(kernels, block);
    room->pass = room->staged +
                 (args->staging.layout.planes ? staged_size(&args->staging, args->tile_lines) : 0);
    return room->pass +
           max_i64(pixel_pass_room(&args->expansion, args->tile_lines * window->input[X]),
                   pixel_pass_room(&args->projection, args->band_rows * window->output[X]));
}
