#include "devices/cpu/elementwise.h"

#include "ops/elementwise.h"
#include "ops/fused.h"
#include "ops/quantize.h"

#include <math.h>

static bool known_scalar(const Planner *planner, const Value *value, float *scalar) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    if (!tensor->data || tensor_count(tensor) != 1)
        return false;
    *scalar = (float)tensor_get_float(tensor, 0);
    return true;
}

bool activation_of(Planner *planner, const Node *node, Activation *activation) {
    const Lowering *lowering = lowering_of(planner, node);
    if (lowering && lowering->lower == lower_prelu) {
        *activation = (Activation){ACTIVATION_LEAKY};
        return known_scalar(planner, node->inputs[1], &activation->alpha);
    }
    if (!lowering || lowering->lower != lower_activation)
        return false;
    *activation = (Activation){lowering->kind, 1, 0};
    const ClampAttrs *bounds = node_is(node, "Clamp") ? node->attrs : &(ClampAttrs){0, INFINITY};
    switch (activation->kind) {
    case ACTIVATION_CLAMP:
        *activation = (Activation){ACTIVATION_CLAMP, (float)bounds->min, (float)bounds->max};
        break;
    case ACTIVATION_ELU: activation->alpha = (float)((const EluAttrs *)node->attrs)->alpha; break;
    case ACTIVATION_GELU:
        activation->kind =
            ((const GeluAttrs *)node->attrs)->tanh_form ? ACTIVATION_GELU_TANH : ACTIVATION_GELU;
        break;
    case ACTIVATION_SWISH:
        return node->input_count == 1 || known_scalar(planner, node->inputs[1], &activation->alpha);
    case ACTIVATION_SQUARE:
        return known_scalar(planner, node->inputs[1], &activation->alpha) && activation->alpha == 2;
    default: break;
    }
    return true;
}

View along_axis(const View *vector, int axis, int rank) {
    View view = {vector->buffer, vector->type, {.rank = rank}, {.offset = vector->strides.offset}};
    for (int i = 0; i < rank; i++)
        view.shape.dims[i] = i == axis ? vector->shape.dims[0] : 1;
    view.strides.step[axis] = vector->strides.step[0];
    return view;
}

// An input of an op that broadcasts, with ones in its shape where the op lines it up so.
static View aligned_input(Planner *planner, const Node *node, int input, int rank) {
    View view = input_floats(planner, node->inputs[input]);
    Shape aligned = view.shape;
    if (lowering_of(planner, node)->lower == lower_binary ||
        (lowering_of(planner, node)->lower == lower_fake_quantize && input > 0))
        aligned = elementwise_align(node->attrs, input, &view.shape, rank);
    else if (lowering_of(planner, node)->lower == lower_prelu && input == 1)
        aligned = prelu_align_slope(&planner_placement(planner, node->inputs[0])->tensor.shape,
                                    &view.shape);
    view_reshape(&view, &aligned, &view);
    return view;
}

static void add_scale_shift(Planner *planner, Chain *chain, const Node *node) {
    const int rank = chain->shape.rank;
    const int64_t axis = ((const ScaleShiftAttrs *)node->attrs)->axis;
    for (int input = node->input_count - 1; input > 0; input--) {
        const View vector = input_floats(planner, node->inputs[input]);
        const View operand = along_axis(&vector, axis_from_start(axis, rank), rank);
        chain_add(chain, input == 1 ? BINARY_ADD : BINARY_MULTIPLY, &operand);
    }
}

// Appends what the node does to its input `running`, or returns false.
static bool add_node(Planner *planner, Chain *chain, const Node *node, int running) {
    const Lowering *lowering = lowering_of(planner, node);
    Activation activation;
    if (running == 0 && activation_of(planner, node, &activation)) {
        chain->links[chain->link_count++] = (Link){.activation = activation};
    } else if (running == 0 && lowering->lower == lower_scale_shift) {
        add_scale_shift(planner, chain, node);
    } else if (lowering->lower == lower_binary ||
               (running == 0 && lowering->lower == lower_prelu)) {
        const View operand = aligned_input(planner, node, 1 - running, chain->shape.rank);
        chain_add(chain, lowering->lower == lower_binary ? lowering->kind : BINARY_PRELU, &operand);
        chain->links[chain->link_count - 1].is_reversed = running == 1;
    } else {
        return false;
    }
    return true;
}

static bool can_follow(const Planner *planner, const Chain *chain, const Use *use) {
    const Node *node = use->node;
    if (use->next || !planner_is_pending(planner, node) || !lowering_of(planner, node) ||
        chain->operand_count + node->input_count - 1 > MOST_OPERANDS ||
        chain->link_count + 2 > MOST_LINKS)
        return false;
    for (int i = 0; i < node->input_count; i++)
        if (i != use->input && !planner_is_ready(planner, node->inputs[i]))
            return false;
    return shape_equal(&planner_placement(planner, &node->outputs[0])->tensor.shape, &chain->shape);
}

static void take_followers(Planner *planner, Chain *chain) {
    for (const Use *use; (use = chain->last->outputs[0].uses) && can_follow(planner, chain, use) &&
                         add_node(planner, chain, use->node, use->input);) {
        planner_absorb(planner, chain->last);
        chain->last = use->node;
    }
}

void chain_finish(Planner *planner, Chain *chain) {
    take_followers(planner, chain);
    chain_emit(planner, chain);
}

static bool lower_as_chain(Planner *planner, const OpCall *call) {
    const View input = aligned_input(planner, call->node, 0, call->out[0].shape.rank);
    Chain chain = chain_start(planner, call->node, &input);
    add_node(planner, &chain, call->node, 0);
    chain_finish(planner, &chain);
    return true;
}

bool lower_activation(Planner *planner, const OpCall *call) {
    Activation activation;
    return activation_of(planner, call->node, &activation) && lower_as_chain(planner, call);
}

bool lower_binary(Planner *planner, const OpCall *call) {
    return lower_as_chain(planner, call);
}

bool lower_prelu(Planner *planner, const OpCall *call) {
    return lower_as_chain(planner, call);
}

bool lower_scale_shift(Planner *planner, const OpCall *call) {
    return lower_as_chain(planner, call);
}

bool lower_dequantize(Planner *planner, const OpCall *call) {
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

bool lower_fake_quantize(Planner *planner, const OpCall *call) {
    // With more levels, f32 would not keep whole outputs exact.
    enum { MOST_LEVELS = 4096 };
    const int64_t levels = ((const FakeQuantizeAttrs *)call->attrs)->levels;
    if (levels > MOST_LEVELS)
        return false;
    if (lower_binary_convolution(planner, call))
        return true;
    const View data = input_floats(planner, call->node->inputs[FQ_DATA]);
    Chain chain = chain_start(planner, call->node, &data);
    chain.links[chain.link_count++] =
        (Link){.operand = chain.operand_count, .steps = (float)(levels - 1)};
    for (int i = FQ_INPUT_LOW; i <= FQ_OUTPUT_HIGH; i++)
        chain.operands[chain.operand_count++] =
            aligned_input(planner, call->node, i, chain.shape.rank);
    chain_finish(planner, &chain);
    return true;
}
