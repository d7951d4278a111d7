// Sums and means of bags of rows from a table. The ops differ in how they say what is in each bag.
#include "ops/embedding.h"

#include "ops/indexing.h"
#include "ops/number.h"

enum { GROUPING = BAG_INDICES + 1, SEGMENT_COUNT, NO_INPUT = 31 };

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
    const unsigned numbers = INPUT(BAG_TABLE) | INPUT(bagging_of(call)->weights);
    TRY(op_require_same_types(call, numbers));
    return op_require_integers(call, ~numbers);
}

static Status infer_bags(OpCall *call, int64_t bag_count) {
    const Bagging *bagging = bagging_of(call);
    TRY(op_require_rank(call, BAG_TABLE, 1, MAX_RANK));
    if (bagging->default_index < call->in_count)
        TRY(op_require_scalar(call, bagging->default_index));
    if (bagging->weights < call->in_count)
        TRY(op_require_shape(call, bagging->weights, call->in[BAG_INDICES].shape));
    call->out[0].shape = call->in[BAG_TABLE].shape;
    call->out[0].shape.dims[0] = bag_count;
    return OVR_OK;
}

static int64_t bags_work(const OpCall *call) {
    return work_per_line(&call->in[BAG_TABLE], 0, tensor_count(&call->in[BAG_INDICES]));
}

Status bags_open(const OpCall *call, Bags *bags) {
    const Bagging *bagging = bagging_of(call);
    const AxisSplit split = shape_split(&call->out[0].shape, 0);
    const int64_t picks = tensor_count(&call->in[BAG_INDICES]);
    *bags =
        (Bags){.count = split.extent,
               .width = split.inner,
               .picks = picks,
               .of_pick = OP_SCRATCH(call, int64_t, picks),
               .sizes = OP_SCRATCH(call, int64_t, split.extent),
               .weights = bagging->weights < call->in_count ? &call->in[bagging->weights] : NULL,
               .are_means = ((const BagAttrs *)call->attrs)->mean};
    REQUIRE_MEMORY(bags->of_pick && bags->sizes, call->error);
    return bagging->assign(call, bags->of_pick);
}

// Adds the weighted row that one index picks to a bag's sums.
static Status add_row(const OpCall *call, const Bags *bags, int64_t pick, Number *items,
                      Number *sums) {
    const Tensor *table = &call->in[BAG_TABLE];
    const ElementType kind = number_kind(table->type);
    const Number weight = bags->weights ? number_get(bags->weights, pick) : number_of(kind, 1);
    int64_t row;
    TRY(op_read_offset(call, BAG_INDICES, pick, table->shape.dims[0], &row));
    tensor_read(table, row * bags->width, bags->width, kind, items);
    for (int64_t i = 0; i < bags->width; i++)
        sums[i] = number_add(kind, sums[i], number_multiply(kind, items[i], weight));
    return OVR_OK;
}

Status bags_fill_empty(OpCall *call, const Bags *bags, int64_t bag) {
    const int input = bagging_of(call)->default_index;
    const int64_t width = bags->width;
    if (input >= call->in_count || index_value(&call->in[input], 0) == -1) {
        tensor_fill(&call->out[0], bag * width, width, NULL);
        return OVR_OK;
    }
    int64_t row;
    TRY(op_read_offset(call, input, 0, call->in[BAG_TABLE].shape.dims[0], &row));
    tensor_copy(&call->out[0], bag * width, &call->in[BAG_TABLE], row * width, width);
    return OVR_OK;
}

static Status evaluate_bags(OpCall *call) {
    Tensor *out = &call->out[0];
    const ElementType kind = number_kind(out->type);
    Bags bags;
    TRY(bags_open(call, &bags));
    Number *sums = OP_SCRATCH(call, Number, bags.count * bags.width);
    Number *items = OP_SCRATCH(call, Number, bags.width);
    REQUIRE_MEMORY(sums && items, call->error);
    for (int64_t pick = 0; pick < bags.picks; pick++) {
        const int64_t bag = bags.of_pick[pick];
        if (bag < 0)
            continue;
        TRY(add_row(call, &bags, pick, items, sums + bag * bags.width));
        bags.sizes[bag]++;
    }
    for (int64_t bag = 0; bag < bags.count; bag++) {
        const int64_t size = bags.sizes[bag];
        if (size == 0)
            TRY(bags_fill_empty(call, &bags, bag));
        else
            for (int64_t i = bag * bags.width; i < (bag + 1) * bags.width; i++)
                number_set(out, i,
                           bags.are_means ? number_divide_by(kind, sums[i], size) : sums[i]);
    }
    return OVR_OK;
}

// ---- Each row of the indices is a bag ----

static Status infer_packed(OpCall *call) {
    TRY(op_require_rank(call, BAG_INDICES, 2, 2));
    return infer_bags(call, call->in[BAG_INDICES].shape.dims[0]);
}

static OpSlicing slicing_of_packed(const OpCall *call) {
    return (OpSlicing){1, INPUT(BAG_INDICES) | INPUT(bagging_of(call)->weights)};
}

static Status assign_packed(const OpCall *call, int64_t *bags) {
    const AxisSplit split = shape_split(&call->in[BAG_INDICES].shape, 0);
    for (int64_t bag = 0; bag < split.extent; bag++)
        for (int64_t i = 0; i < split.inner; i++)
            *bags++ = bag;
    return OVR_OK;
}

// ---- A list says where each bag begins ----

static Status infer_offsets(OpCall *call) {
    TRY(op_require_rank(call, BAG_INDICES, 1, 1));
    TRY(op_require_rank(call, GROUPING, 1, 1));
    return infer_bags(call, call->in[GROUPING].shape.dims[0]);
}

static Status assign_offsets(const OpCall *call, int64_t *bags) {
    int64_t end = tensor_count(&call->in[BAG_INDICES]);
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
    TRY(op_require_rank(call, BAG_INDICES, 1, 1));
    TRY(op_require_shape(call, GROUPING, call->in[BAG_INDICES].shape));
    TRY(op_read_extent(call, SEGMENT_COUNT, &count));
    return infer_bags(call, count);
}

static Status assign_segments(const OpCall *call, int64_t *bags) {
    const int64_t picks = call->in[BAG_INDICES].shape.dims[0], count = call->out[0].shape.dims[0];
    index_values(&call->in[GROUPING], 0, picks, bags);
    for (int64_t pick = 0; pick < picks; pick++)
        if (bags[pick] < 0 || bags[pick] >= count) // for its message
            return op_read_offset(call, GROUPING, pick, count, &bags[pick]);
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
