// Layers that pick elements by their values, and those on sparse tensors.
#include "ir_reader/legacy/translation.h"

// The old engine had only static shapes, so a short list was filled up to the declared length.
static Value *filled_up(Translation *t, Value *list, Value *filler) {
    if (!require(t, t->shape.rank > 0, "its output cannot be a scalar"))
        return NULL;
    Value *longer = APPLY(t, "Concat-1 axis=0", list, filled(t, filler, &t->shape));
    return emit_slice(t->emitter, longer, 0, 0, t->shape.dims[0]);
}

// With an axis it gives the values or the indices. Without, it looks at all but the batch, and
// gives the indices and then the values.
static Value *arg_max(Translation *t) {
    AttributeReader *attributes = t->attributes;
    const bool gives_values = attr_bool(attributes, "out_max_val", false);
    const bool has_axis = attr_has(attributes, "axis");
    Value *data = has_axis ? t->in[0] : flattened(t, t->in[0]);
    Value *count = emit_index(t->emitter, attr_int_from(attributes, "top_k", 1, 1));
    Value *values = APPLY(t, t->form->op, data, count);
    Value *indices = converted(t, sibling(values, 1), OVR_F32);
    if (!gives_values)
        return indices;
    return has_axis ? values : reshaped(t, APPLY(t, "Concat-1 axis=1", indices, values), &t->shape);
}

// A lone output is the indices if its type is an integer.
static Value *top_k(Translation *t) {
    Value *values = apply(t, t->form->op, t->in, 2);
    return sibling(values, t->out_count == 1 && t->type != OVR_F32);
}

static Value *non_max_suppression(Translation *t) {
    Value *most = t->in_count > 2 ? t->in[2] : emit_index(t->emitter, INT32_MAX);
    Value *overlap = t->in_count > 3 ? t->in[3] : number(t, 1);
    Value *score = t->in_count > 4 ? t->in[4] : number(t, 0);
    const bool is_centred = attr_bool(t->attributes, "center_point_box", false);
    const char *op = TEXT(t, "%s box_encoding=%s", t->form->op, is_centred ? "center" : "corner");
    Value *kept = APPLY(t, op, t->in[0], t->in[1], most, overlap, score);
    return filled_up(t, kept, number_as(t, OVR_I32, -1));
}

// The values are filled up with the last of them, and the counts with zeros.
static Value *unique(Translation *t) {
    const bool has_inverse = attr_bool(t->attributes, "return_inverse", false);
    const bool has_counts = attr_bool(t->attributes, "return_counts", false);
    if (!require(t, t->out_count == 1 + has_inverse + has_counts, "it cannot have %d outputs",
                 t->out_count))
        return NULL;
    Value *values = APPLY(t, t->form->op, t->in[0]);
    if (has_inverse)
        t->out[1] = sibling(values, 2);
    if (has_counts)
        t->out[1 + has_inverse] = filled_up(t, sibling(values, 3), number_as(t, OVR_I32, 0));
    return filled_up(t, values, emit_slice(t->emitter, values, 0, -1, INT64_MAX));
}

// The first step always counted, so users left it 0 to mark the start of a sequence.
static Value *ctc_greedy_decoder(Translation *t) {
    const Shape *scores = &t->in[0]->shape;
    if (!require(t, scores->rank == 3, "its scores must have rank 3"))
        return NULL;
    Value *dims = dims_of(t, t->in[0], 0, 2);
    Value *mask = filled_to(t, number(t, 1), dims);
    if (t->in_count == 2) {
        Value *given = APPLY(t, "Reshape-1 special_zero=false", t->in[1], dims);
        Value *first = emit_slice(t->emitter, mask, 0, 0, 1);
        mask = APPLY(t, "Concat-1 axis=0", first, emit_slice(t->emitter, given, 0, 1, INT64_MAX));
    }
    return APPLY(t, t->form->op, t->in[0], mask);
}

static Value *sparse_to_dense(Translation *t) {
    Value *background = t->in_count > 3 ? t->in[3] : number_as(t, t->type, 0);
    return APPLY(t, "ScatterNDUpdate-4", filled(t, background, &t->shape), t->in[0], t->in[2]);
}

static Value *segment_count(Translation *t) {
    return emit_index(t->emitter, t->shape.dims[0]);
}

static Value *segment_sum(Translation *t) {
    return APPLY(t, "EmbeddingSegmentsSum-3", t->in[0], t->in[1], t->in[2], segment_count(t));
}

// The sums over a power of the segments' sizes. An empty segment gives zeros.
static Value *scaled_segment_sum(Translation *t, double exponent) {
    Value *sums = segment_sum(t);
    Shape column = channel_shape(t, 1);
    column.dims[0] = t->in[0]->shape.dims[0];
    Value *one = number(t, 1);
    t->in[0] = filled(t, one, &column);
    Value *sizes = APPLY(t, "Maximum-1", segment_sum(t), one);
    return emit_multiply(t->emitter, sums, APPLY(t, "Power-1", sizes, number(t, exponent)));
}

static Value *segment_mean(Translation *t) {
    return scaled_segment_sum(t, -1);
}

static Value *segment_sqrt_n(Translation *t) {
    return scaled_segment_sum(t, -0.5);
}

static Value *sparse_weighted_sum(Translation *t) {
    enum { POSITIONS, KEYS, DENSE_SHAPE, TABLE, DEFAULT_KEY, WEIGHTS };
    Value *first = emit_index(t->emitter, 0);
    Value *rows = APPLY(t, "Gather-8", t->in[POSITIONS], first, emit_index(t->emitter, 1));
    Value *inputs[] = {t->in[TABLE],     t->in[KEYS],        rows,
                       segment_count(t), t->in[DEFAULT_KEY], t->in[t->in_count - 1]};
    return apply(t, "EmbeddingSegmentsSum-3", inputs, t->in_count);
}

const LayerForm SELECTION_FORMS[] = {
    {"ArgMax", "f", "TopK-11 axis=$|1 mode=max sort=value stable=true index_element_type=i32",
     arg_max},
    {"TopK", "fI", "TopK-3 axis=$|-1 mode=$|max sort=$|index index_element_type=i32", top_k},
    {"NonMaxSuppression", "ff?IFF",
     "NonMaxSuppression-9 sort_result_descending=$|true output_type=i32", non_max_suppression},
    {"Unique", "f", "Unique-10 sorted=$|true index_element_type=i32 count_element_type=i32",
     unique},
    {"CTCGreedyDecoder", "f?f", "CTCGreedyDecoder-1 ctc_merge_repeated=$|true", ctc_greedy_decoder},
    {"GatherTree", "oooO", "GatherTree-1"},
    {"Bucketize", "ff", "Bucketize-3 with_right_bound=$|true output_type=i32"},
    {"SparseToDense", "iio?O", NULL, sparse_to_dense},
    {"SparseSegmentSum", "fii", NULL, segment_sum},
    {"SparseSegmentMean", "fii", NULL, segment_mean},
    {"SparseSegmentSqrtN", "fii", NULL, segment_sqrt_n},
    {"ExperimentalSparseWeightedSum", "iiifI?f", NULL, sparse_weighted_sum},
    {0},
};
