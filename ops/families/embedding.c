// Sums and means of bags of rows from a table. The ops differ in how they say what is in each bag.
#include "ops/indexing.h"
#include "ops/number.h"

enum { TABLE, INDICES, GROUPING, SEGMENT_COUNT, NO_INPUT = 31 };

typedef struct {
    // Sets the bag of each index, or -1 for none.
    Status (*assign)(const OpCall *call, int64_t *bags);
    int default_index, weights; // the numbers of these optional inputs
} Bagging;

typedef struct {
    bool mean;
} BagAttrs;

static const Bagging *bagging_of(const OpCall *call) {
    return call->node->op->variant;
}

static void parse_bags(AttributeReader *reader, void *attrs) {
    const Bagging *bagging = reader->op->variant;
    const bool mean = reader->version >= 15 && attr_enum(reader, "reduction", "sum|mean", 0);
    attr_check(reader, !mean || reader->input_count <= bagging->weights,
               "a mean cannot be weighted");
    ((BagAttrs *)attrs)->mean = mean;
}

static Status types_bags(OpCall *call) {
    const unsigned numbers = INPUT(TABLE) | INPUT(bagging_of(call)->weights);
    TRY(op_require_same_types(call, numbers));
    return op_require_integers(call, ~numbers);
}

static Status infer_bags(OpCall *call, int64_t bag_count) {
    const Bagging *bagging = bagging_of(call);
    TRY(op_require_rank(call, TABLE, 1, MAX_RANK));
    if (bagging->default_index < call->in_count)
        TRY(op_require_scalar(call, bagging->default_index));
    if (bagging->weights < call->in_count)
        TRY(op_require_shape(call, bagging->weights, call->in[INDICES].shape));
    call->out[0].shape = call->in[TABLE].shape;
    call->out[0].shape.dims[0] = bag_count;
    return OVR_OK;
}

static int64_t bags_work(const OpCall *call) {
    return work_per_line(&call->in[TABLE], 0, tensor_count(&call->in[INDICES]));
}

// Adds the weighted row that one index picks to a bag's sums.
static Status add_row(const OpCall *call, int64_t pick, int64_t width, Number *items,
                      Number *sums) {
    const Tensor *table = &call->in[TABLE];
    const ElementType kind = number_kind(table->type);
    const int weights = bagging_of(call)->weights;
    const Number weight =
        weights < call->in_count ? number_get(&call->in[weights], pick) : number_of(kind, 1);
    int64_t row;
    TRY(op_read_offset(call, INDICES, pick, table->shape.dims[0], &row));
    tensor_read(table, row * width, width, kind, items);
    for (int64_t i = 0; i < width; i++)
        sums[i] = number_add(kind, sums[i], number_multiply(kind, items[i], weight));
    return OVR_OK;
}

static Status fill_empty_bag(OpCall *call, int64_t bag, int64_t width) {
    const int input = bagging_of(call)->default_index;
    if (input >= call->in_count || index_value(&call->in[input], 0) == -1) {
        tensor_fill(&call->out[0], bag * width, width, NULL);
        return OVR_OK;
    }
    int64_t row;
    TRY(op_read_offset(call, input, 0, call->in[TABLE].shape.dims[0], &row));
    tensor_copy(&call->out[0], bag * width, &call->in[TABLE], row * width, width);
    return OVR_OK;
}

static Status evaluate_bags(OpCall *call) {
    Tensor *out = &call->out[0];
    const ElementType kind = number_kind(out->type);
    const bool mean = ((const BagAttrs *)call->attrs)->mean;
    const int64_t picks = tensor_count(&call->in[INDICES]);
    const AxisSplit split = shape_split(&out->shape, 0);
    int64_t *bags = OP_SCRATCH(call, int64_t, picks);
    int64_t *sizes = OP_SCRATCH(call, int64_t, split.extent);
    Number *sums = OP_SCRATCH(call, Number, split.extent * split.inner);
    Number *items = OP_SCRATCH(call, Number, split.inner);
    REQUIRE_MEMORY(bags && sizes && sums && items, call->error);
    TRY(bagging_of(call)->assign(call, bags));
    for (int64_t pick = 0; pick < picks; pick++) {
        if (bags[pick] < 0)
            continue;
        TRY(add_row(call, pick, split.inner, items, sums + bags[pick] * split.inner));
        sizes[bags[pick]]++;
    }
    for (int64_t bag = 0; bag < split.extent; bag++) {
        if (sizes[bag] == 0)
            TRY(fill_empty_bag(call, bag, split.inner));
        else
            for (int64_t i = bag * split.inner; i < (bag + 1) * split.inner; i++)
                number_set(out, i, mean ? number_divide_by(kind, sums[i], sizes[bag]) : sums[i]);
    }
    return OVR_OK;
}

// ---- Each row of the indices is a bag ----

static Status infer_packed(OpCall *call) {
    TRY(op_require_rank(call, INDICES, 2, 2));
    return infer_bags(call, call->in[INDICES].shape.dims[0]);
}

static OpSlicing slicing_of_packed(const OpCall *call) {
    return (OpSlicing){1, INPUT(INDICES) | INPUT(bagging_of(call)->weights)};
}

static Status assign_packed(const OpCall *call, int64_t *bags) {
    const int64_t *dims = call->in[INDICES].shape.dims;
    for (int64_t pick = 0; pick < dims[0] * dims[1]; pick++)
        bags[pick] = pick / dims[1];
    return OVR_OK;
}

// ---- A list says where each bag begins ----

static Status infer_offsets(OpCall *call) {
    TRY(op_require_rank(call, INDICES, 1, 1));
    TRY(op_require_rank(call, GROUPING, 1, 1));
    return infer_bags(call, call->in[GROUPING].shape.dims[0]);
}

static Status assign_offsets(const OpCall *call, int64_t *bags) {
    int64_t end = tensor_count(&call->in[INDICES]);
    for (int64_t bag = tensor_count(&call->in[GROUPING]) - 1; bag >= -1; bag--) {
        const int64_t begin = bag < 0 ? 0 : index_value(&call->in[GROUPING], bag);
        REQUIRE(begin >= 0 && begin <= end, call->error,
                "the offsets must be sorted, and lie within the indices");
        while (end > begin)
            bags[--end] = bag;
    }
    return OVR_OK;
}

// ---- A list names the bag of each index ----

static Status infer_segments(OpCall *call) {
    int64_t count;
    TRY(op_require_rank(call, INDICES, 1, 1));
    TRY(op_require_shape(call, GROUPING, call->in[INDICES].shape));
    TRY(op_read_extent(call, SEGMENT_COUNT, &count));
    return infer_bags(call, count);
}

static Status assign_segments(const OpCall *call, int64_t *bags) {
    for (int64_t pick = 0; pick < call->in[INDICES].shape.dims[0]; pick++)
        TRY(op_read_offset(call, GROUPING, pick, call->out[0].shape.dims[0], &bags[pick]));
    return OVR_OK;
}

static const Bagging PACKED = {assign_packed, .default_index = NO_INPUT, .weights = 2};
static const Bagging OFFSETS = {assign_offsets, .default_index = 3, .weights = 4};
static const Bagging SEGMENTS = {assign_segments, .default_index = 4, .weights = 5};

#define BAG_OP(op_name, opset, bagging, least, most)                                               \
    .name = (op_name), .versions = OPSET(opset), .min_inputs = (least), .max_inputs = (most),      \
    .variant = &(bagging), .attrs_size = sizeof(BagAttrs), .parse = parse_bags,                    \
    .types = types_bags, .work = bags_work, .evaluate = evaluate_bags

const Op embedding_ops[] = {
    {BAG_OP("EmbeddingBagPackedSum", 3, PACKED, 2, 3), .infer = infer_packed,
     .slicing = slicing_of_packed},
    {BAG_OP("EmbeddingBagPacked", 15, PACKED, 2, 3), .infer = infer_packed,
     .slicing = slicing_of_packed},
    {BAG_OP("EmbeddingBagOffsetsSum", 3, OFFSETS, 3, 5), .infer = infer_offsets},
    {BAG_OP("EmbeddingBagOffsets", 15, OFFSETS, 3, 5), .infer = infer_offsets},
    {BAG_OP("EmbeddingSegmentsSum", 3, SEGMENTS, 4, 6), .infer = infer_segments,
     .shape_inputs = INPUT(SEGMENT_COUNT)},
    {0},
};
