// Ops that put elements in order.
#include "ops/sorting.h"
#include "ops/fibers.h"
#include "ops/support.h"

#include <math.h>
#include <stdlib.h>

#define SIGN_BIT (UINT64_C(1) << 63)

// An integer that orders as the number does. The two zeros are equal, and NaN comes last.
static uint64_t sort_key(ElementType kind, Number value) {
    if (kind != OVR_F64)
        return kind == OVR_I64 ? value.natural ^ SIGN_BIT : value.natural;
    if (number_is_nan(kind, value))
        return UINT64_MAX;
    return value.real < 0 ? ~value.natural : value.natural | SIGN_BIT;
}

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

// ---- TopK ----

typedef struct {
    uint64_t key; // lower is better
    int64_t index;
} Candidate;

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

static int compare_indices(const void *a, const void *b) {
    return compare(((const Candidate *)a)->index, ((const Candidate *)b)->index);
}

static int compare_candidates(const void *a, const void *b) {
    const int order = compare(((const Candidate *)a)->key, ((const Candidate *)b)->key);
    return order ? order : compare_indices(a, b);
}

// Puts a candidate at `slot` or below, in a heap that has its worst at the root.
static void sift_down(Candidate *heap, int64_t size, int64_t slot, Candidate candidate) {
    for (int64_t child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
        child += child + 1 < size && compare_candidates(&heap[child + 1], &heap[child]) > 0;
        if (compare_candidates(&heap[child], &candidate) < 0)
            break;
        heap[slot] = heap[child];
        slot = child;
    }
    heap[slot] = candidate;
}

static Candidate candidate_at(const OpCall *call, const Fibers *fiber, int64_t index) {
    const TopKAttrs *attrs = call->attrs;
    const ElementType kind = number_kind(call->in[0].type);
    const uint64_t key = sort_key(kind, fiber->items[index]);
    const bool reversed = attrs->largest && !number_is_nan(kind, fiber->items[index]);
    return (Candidate){reversed ? ~key : key, index};
}

static void select_best(const OpCall *call, const Fibers *fiber, Candidate *best, int64_t k) {
    const TopKAttrs *attrs = call->attrs;
    for (int64_t i = k - 1; i >= 0; i--)
        sift_down(best, k, i, candidate_at(call, fiber, i));
    const double sign = !type_is_float(call->in[0].type) ? NAN : attrs->largest ? 1 : -1;
    for (int64_t i = k; i < fiber->length; i++) {
        // Most floats are plainly worse than the worst that is kept.
        const double worst = isnan(sign) ? NAN : sign * fiber->items[best[0].index].real;
        while (!isnan(worst) && i + 1 < fiber->length && sign * fiber->items[i].real <= worst)
            i++;
        const Candidate candidate = candidate_at(call, fiber, i);
        if (candidate.key < best[0].key)
            sift_down(best, k, 0, candidate);
    }
    qsort(best, k, sizeof *best, attrs->by_index ? compare_indices : compare_candidates);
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
        select_best(call, &in, best, out.length);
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
            return compare(a->keys[i], b->keys[i]);
    return 0;
}

static int compare_slices(const void *a, const void *b) {
    const int order = compare_contents(a, b);
    return order ? order : compare(((const Slice *)a)->index, ((const Slice *)b)->index);
}

static int compare_first_places(const void *a, const void *b) {
    return compare(((const Group *)a)->slices->index, ((const Group *)b)->slices->index);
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
