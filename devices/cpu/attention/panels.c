// Attention with an online softmax, computed transposed: a task holds panels of queries as columns.
// Keys and values are then the GEMM's left side, which it reads in place in any layout, and the
// softmax runs down the columns without ever summing across lanes.
#include "devices/cpu/attention/operands.h"
#include "devices/cpu/product/product.h"

#include <float.h>
#include <math.h>

enum { MOST_PANELS = 4 }; // of a task, to share the pairing of its keys and values

typedef struct {
    Attention attention;
    OperandPlan operands;
    int64_t panels, tasks; // of each head
} PanelArgs;

// One panel, and its part of the scratch memory.
typedef struct {
    int64_t first, width;
    MaskSpan span;
    float *queries, *scales;
    SoftmaxColumns softmax;
    const int64_t *rows; // where each starts in a panel of this width
} Queries;

typedef struct {
    const Attention *attention;
    const Kernels *kernels;
    Head head;
    Operands operands;
    float *scores;
    int64_t full_rows[WIDEST_HEAD], last_rows[WIDEST_HEAD];
} Task;

static int64_t scores_size(const Attention *attention) {
    return KEY_BLOCK * (int64_t)attention->kernels->panel_width;
}

static int64_t panel_size(const Attention *attention) {
    return (3 + attention->depth + attention->value_depth) * attention->kernels->panel_width;
}

static void fill(const Task *task, float *to, int64_t count, float value) {
    task->kernels->copy((Target){to, 0}, (Source){&value, 0, true}, (Extent){1, count});
}

static Queries open_panel(Task *task, int64_t first, float *room) {
    const Attention *attention = task->attention;
    const int columns = panel_columns(task->kernels, attention->queries, first);
    const int64_t width = panel_row_size(task->kernels, columns);
    int64_t *rows = width == task->kernels->panel_width ? task->full_rows : task->last_rows;
    const Queries panel = {
        .first = first,
        .width = width,
        .span = attention_span(attention, &task->head, (Span){first, first + columns}),
        .queries = room + 3 * width,
        .scales = room + 2 * width,
        .softmax = {.columns = columns,
                    .scores = task->scores,
                    .maxima = room,
                    .sums = room + width,
                    .totals = room + (3 + attention->depth) * width},
        .rows = rows};
    gemm_even_rows(rows, max_i64(KEY_BLOCK, attention->value_depth), width);
    fill(task, panel.softmax.maxima, width, -FLT_MAX);
    fill(task, panel.softmax.sums, width, 0);
    load_queries(&task->operands, task->head.query + first * attention->steps[QUERY].row, columns,
                 panel.queries, panel.scales);
    const int64_t step = attention->steps[OUTPUT].row;
    task->kernels->claim((Target){task->head.output + first * step, step},
                         (Extent){columns, attention->value_depth});
    return panel;
}

// Puts what is to be added to the scores in their place.
static void load_mask(const Task *task, const Queries *panel, Span keys) {
    const int64_t count = keys.end - keys.begin;
    const int columns = panel->softmax.columns;
    if (columns != panel->width)
        fill(task, task->scores, count * panel->width, 0);
    if (task->attention->is_causal) {
        for (int64_t key = 0; key < count; key++)
            for (int i = 0; i < columns; i++)
                task->scores[key * panel->width + i] =
                    keys.begin + key > panel->first + i ? -INFINITY : 0;
        return;
    }
    const MatrixSteps steps = task->head.mask_steps;
    const float *mask = task->head.mask + panel->first * steps.row + keys.begin * steps.column;
    if (steps.row > 1 && columns > 1)
        task->kernels->transpose(task->scores, panel->width, mask, steps.row,
                                 (Extent){columns, count});
    else
        task->kernels->copy((Target){task->scores, panel->width},
                            (Source){mask, steps.column, steps.row == 0}, (Extent){count, columns});
}

// to = left * right, plus what it holds if `adds`.
static void multiply(const Task *task, const Queries *panel, LeftSide left, const float *right,
                     const float *right_scales, float *to, bool adds) {
    left.block.columns = (int)panel->width;
    left.block.b = (Panel){right};
    left.block.c = to;
    left.block.c_rows = panel->rows;
    const Epilogue epilogue = {.residual = adds ? to : NULL};
    left.block.epilogue = adds || left.scales ? &epilogue : NULL;
    task->kernels->paired_gemm(&left.block, left.scales, right_scales);
}

static void attend_block(const Task *task, Queries *panel, Span span, const LeftSide *keys,
                         const LeftSide *values) {
    SoftmaxColumns *softmax = &panel->softmax;
    const bool is_masked = !span_is_clear(&panel->span, span);
    if (is_masked)
        load_mask(task, panel, span);
    multiply(task, panel, *keys, panel->queries, panel->scales, task->scores, is_masked);
    softmax->score_rows = span.end - span.begin;
    task->kernels->softmax_columns(softmax);
    float scales[WIDEST_PANEL];
    if (values->scales)
        task->kernels->pair_weights(task->scores, (Extent){softmax->score_rows, panel->width},
                                    scales);
    multiply(task, panel, *values, task->scores, scales, softmax->totals, softmax->total_rows > 0);
    softmax->total_rows = task->attention->value_depth;
}

static void store_output(const Task *task, const Queries *panel) {
    const int64_t rows = task->attention->value_depth, step = task->attention->steps[OUTPUT].row;
    float *sums = panel->softmax.sums;
    float *totals = panel->softmax.totals;
    if (panel->softmax.total_rows == 0)
        fill(task, totals, rows * panel->width, 0);
    for (int i = 0; i < panel->softmax.columns; i++)
        sums[i] = sums[i] == 0 ? 0 : 1 / sums[i]; // a query with every key masked gives zeros
    task->kernels->binary(BINARY_MULTIPLY, (Target){totals, panel->width},
                          (Source){totals, panel->width, false}, (Source){sums, 0, false},
                          (Extent){rows, panel->width});
    task->kernels->transpose(task->head.output + panel->first * step, step, totals, panel->width,
                             (Extent){rows, panel->softmax.columns});
}

static void attend(Task *task, Queries *panels, int64_t count) {
    Span seen = {INT64_MAX, 0};
    for (int64_t i = 0; i < count; i++)
        seen = (Span){min_i64(seen.begin, panels[i].span.begin),
                      max_i64(seen.end, panels[i].span.end)};
    const int64_t blocks = ceil_div(max_i64(seen.end - seen.begin, 0), KEY_BLOCK);
    for (int64_t block = 0; block < blocks; block++) {
        const Span part = even_part(seen.end - seen.begin, blocks, block);
        const Span span = {seen.begin + part.begin, seen.begin + part.end};
        const LeftSide keys = keys_of(&task->operands, &task->head, span);
        const LeftSide values = values_of(&task->operands, &task->head, span);
        for (Queries *panel = panels; panel < panels + count; panel++)
            if (span.begin < panel->span.end && span.end > panel->span.begin)
                attend_block(task, panel, span, &keys, &values);
    }
}

static void run_panels(const void *step_args, const StepContext *context, int64_t index) {
    const PanelArgs *args = step_args;
    const Attention *attention = &args->attention;
    Task task;
    task.attention = attention;
    task.kernels = attention->kernels;
    task.head = attention_head(attention, context, index / args->tasks);
    task.scores = context->scratch;
    float *room = task.scores + scores_size(attention);
    operands_open(&task.operands, attention, &args->operands, room);
    room += operands_room(attention, &args->operands);
    const Span part = even_part(args->panels, args->tasks, index % args->tasks);
    const int64_t count = part.end - part.begin;
    Queries panels[MOST_PANELS];
    for (int64_t i = 0; i < count; i++)
        panels[i] = open_panel(&task, (part.begin + i) * task.kernels->panel_width,
                               room + i * panel_size(attention));
    attend(&task, panels, count);
    for (int64_t i = 0; i < count; i++)
        store_output(&task, &panels[i]);
}

void attend_in_panels(Planner *planner, const Attention *attention) {
    PanelArgs args = {*attention, operands_plan(planner, attention),
                      ceil_div(attention->queries, attention->kernels->panel_width)};
    const bool is_paired = args.operands.adjacent_columns;
    args.tasks = is_paired ? ceil_div(args.panels, MOST_PANELS) : args.panels;
    const int64_t room = scores_size(attention) + operands_room(attention, &args.operands) +
                         ceil_div(args.panels, args.tasks) * panel_size(attention);
    const Step step = {.run = run_panels,
                       .task_count = shape_count(&attention->heads.shape) * args.tasks,
                       .scratch_bytes = room * sizeof(float),
                       .kernel = is_paired ? "i16 attention" : "attention",
                       .flops = attention_flops(attention)};
    planner_add_step(planner, step, &args, sizeof args);
}
