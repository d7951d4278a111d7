// Ops that put elements in order.
#include "ops/sorting.h"
#include "ops/fibers.h"
#include "ops/support.h"

#include <stdlib.h>

// ---- TopK ----

static void parse_top_k(AttributeReader *reader, void *attrs) {
    TopKAttrs *top = attrs;
    top->axis = attr_int(reader, attr_required(reader, "axis"), 0);
    top->largest = attr_enum(reader, attr_required(reader, "mode"), "min|max", 0);
    top->by_index = attr_enum(reader, attr_required(reader, "sort"), "value,none|index", 0);
    top->index_type = attr_index_type(reader, "index_element_type", OVR_I32);
}

static Status types_top_k(OpCall *call) {
    call->out[1].type = ((const TopKAttrs *)call->attrs)->index_type;
    return op_require_integers(call, INPUT(1));
}

static Status infer_top_k(OpCall *call) {
    const TopKAttrs *attrs = call->attrs;
    Shape shape = call->in[0].shape;
    int axis;
    TRY(op_axis(call, attrs->axis, shape.rank, &axis));
    TRY(op_require_scalar(call, 1));
    int64_t k = DYNAMIC;
    if (op_has_values(call, INPUT(1))) {
        k = tensor_get_int(&call->in[1], 0);
        REQUIRE(k >= 0, call->error, "k is negative: %" PRId64, k);
    }
    shape.dims[axis] = min_i64(k, shape.dims[axis]); // DYNAMIC if either is
    call->out[0].shape = call->out[1].shape = shape;
    return OVR_OK;
}

static OpSlicing slicing_of_top_k(const OpCall *call) {
    const TopKAttrs *attrs = call->attrs;
    return (OpSlicing){axis_from_start(attrs->axis, call->in[0].shape.rank), INPUT(0)};
}

static Status evaluate_top_k(OpCall *call) {
    const TopKAttrs *attrs = call->attrs;
    int axis;
    Fibers in, out;
    TRY(op_axis(call, attrs->axis, call->in[0].shape.rank, &axis));
    TRY(fibers_open(&in, call, &call->in[0].shape, 1U << axis));
    TRY(fibers_open(&out, call, &call->out[0].shape, 1U << axis));
    Candidate *best = OP_SCRATCH(call, Candidate, out.length);
    REQUIRE_MEMORY(best, call->error);
    for (int64_t fiber = 0; fiber < in.count; fiber++) {
        fibers_read(&in, &call->in[0], fiber);
        select_best(attrs, number_kind(call->in[0].type), in.items, in.length, best, out.length);
        for (int64_t i = 0; i < out.length; i++)
            out.items[i] = in.items[best[i].index];
        fibers_write(&out, &call->out[0], fiber);
        for (int64_t i = 0; i < out.length; i++)
            out.items[i].integer = best[i].index;
        fibers_write(&out, &call->out[1], fiber);
    }
    return OVR_OK;
}

// ---- Unique. Without an axis, each element is a slice. ----

enum { UNIQUE_VALUES, UNIQUE_FIRST, UNIQUE_INVERSE, UNIQUE_COUNTS };

typedef struct {
    bool sorted;
    ElementType index_type, count_type;
} UniqueAttrs;

typedef struct {
    const uint64_t *keys;
    int64_t length, index;
} Slice;

// Equal slices, next to each other and in their original order.
typedef struct {
    const Slice *slices;
    int64_t count;
} Group;

static void parse_unique(AttributeReader *reader, void *attrs) {
    UniqueAttrs *unique = attrs;
    unique->sorted = attr_bool(reader, "sorted", true);
    unique->index_type = attr_index_type(reader, "index_element_type", OVR_I64);
    unique->count_type = attr_index_type(reader, "count_element_type", OVR_I64);
}

static Status types_unique(OpCall *call) {
    const UniqueAttrs *attrs = call->attrs;
    call->out[UNIQUE_FIRST].type = call->out[UNIQUE_INVERSE].type = attrs->index_type;
    call->out[UNIQUE_COUNTS].type = attrs->count_type;
    return op_require_integers(call, INPUT(1));
}

static Status find_slicing(const OpCall *call, Shape *shape, int *axis) {
    const bool flat = call->in_count == 1 || call->in[0].shape.rank == 0;
    *shape = flat ? SHAPE(tensor_count(&call->in[0])) : call->in[0].shape;
    *axis = 0;
    return call->in_count > 1 ? op_read_axis(call, 1, shape->rank, axis) : OVR_OK;
}

static Status infer_unique(OpCall *call) {
    for (int i = UNIQUE_FIRST; i <= UNIQUE_COUNTS; i++)
        call->out[i].shape = SHAPE(DYNAMIC);
    if (!op_has_values(call, INPUT(1)))
        return OVR_OK;
    Shape *values = &call->out[UNIQUE_VALUES].shape;
    int axis;
    TRY(find_slicing(call, values, &axis));
    call->out[UNIQUE_INVERSE].shape = SHAPE(values->dims[axis]);
    values->dims[axis] = DYNAMIC;
    return OVR_OK;
}

static int compare_contents(const Slice *a, const Slice *b) {
    for (int64_t i = 0; i < a->length; i++)
        if (a->keys[i] != b->keys[i])
            return compare_keys(a->keys[i], b->keys[i]);
    return 0;
}

static int compare_slices(const void *a, const void *b) {
    const int order = compare_contents(a, b);
    return order ? order : compare_keys(((const Slice *)a)->index, ((const Slice *)b)->index);
}

static int compare_first_places(const void *a, const void *b) {
    return compare_keys(((const Group *)a)->slices->index, ((const Group *)b)->slices->index);
}

static Status group_slices(const OpCall *call, Fibers *in, Group *groups, int64_t *group_count) {
    const ElementType kind = number_kind(call->in[0].type);
    uint64_t *keys = OP_SCRATCH(call, uint64_t, in->count * in->length);
    Slice *slices = OP_SCRATCH(call, Slice, in->count);
    REQUIRE_MEMORY(keys && slices, call->error);
    for (int64_t s = 0; s < in->count; s++) {
        slices[s] = (Slice){keys, in->length, s};
        fibers_read(in, &call->in[0], s);
        for (int64_t i = 0; i < in->length; i++)
            *keys++ = sort_key(kind, in->items[i]);
    }
    qsort(slices, in->count, sizeof *slices, compare_slices);
    *group_count = 0;
    for (int64_t s = 0; s < in->count; s++) {
        if (s == 0 || compare_contents(&slices[s - 1], &slices[s]) != 0)
            groups[(*group_count)++].slices = &slices[s];
        groups[*group_count - 1].count++;
    }
    if (!((const UniqueAttrs *)call->attrs)->sorted)
        qsort(groups, *group_count, sizeof *groups, compare_first_places);
    return OVR_OK;
}

static Status evaluate_unique(OpCall *call) {
    Shape shape;
    int axis;
    Fibers in, out;
    TRY(find_slicing(call, &shape, &axis));
    TRY(fibers_open(&in, call, &shape, ~(1U << axis)));
    Group *groups = OP_SCRATCH(call, Group, in.count);
    REQUIRE_MEMORY(groups, call->error);
    int64_t count;
    TRY(group_slices(call, &in, groups, &count));

    shape.dims[axis] = count;
    TRY(op_allocate_output(call, UNIQUE_VALUES, shape));
    TRY(op_allocate_output(call, UNIQUE_FIRST, SHAPE(count)));
    TRY(op_allocate_output(call, UNIQUE_INVERSE, SHAPE(in.count)));
    TRY(op_allocate_output(call, UNIQUE_COUNTS, SHAPE(count)));
    TRY(fibers_open(&out, call, &shape, ~(1U << axis)));
    out.items = in.items;
    for (int64_t g = 0; g < count; g++) {
        fibers_read(&in, &call->in[0], groups[g].slices->index);
        fibers_write(&out, &call->out[UNIQUE_VALUES], g);
        tensor_set_int(&call->out[UNIQUE_FIRST], g, groups[g].slices->index);
        tensor_set_int(&call->out[UNIQUE_COUNTS], g, groups[g].count);
        for (int64_t i = 0; i < groups[g].count; i++)
            tensor_set_int(&call->out[UNIQUE_INVERSE], groups[g].slices[i].index, g);
    }
    return OVR_OK;
}

const Op sorting_ops[] = {
    {.name = "TopK",
     .versions = OPSET(1) | OPSET(3) | OPSET(11),
     .min_inputs = 2,
     .outputs = 2,
     .shape_inputs = INPUT(1),
     .attrs_size = sizeof(TopKAttrs),
     .parse = parse_top_k,
     .types = types_top_k,
     .infer = infer_top_k,
     .slicing = slicing_of_top_k,
     .evaluate = evaluate_top_k},
    {.name = "Unique",
     .versions = OPSET(10),
     .min_inputs = 1,
     .max_inputs = 2,
     .outputs = 4,
     .flags = OP_DATA_DEPENDENT,
     .shape_inputs = INPUT(1),
     .attrs_size = sizeof(UniqueAttrs),
     .parse = parse_unique,
     .types = types_unique,
     .infer = infer_unique,
     .evaluate = evaluate_unique},
    {0},
};
