// What the fusions make of a language model: the ops of ops/cache.h, and
//
//     RotaryEmbedding(x, cos, sin)    x * cos + Concat(-second half of x, first half of x) * sin
#include "ops/attention.h"
#include "ops/cache.h"

#include <math.h>

// ---- RotaryEmbedding ----

static Status infer_rotary(OpCall *call) {
    Shape shape = call->in[0].shape;
    for (int i = 0; i < call->in_count; i++) {
        const Shape *own = &call->in[i].shape;
        TRY(op_require_rank(call, i, 1, MAX_RANK));
        const int64_t width = own->dims[own->rank - 1];
        REQUIRE(width == DYNAMIC || width % 2 == 0, call->error, "input %d has an odd width", i);
        TRY(op_broadcast(call, &shape, own));
    }
    call->out[0].shape = shape;
    return OVR_OK;
}

static Status evaluate_rotary(OpCall *call) {
    const Shape *shape = &call->out[0].shape;
    const int64_t half = shape->dims[shape->rank - 1] / 2;
    Strides strides[3];
    for (int i = 0; i < COUNT_OF(strides); i++)
        strides[i] = strides_dense_broadcast(&call->in[i].shape, shape);
    int64_t index[MAX_RANK] = {0};
    int64_t element = 0;
    do {
        const int64_t x = strides_at(&strides[0], index, shape->rank);
        const double turned = index[shape->rank - 1] < half
                                  ? -tensor_get_float(&call->in[0], x + half)
                                  : tensor_get_float(&call->in[0], x - half);
        const double factors[] = {tensor_get_float(&call->in[0], x), turned};
        double sum = 0;
        for (int i = 1; i < COUNT_OF(strides); i++)
            sum += factors[i - 1] *
                   tensor_get_float(&call->in[i], strides_at(&strides[i], index, shape->rank));
        tensor_set_float(&call->out[0], element++, sum);
    } while (index_next(index, shape));
    return OVR_OK;
}

// ---- ReadCache ----

static Status types_read_cache(OpCall *call) {
    call->out[READ_CACHE_HANDLE].type = OVR_U8;
    return OVR_OK;
}

static Status infer_read_cache(OpCall *call) {
    Shape shape = ((const ReadCacheAttrs *)call->attrs)->variable.shape;
    call->out[READ_CACHE_BEFORE].shape = shape;
    if (call->in_count > 1)
        shape.dims[CACHE_BATCH] = call->in[1].shape.dims[0];
    call->out[READ_CACHE_AFTER].shape = shape;
    call->out[READ_CACHE_HANDLE].shape = SHAPE(sizeof(Cache));
    return OVR_OK;
}

// ---- ReadMask ----

// Exporters mask with -inf or with the lowest f32 or f16, which is -65504. A key that lies this far
// below another could weigh something only if their scores did too, and by then f32 has no digits
// left for a softmax.
static const float MASKING_GAP = 60000;

static Status types_read_mask(OpCall *call) {
    call->out[0].type = OVR_I32;
    call->out[1].type = OVR_I64;
    return OVR_OK;
}

static Status infer_read_mask(OpCall *call) {
    TRY(op_require_rank(call, 0, 1, MAX_RANK));
    Shape shape = call->in[0].shape;
    if (shape.dims[shape.rank - 1] > INT32_MAX)
        return UNSUPPORTED(call->error, "a mask may have at most %d columns", INT32_MAX);
    shape.dims[shape.rank - 1] = sizeof(MaskSpan) / sizeof(int32_t);
    call->out[0].shape = shape;
    call->out[1].shape = SCALAR_SHAPE;
    return OVR_OK;
}

static MaskSpan span_of_row(const float *row, int32_t columns) {
    MaskSpan span = {.end = columns};
    float highest = -INFINITY;
    for (int32_t i = 0; i < columns; i++)
        if (row[i] > highest)
            highest = row[i];
    while (span.begin < span.end && row[span.begin] < highest - MASKING_GAP)
        span.begin++;
    while (span.begin < span.end && row[span.end - 1] < highest - MASKING_GAP)
        span.end--;
    span.clear_end = span.clear_begin = span.begin;
    while (span.clear_end < span.end && row[span.clear_end] == 0)
        span.clear_end++;
    return span;
}

static Status evaluate_read_mask(OpCall *call) {
    const Tensor *mask = &call->in[0];
    const int64_t count = tensor_count(mask);
    TRY(op_allocate_output(call, 0, call->out[0].shape));
    const bool is_usable = mask->type == OVR_F32 && (uintptr_t)mask->data % sizeof(float) == 0;
    const size_t tail =
        sizeof(MaskRows) - sizeof(int64_t) + (is_usable ? 0 : count * sizeof(float));
    TRY(op_allocate_output_with_tail(call, 1, SCALAR_SHAPE, tail));
    MaskRows *rows = call->out[1].data;
    rows->columns = mask->shape.dims[mask->shape.rank - 1];
    rows->addends = is_usable ? mask->data : rows->converted;
    if (!is_usable)
        tensor_read(mask, 0, count, OVR_F32, rows->converted);
    for (int64_t i = 0; mask->type == OVR_BOOLEAN && i < count; i++)
        rows->converted[i] = rows->converted[i] != 0 ? 0 : -INFINITY;
    MaskSpan *spans = call->out[0].data;
    const int64_t row_count = shape_product(&mask->shape, 0, mask->shape.rank - 1);
    for (int64_t i = 0; i < row_count; i++)
        spans[i] = span_of_row(rows->addends + i * rows->columns, (int32_t)rows->columns);
    return OVR_OK;
}

// ---- CachedAttention ----

static Status infer_cached_attention(OpCall *call) {
    const int64_t *query = call->in[ATTENTION_QUERY].shape.dims;
    const int64_t *key = call->in[ATTENTION_KEY].shape.dims;
    const int64_t *value = call->in[ATTENTION_VALUE].shape.dims;
    for (int input = ATTENTION_QUERY; input <= ATTENTION_VALUE; input++)
        TRY(op_require_rank(call, input, CACHE_RANK, CACHE_RANK));
    REQUIRE(dims_compatible(query[CACHE_WIDTH], key[CACHE_WIDTH]), call->error,
            "its queries and keys differ in width");
    const int64_t heads = ((const CachedAttentionAttrs *)call->attrs)->heads;
    Shape shape = SHAPE(query[CACHE_BATCH], query[CACHE_HEADS], query[CACHE_LENGTH], 1);
    TRY(op_broadcast(call, &shape, &SHAPE(key[CACHE_BATCH], heads, 1, 1)));
    TRY(op_broadcast(call, &shape, &SHAPE(value[CACHE_BATCH], heads, 1, 1)));
    if (call->in_count > CACHED_SPANS)
        TRY(op_broadcast(call, &shape, &call->in[CACHED_SPANS].shape));
    REQUIRE(dims_compatible(shape.dims[CACHE_LENGTH], query[CACHE_LENGTH]), call->error,
            "its mask has more rows than there are queries");
    shape.dims[CACHE_WIDTH] = value[CACHE_WIDTH];
    if (shape_count(&shape) == 0 && tensor_count(&call->in[ATTENTION_KEY]) > 0)
        return UNSUPPORTED(call->error, "it has new keys but no queries");
    call->out[0].shape = shape;
    return OVR_OK;
}

const Op decoding_ops[] = {
    {.name = "RotaryEmbedding",
     .min_inputs = 3,
     .types = op_types_all_float,
     .infer = infer_rotary,
     .evaluate = evaluate_rotary},
    {.name = "ReadCache",
     .min_inputs = 1,
     .max_inputs = 2,
     .outputs = 3,
     .flags = OP_CONTROL | OP_ANY_RANK,
     .attrs_size = sizeof(ReadCacheAttrs),
     .types = types_read_cache,
     .infer = infer_read_cache},
    {.name = "ReadMask",
     .min_inputs = 1,
     .outputs = 2,
     .flags = OP_DATA_DEPENDENT | OP_VOLATILE,
     .types = types_read_mask,
     .infer = infer_read_mask,
     .evaluate = evaluate_read_mask},
    // It has no `evaluate`: the device that makes it always lowers it.
    {.name = "CachedAttention",
     .min_inputs = 5,
     .max_inputs = 7,
     .flags = OP_VOLATILE,
     .attrs_size = sizeof(CachedAttentionAttrs),
     .infer = infer_cached_attention},
    {0},
};
