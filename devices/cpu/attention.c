// Attention with an online softmax, computed transposed: a task holds one panel of queries as
// columns. Keys and values are then the GEMM's left side, which it reads in place in any layout,
// and the softmax runs down the columns without ever summing across lanes.
#include "ops/attention.h"

#include "devices/cpu/attention_mask.h"
#include "devices/cpu/gemm.h"

#include <float.h>
#include <math.h>

enum { KEY_BLOCK = 128, WIDEST_HEAD = 512 };
enum { QUERY, KEY, VALUE, MASK, OUTPUT, OPERANDS };

typedef struct {
    int64_t row, column;
} MatrixSteps;

typedef struct {
    const Kernels *kernels;
    Ref operands[OPERANDS];
    MatrixSteps steps[OPERANDS];
    Loops heads;
    int64_t queries, keys, depth, value_depth;
    int64_t panels;
    float scale;
    bool is_causal;
    const int32_t *key_columns, *value_columns;
} AttentionArgs;

// One task's operands, and its panels in scratch memory.
typedef struct {
    const AttentionArgs *args;
    float *operands[OPERANDS];
    int64_t first_query;
    int columns;
    int64_t width; // of each panel
    float *queries;
    SoftmaxColumns softmax;
    int64_t panel_rows[WIDEST_HEAD], key_rows[KEY_BLOCK], value_rows[WIDEST_HEAD];
} Head;

static void fill(const Head *head, float *panel, int64_t rows, float value) {
    head->args->kernels->copy((Target){panel, 0}, (Source){&value, 0, true},
                              (Extent){1, rows * head->width});
}

static void load_queries(const Head *head) {
    const AttentionArgs *args = head->args;
    const int64_t step = args->steps[QUERY].row;
    if (head->columns != head->width) {
        fill(head, head->queries, args->depth, 0);
        fill(head, head->softmax.scores, KEY_BLOCK, 0);
    }
    args->kernels->transpose(head->queries, head->width,
                             head->operands[QUERY] + head->first_query * step, step,
                             (Extent){head->columns, args->depth});
    args->kernels->binary(BINARY_MULTIPLY, (Target){head->queries, 0},
                          (Source){head->queries, 0, false}, (Source){&args->scale, 0, true},
                          (Extent){1, args->depth * head->width});
}

// Puts what is to be added to the scores in their place, and says whether there is any.
static bool load_mask(const Head *head, int64_t first_key, int64_t keys) {
    const AttentionArgs *args = head->args;
    float *scores = head->softmax.scores;
    if (args->is_causal && first_key + keys - 1 > head->first_query) {
        for (int64_t key = 0; key < keys; key++)
            for (int i = 0; i < head->columns; i++)
                scores[key * head->width + i] =
                    first_key + key > head->first_query + i ? -INFINITY : 0;
        return true;
    }
    if (!head->operands[MASK])
        return false;
    const MatrixSteps steps = args->steps[MASK];
    const float *mask =
        head->operands[MASK] + head->first_query * steps.row + first_key * steps.column;
    args->kernels->copy((Target){scores, head->width}, (Source){mask, steps.column, steps.row == 0},
                        (Extent){keys, head->columns});
    return true;
}

static void attend_block(Head *head, int64_t first_key, int64_t keys) {
    const AttentionArgs *args = head->args;
    float *scores = head->softmax.scores;
    const Epilogue add_mask = {.residual = scores};
    args->kernels->gemm(
        &(GemmBlock){.rows = keys,
                     .depth = args->depth,
                     .columns = head->columns,
                     .a = head->operands[KEY] + first_key * args->steps[KEY].row,
                     .a_rows = head->key_rows,
                     .a_columns = args->key_columns,
                     .b = {head->queries, false},
                     .c = scores,
                     .c_rows = head->panel_rows,
                     .epilogue = load_mask(head, first_key, keys) ? &add_mask : NULL});
    head->softmax.score_rows = keys;
    head->softmax.total_rows = first_key ? args->value_depth : 0;
    args->kernels->softmax_columns(&head->softmax);
    args->kernels->gemm(
        &(GemmBlock){.rows = args->value_depth,
                     .depth = keys,
                     .columns = (int)head->width,
                     .a = head->operands[VALUE] + first_key * args->steps[VALUE].row,
                     .a_rows = head->value_rows,
                     .a_columns = args->value_columns,
                     .b = {scores, false},
                     .c = head->softmax.totals,
                     .c_rows = head->panel_rows,
                     .accumulates = first_key > 0});
}

static void store_output(const Head *head) {
    const AttentionArgs *args = head->args;
    float *sums = head->softmax.sums;
    float *totals = head->softmax.totals;
    for (int i = 0; i < head->columns; i++)
        sums[i] = sums[i] == 0 ? 0 : 1 / sums[i]; // a query with every key masked gives zeros
    args->kernels->binary(BINARY_MULTIPLY, (Target){totals, head->width},
                          (Source){totals, head->width, false}, (Source){sums, 0, false},
                          (Extent){args->value_depth, head->width});
    const int64_t step = args->steps[OUTPUT].row;
    args->kernels->transpose(head->operands[OUTPUT] + head->first_query * step, step, totals,
                             head->width, (Extent){args->value_depth, head->columns});
}

static void run_attention(const void *step_args, const StepContext *context, int64_t task) {
    const AttentionArgs *args = step_args;
    Head head;
    head.args = args;
    int64_t offsets[MOST_OPERANDS];
    loops_offsets(&args->heads, task / args->panels, offsets);
    for (int i = 0; i < OPERANDS; i++)
        head.operands[i] = args->operands[i].buffer
                               ? (float *)step_address(context, args->operands[i]) + offsets[i]
                               : NULL;
    head.first_query = task % args->panels * args->kernels->panel_width;
    head.columns = panel_columns(args->kernels, args->queries, head.first_query);
    head.width = panel_row_size(args->kernels, head.columns);
    float *rows = context->scratch;
    head.queries = rows + 2 * head.width;
    head.softmax =
        (SoftmaxColumns){.columns = head.columns,
                         .scores = head.queries + args->depth * head.width,
                         .maxima = rows,
                         .sums = rows + head.width,
                         .totals = head.queries + (args->depth + KEY_BLOCK) * head.width};
    gemm_even_rows(head.panel_rows, max_i64(KEY_BLOCK, args->value_depth), head.width);
    gemm_even_rows(head.key_rows, KEY_BLOCK, args->steps[KEY].row);
    gemm_even_rows(head.value_rows, args->value_depth, args->steps[VALUE].column);
    fill(&head, head.softmax.maxima, 1, -FLT_MAX);
    fill(&head, head.softmax.sums, 1, 0);
    load_queries(&head);
    const int64_t step = args->steps[OUTPUT].row;
    args->kernels->claim((Target){head.operands[OUTPUT] + head.first_query * step, step},
                         (Extent){head.columns, args->value_depth});

    const int64_t keys =
        args->is_causal ? min_i64(args->keys, head.first_query + head.columns) : args->keys;
    const int64_t blocks = ceil_div(keys, KEY_BLOCK);
    for (int64_t block = 0; block < blocks; block++) {
        const Span span = even_part(keys, blocks, block);
        attend_block(&head, span.begin, span.end - span.begin);
    }
    store_output(&head);
}

static int64_t last_dim(const Tensor *tensor, int from_end) {
    return tensor->shape.dims[tensor->shape.rank - from_end];
}

static Shape batch_of(Shape shape, int64_t rows, int64_t columns) {
    shape.dims[shape.rank - 2] = rows;
    shape.dims[shape.rank - 1] = columns;
    return shape;
}

static void gather_operands(Planner *planner, const OpCall *call, const AttentionArgs *args,
                            View *views) {
    const Node *node = call->node;
    const Shape *result = &call->out[0].shape;
    for (int i = QUERY; i <= VALUE; i++) {
        const Tensor *tensor = &call->in[i];
        const Shape shape = batch_of(*result, last_dim(tensor, 2), last_dim(tensor, 1));
        views[i] = i == QUERY ? input_contiguous(planner, node->inputs[i], tensor->shape.rank - 1)
                              : input_floats(planner, node->inputs[i]);
        views[i] = view_broadcast(&views[i], &shape);
    }
    const Shape scores = batch_of(*result, args->queries, args->keys);
    if (attention_has_mask(call) && !mask_is_idle(&call->in[ATTENTION_MASK])) {
        views[MASK] = additive_mask(planner, node->inputs[ATTENTION_MASK]);
        views[MASK] = view_broadcast(&views[MASK], &scores);
    }
    // Laid out like the queries, the heads usually merge again without a copy.
    const AxisOrder order = order_with_innermost(order_of(&views[QUERY]), 1U << (result->rank - 1));
    views[OUTPUT] = new_in_order(planner, OVR_F32, result, &order);
}

bool lower_attention(Planner *planner, const OpCall *call) {
    AttentionArgs args = {.kernels = cpu_of(planner)->kernels,
                          .heads.operand_count = OPERANDS,
                          .queries = last_dim(&call->in[QUERY], 2),
                          .keys = last_dim(&call->in[KEY], 2),
                          .depth = last_dim(&call->in[QUERY], 1),
                          .value_depth = last_dim(&call->in[VALUE], 1),
                          .is_causal = ((const AttentionAttrs *)call->attrs)->causal};
    const Tensor *scale = call->in_count > ATTENTION_SCALE ? &call->in[ATTENTION_SCALE] : NULL;
    if (call->in_count > ATTENTION_SINK || (scale && !scale->data) ||
        args.value_depth > WIDEST_HEAD || !gemm_can_reach(&call->in[KEY].shape) ||
        !gemm_can_reach(&call->in[VALUE].shape))
        return false;
    args.scale = (float)(scale ? tensor_get_float(scale, 0) : 1 / sqrt((double)args.depth));
    args.panels = ceil_div(args.queries, args.kernels->panel_width);
    View views[OPERANDS] = {0};
    gather_operands(planner, call, &args, views);
    const int rank = call->out[0].shape.rank;
    for (int axis = 0; axis < rank - 2; axis++) {
        int64_t steps[OPERANDS];
        for (int i = 0; i < OPERANDS; i++)
            steps[i] = views[i].strides.step[axis];
        loops_add(&args.heads, call->out[0].shape.dims[axis], steps);
    }
    for (int i = 0; i < OPERANDS; i++) {
        args.operands[i] = planner_use(planner, &views[i]);
        args.steps[i] =
            (MatrixSteps){views[i].strides.step[rank - 2], views[i].strides.step[rank - 1]};
    }
    args.key_columns = gemm_even_columns(planner, args.depth, args.steps[KEY].column);
    args.value_columns =
        gemm_even_columns(planner, min_i64(args.keys, KEY_BLOCK), args.steps[VALUE].row);
    const int64_t heads = shape_count(&args.heads.shape);
    const int64_t panel_rows = 2 + args.depth + KEY_BLOCK + args.value_depth;
    const Step step = {.run = run_attention,
                       .task_count = heads * args.panels,
                       .scratch_bytes = panel_rows * args.kernels->panel_width * sizeof(float),
                       .kernel = "attention",
                       .flops = 2.0 * (double)(heads * args.queries) *
                                (double)(args.keys * (args.depth + args.value_depth))};
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &views[OUTPUT]);
    return true;
}
