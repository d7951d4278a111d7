// Ops on segments and on sparse matrices.
#include "ops/indexing.h"
#include "ops/number.h"

#include <stdlib.h>

// ---- SegmentMax ----

enum { SEGMENT_DATA, SEGMENT_IDS, SEGMENT_COUNT };

typedef struct {
    bool fills_lowest;
} SegmentMaxAttrs;

static void parse_segment_max(AttributeReader *reader, void *attrs) {
    ((SegmentMaxAttrs *)attrs)->fills_lowest =
        attr_enum(reader, attr_required(reader, "fill_mode"), "zero|lowest", 0);
}

static Status infer_segment_max(OpCall *call) {
    TRY(op_require_rank(call, SEGMENT_DATA, 1, MAX_RANK));
    TRY(op_require_shape(call, SEGMENT_IDS, SHAPE(call->in[SEGMENT_DATA].shape.dims[0])));
    Shape *out = &call->out[0].shape;
    *out = call->in[SEGMENT_DATA].shape;
    out->dims[0] = DYNAMIC;
    return call->in_count > SEGMENT_COUNT ? op_read_extent(call, SEGMENT_COUNT, &out->dims[0])
                                          : OVR_OK;
}

// Without a count, the last id says how many segments there are.
static int64_t segment_max_work(const OpCall *call) {
    const Tensor *ids = &call->in[SEGMENT_IDS];
    const int64_t rows = tensor_count(ids);
    if (call->in_count > SEGMENT_COUNT || !ids->data || rows == 0)
        return 0;
    return work_per_line(&call->in[SEGMENT_DATA], 0, index_value(ids, rows - 1));
}

static Status allocate_segments(OpCall *call) {
    Shape shape = call->in[SEGMENT_DATA].shape;
    int64_t last = 0;
    for (int64_t row = 0; row < shape.dims[0]; row++) {
        const int64_t id = index_value(&call->in[SEGMENT_IDS], row);
        REQUIRE(id >= last, call->error, "segment ids must be sorted, and cannot be negative");
        last = id;
    }
    if (call->in_count > SEGMENT_COUNT)
        TRY(op_read_extent(call, SEGMENT_COUNT, &shape.dims[0]));
    else if (shape.dims[0] > 0)
        shape.dims[0] = saturating_add(last, 1);
    return op_allocate_output(call, 0, shape);
}

static Status evaluate_segment_max(OpCall *call) {
    const Tensor *data = &call->in[SEGMENT_DATA];
    Tensor *out = &call->out[0];
    TRY(allocate_segments(call));
    const bool fills_lowest = ((const SegmentMaxAttrs *)call->attrs)->fills_lowest;
    double empty = fills_lowest ? type_lowest(op_input_type(call, SEGMENT_DATA)) : 0;
    tensor_fill(out, 0, tensor_count(out), &(Tensor){OVR_F64, SCALAR_SHAPE, &empty});
    const ElementType kind = number_kind(out->type);
    const int64_t width = shape_product(&data->shape, 1, data->shape.rank);
    for (int64_t row = 0, previous = -1; row < data->shape.dims[0]; row++) {
        const int64_t id = index_value(&call->in[SEGMENT_IDS], row);
        if (id >= out->shape.dims[0])
            break;
        for (int64_t i = 0; i < width; i++) {
            Number value = number_get(data, row * width + i);
            if (id == previous)
                value = number_max(kind, value, number_get(out, id * width + i));
            number_set(out, id * width + i, value);
        }
        previous = id;
    }
    return OVR_OK;
}

// ---- SparseFillEmptyRows ----

enum { VALUES, DENSE_SHAPE, INDICES, DEFAULT_VALUE };
enum { OUT_INDICES, OUT_VALUES, OUT_EMPTY };

typedef struct {
    int64_t row, column;
    int64_t source; // among the values, or -1 for the default
} Entry;

static Status types_fill_rows(OpCall *call) {
    call->out[OUT_INDICES].type = op_input_type(call, INDICES);
    call->out[OUT_EMPTY].type = OVR_BOOLEAN;
    TRY(op_require_integers(call, INPUT(DENSE_SHAPE) | INPUT(INDICES)));
    return op_require_same_types(call, INPUT(VALUES) | INPUT(DEFAULT_VALUE));
}

static Status infer_fill_rows(OpCall *call) {
    TRY(op_require_rank(call, VALUES, 1, 1));
    TRY(op_require_shape(call, DENSE_SHAPE, SHAPE(2)));
    TRY(op_require_shape(call, INDICES, SHAPE(tensor_count(&call->in[VALUES]), 2)));
    TRY(op_require_scalar(call, DEFAULT_VALUE));
    call->out[OUT_INDICES].shape = SHAPE(DYNAMIC, 2);
    call->out[OUT_VALUES].shape = call->out[OUT_EMPTY].shape = SHAPE(DYNAMIC);
    return OVR_OK;
}

static int64_t fill_rows_work(const OpCall *call) {
    const Tensor *dense_shape = &call->in[DENSE_SHAPE];
    return dense_shape->data ? max_i64(index_value(dense_shape, 0), 0) : 0;
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

static Status write_entries(OpCall *call, const Entry *entries, int64_t count) {
    TRY(op_allocate_output(call, OUT_INDICES, SHAPE(count, 2)));
    TRY(op_allocate_output(call, OUT_VALUES, SHAPE(count)));
    for (int64_t i = 0; i < count; i++) {
        const int64_t source = entries[i].source;
        tensor_set_int(&call->out[OUT_INDICES], 2 * i, entries[i].row);
        tensor_set_int(&call->out[OUT_INDICES], 2 * i + 1, entries[i].column);
        tensor_copy(&call->out[OUT_VALUES], i, &call->in[source < 0 ? DEFAULT_VALUE : VALUES],
                    max_i64(source, 0), 1);
    }
    return OVR_OK;
}

static Status evaluate_fill_rows(OpCall *call) {
    const int64_t rows = index_value(&call->in[DENSE_SHAPE], 0);
    const int64_t columns = index_value(&call->in[DENSE_SHAPE], 1);
    REQUIRE(rows >= 0 && columns >= 0, call->error, "the dense shape cannot be negative");
    TRY(op_allocate_output(call, OUT_EMPTY, SHAPE(rows)));
    Tensor *is_empty = &call->out[OUT_EMPTY];
    tensor_fill(is_empty, 0, rows, &(Tensor){OVR_BOOLEAN, SCALAR_SHAPE, &(uint8_t){true}});
    int64_t count = tensor_count(&call->in[VALUES]);
    Entry *entries = OP_SCRATCH(call, Entry, count + rows);
    REQUIRE_MEMORY(entries, call->error);
    for (int64_t i = 0; i < count; i++) {
        entries[i].source = i;
        TRY(op_read_offset(call, INDICES, 2 * i, rows, &entries[i].row));
        TRY(op_read_offset(call, INDICES, 2 * i + 1, columns, &entries[i].column));
        tensor_set_int(is_empty, entries[i].row, false);
    }
    for (int64_t row = 0; row < rows; row++)
        if (tensor_get_int(is_empty, row))
            entries[count++] = (Entry){row, 0, -1};
    qsort(entries, count, sizeof *entries, compare_entries);
    return write_entries(call, entries, count);
}

const Op sparse_ops[] = {
    {.name = "SegmentMax",
     .versions = OPSET(16),
     .min_inputs = 2,
     .max_inputs = 3,
     .flags = OP_DATA_DEPENDENT,
     .shape_inputs = INPUT(SEGMENT_COUNT),
     .attrs_size = sizeof(SegmentMaxAttrs),
     .parse = parse_segment_max,
     .types = op_types_indexed,
     .infer = infer_segment_max,
     .work = segment_max_work,
     .evaluate = evaluate_segment_max},
    {.name = "SparseFillEmptyRows",
     .versions = OPSET(16),
     .min_inputs = 4,
     .outputs = 3,
     .flags = OP_ANY_RANK | OP_DATA_DEPENDENT | OP_STRINGS,
     .types = types_fill_rows,
     .infer = infer_fill_rows,
     .work = fill_rows_work,
     .evaluate = evaluate_fill_rows},
    {0},
};
