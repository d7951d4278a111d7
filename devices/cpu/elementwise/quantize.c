// The ops that quantise floats, as chains.
#include "ops/quantize.h"

#include "devices/cpu/elementwise/elementwise.h"

static bool lower_quantize(Planner *planner, const OpCall *call) {
    enum { DATA, SCALE, ZERO_POINT };
    const ElementType type = call->out[0].type;
    if (type_bits(type) != 8 || call->in[DATA].type == OVR_F64)
        return false;
    const View data = input_floats(planner, call->node->inputs[DATA]);
    const View scale = input_floats(planner, call->node->inputs[SCALE]);
    const View zero_point = input_floats(planner, call->node->inputs[ZERO_POINT]);
    Chain chain = chain_start(planner, call->node, &data);
    chain_add(&chain, BINARY_DIVIDE, &scale);
    chain_add(&chain, BINARY_ADD, &zero_point);
    chain_activate(&chain, (Activation){ACTIVATION_CLAMP, (float)type_lowest(type),
                                        (float)type_highest(type)});
    chain_activate(&chain, (Activation){ACTIVATION_ROUND});
    chain_emit(planner, &chain);
    return true;
}

static bool lower_dequantize(Planner *planner, const OpCall *call) {
    enum { DATA, SCALE, ZERO_POINT, EXACT_BITS = 16 };
    if (type_bits(call->in[DATA].type) > EXACT_BITS)
        return false;
    const View data = input_floats(planner, call->node->inputs[DATA]);
    const View zero_point = input_floats(planner, call->node->inputs[ZERO_POINT]);
    const View scale = input_floats(planner, call->node->inputs[SCALE]);
    Chain chain = chain_start(planner, call->node, &data);
    chain_add(&chain, BINARY_SUBTRACT, &zero_point);
    chain_add(&chain, BINARY_MULTIPLY, &scale);
    chain_finish(planner, &chain);
    return true;
}

static bool lower_fake_quantize(Planner *planner, const OpCall *call) {
    // With more levels, f32 would not keep whole outputs exact.
    enum { MOST_LEVELS = 4096 };
    const int64_t levels = ((const FakeQuantizeAttrs *)call->attrs)->levels;
    if (levels > MOST_LEVELS)
        return false;
    const View data = input_floats(planner, call->node->inputs[FQ_DATA]);
    Chain chain = chain_start(planner, call->node, &data);
    Link link = {LINK_FAKE_QUANTIZE, .steps = (float)(levels - 1)};
    for (int i = FQ_INPUT_LOW; i <= FQ_OUTPUT_HIGH; i++) {
        const View limit = broadcast_operand(planner, call->node, i);
        link.inputs[i] = chain_operand(&chain, &limit);
    }
    chain_link(&chain, link);
    chain_finish(planner, &chain);
    return true;
}

const Lowering quantize_lowerings[] = {
    {"Quantize", ANY_TYPE, lower_quantize},
    {"Dequantize", F32_ONLY, lower_dequantize},
    {"FakeQuantize", F32_ONLY, lower_fake_quantize},
    {0},
};
