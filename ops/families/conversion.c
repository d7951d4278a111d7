// Changing the element type.
#include "ops/conversion.h"
#include "ops/support.h"

static void convert_through(ElementType type, Tensor *to, const Tensor *from) {
    double rounded[256];
    const int64_t count = tensor_count(to);
    for (int64_t start = 0; start < count; start += COUNT_OF(rounded)) {
        const int64_t length = min_i64(COUNT_OF(rounded), count - start);
        tensor_read(from, start, length, type, rounded);
        tensor_write(to, start, length, type, rounded);
    }
}

// Each output is made from the input at its position.
static Status infer_conversion(OpCall *call) {
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = call->in[i].shape;
    return OVR_OK;
}

static Status evaluate_conversion(OpCall *call) {
    for (int i = 0; i < call->out_count; i++) {
        if (conversion_must_round(call, i))
            convert_through(call->node->outputs[i].type, &call->out[i], &call->in[i]);
        else
            tensor_copy(&call->out[i], 0, &call->in[i], 0, tensor_count(&call->out[i]));
    }
    return OVR_OK;
}

// ---- Convert and ConvertLike ----

static void parse_convert(AttributeReader *reader, void *attrs) {
    *(ElementType *)attrs =
        attr_type(reader, attr_required(reader, "destination_type"), OVR_UNDEFINED);
}

static Status types_convert(OpCall *call) {
    call->out[0].type = *(const ElementType *)call->attrs;
    return OVR_OK;
}

static Status types_convert_like(OpCall *call) {
    call->out[0].type = op_input_type(call, 1);
    return OVR_OK;
}

// ---- ConvertPromoteTypes ----

typedef struct {
    bool allow_unsafe;
    bool scalars_yield; // to a tensor of the same category, as in PyTorch
    ElementType u64_with_signed;
} PromoteAttrs;

typedef struct {
    ElementType type;
    bool safe; // needs no promote_unsafe
} Promotion;

static void parse_promote(AttributeReader *reader, void *attrs) {
    PromoteAttrs *promote = attrs;
    promote->allow_unsafe = attr_bool(reader, "promote_unsafe", false);
    promote->scalars_yield = attr_bool(reader, "pytorch_scalar_promotion", false);
    promote->u64_with_signed = attr_type(reader, "u64_integer_promotion_target", OVR_F32);
}

// Booleans yield to integers, and integers to floats.
static int category(ElementType type) {
    return type_is_float(type) ? 2 : type_is_integer(type);
}

static bool covers(ElementType wide, ElementType narrow) {
    return type_lowest(wide) <= type_lowest(narrow) && type_highest(wide) >= type_highest(narrow);
}

static Promotion promote_integers(const PromoteAttrs *attrs, ElementType a, ElementType b) {
    if (covers(a, b) || covers(b, a))
        return (Promotion){covers(a, b) ? a : b, true};
    for (ElementType type = OVR_I4; type >= OVR_I64; type--)
        if (covers(type, a) && covers(type, b))
            return (Promotion){type, false};
    return (Promotion){attrs->u64_with_signed, false};
}

static Promotion promote_floats(ElementType a, ElementType b) {
    if (a == b || type_bits(a) != type_bits(b))
        return (Promotion){type_bits(a) > type_bits(b) ? a : b, true};
    return (Promotion){type_bits(a) == 16 ? OVR_F32 : OVR_F16, false};
}

static Status find_promotion(const OpCall *call, Promotion *promotion) {
    const PromoteAttrs *attrs = call->attrs;
    const ElementType a = op_input_type(call, 0), b = op_input_type(call, 1);
    const int rank_a = call->in[0].shape.rank, rank_b = call->in[1].shape.rank;
    if (category(a) != category(b)) {
        const ElementType high = category(a) > category(b) ? a : b, low = high == a ? b : a;
        *promotion = (Promotion){high, low == OVR_BOOLEAN || type_bits(high) >= 2 * type_bits(low)};
        return OVR_OK;
    }
    if (attrs->scalars_yield && a != b && (rank_a == DYNAMIC || rank_b == DYNAMIC))
        return UNSUPPORTED(call->error, "the promoted type depends on a rank that is not known");
    if (attrs->scalars_yield && (rank_a == 0) != (rank_b == 0))
        *promotion = (Promotion){rank_a ? a : b, true};
    else
        *promotion = type_is_float(a) ? promote_floats(a, b) : promote_integers(attrs, a, b);
    return OVR_OK;
}

static Status types_promote(OpCall *call) {
    const PromoteAttrs *attrs = call->attrs;
    Promotion promotion;
    TRY(find_promotion(call, &promotion));
    REQUIRE(promotion.safe || attrs->allow_unsafe, call->error,
            "promoting %s and %s to %s needs promote_unsafe", type_name(op_input_type(call, 0)),
            type_name(op_input_type(call, 1)), type_name(promotion.type));
    call->out[0].type = call->out[1].type = promotion.type;
    return OVR_OK;
}

const Op conversion_ops[] = {
    {.name = "Convert",
     .versions = OPSET(1),
     .min_inputs = 1,
     .attrs_size = sizeof(ElementType),
     .parse = parse_convert,
     .types = types_convert,
     .infer = infer_conversion,
     .evaluate = evaluate_conversion},
    {.name = "ConvertLike",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_ANY_RANK,
     .types = types_convert_like,
     .infer = infer_conversion,
     .evaluate = evaluate_conversion},
    {.name = "ConvertPromoteTypes",
     .versions = OPSET(14),
     .min_inputs = 2,
     .outputs = 2,
     .flags = OP_ANY_RANK,
     .attrs_size = sizeof(PromoteAttrs),
     .parse = parse_promote,
     .types = types_promote,
     .infer = infer_conversion,
     .evaluate = evaluate_conversion},
    {0},
};
