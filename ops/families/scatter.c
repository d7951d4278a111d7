// Ops that copy a tensor and update the elements or slices that indices pick. Where indices repeat,
// the updates apply in order.
#include "ops/scatter.h"

#include "ops/indexing.h"
#include "ops/number.h"

#include <string.h>

typedef struct {
    Status (*locate)(const OpCall *call, ScatterTargets *targets);
} Locator;

typedef struct {
    Number value;
    int64_t terms, element;
} Total;

static Number combine(ScatterKind reduction, ElementType type, Number a, Number b) {
    const ElementType kind = number_kind(type);
    switch (reduction) {
    case SCATTER_PRODUCT: return number_multiply(kind, a, b);
    case SCATTER_MINIMUM: return number_min(kind, a, b);
    case SCATTER_MAXIMUM: return number_max(kind, a, b);
    case SCATTER_DIFFERENCE:
        if (type == OVR_BOOLEAN)
            return (Number){.natural = a.natural ^ b.natural};
        return number_add(kind, a, number_multiply(kind, b, number_of(kind, -1)));
    default: return number_add(kind, a, b);
    }
}

static Number mean(ElementType kind, Total total) {
    if (kind == OVR_I64)
        return (Number){.integer = floor_div(total.value.integer, total.terms)};
    return number_divide_by(kind, total.value, total.terms);
}

static Status reduce_updates(OpCall *call, const ScatterTargets *targets) {
    const ScatterAttrs *attrs = call->attrs;
    Tensor *out = &call->out[0];
    const int64_t size = tensor_count(out), updates = targets->count * targets->length;
    Total **totals_by_element = OP_SCRATCH(call, Total *, size);
    Total *totals = OP_SCRATCH(call, Total, min_i64(size, updates)), *end = totals;
    REQUIRE_MEMORY(totals_by_element && totals, call->error);
    for (int64_t target = 0, i = 0; target < targets->count; target++) {
        for (int64_t at = targets->starts[target]; i < (target + 1) * targets->length; at++, i++) {
            const Number update = number_get(&call->in[SCATTER_UPDATES], i);
            Total *total = totals_by_element[at];
            if (!total) {
                total = totals_by_element[at] = end++;
                *total = (Total){number_get(&call->in[SCATTER_DATA], at), !attrs->ignores_data, at};
            }
            total->value = total->terms++
                               ? combine(attrs->reduction, out->type, total->value, update)
                               : update;
        }
    }
    for (const Total *total = totals; total < end; total++)
        number_set(out, total->element,
                   attrs->reduction == SCATTER_MEAN ? mean(number_kind(out->type), *total)
                                                    : total->value);
    return OVR_OK;
}

// The commonest reduction, as in pooling points into a grid, needs no record of what it has met.
static Status add_floats(OpCall *call, const int64_t *elements, int64_t count) {
    double *sums = OP_SCRATCH(call, double, tensor_count(&call->out[0]));
    REQUIRE_MEMORY(sums, call->error);
    const void *updates = call->in[SCATTER_UPDATES].data;
    char *out = call->out[0].data;
    // Only the updated elements are visited, unless that would visit more than all.
    const bool visits_all = count >= tensor_count(&call->out[0]);
    const int64_t visits = visits_all ? tensor_count(&call->out[0]) : count;
    for (int64_t i = 0; i < visits; i++) {
        const int64_t at = visits_all ? i : elements[i];
        sums[at] = float_at(out, at);
    }
    for (int64_t i = 0; i < count; i++)
        sums[elements[i]] += float_at(updates, i);
    for (int64_t i = 0; i < visits; i++) {
        const int64_t at = visits_all ? i : elements[i];
        memcpy(out + at * sizeof(float), &(float){(float)sums[at]}, sizeof(float));
    }
    return OVR_OK;
}

static Status apply_updates(OpCall *call, const ScatterTargets *targets) {
    if (call->out[0].data != call->in[SCATTER_DATA].data) // a device may have put the data in place
        TRY(op_evaluate_copy(call));
    const ScatterAttrs *attrs = call->attrs;
    if (attrs->reduction == SCATTER_SUM && !attrs->ignores_data && call->out[0].type == OVR_F32 &&
        call->in[SCATTER_UPDATES].type == OVR_F32 && targets->length == 1)
        return add_floats(call, targets->starts, targets->count);
    if (attrs->reduction != SCATTER_REPLACE)
        return reduce_updates(call, targets);
    tensor_put(&call->out[0], targets->starts, targets->count, targets->length,
               &call->in[SCATTER_UPDATES], targets->length);
    return OVR_OK;
}

Status scatter_locate(const OpCall *call, ScatterTargets *targets) {
    return ((const Locator *)call->node->op->variant)->locate(call, targets);
}

static Status evaluate_scatter(OpCall *call) {
    ScatterTargets targets;
    TRY(scatter_locate(call, &targets));
    return apply_updates(call, &targets);
}

static Status types_scatter(OpCall *call) {
    const ScatterKind reduction = ((const ScatterAttrs *)call->attrs)->reduction;
    const ElementType type = op_input_type(call, SCATTER_DATA);
    REQUIRE(reduction == SCATTER_REPLACE || type != OVR_STRING, call->error,
            "strings cannot be reduced");
    REQUIRE(reduction != SCATTER_MEAN || type != OVR_BOOLEAN, call->error, "booleans have no mean");
    TRY(op_require_integers(call, INPUT(SCATTER_INDICES) | INPUT(SCATTER_AXIS)));
    return op_require_same_types(call, INPUT(SCATTER_DATA) | INPUT(SCATTER_UPDATES));
}

// The updates must have the data's shape, with `picks` in place of its axes [begin, end).
static Status require_updates(const OpCall *call, int begin, int end, const Shape *picks) {
    const Shape *data = &call->in[SCATTER_DATA].shape;
    Shape expected = *data;
    expected.rank = begin;
    TRY(shape_append_dims(&expected, picks, 0, picks->rank, call->error));
    TRY(shape_append_dims(&expected, data, end, data->rank, call->error));
    return expected.rank ? op_require_shape(call, SCATTER_UPDATES, expected)
                         : op_require_scalar(call, SCATTER_UPDATES);
}

// The axis does not decide the output's shape, so what depends on it is checked in evaluation.
static Status infer_along_axis(OpCall *call) {
    TRY(op_require_rank(call, SCATTER_DATA, 1, MAX_RANK));
    TRY(op_require_scalar(call, SCATTER_AXIS));
    return op_infer_same_shape(call);
}

static Status locate_along_axis(const OpCall *call, ScatterTargets *targets) {
    int axis;
    TRY(op_read_axis(call, SCATTER_AXIS, call->in[SCATTER_DATA].shape.rank, &axis));
    TRY(require_updates(call, axis, axis + 1, &call->in[SCATTER_INDICES].shape));
    const AxisSplit split = shape_split(&call->in[SCATTER_DATA].shape, axis);
    const int64_t picks = tensor_count(&call->in[SCATTER_INDICES]);
    const int64_t count = split.outer * picks;
    *targets = (ScatterTargets){OP_SCRATCH(call, int64_t, count), count, split.inner};
    REQUIRE_MEMORY(targets->starts, call->error);
    for (int64_t i = 0; i < count; i++) {
        int64_t position;
        TRY(op_read_position(call, SCATTER_INDICES, i % picks, split.extent, &position));
        targets->starts[i] = (i / picks * split.extent + position) * split.inner;
    }
    return OVR_OK;
}

static void parse_scatter_elements(AttributeReader *reader, void *attrs) {
    if (reader->version >= 12)
        *(ScatterAttrs *)attrs = (ScatterAttrs){
            attr_enum(reader, "reduction", "none|sum|prod|min|max|mean", SCATTER_REPLACE),
            !attr_bool(reader, "use_init_val", true)};
}

static OpSlicing slicing_of_elements(const OpCall *call) {
    int axis;
    if (!op_has_values(call, INPUT(SCATTER_AXIS)) ||
        op_read_axis(call, SCATTER_AXIS, call->in[SCATTER_DATA].shape.rank, &axis) != OVR_OK)
        return (OpSlicing){0};
    return (OpSlicing){axis, INPUT(SCATTER_DATA) | INPUT(SCATTER_INDICES) | INPUT(SCATTER_UPDATES)};
}

static Status locate_elements(const OpCall *call, ScatterTargets *targets) {
    int axis;
    TRY(op_read_axis(call, SCATTER_AXIS, call->in[SCATTER_DATA].shape.rank, &axis));
    TRY(op_require_elements_fit(call, axis));
    TRY(op_require_shape(call, SCATTER_UPDATES, call->in[SCATTER_INDICES].shape));
    *targets = (ScatterTargets){.count = tensor_count(&call->in[SCATTER_INDICES]), .length = 1};
    return op_locate_elements(call, axis, &targets->starts);
}

static void parse_scatter_nd(AttributeReader *reader, void *attrs) {
    static const ScatterKind REDUCTIONS[] = {SCATTER_REPLACE, SCATTER_SUM,     SCATTER_DIFFERENCE,
                                             SCATTER_PRODUCT, SCATTER_MINIMUM, SCATTER_MAXIMUM};
    if (reader->version >= 15)
        ((ScatterAttrs *)attrs)->reduction =
            REDUCTIONS[attr_enum(reader, "reduction", "none|sum|sub|prod|min|max", 0)];
}

static Status infer_scatter_nd(OpCall *call) {
    TRY(op_require_rank(call, SCATTER_INDICES, 1, MAX_RANK));
    Shape tuples = call->in[SCATTER_INDICES].shape;
    const int64_t length = tuples.dims[--tuples.rank];
    REQUIRE(length <= call->in[SCATTER_DATA].shape.rank, call->error,
            "indices of length %" PRId64 " are too long for shape %s", length,
            shape_text(&call->in[SCATTER_DATA].shape).text);
    if (length != DYNAMIC)
        TRY(require_updates(call, 0, (int)length, &tuples));
    return op_infer_same_shape(call);
}

static Status locate_tuples(const OpCall *call, ScatterTargets *targets) {
    const Shape *data = &call->in[SCATTER_DATA].shape;
    const Shape *indices = &call->in[SCATTER_INDICES].shape;
    const int length = (int)indices->dims[indices->rank - 1];
    *targets = (ScatterTargets){.count = shape_product(indices, 0, indices->rank - 1),
                                .length = shape_product(data, length, data->rank)};
    return op_locate_tuples(call, 0, &targets->starts);
}

const Op scatter_ops[] = {
    {.name = "ScatterUpdate",
     .versions = OPSET(3),
     .min_inputs = 4,
     .flags = OP_STRINGS,
     .attrs_size = sizeof(ScatterAttrs),
     .types = types_scatter,
     .infer = infer_along_axis,
     .evaluate = evaluate_scatter,
     .variant = &(const Locator){locate_along_axis}},
    {.name = "ScatterElementsUpdate",
     .versions = OPSET(3) | OPSET(12),
     .min_inputs = 4,
     .flags = OP_STRINGS,
     .attrs_size = sizeof(ScatterAttrs),
     .parse = parse_scatter_elements,
     .types = types_scatter,
     .infer = infer_along_axis,
     .slicing = slicing_of_elements,
     .evaluate = evaluate_scatter,
     .variant = &(const Locator){locate_elements}},
    {.name = "ScatterNDUpdate",
     .versions = OPSET(3) | OPSET(15),
     .min_inputs = 3,
     .flags = OP_STRINGS,
     .attrs_size = sizeof(ScatterAttrs),
     .parse = parse_scatter_nd,
     .types = types_scatter,
     .infer = infer_scatter_nd,
     .evaluate = evaluate_scatter,
     .variant = &(const Locator){locate_tuples}},
    {0},
};
