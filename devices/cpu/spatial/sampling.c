// GridSample in any form and the pools of regions, channels-last: each output pixel is made from
// input pixels that the data choose.
#include "devices/cpu/layout/layout.h"
#include "devices/fallback.h"
#include "ops/call.h"
#include "ops/grid_sample.h"
#include "ops/roi_align.h"

#include <string.h>

enum { MOST_TAPS = 256, POINTS_PER_TASK = 256 };

typedef struct {
    const Kernels *kernels;
    Ref input, output; // both without gaps
    Ref places;        // the grid, or the regions
    int64_t channels, height, width;
    const GridSampleAttrs *attrs;
    int64_t points_per_image, point_count;
    RoiBins bins;
    double scale; // from a region's coordinates to cells
} SamplingArgs;

// The taps of one output pixel, as they come.
typedef struct {
    const SamplingArgs *args;
    const float *image;
    float *pixel, *spare;
    bool has_sum; // the pixel holds that of earlier taps
    int64_t count;
    int64_t offsets[MOST_TAPS];
    float weights[MOST_TAPS];
} Blender;

static void blender_open(Blender *blender, const SamplingArgs *args, const StepContext *context,
                         int64_t image, int64_t pixel) {
    blender->args = args;
    blender->image = (const float *)step_address(context, args->input) +
                     image * args->height * args->width * args->channels;
    blender->pixel = (float *)step_address(context, args->output) + pixel * args->channels;
    blender->spare = context->scratch;
    blender->has_sum = false;
    blender->count = 0;
}

static void blender_flush(Blender *blender) {
    const Kernels *kernels = blender->args->kernels;
    const Extent row = {1, blender->args->channels};
    kernels->blend(&(Blend){blender->count, blender->offsets, blender->weights},
                   (Target){blender->has_sum ? blender->spare : blender->pixel}, blender->image,
                   row);
    if (blender->has_sum)
        kernels->binary(BINARY_ADD, (Target){blender->pixel}, (Source){blender->pixel},
                        (Source){blender->spare}, row);
    blender->has_sum = true;
    blender->count = 0;
}

static void blender_add(Blender *blender, int64_t cell, double weight) {
    if (blender->count == MOST_TAPS)
        blender_flush(blender);
    blender->offsets[blender->count] = cell * blender->args->channels;
    blender->weights[blender->count++] = (float)weight;
}

static void blender_next_pixel(Blender *blender) {
    blender_flush(blender);
    blender->pixel += blender->args->channels;
    blender->has_sum = false;
}

static void emit(Planner *planner, const OpCall *call, SamplingArgs args, Step step,
                 const View *places) {
    const AxisOrder order = order_channels_last(4);
    const View input = input_in_order(planner, call->node->inputs[0], &order);
    const View output = new_in_order(planner, OVR_F32, &call->out[0].shape, &order);
    args.kernels = cpu_of(planner)->kernels;
    args.input = planner_use(planner, &input);
    args.output = planner_use(planner, &output);
    args.places = planner_use(planner, places);
    args.channels = input.shape.dims[1];
    args.height = input.shape.dims[2];
    args.width = input.shape.dims[3];
    step.scratch_bytes = args.channels * sizeof(float);
    step.kernel = "sample";
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
}

// ---- GridSample ----

static void run_grid(const void *step_args, const StepContext *context, int64_t task) {
    const SamplingArgs *args = step_args;
    const float *grid = step_address(context, args->places);
    const int64_t end = min_i64((task + 1) * POINTS_PER_TASK, args->point_count);
    for (int64_t point = task * POINTS_PER_TASK; point < end; point++) {
        const SampleTaps columns = grid_sample_taps(args->attrs, grid[2 * point], args->width);
        const SampleTaps rows = grid_sample_taps(args->attrs, grid[2 * point + 1], args->height);
        Blender blender;
        blender_open(&blender, args, context, point / args->points_per_image, point);
        for (int y = 0; y < rows.count; y++)
            for (int x = 0; x < columns.count; x++)
                blender_add(
                    &blender, rows.pixels[y] * args->width + columns.pixels[x],
                    args->attrs->mode == SAMPLE_NEAREST ? 1 : rows.weights[y] * columns.weights[x]);
        blender_flush(&blender);
    }
}

static bool lower_grid_sample(Planner *planner, const OpCall *call) {
    const AxisOrder plain = order_plain(4);
    const View grid = input_in_order(planner, call->node->inputs[1], &plain);
    const SamplingArgs args = {.attrs = call->attrs,
                               .points_per_image = shape_product(&grid.shape, 1, 3),
                               .point_count = shape_product(&grid.shape, 0, 3)};
    emit(planner, call, args,
         (Step){.run = run_grid, .task_count = ceil_div(args.point_count, POINTS_PER_TASK)}, &grid);
    return true;
}

// ---- ROIAlign and ROIPooling ----

// Clears the bins if so.
static bool is_padding(const SamplingArgs *args, const Region *region, float *bins) {
    if (region->image < 0)
        memset(bins, 0, args->bins.rows * args->bins.columns * args->channels * sizeof *bins);
    return region->image < 0;
}

typedef struct {
    Blender blender;
    int64_t bin;
} Aligning;

static void take_sample(void *context, int64_t bin, const Bilinear *at, double share) {
    Aligning *aligning = context;
    if (bin != aligning->bin)
        blender_next_pixel(&aligning->blender);
    aligning->bin = bin;
    for (int i = 0; at && i < COUNT_OF(at->cells); i++)
        blender_add(&aligning->blender, at->cells[i], share * at->weights[i]);
}

static void run_region(const void *step_args, const StepContext *context, int64_t index) {
    const SamplingArgs *args = step_args;
    const Region *region = (const Region *)step_address(context, args->places) + index;
    const int64_t bins = args->bins.rows * args->bins.columns;
    Aligning aligning;
    aligning.bin = 0;
    blender_open(&aligning.blender, args, context, max_i64(region->image, 0), index * bins);
    if (is_padding(args, region, aligning.blender.pixel))
        return;
    roi_align_visit(&args->bins, &region->box, take_sample, &aligning);
    blender_flush(&aligning.blender);
}

static void run_region_maxima(const void *step_args, const StepContext *context, int64_t index) {
    const SamplingArgs *args = step_args;
    const Region *region = (const Region *)step_address(context, args->places) + index;
    const int64_t rows = args->bins.rows, columns = args->bins.columns, channels = args->channels;
    PoolBlock block = {REDUCE_MAXIMUM,
                       1,
                       channels,
                       .taps = {1},
                       .tap_steps = {0, args->width * channels, channels},
                       .scale = 1,
                       .output = (float *)step_address(context, args->output) +
                                 index * rows * columns * channels};
    if (is_padding(args, region, block.output))
        return;
    for (int64_t row = 0; row < rows; row++) {
        const Span ys = region_bin_cells(region->box.top, region->box.bottom, args->scale, row,
                                         rows, args->height);
        for (int64_t column = 0; column < columns; column++, block.output += channels) {
            const Span xs = region_bin_cells(region->box.left, region->box.right, args->scale,
                                             column, columns, args->width);
            block.taps[1] = ys.end - ys.begin;
            block.taps[2] = xs.end - xs.begin;
            if (block.taps[1] <= 0 || block.taps[2] <= 0) {
                memset(block.output, 0, channels * sizeof *block.output);
                continue;
            }
            block.input =
                (const float *)step_address(context, args->input) +
                ((region->image * args->height + ys.begin) * args->width + xs.begin) * channels;
            args->kernels->pool(&block);
        }
    }
}

// The call's output is room for the regions, a row for each.
static Status read_regions(const StepCall *step_call, const StepContext *context) {
    OpCall call;
    Region *regions;
    TRY(step_call_open(step_call, context, &context->evaluation->scratch,
                       context->evaluation->error, &call));
    TRY(node_blame(
        call.node,
        (node_is(call.node, "ROIPooling") ? regions_read : roi_align_regions)(&call, &regions),
        call.error));
    memcpy(call.out[0].data, regions, call.out[0].shape.dims[0] * sizeof *regions);
    return OVR_OK;
}

static void run_read_regions(const void *args, const StepContext *context, int64_t task) {
    (void)task;
    context->evaluation->status = read_regions(args, context);
    arena_reset(&context->evaluation->scratch);
}

static void emit_regions(Planner *planner, const OpCall *call, SamplingArgs args,
                         StepFunction *run) {
    const Node *node = call->node;
    const int64_t count = call->out[0].shape.dims[0];
    const View regions = planner_new_dense(planner, OVR_U8, &SHAPE(count, sizeof(Region)));
    View views[4] = {{0, OVR_F32, call->in[0].shape}};
    for (int i = 1; i < call->in_count; i++)
        views[i] = planner_view_dense(planner, node->inputs[i]);
    views[call->in_count] = regions;
    const StepCall reading = step_call_use(planner, node, views);
    planner_add_step(planner, (Step){.run = run_read_regions, .task_count = 1, .kernel = "regions"},
                     &reading, sizeof reading);
    emit(planner, call, args, (Step){.run = run, .task_count = count}, &regions);
}

static bool lower_roi_align(Planner *planner, const OpCall *call) {
    SamplingArgs args = {0};
    if (!roi_align_bins(call, &args.bins))
        return false;
    emit_regions(planner, call, args, run_region);
    return true;
}

static bool lower_roi_pooling(Planner *planner, const OpCall *call) {
    const RegionPooling *attrs = call->attrs;
    const SamplingArgs args = {.bins = {.rows = attrs->rows, attrs->columns}, attrs->scale};
    if (attrs->take_max)
        emit_regions(planner, call, args, run_region_maxima);
    return attrs->take_max;
}

const Lowering sampling_lowerings[] = {
    {"GridSample", F32_ONLY, lower_grid_sample},
    {"ROIAlign", F32_ONLY, lower_roi_align},
    {"ROIAlignRotated", F32_ONLY, lower_roi_align},
    {"ROIPooling", F32_ONLY, lower_roi_pooling},
    {0},
};
