// Scaled dot-product attention, a block of queries at a time.
#include "ops/attention.h"
#include "ops/matrix.h"
#include "ops/support.h"

#include <math.h>

enum { MATRIX_INPUTS = INPUT(ATTENTION_QUERY) | INPUT(ATTENTION_KEY) | INPUT(ATTENTION_VALUE) };

static void parse_attention(AttributeReader *reader, void *attrs) {
    ((AttentionAttrs *)attrs)->causal = attr_bool(reader, "causal", false);
}

static Status attention_types(OpCall *call) {
    const bool selects =
        call->in_count > ATTENTION_MASK && op_input_type(call, ATTENTION_MASK) == OVR_BOOLEAN;
    TRY(op_require_floats(call, selects ? ~INPUT(ATTENTION_MASK) : ~0U));
    return op_require_same_types(call, MATRIX_INPUTS);
}

// A dimension counted from the end, as broadcasting sees it.
static int64_t last_dim(const OpCall *call, int input, int from_end) {
    const Shape *shape = &call->in[input].shape;
    return shape->rank < from_end ? 1 : shape->dims[shape->rank - from_end];
}

static Status broadcast_batch(const OpCall *call, int input, Shape *batch) {
    Shape own = call->in[input].shape;
    own.rank = (int)max_i64(own.rank - 2, 0);
    return op_broadcast(call, batch, &own);
}

// For the mask and the sink.
static Status check_scores_input(const OpCall *call, int input, int64_t columns, Shape *batch) {
    const int64_t wanted[] = {columns, last_dim(call, ATTENTION_QUERY, 2)};
    for (int i = 0; i < 2; i++) {
        const int64_t dim = last_dim(call, input, i + 1);
        REQUIRE(dim == 1 || dims_compatible(dim, wanted[i]), call->error,
                "input %d, of shape %s, does not broadcast to the scores", input,
                shape_text(&call->in[input].shape).text);
    }
    return broadcast_batch(call, input, batch);
}

static Status infer_attention(OpCall *call) {
    Shape shape = SCALAR_SHAPE;
    for (int input = ATTENTION_QUERY; input <= ATTENTION_VALUE; input++) {
        TRY(op_require_rank(call, input, 2, MAX_RANK));
        TRY(broadcast_batch(call, input, &shape));
    }
    const int64_t keys = last_dim(call, ATTENTION_KEY, 2);
    REQUIRE(dims_compatible(last_dim(call, ATTENTION_QUERY, 1), last_dim(call, ATTENTION_KEY, 1)),
            call->error, "its queries and keys differ in width");
    REQUIRE(dims_compatible(keys, last_dim(call, ATTENTION_VALUE, 2)), call->error,
            "its keys and values differ in number");
    if (attention_has_mask(call))
        TRY(check_scores_input(call, ATTENTION_MASK, keys, &shape));
    if (call->in_count > ATTENTION_SCALE)
        TRY(op_require_scalar(call, ATTENTION_SCALE));
    if (call->in_count > ATTENTION_SINK)
        TRY(check_scores_input(call, ATTENTION_SINK, 1, &shape));
    TRY(shape_append(&shape, last_dim(call, ATTENTION_QUERY, 2), call->error));
    TRY(shape_append(&shape, last_dim(call, ATTENTION_VALUE, 1), call->error));
    call->out[0].shape = shape;
    return OVR_OK;
}

static int64_t attention_work(const OpCall *call) {
    const int64_t widths = last_dim(call, ATTENTION_KEY, 1) + last_dim(call, ATTENTION_VALUE, 1);
    return work_per_line(&call->out[0], -1,
                         saturating_multiply(last_dim(call, ATTENTION_KEY, 2), widths + 1));
}

typedef struct {
    Tensor operands[ATTENTION_VALUE + 1], scores, result;
    Strides strides[ATTENTION_SINK + 1]; // of each input, broadcast to the output's rank
    int rank;
    int64_t index[MAX_RANK]; // the batch, then the query
    int64_t keys;
    double scale;
    double *row;
} Attention;

static int64_t query_offset(const Attention *work, int input) {
    return strides_at(&work->strides[input], work->index, work->rank - 1);
}

static void mask_row(const OpCall *call, const Attention *work) {
    const Tensor *mask = &call->in[ATTENTION_MASK];
    const int64_t start = query_offset(work, ATTENTION_MASK);
    const int64_t step = work->strides[ATTENTION_MASK].step[work->rank - 1];
    for (int64_t key = 0; key < work->keys; key++) {
        const double entry = tensor_get_float(mask, start + key * step);
        if (mask->type != OVR_BOOLEAN)
            work->row[key] += entry;
        else if (entry == 0)
            work->row[key] = -INFINITY;
    }
}

static void softmax_with_sink(double *row, int64_t count, double sink) {
    double top = sink;
    for (int64_t i = 0; i < count; i++)
        top = row[i] > top ? row[i] : top;
    if (top == -INFINITY)
        top = 0;
    double sum = exp(sink - top);
    for (int64_t i = 0; i < count; i++) {
        row[i] = exp(row[i] - top);
        sum += row[i];
    }
    for (int64_t i = 0; sum != 0 && i < count; i++)
        row[i] /= sum;
}

// Turns the current query's dot products into its weights.
static void weigh_keys(const OpCall *call, Attention *work, int64_t scores_row) {
    const bool causal = ((const AttentionAttrs *)call->attrs)->causal;
    const int64_t query = work->index[work->rank - 2];
    tensor_read(&work->scores, scores_row * work->keys, work->keys, OVR_F64, work->row);
    for (int64_t key = 0; key < work->keys; key++)
        work->row[key] = causal && key > query ? -INFINITY : work->row[key] * work->scale;
    if (attention_has_mask(call))
        mask_row(call, work);
    const double sink =
        call->in_count > ATTENTION_SINK
            ? tensor_get_float(&call->in[ATTENTION_SINK], query_offset(work, ATTENTION_SINK))
            : -INFINITY;
    softmax_with_sink(work->row, work->keys, sink);
    tensor_write(&work->scores, scores_row * work->keys, work->keys, OVR_F64, work->row);
}

static Matrix batch_matrix(const OpCall *call, const Attention *work, int input, int64_t row) {
    const int64_t width = last_dim(call, input, 1);
    const int64_t start = strides_at(&work->strides[input], work->index, work->rank - 2);
    return matrix_at(&work->operands[input], start + row * width, width);
}

static void attend(const OpCall *call, Attention *work, int64_t batch) {
    const int64_t queries = last_dim(call, ATTENTION_QUERY, 2);
    const int64_t width = last_dim(call, ATTENTION_VALUE, 1);
    const Matrix scores = matrix_at(&work->scores, 0, work->keys);
    for (int64_t first = 0, count; first < queries; first += count) {
        count = min_i64(work->scores.shape.dims[0], queries - first);
        matrix_multiply(call->blas, count, work->keys, last_dim(call, ATTENTION_QUERY, 1),
                        batch_matrix(call, work, ATTENTION_QUERY, first),
                        matrix_transposed(batch_matrix(call, work, ATTENTION_KEY, 0)), scores);
        for (int64_t row = 0; row < count; row++) {
            work->index[work->rank - 2] = first + row;
            weigh_keys(call, work, row);
        }
        matrix_multiply(call->blas, count, width, work->keys, scores,
                        batch_matrix(call, work, ATTENTION_VALUE, 0),
                        matrix_at(&work->result, (batch * queries + first) * width, width));
    }
}

static Status evaluate_attention(OpCall *call) {
    Shape batches = call->out[0].shape;
    Attention work = {.rank = batches.rank, .keys = last_dim(call, ATTENTION_KEY, 2)};
    for (int input = ATTENTION_QUERY; input <= ATTENTION_VALUE; input++)
        TRY(matrix_operand(call, &call->in[input], &work.operands[input]));
    for (int input = 0; input < call->in_count; input++)
        work.strides[input] = strides_dense_broadcast(&call->in[input].shape, &batches);
    work.scale = call->in_count > ATTENTION_SCALE
                     ? tensor_get_float(&call->in[ATTENTION_SCALE], 0)
                     : 1 / sqrt((double)max_i64(last_dim(call, ATTENTION_QUERY, 1), 1));
    const int64_t block =
        clamp_i64(MATRIX_CHUNK / max_i64(work.keys, 1), 1, last_dim(call, ATTENTION_QUERY, 2));
    TRY(matrix_scratch(call, SHAPE(block, work.keys), &work.scores));
    TRY(matrix_result(call, &work.result));
    work.row = OP_SCRATCH(call, double, work.keys);
    REQUIRE_MEMORY(work.row, call->error);
    batches.rank -= 2;
    int64_t batch = 0;
    do
        attend(call, &work, batch++);
    while (index_next(work.index, &batches));
    matrix_finish(call, &work.result);
    return OVR_OK;
}

const Op attention_ops[] = {
    {.name = "ScaledDotProductAttention",
     .versions = OPSET(13),
     .min_inputs = 3,
     .max_inputs = 6,
     .attrs_size = sizeof(AttentionAttrs),
     .parse = parse_attention,
     .types = attention_types,
     .infer = infer_attention,
     .work = attention_work,
     .evaluate = evaluate_attention},
    {0},
};
