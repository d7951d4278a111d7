// ROIAlign and ROIPooling. One task checks the regions, and then each region is a task.
#include "devices/cpu/spatial/sampling.h"
#include "devices/fallback.h"
#include "ops/call.h"

#include <string.h>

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
    sampling_emit(planner, call, args, (Step){.run = run, .task_count = count}, &regions);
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

const Lowering regions_lowerings[] = {
    {"ROIAlign", F32_ONLY, lower_roi_align},
    {"ROIAlignRotated", F32_ONLY, lower_roi_align},
    {"ROIPooling", F32_ONLY, lower_roi_pooling},
    {0},
};
