// Each task makes a run of lines. It resizes the input lines that they need along their length, and
// keeps the last few.
#include "devices/cpu/int8/resize.h"

#include "devices/cpu/layout/loops.h"
#include "devices/cpu/spatial/resize.h"
#include "ops/codes.h"

enum { MOST_TAPS = 4, TASK_ITEMS = 64 << 10, MOST_TASKS_PER_THREAD = 2, LONGEST_LINE = 1 << 20 };
enum { ITEM, CHANNEL, LINE, PIXEL, IMAGE_RANK };
enum { TO, FROM, RESIDUAL, OPERANDS };

typedef struct {
    const Cpu *cpu;
    Stages before, after;
    Blend across, down; // the offsets of `down` count lines
    Ref operands[OPERANDS];
    View views[OPERANDS];
    int64_t task_count;
} ResizeArgs;

typedef struct {
    const ResizeArgs *args;
    const StepContext *context;
    int64_t channels, line_size;
    float *kept, *unresized, *blended;
    int64_t origins[MOST_TAPS]; // which line of which item each place in `kept` holds
} Lines;

static ItemLine line_of(const Lines *lines, int operand, int64_t item, int64_t line,
                        int64_t pixel) {
    const View *view = &lines->args->views[operand];
    const int64_t *step = view->strides.step;
    return items_at(lines->context, lines->args->operands[operand], item_type_of(view->type),
                    item * step[ITEM] + line * step[LINE] + pixel * step[PIXEL], step[PIXEL]);
}

// Where in `kept` an input line is. The taps of one output are consecutive, so none evicts another.
static int64_t fetch_line(Lines *lines, int64_t item, int64_t line) {
    const ResizeArgs *args = lines->args;
    const int64_t *input = args->views[FROM].shape.dims;
    const int64_t place = line % args->down.taps;
    if (lines->origins[place] != item * input[LINE] + line) {
        lines->origins[place] = item * input[LINE] + line;
        const StageLine block = {.to = {lines->unresized, lines->channels, ITEM_FLOAT},
                                 .from = line_of(lines, FROM, item, line, 0),
                                 .extent = {input[PIXEL], lines->channels}};
        stages_run_line(args->cpu, &args->before, &block, lines->context->scratch);
        args->cpu->kernels->blend(
            &args->across, (Target){lines->kept + place * lines->line_size, lines->channels},
            lines->unresized, (Extent){args->views[TO].shape.dims[PIXEL], lines->channels});
    }
    return place * lines->line_size;
}

static void make_line(Lines *lines, int64_t item, int64_t line) {
    const ResizeArgs *args = lines->args;
    const int64_t taps = args->down.taps;
    int64_t offsets[MOST_TAPS] = {0};
    const Blend down = {taps, offsets, args->down.weights + line * taps};
    for (int64_t tap = 0; tap < taps; tap++)
        if (down.weights[tap] != 0)
            offsets[tap] = fetch_line(lines, item, args->down.offsets[line * taps + tap]);
    const int64_t width = args->views[TO].shape.dims[PIXEL];
    for (int64_t pixel = 0, count; pixel < width; pixel += count) {
        count = min_i64(width - pixel, STAGE_ITEMS / lines->channels);
        args->cpu->kernels->blend(&down, (Target){lines->blended},
                                  lines->kept + pixel * lines->channels,
                                  (Extent){1, count * lines->channels});
        const StageLine block = {line_of(lines, TO, item, line, pixel),
                                 {lines->blended, lines->channels, ITEM_FLOAT},
                                 line_of(lines, RESIDUAL, item, line, pixel),
                                 {count, lines->channels}};
        stages_run_line(args->cpu, &args->after, &block, lines->context->scratch);
    }
}

static void run_resize(const void *step_args, const StepContext *context, int64_t task) {
    const ResizeArgs *args = step_args;
    const int64_t *output = args->views[TO].shape.dims;
    Lines lines = {args, context, output[CHANNEL], output[PIXEL] * output[CHANNEL],
                   .origins = {-1, -1, -1, -1}};
    lines.blended = (float *)((StageScratch *)context->scratch + 1);
    lines.kept = lines.blended + STAGE_ITEMS;
    lines.unresized = lines.kept + args->down.taps * lines.line_size;
    const Span span = even_part(output[ITEM] * output[LINE], args->task_count, task);
    for (int64_t line = span.begin; line < span.end; line++)
        make_line(&lines, line / output[LINE], line % output[LINE]);
}

static bool suits(const Resize *resize, const OpCall *call) {
    const Shape *output = &call->out[0].shape;
    return resize->filter_count == 2 && resize->filters[0].axis == LINE &&
           resize->filters[0].taps <= MOST_TAPS && output->dims[CHANNEL] > 1 &&
           output->dims[CHANNEL] <= STAGE_ITEMS &&
           (output->dims[PIXEL] + call->in[0].shape.dims[PIXEL]) * output->dims[CHANNEL] <=
               LONGEST_LINE;
}

bool lower_code_resize(Planner *planner, const FoundStages *dequantization) {
    const Node *node = dequantization->last->outputs[0].uses->node;
    OpCall call;
    Resize resize;
    if (!planner_call(planner, node, &call) || call.out[0].shape.rank != IMAGE_RANK ||
        tensor_count(&call.out[0]) == 0 ||
        !planner_check(planner, resize_describe(&call, planner->scratch, &resize)) ||
        !suits(&resize, &call))
        return false;
    const FoundStages found = stages_find(planner, node, CHANNEL);
    const int64_t *output = call.out[0].shape.dims;
    const AxisOrder order = order_channels_last(IMAGE_RANK);
    const View input = input_items_in(planner, dequantization->first->inputs[RESCALE_X], &order);
    Destination to = stages_destination(planner, &found, &order);
    ResizeArgs args = {cpu_of(planner),
                       dequantization->stages,
                       found.stages.count ? found.stages : (Stages){{idle_stage()}, 1},
                       filter_blend(planner, &resize.filters[1], output[CHANNEL]),
                       filter_blend(planner, &resize.filters[0], 1),
                       .views = {to.output, input, to.residual}};
    for (int i = 0; i < OPERANDS; i++)
        args.operands[i] = planner_use(planner, &args.views[i]);
    const int64_t count = tensor_count(&call.out[0]);
    args.task_count = task_count_for(planner, count / TASK_ITEMS, MOST_TASKS_PER_THREAD);
    const int64_t floats =
        STAGE_ITEMS + (args.down.taps * output[PIXEL] + input.shape.dims[PIXEL]) * output[CHANNEL];
    const Step step = {.run = run_resize,
                       .task_count = args.task_count,
                       .scratch_bytes = sizeof(StageScratch) + floats * sizeof(float),
                       .kernel = "int8 resize",
                       .flops = 2.0 * (double)(count * args.down.taps),
                       .node = node,
                       .last_node = found.last};
    planner_add_step(planner, step, &args, sizeof args);
    to.product = dequantization->first;
    fusion_finish(planner, &to);
    return true;
}
