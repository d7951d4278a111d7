// Rounding floats as a narrower type would, while keeping their own.
#include "ops/chunks.h"
#include "ops/quantize.h"
#include "ops/support.h"

#include <math.h>

static Status infer_quantization(OpCall *call) {
    return elementwise_infer_onto_first(call, call->attrs);
}

// ---- FakeQuantize ----

static void parse_fake_quantize(AttributeReader *reader, void *attrs) {
    FakeQuantizeAttrs *quantize = attrs;
    elementwise_parse(reader, &quantize->elementwise);
    quantize->levels = attr_int(reader, attr_required(reader, "levels"), 0);
    attr_check(reader, quantize->levels >= 2, "levels must be at least 2");
}

static double fake_quantize(const Chunks *c, int i, double steps, bool is_f64) {
    const double first = c->in[FQ_OUTPUT_LOW][i].real, last = c->in[FQ_OUTPUT_HIGH][i].real;
    const double level = fake_quantize_level(c->in[FQ_DATA][i].real, c->in[FQ_INPUT_LOW][i].real,
                                             c->in[FQ_INPUT_HIGH][i].real, steps, is_f64);
    // Multiplying first keeps whole outputs exact, for a Convert that truncates them.
    return level == 0 ? first : level == steps ? last : level * (last - first) / steps + first;
}

static Status evaluate_fake_quantize(OpCall *call) {
    const FakeQuantizeAttrs *attrs = call->attrs;
    const double steps = (double)(attrs->levels - 1);
    const bool is_f64 = op_input_type(call, FQ_DATA) == OVR_F64;
    Chunks c;
    chunks_open_aligned(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = fake_quantize(&c, i, steps, is_f64);
    return OVR_OK;
}

// ---- FakeConvert ----

typedef struct {
    ElementwiseAttrs elementwise;
    ElementType type;
} FakeConvertAttrs;

static void parse_fake_convert(AttributeReader *reader, void *attrs) {
    FakeConvertAttrs *convert = attrs;
    convert->elementwise.broadcast = AUTO_BROADCAST_NUMPY;
    convert->type = attr_type(reader, attr_required(reader, "destination_type"), OVR_F8E4M3);
    attr_check(reader, convert->type == OVR_F8E4M3 || convert->type == OVR_F8E5M2,
               "destination_type must be f8e4m3 or f8e5m2");
}

static double round_saturating(ElementType type, double x) {
    const double highest = type_highest(type);
    return fabs(x) > highest ? copysign(highest, x) : round_to_type(type, x);
}

static Status evaluate_fake_convert(OpCall *call) {
    const FakeConvertAttrs *attrs = call->attrs;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c)) {
        for (int i = 0; i < c.count; i++) {
            const double scale = c.in[1][i].real;
            const double shift = call->in_count > 2 ? c.in[2][i].real : 0;
            const double narrow = round_saturating(attrs->type, c.in[0][i].real * scale - shift);
            c.out[i].real = (narrow + shift) / scale;
        }
    }
    return OVR_OK;
}

const Op quantization_ops[] = {
    {.name = "FakeQuantize",
     .versions = OPSET(1),
     .min_inputs = 5,
     .attrs_size = sizeof(FakeQuantizeAttrs),
     .parse = parse_fake_quantize,
     .types = op_types_all_float,
     .infer = infer_quantization,
     .evaluate = evaluate_fake_quantize},
    {.name = "FakeConvert",
     .versions = OPSET(13),
     .min_inputs = 2,
     .max_inputs = 3,
     .attrs_size = sizeof(FakeConvertAttrs),
     .parse = parse_fake_convert,
     .types = op_types_all_float,
     .infer = infer_quantization,
     .evaluate = evaluate_fake_convert},
    {0},
};
