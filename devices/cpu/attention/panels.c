// Attention with an online softmax, computed transposed: a task holds one panel of queries as
// columns. Keys and values are then the GEMM's left side, which it reads in place in any layout,
// and the softmax runs down the columns without ever summing across lanes.
#include "devices/cpu/attention/attention.h"
#include "devices/cpu/product/product.h"
#include "ops/attention.h"

#include <float.h>
#include <math.h>

enum { KEY_BLOCK = 128 };

typedef struct {
    Attention attention;
    int64_t panels;
    const int32_t *key_columns, *value_columns;
} PanelArgs;

// One task's operands, and its panels in scratch memory.
typedef struct {
    const PanelArgs *args;
    const Kernels *kernels;
    Head head;
    MaskSpan span;
    int64_t first_query;
    int columns;
    int64_t width; // of each panel
    float *queries;
    SoftmaxColumns softmax;
    int64_t panel_rows[WIDEST_HEAD], key_rows[KEY_BLOCK], value_rows[WIDEST_HEAD];
} Task;

static void fill(const Task *task, float *panel, int64_t rows, float value) {
    task->kernels->copy((Target){panel, 0}, (Source){&value, 0, true},
                        (Extent){1, rows * task->width});
}

static void load_queries(const Task *task) {
    const Attention *attention = &task->args->attention;
    const int64_t step = attention->steps[QUERY].row;
    if (task->columns != task->width) {
        fill(task, task->queries, attention->depth, 0);
        fill(task, task->softmax.scores, KEY_BLOCK, 0);
    }
    task->kernels->transpose(task->queries, task->width,
                             task->head.query + task->first_query * step, step,
                             (Extent){task->columns, attention->depth});
    task->kernels->binary(BINARY_MULTIPLY, (Target){task->queries, 0},
                          (Source){task->queries, 0, false}, (Source){&attention->scale, 0, true},
                          (Extent){1, attention->depth * task->width});
}

// Puts what is to be added to the scores in their place.
static void load_mask(const Task *task, Span keys) {
    float *scores = task->softmax.scores;
    const int64_t count = keys.end - keys.begin;
    if (task->args->attention.is_causal) {
        for (int64_t key = 0; key < count; key++)
            for (int i = 0; i < task->columns; i++)
                scores[key * task->width + i] =
                    keys.begin + key > task->first_query + i ? -INFINITY : 0;
        return;
    }
    const MatrixSteps steps = task->head.mask_steps;
    const float *mask = task->head.mask + task->first_query * steps.row + keys.begin * steps.column;
    if (steps.row > 1 && task->columns > 1)
        task->kernels->transpose(scores, task->width, mask, steps.row,
                                 (Extent){task->columns, count});
    else
        task->kernels->copy((Target){scores, task->width},
                            (Source){mask, steps.column, steps.row == 0},
                            (Extent){count, task->columns});
}

static void attend_block(Task *task, Span keys) {
    const PanelArgs *args = task->args;
    const Attention *attention = &args->attention;
    const int64_t count = keys.end - keys.begin;
    const bool is_first = keys.begin == task->span.begin;
    const bool is_masked = !span_is_clear(&task->span, keys);
    float *scores = task->softmax.scores;
    const Epilogue add_mask = {.residual = scores};
    if (is_masked)
        load_mask(task, keys);
    task->kernels->gemm(&(GemmBlock){.rows = count,
                                     .depth = attention->depth,
                                     .columns = task->columns,
                                     .a = task->head.key + keys.begin * attention->steps[KEY].row,
                                     .a_rows = task->key_rows,
                                     .a_columns = args->key_columns,
                                     .b = {task->queries, false},
                                     .c = scores,
                                     .c_rows = task->panel_rows,
                                     .epilogue = is_masked ? &add_mask : NULL});
    task->softmax.score_rows = count;
    task->softmax.total_rows = is_first ? 0 : attention->value_depth;
    task->kernels->softmax_columns(&task->softmax);
    task->kernels->gemm(
        &(GemmBlock){.rows = attention->value_depth,
                     .depth = count,
                     .columns = (int)task->width,
                     .a = task->head.value + keys.begin * attention->steps[VALUE].row,
                     .a_rows = task->value_rows,
                     .a_columns = args->value_columns,
                     .b = {scores, false},
                     .c = task->softmax.totals,
                     .c_rows = task->panel_rows,
                     .accumulates = !is_first});
}

static void store_output(const Task *task, Target output) {
    const int64_t rows = task->args->attention.value_depth;
    float *sums = task->softmax.sums;
    float *totals = task->softmax.totals;
    for (int i = 0; i < task->columns; i++)
        sums[i] = sums[i] == 0 ? 0 : 1 / sums[i]; // a query with every key masked gives zeros
    task->kernels->binary(BINARY_MULTIPLY, (Target){totals, task->width},
                          (Source){totals, task->width, false}, (Source){sums, 0, false},
                          (Extent){rows, task->width});
    task->kernels->transpose(output.data, output.row_step, totals, task->width,
                             (Extent){rows, task->columns});
}

static void lay_out_scratch(Task *task, float *rows) {
    const Attention *attention = &task->args->attention;
    task->queries = rows + 2 * task->width;
    task->softmax =
        (SoftmaxColumns){.columns = task->columns,
                         .scores = task->queries + attention->depth * task->width,
                         .maxima = rows,
                         .sums = rows + task->width,
                         .totals = task->queries + (attention->depth + KEY_BLOCK) * task->width};
    gemm_even_rows(task->panel_rows, max_i64(KEY_BLOCK, attention->value_depth), task->width);
    gemm_even_rows(task->key_rows, KEY_BLOCK, attention->steps[KEY].row);
    gemm_even_rows(task->value_rows, attention->value_depth, attention->steps[VALUE].column);
    fill(task, task->softmax.maxima, 1, -FLT_MAX);
    fill(task, task->softmax.sums, 1, 0);
}

static void run_panel(const void *step_args, const StepContext *context, int64_t index) {
    const PanelArgs *args = step_args;
    const Attention *attention = &args->attention;
    Task task;
    task.args = args;
    task.kernels = attention->kernels;
    task.head = attention_head(attention, context, index / args->panels);
    task.first_query = index % args->panels * task.kernels->panel_width;
    task.columns = panel_columns(task.kernels, attention->queries, task.first_query);
    task.width = panel_row_size(task.kernels, task.columns);
    task.span = attention_span(attention, &task.head,
                               (Span){task.first_query, task.first_query + task.columns});
    lay_out_scratch(&task, context->scratch);
    load_queries(&task);
    const int64_t step = attention->steps[OUTPUT].row;
    const Target output = {task.head.output + task.first_query * step, step};
    task.kernels->claim(output, (Extent){task.columns, attention->value_depth});

    const int64_t keys = task.span.end - task.span.begin;
    const int64_t blocks = ceil_div(keys, KEY_BLOCK);
    if (blocks == 0)
        fill(&task, task.softmax.totals, attention->value_depth, 0);
    for (int64_t block = 0; block < blocks; block++) {
        const Span part = even_part(keys, blocks, block);
        attend_block(&task, (Span){task.span.begin + part.begin, task.span.begin + part.end});
    }
    store_output(&task, output);
}

void attend_in_panels(Planner *planner, const Attention *attention) {
    const int panel_width = attention->kernels->panel_width;
    const int64_t block = attention->is_cached ? KEY_BLOCK : min_i64(attention->keys, KEY_BLOCK);
    const PanelArgs args = {
        *attention, ceil_div(attention->queries, panel_width),
        gemm_even_columns(planner, attention->depth, attention->steps[KEY].column),
        gemm_even_columns(planner, block, attention->steps[VALUE].row)};
    const int64_t panel_rows = 2 + attention->depth + KEY_BLOCK + attention->value_depth;
    const Step step = {.run = run_panel,
                       .task_count = shape_count(&attention->heads.shape) * args.panels,
                       .scratch_bytes = panel_rows * panel_width * sizeof(float),
                       .kernel = "attention",
                       .flops = attention_flops(attention)};
    planner_add_step(planner, step, &args, sizeof args);
}
