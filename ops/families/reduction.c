// Combining the elements along some axes. Integer sums and products wrap.
#include "ops/fibers.h"
#include "ops/reduce.h"
#include "ops/support.h"

#include <math.h>

typedef Number Reduction(ElementType type, const Number *items, int64_t length);

static inline Number fold(Number (*combine)(ElementType, Number, Number), double identity,
                          ElementType type, const Number *items, int64_t length) {
    const ElementType kind = number_kind(type);
    Number result = length ? items[0] : number_from_real(type, identity);
    for (int64_t i = 1; i < length; i++)
        result = combine(kind, result, items[i]);
    return result;
}

static Number sum(ElementType type, const Number *items, int64_t length) {
    enum { CHAINS = 8 }; // integers add up the same in any order
    if (type_is_float(type))
        return fold(number_add, 0, type, items, length);
    uint64_t sums[CHAINS] = {0};
    for (; length >= CHAINS; length -= CHAINS, items += CHAINS) {
#pragma GCC unroll 8
        for (int i = 0; i < CHAINS; i++)
            sums[i] += items[i].natural;
    }
    uint64_t total = 0;
#pragma GCC unroll 8
    for (int i = 0; i < CHAINS; i++)
        total += sums[i];
    for (int64_t i = 0; i < length; i++)
        total += items[i].natural;
    return (Number){.natural = total};
}

static Number product(ElementType type, const Number *items, int64_t length) {
    return fold(number_multiply, 1, type, items, length);
}

static Number minimum(ElementType type, const Number *items, int64_t length) {
    return fold(number_min, INFINITY, type, items, length);
}

static Number maximum(ElementType type, const Number *items, int64_t length) {
    return fold(number_max, type == OVR_BOOLEAN ? 0 : -INFINITY, type, items, length);
}

static Number mean(ElementType type, const Number *items, int64_t length) {
    const Number total = sum(type, items, length);
    return length || type_is_float(type) ? number_divide_by(number_kind(type), total, length)
                                         : total;
}

static Number l1_norm(ElementType type, const Number *items, int64_t length) {
    const ElementType kind = number_kind(type);
    Number result = {0};
    for (int64_t i = 0; i < length; i++)
        result = number_add(kind, result, number_abs(kind, items[i]));
    return result;
}

static Number l2_norm(ElementType type, const Number *items, int64_t length) {
    const ElementType kind = number_kind(type);
    double squares = 0;
    for (int64_t i = 0; i < length; i++)
        squares += number_to_real(kind, items[i]) * number_to_real(kind, items[i]);
    return number_from_real(type, sqrt(squares));
}

static void parse_reduce(AttributeReader *reader, void *attrs) {
    ((ReduceAttrs *)attrs)->keep_dims = attr_bool(reader, "keep_dims", false);
}

static Status types_numeric(OpCall *call) {
    return op_require_integers(call, INPUT(1));
}

static Status types_logical(OpCall *call) {
    TRY(op_require_booleans(call, INPUT(0)));
    return op_require_integers(call, INPUT(1));
}

static Status infer_reduce(OpCall *call) {
    const ReduceAttrs *attrs = call->attrs;
    const Shape *in = &call->in[0].shape;
    Shape *out = &call->out[0].shape;
    TRY(op_require_rank(call, 1, 0, 1));
    if (!op_has_values(call, INPUT(1))) {
        if (attrs->keep_dims || in->rank == 0)
            *out = shape_of_rank(in->rank);
        else if (tensor_count(&call->in[1]) == 1) // a longer list may repeat an axis
            *out = shape_of_rank(in->rank - 1);
        return OVR_OK;
    }
    unsigned axes;
    TRY(reduce_axes(call, &axes));
    out->rank = 0;
    for (int axis = 0; axis < in->rank; axis++) {
        if (!(axes >> axis & 1))
            out->dims[out->rank++] = in->dims[axis];
        else if (attrs->keep_dims)
            out->dims[out->rank++] = 1;
    }
    return OVR_OK;
}

static OpSlicing slicing_before_axes(const OpCall *call) {
    unsigned axes;
    if (call->in_count < 2 || !op_has_values(call, INPUT(1)) || reduce_axes(call, &axes) != OVR_OK)
        return (OpSlicing){0};
    return (OpSlicing){__builtin_ctz(axes | 1U << call->in[0].shape.rank), INPUT(0)};
}

static Status evaluate_reduce(OpCall *call) {
    Reduction *reduce = *(Reduction *const *)call->node->op->variant;
    const Tensor *in = &call->in[0];
    unsigned axes;
    Fibers fibers;
    TRY(reduce_axes(call, &axes));
    TRY(fibers_open(&fibers, call, &in->shape, axes));
    for (int64_t fiber = 0; fiber < fibers.count; fiber++) {
        fibers_read(&fibers, in, fiber);
        number_set(&call->out[0], fiber, reduce(in->type, fibers.items, fibers.length));
    }
    return OVR_OK;
}

// ---- CumSum ----

static void parse_cumsum(AttributeReader *reader, void *attrs) {
    CumSumAttrs *cumsum = attrs;
    cumsum->exclusive = attr_bool(reader, "exclusive", false);
    cumsum->reverse = attr_bool(reader, "reverse", false);
}

static Status infer_cumsum(OpCall *call) {
    if (call->in_count > 1)
        TRY(op_require_scalar(call, 1));
    return op_infer_same_shape(call);
}

static void accumulate(const OpCall *call, Number *items, int64_t length) {
    const CumSumAttrs *attrs = call->attrs;
    const ElementType kind = number_kind(call->in[0].type);
    const int64_t step = attrs->reverse ? -1 : 1;
    const bool exclusive = attrs->exclusive;
    double real = 0;
    uint64_t whole = 0;
    for (int64_t i = attrs->reverse ? length - 1 : 0; i >= 0 && i < length; i += step) {
        const Number before = kind == OVR_F64 ? (Number){.real = real} : (Number){.natural = whole};
        if (kind == OVR_F64)
            items[i].real = real += items[i].real;
        else
            items[i].natural = whole += items[i].natural;
        if (exclusive)
            items[i] = before;
    }
}

static Status evaluate_cumsum(OpCall *call) {
    unsigned axes = 1;
    if (call->in_count > 1)
        TRY(reduce_axes(call, &axes));
    return fibers_map(call, axes, accumulate);
}

#define REDUCE(op_name, opset, check_types, function)                                              \
    {                                                                                              \
        .name = (op_name), .versions = OPSET(opset), .min_inputs = 2, .shape_inputs = INPUT(1),    \
        .variant = &(Reduction *const){function}, .attrs_size = sizeof(ReduceAttrs),               \
        .parse = parse_reduce, .types = (check_types), .infer = infer_reduce,                      \
        .slicing = slicing_before_axes, .evaluate = evaluate_reduce                                \
    }

const Op reduction_ops[] = {
    REDUCE("ReduceSum", 1, types_numeric, sum),
    REDUCE("ReduceProd", 1, types_numeric, product),
    REDUCE("ReduceMean", 1, types_numeric, mean),
    REDUCE("ReduceMin", 1, types_numeric, minimum),
    REDUCE("ReduceMax", 1, types_numeric, maximum),
    REDUCE("ReduceL1", 4, types_numeric, l1_norm),
    REDUCE("ReduceL2", 4, types_numeric, l2_norm),
    REDUCE("ReduceLogicalAnd", 1, types_logical, minimum),
    REDUCE("ReduceLogicalOr", 1, types_logical, maximum),
    {.name = "CumSum",
     .versions = OPSET(3),
     .min_inputs = 1,
     .max_inputs = 2,
     .attrs_size = sizeof(CumSumAttrs),
     .parse = parse_cumsum,
     .types = types_numeric,
     .infer = infer_cumsum,
     .slicing = slicing_before_axes,
     .evaluate = evaluate_cumsum},
    {0},
};
