// Attention, with and without a cache: where its operands are, and which way computes it.
#include "devices/cpu/attention/attention.h"

#include "devices/cpu/attention/mask.h"
#include "devices/cpu/product/product.h"
#include "ops/attention.h"

#include <math.h>

// ---- In a run ----

static void locate_in_caches(const Attention *attention, void *const *operands,
                             const int64_t *offsets, Head *head) {
    const Cache *keys = operands[KEY];
    const MaskRows *mask = operands[MASK];
    head->keys += keys->shape.dims[CACHE_LENGTH];
    head->key = cache_row(keys, offsets[KEY], 0);
    head->value = cache_row(operands[VALUE], offsets[VALUE], 0);
    if (!mask)
        return;
    head->mask = mask->addends + offsets[MASK] * mask->columns;
    head->mask_steps = (MatrixSteps){attention->steps[MASK].row * mask->columns, mask->columns > 1};
    if (mask->columns == head->keys)
        head->spans = (const MaskSpan *)operands[SPANS] + offsets[MASK];
}

Head attention_head(const Attention *attention, const StepContext *context, int64_t index) {
    int64_t offsets[MOST_OPERANDS];
    void *operands[OPERANDS];
    loops_offsets(&attention->heads, index, offsets);
    for (int i = 0; i < OPERANDS; i++)
        operands[i] =
            attention->operands[i].buffer ? step_address(context, attention->operands[i]) : NULL;
    Head head = {.query = (const float *)operands[QUERY] + offsets[QUERY],
                 .mask_steps = attention->steps[MASK],
                 .output = (float *)operands[OUTPUT] + offsets[OUTPUT],
                 .keys = attention->keys};
    if (attention->is_cached) {
        locate_in_caches(attention, operands, offsets, &head);
    } else {
        head.key = (const float *)operands[KEY] + offsets[KEY];
        head.value = (const float *)operands[VALUE] + offsets[VALUE];
        head.mask = operands[MASK] ? (const float *)operands[MASK] + offsets[MASK] : NULL;
    }
    return head;
}

MaskSpan attention_span(const Attention *attention, const Head *head, Span queries) {
    const int32_t keys = (int32_t)head->keys;
    if (attention->is_causal)
        return (MaskSpan){.end = (int32_t)min_i64(keys, queries.end),
                          .clear_end = (int32_t)min_i64(keys, queries.begin + 1)};
    if (!head->spans)
        return (MaskSpan){.end = keys, .clear_end = head->mask ? 0 : keys};
    MaskSpan all = {.begin = keys, .clear_end = keys};
    for (int64_t query = queries.begin; query < queries.end; query++) {
        const MaskSpan *one = &head->spans[query * attention->steps[MASK].row];
        all =
            (MaskSpan){(int32_t)min_i64(all.begin, one->begin), (int32_t)max_i64(all.end, one->end),
                       (int32_t)max_i64(all.clear_begin, one->clear_begin),
                       (int32_t)min_i64(all.clear_end, one->clear_end)};
    }
    return all;
}

// ---- Lowering ----

static int64_t last_dim(const Tensor *tensor, int from_end) {
    return tensor->shape.dims[tensor->shape.rank - from_end];
}

static Shape batch_of(Shape shape, int64_t rows, int64_t columns) {
    shape.dims[shape.rank - 2] = rows;
    shape.dims[shape.rank - 1] = columns;
    return shape;
}

static Attention attention_of(const Planner *planner, const OpCall *call) {
    return (Attention){.kernels = cpu_of(planner)->kernels,
                       .heads.operand_count = OPERANDS,
                       .queries = last_dim(&call->in[QUERY], 2),
                       .keys = last_dim(&call->in[KEY], 2),
                       .depth = last_dim(&call->in[QUERY], 1),
                       .value_depth = last_dim(&call->in[VALUE], 1)};
}

static View for_each_head(const OpCall *call, const View *view) {
    const int64_t *matrix = view->shape.dims + view->shape.rank - 2;
    const Shape shape = batch_of(call->out[0].shape, matrix[0], matrix[1]);
    return view_broadcast(view, &shape);
}

// Laid out like the queries, the heads of the output usually merge again without a copy.
static void place_queries_and_output(Planner *planner, const OpCall *call, View *views) {
    const Shape *result = &call->out[0].shape;
    const View queries =
        input_contiguous(planner, call->node->inputs[QUERY], call->in[QUERY].shape.rank - 1);
    views[QUERY] = for_each_head(call, &queries);
    const AxisOrder order = order_with_innermost(order_of(&views[QUERY]), 1U << (result->rank - 1));
    views[OUTPUT] = new_in_order(planner, OVR_F32, result, &order);
}

// All the views have the axes of the output's. Only their buffers and strides count.
static void emit(Planner *planner, Attention *attention, const View *views) {
    const Shape *result = &views[OUTPUT].shape;
    const int rank = result->rank;
    for (int axis = 0; axis < rank - 2; axis++) {
        int64_t steps[OPERANDS];
        for (int i = 0; i < OPERANDS; i++)
            steps[i] = views[i].strides.step[axis];
        loops_add(&attention->heads, result->dims[axis], steps);
    }
    for (int i = 0; i < OPERANDS; i++) {
        attention->operands[i] = planner_use(planner, &views[i]);
        attention->steps[i] =
            (MatrixSteps){views[i].strides.step[rank - 2], views[i].strides.step[rank - 1]};
    }
    // A panel costs as much for one query as for a whole vector of them.
    if (attention->queries <= min_i64(attention->kernels->lanes / 2, MOST_ROW_QUERIES) &&
        attention->steps[KEY].column == 1 && attention->steps[VALUE].column == 1)
        attend_in_rows(planner, attention, &views[OUTPUT]);
    else
        attend_in_panels(planner, attention);
}

static bool lower_attention(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    Attention attention = attention_of(planner, call);
    const Tensor *scale = call->in_count > ATTENTION_SCALE ? &call->in[ATTENTION_SCALE] : NULL;
    if (call->in_count > ATTENTION_SINK || (scale && !scale->data) ||
        attention.value_depth > WIDEST_HEAD || !gemm_can_reach(&call->in[KEY].shape) ||
        !gemm_can_reach(&call->in[VALUE].shape))
        return false;
    attention.scale =
        (float)(scale ? tensor_get_float(scale, 0) : 1 / sqrt((double)attention.depth));
    attention.is_causal = ((const AttentionAttrs *)call->attrs)->causal;
    View views[OPERANDS] = {0};
    place_queries_and_output(planner, call, views);
    for (int i = KEY; i <= VALUE; i++) {
        const View view = input_floats(planner, node->inputs[i]);
        views[i] = for_each_head(call, &view);
    }
    if (attention_has_mask(call) && !mask_is_idle(&call->in[ATTENTION_MASK])) {
        const Shape scores = batch_of(call->out[0].shape, attention.queries, attention.keys);
        const View mask = additive_mask(planner, node->inputs[ATTENTION_MASK]);
        views[MASK] = view_broadcast(&mask, &scores);
    }
    emit(planner, &attention, views);
    planner_place(planner, &node->outputs[0], &views[OUTPUT]);
    return true;
}

// Cuts the heads of [batch, heads, rows, columns] into groups that share their keys and values.
static View in_groups(View view, int64_t groups) {
    for (int axis = CACHE_RANK; axis > CACHE_HEADS; axis--) {
        view.shape.dims[axis] = view.shape.dims[axis - 1];
        view.strides.step[axis] = view.strides.step[axis - 1];
    }
    view.shape.rank++;
    view.shape.dims[CACHE_HEADS] = groups;
    view.shape.dims[CACHE_HEADS + 1] /= groups;
    view.strides.step[CACHE_HEADS] *= view.shape.dims[CACHE_HEADS + 1];
    return view;
}

static View heads_of_cache(Planner *planner, const Value *cache, const Shape *rows) {
    const int64_t *dims = rows->dims;
    const int64_t item_step = dims[CACHE_BATCH] > 1 ? dims[CACHE_HEADS] : 0;
    View view = planner_view(planner, cache);
    view.strides = (Strides){.step = {item_step, 1, 0, dims[CACHE_WIDTH], 1}};
    return view;
}

static bool lower_cached_attention(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const CachedAttentionAttrs *attrs = call->attrs;
    Attention attention = attention_of(planner, call);
    attention.scale = (float)attrs->scale;
    attention.is_causal = attrs->causal;
    attention.is_cached = true;
    append_to_caches(planner, call);
    View views[OPERANDS] = {0};
    place_queries_and_output(planner, call, views);
    const View output = views[OUTPUT];
    const int64_t groups = call->in[KEY].shape.dims[CACHE_HEADS];
    views[QUERY] = in_groups(views[QUERY], groups);
    views[OUTPUT] = in_groups(output, groups);
    views[KEY] = heads_of_cache(planner, node->inputs[CACHED_KEYS], &call->in[KEY].shape);
    views[VALUE] = heads_of_cache(planner, node->inputs[CACHED_VALUES], &call->in[VALUE].shape);
    if (call->in_count > CACHED_MASK) {
        Shape rows = call->in[CACHED_SPANS].shape;
        rows.dims[rows.rank - 1] = 1;
        View mask = planner_view(planner, node->inputs[CACHED_MASK]);
        mask.shape = batch_of(output.shape, attention.queries, 1);
        mask.strides = strides_dense_broadcast(&rows, &mask.shape);
        views[MASK] = in_groups(mask, groups);
        views[SPANS] = planner_view(planner, node->inputs[CACHED_SPANS]);
    }
    emit(planner, &attention, views);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering attention_lowerings[] = {
    {"ScaledDotProductAttention", F32_ONLY, lower_attention},
    {"CachedAttention", ANY_TYPE, lower_cached_attention},
    {0},
};
