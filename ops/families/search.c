// Ops that find positions.
#include "ops/indexing.h"
#include "ops/number.h"

#include <string.h>

typedef struct {
    ElementType output_type;
    bool after_equals; // a value goes to the right of the boundaries that equal it
} SearchAttrs;

static Status types_search(OpCall *call) {
    call->out[0].type = ((const SearchAttrs *)call->attrs)->output_type;
    return OVR_OK;
}

// ---- NonZero. A scalar counts as a vector of one element. ----

static void parse_non_zero(AttributeReader *reader, void *attrs) {
    ((SearchAttrs *)attrs)->output_type = attr_index_type(reader, "output_type", OVR_I64);
}

static Status infer_non_zero(OpCall *call) {
    const int rank = call->in[0].shape.rank;
    call->out[0].shape = SHAPE(rank ? rank : 1, DYNAMIC);
    return OVR_OK;
}

static Status evaluate_non_zero(OpCall *call) {
    const Tensor *in = &call->in[0];
    const int64_t count = tensor_count(in);
    Shape lines = in->shape.rank ? in->shape : SHAPE(1);
    const int64_t length = lines.dims[--lines.rank];
    uint8_t *is_set = OP_SCRATCH(call, uint8_t, count);
    int64_t *columns = OP_SCRATCH(call, int64_t, count ? length : 0);
    REQUIRE_MEMORY(is_set && columns, call->error);
    tensor_read(in, 0, count, OVR_BOOLEAN, is_set);
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total += is_set[i] != 0;
    TRY(op_allocate_output(call, 0, SHAPE(lines.rank + 1, total)));
    int64_t line[MAX_RANK] = {0};
    for (int64_t done = 0; done < total; is_set += length, index_next(line, &lines)) {
        int64_t found = 0;
        for (int64_t i = 0; i < length; found += is_set[i++] != 0)
            columns[found] = i;
        for (int axis = 0; axis < lines.rank; axis++)
            tensor_fill(&call->out[0], axis * total + done, found,
                        &(Tensor){OVR_I64, SCALAR_SHAPE, &line[axis]});
        tensor_write(&call->out[0], lines.rank * total + done, found, OVR_I64, columns);
        done += found;
    }
    return OVR_OK;
}

// ---- Bucketize and SearchSorted ----

enum { SEARCHES = 256 }; // that go side by side

// Whether the value belongs to the right of the boundary. NaN goes after every one.
static bool goes_after(ElementType kind, Number value, Number boundary, bool after_equals) {
    return number_is_nan(kind, value) || (after_equals ? !number_less(kind, value, boundary)
                                                       : number_less(kind, boundary, value));
}

// Bisects for all values in step. No branch depends on a value, as it could not be predicted.
static void find_places(ElementType kind, const Number *boundaries, int64_t length,
                        const Number *values, int64_t count, bool after_equals, int64_t *places) {
    memset(places, 0, count * sizeof *places);
    for (; length > 0; length /= 2) {
        const Number *middles = boundaries + length / 2;
        const int64_t leap = length - length / 2;
        for (int64_t i = 0; i < count; i++)
            places[i] += leap * goes_after(kind, values[i], middles[places[i]], after_equals);
    }
}

// Each row of `sorted` serves an equal share of the values.
static Status search_rows(OpCall *call, const Tensor *sorted, const Tensor *values) {
    const SearchAttrs *attrs = call->attrs;
    const AxisSplit rows = shape_split(&sorted->shape, sorted->shape.rank - 1);
    const int64_t share = tensor_count(values) / rows.outer;
    ElementType kind = number_kind(values->type);
    if (kind != number_kind(sorted->type))
        kind = type_is_float(values->type) || type_is_float(sorted->type) ? OVR_F64 : OVR_I64;
    Number *boundaries = OP_SCRATCH(call, Number, rows.extent);
    REQUIRE_MEMORY(boundaries, call->error);
    for (int64_t row = 0; row < rows.outer; row++) {
        tensor_read(sorted, row * rows.extent, rows.extent, kind, boundaries);
        for (int64_t first = row * share, end = first + share; first < end; first += SEARCHES) {
            const int64_t count = min_i64(SEARCHES, end - first);
            Number sought[SEARCHES];
            int64_t places[SEARCHES];
            tensor_read(values, first, count, kind, sought);
            find_places(kind, boundaries, rows.extent, sought, count, attrs->after_equals, places);
            tensor_write(&call->out[0], first, count, OVR_I64, places);
        }
    }
    return OVR_OK;
}

static void parse_bucketize(AttributeReader *reader, void *attrs) {
    SearchAttrs *search = attrs;
    search->output_type = attr_index_type(reader, "output_type", OVR_I64);
    search->after_equals = !attr_bool(reader, "with_right_bound", true);
}

static Status infer_bucketize(OpCall *call) {
    TRY(op_require_rank(call, 1, 1, 1));
    return op_infer_same_shape(call);
}

static Status evaluate_bucketize(OpCall *call) {
    return search_rows(call, &call->in[1], &call->in[0]);
}

static void parse_search_sorted(AttributeReader *reader, void *attrs) {
    SearchAttrs *search = attrs;
    search->output_type = attr_index_type(reader, "output_type", OVR_I64);
    search->after_equals = attr_bool(reader, "right_mode", false);
}

static Status infer_search_sorted(OpCall *call) {
    TRY(op_require_rank(call, 0, 1, MAX_RANK));
    Shape rows = call->in[0].shape;
    rows.dims[rows.rank - 1] = DYNAMIC;
    call->out[0].shape = call->in[1].shape;
    return rows.rank > 1 ? op_require_shape(call, 1, rows) : OVR_OK;
}

static Status evaluate_search_sorted(OpCall *call) {
    return search_rows(call, &call->in[0], &call->in[1]);
}

const Op search_ops[] = {
    {.name = "NonZero",
     .versions = OPSET(3),
     .min_inputs = 1,
     .flags = OP_DATA_DEPENDENT | OP_ANY_RANK,
     .attrs_size = sizeof(SearchAttrs),
     .parse = parse_non_zero,
     .types = types_search,
     .infer = infer_non_zero,
     .evaluate = evaluate_non_zero},
    {.name = "Bucketize",
     .versions = OPSET(3),
     .min_inputs = 2,
     .attrs_size = sizeof(SearchAttrs),
     .parse = parse_bucketize,
     .types = types_search,
     .infer = infer_bucketize,
     .evaluate = evaluate_bucketize},
    {.name = "SearchSorted",
     .versions = OPSET(15),
     .min_inputs = 2,
     .attrs_size = sizeof(SearchAttrs),
     .parse = parse_search_sorted,
     .types = types_search,
     .infer = infer_search_sorted,
     .evaluate = evaluate_search_sorted},
    {0},
};
