// GridSample.
#include "devices/cpu/layout/loops.h"
#include "devices/cpu/spatial/bilinear.h"
#include "devices/cpu/spatial/sampling.h"

enum { TASK_ELEMENTS = 8 << 10, MOST_TASKS_PER_THREAD = 8, POINTS_PER_TASK = 256 };

// ---- Bilinear and not mirrored, as it mostly is ----

typedef struct {
    const Kernels *kernels;
    SampleBlock block; // for one whole item
    Ref image, output;
    Ref grid; // every x, and then every y
    int64_t items, item_step, task_count;
} GridArgs;

static void run_grid(const void *step_args, const StepContext *context, int64_t task) {
    const GridArgs *args = step_args;
    const int64_t per_item = args->block.points, total = args->items * per_item;
    const Span points = even_part(total, args->task_count, task);
    SampleBlock block = args->block;
    for (int64_t point = points.begin; point < points.end; point += block.points) {
        const int64_t item = point / per_item, first = point % per_item;
        block.points = min_i64(per_item - first, points.end - point);
        block.axes[X].positions = (const float *)step_address(context, args->grid) + point;
        block.axes[Y].positions = block.axes[X].positions + total;
        block.image = (const float *)step_address(context, args->image) + item * args->item_step;
        block.output = (float *)step_address(context, args->output) +
                       item * per_item * block.channels +
                       first * (block.by_planes ? 1 : block.channels);
        args->kernels->sample(&block);
    }
}

// Gathering from planes costs several times what transposing a pixel does.
static bool suits_planes(const View *image, int64_t points) {
    enum { FEW_CHANNELS = 4, GATHER_COST = 4 };
    return image->shape.dims[AXIS_CHANNEL] <= FEW_CHANNELS ||
           (view_is_contiguous(image, 2 + X) &&
            GATHER_COST * points < shape_product(&image->shape, 2, IMAGE_RANK));
}

static bool lower_bilinear_grid(Planner *planner, const OpCall *call) {
    const GridSampleAttrs *attrs = call->attrs;
    const Node *node = call->node;
    const Shape *shape = &call->out[0].shape;
    if (attrs->mode != SAMPLE_BILINEAR || attrs->padding == PADDING_REFLECTION ||
        !sample_can_reach(&call->in[0].shape, 0))
        return false;
    const int64_t points = shape_product(shape, 2, IMAGE_RANK);
    View image = planner_view(planner, node->inputs[0]);
    const bool by_planes = suits_planes(&image, points);
    const AxisOrder order = by_planes ? order_plain(IMAGE_RANK) : order_channels_last(IMAGE_RANK);
    image = input_in_order(planner, node->inputs[0], &order);
    const View grid =
        input_in_order(planner, node->inputs[1], &(AxisOrder){IMAGE_RANK, {3, 0, 1, 2}});
    const View output = new_in_order(planner, OVR_F32, shape, &order);
    GridArgs args = {
        cpu_of(planner)->kernels,
        sample_block_over(&image, attrs->padding == PADDING_ZEROS ? EDGE_FADES : EDGE_REPEATS),
        planner_use(planner, &image),
        planner_use(planner, &output),
        planner_use(planner, &grid),
        shape->dims[AXIS_BATCH],
        image.strides.step[AXIS_BATCH],
        task_count_for(planner, shape_count(shape) / TASK_ELEMENTS, MOST_TASKS_PER_THREAD)};
    args.block.points = points;
    args.block.by_planes = by_planes;
    args.block.output_step = by_planes ? points : args.block.channels;
    for (SampleAxis *axis = args.block.axes; axis <= &args.block.axes[X]; axis++) {
        axis->scale = (float)(axis->extent - attrs->align_corners) / 2;
        axis->origin = (float)(axis->extent - 1) / 2;
    }
    planner_add_step(planner,
                     (Step){.run = run_grid, .task_count = args.task_count, .kernel = "bilinear"},
                     &args, sizeof args);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

// ---- Any other form, by the op's own taps ----

static void run_taps(const void *step_args, const StepContext *context, int64_t task) {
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

static bool lower_any_grid(Planner *planner, const OpCall *call) {
    const AxisOrder plain = order_plain(4);
    const View grid = input_in_order(planner, call->node->inputs[1], &plain);
    const SamplingArgs args = {.attrs = call->attrs,
                               .points_per_image = shape_product(&grid.shape, 1, 3),
                               .point_count = shape_product(&grid.shape, 0, 3)};
    sampling_emit(
        planner, call, args,
        (Step){.run = run_taps, .task_count = ceil_div(args.point_count, POINTS_PER_TASK)}, &grid);
    return true;
}

const Lowering grid_sample_lowerings[] = {
    {"GridSample", F32_ONLY, lower_bilinear_grid},
    {"GridSample", F32_ONLY, lower_any_grid},
    {0},
};
