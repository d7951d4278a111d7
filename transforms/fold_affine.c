// The weights of the layer before a chain stay as they are stored: a device applies the ScaleShift
// as it writes that layer's output.
#include "ops/elementwise.h"
#include "ops/fused.h"
#include "ops/normalization.h"
#include "ops/shape_paths.h"
#include "transforms/passes.h"
#include "transforms/support.h"

#include <math.h>

enum { LONGEST_CHAIN = 16 };

// Nodes that each scale or shift the one before, by a constant along `axis`.
typedef struct Chain {
    Value *source;
    Node *links[LONGEST_CHAIN];
    int length;
    int axis;   // or EVERY_AXIS
    Node *norm; // the source's producer, if it is to take the chain as its gamma and beta
    bool follows_product;
} Chain;

// ---- Finding a chain ----

static int batch_norm_axis(const Node *node, const Value *data, const Shape *shape) {
    const int data_input = ((const BatchNormAttrs *)node->attrs)->data;
    if (node->inputs[data_input] != data || shape->rank < 2)
        return NO_SINGLE_AXIS;
    for (int i = 0; i < node->input_count; i++)
        if (i != data_input && !constant_fits(node->inputs[i], &SHAPE(shape->dims[1])))
            return NO_SINGLE_AXIS;
    return 1;
}

// The axis along which the node scales or shifts `data`, EVERY_AXIS or NO_SINGLE_AXIS.
static int link_axis(const Node *node, const Value *data, const Shape *shape) {
    if (node_is(node, "BatchNormInference"))
        return batch_norm_axis(node, data, shape);
    if (!node_is_any(node, "Add Subtract Multiply Divide") ||
        ((const ElementwiseAttrs *)node->attrs)->broadcast == AUTO_BROADCAST_PDPD ||
        (node_is(node, "Divide") && node->inputs[0] != data))
        return NO_SINGLE_AXIS;
    return constant_axis(node->inputs[node->inputs[0] == data], shape);
}

static bool link_shifts(const Node *node) {
    return !node_is_any(node, "Multiply Divide");
}

// A chain that suits the source's producer.
static Chain empty_chain(Value *source) {
    Node *producer = source->producer;
    Chain chain = {.source = source, .axis = EVERY_AXIS};
    chain.follows_product = node_is_product(producer);
    if (node_is_any(producer, "LayerNorm RMSNorm GroupNormalization") &&
        value_sole_consumer(source) && node_has_constant_operands(producer))
        chain.norm = producer;
    if (chain.follows_product || chain.norm)
        chain.axis = node_is_any(producer, "MatMul CompressedMatMul LayerNorm RMSNorm")
                         ? source->shape.rank - 1
                         : 1;
    return chain;
}

static void extend(Chain *chain, Node *first) {
    const bool may_shift = !chain->norm || !node_is(chain->norm, "RMSNorm");
    const Value *data = chain->source;
    for (Node *node = first; node && chain->length < LONGEST_CHAIN;
         node = value_sole_consumer(data)) {
        const int axis = link_axis(node, data, &chain->source->shape);
        if (axis == NO_SINGLE_AXIS || (axis >= 0 && chain->axis >= 0 && axis != chain->axis) ||
            (!may_shift && link_shifts(node)))
            break;
        chain->axis = (int)max_i64(chain->axis, axis);
        chain->links[chain->length++] = node;
        data = &node->outputs[0];
    }
}

// To a shape, and to these ops, a last bit can make the difference of a whole step or of a NaN.
static bool must_stay_exact(const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        if (node_is_any(use->node, "Floor Ceiling Round Convert Sign Equal NotEqual FloorMod Mod "
                                   "Log Sqrt Power Divide Acos Asin"))
            return true;
    return value->on_shape_path;
}

static bool find_chain(Node *first, Value *source, Chain *chain) {
    const Shape *shape = &source->shape;
    if (!is_fusable_type(source->type) || shape->rank < 1 ||
        link_axis(first, source, shape) == NO_SINGLE_AXIS)
        return false;
    *chain = empty_chain(source);
    extend(chain, first);
    if (chain->length == 0) {
        *chain = (Chain){.source = source, .axis = EVERY_AXIS};
        extend(chain, first);
    }
    if (chain->axis == EVERY_AXIS)
        chain->axis = shape->rank >= 4 ? 1 : shape->rank - 1;
    if (shape->dims[chain->axis] < 1 || shape->dims[chain->axis] > MOST_CHANNELS)
        return false;
    return chain->follows_product || chain->norm ||
           ((chain->length > 1 || node_is(first, "BatchNormInference")) &&
            !must_stay_exact(&chain->links[chain->length - 1]->outputs[0]));
}

// ---- Folding it ----

// x * scale + shift for each channel, and room to read an operand.
typedef struct Affine {
    int64_t channels;
    double *scale, *shift, *operand;
} Affine;

static void read_channels(const Value *constant, int64_t channels, double *numbers) {
    const Tensor elements = value_tensor(constant);
    const int64_t count = tensor_count(&elements);
    tensor_read(&elements, 0, count, OVR_F64, numbers);
    for (int64_t i = count; i < channels; i++)
        numbers[i] = numbers[0];
}

static const double *read_operand(const Affine *affine, const Value *constant) {
    read_channels(constant, affine->channels, affine->operand);
    return affine->operand;
}

static void add(const Affine *affine, const Value *constant, double sign) {
    const double *terms = read_operand(affine, constant);
    for (int64_t i = 0; i < affine->channels; i++)
        affine->shift[i] += sign * terms[i];
}

static void multiply_channel(const Affine *affine, int64_t channel, double factor) {
    affine->scale[channel] *= factor;
    affine->shift[channel] *= factor;
}

static void multiply(const Affine *affine, const Value *constant, bool by_inverse) {
    const double *factors = read_operand(affine, constant);
    for (int64_t i = 0; i < affine->channels; i++)
        multiply_channel(affine, i, by_inverse ? 1 / factors[i] : factors[i]);
}

static void apply_batch_norm(const Affine *affine, const Node *node) {
    const BatchNormAttrs *attrs = node->attrs;
    add(affine, node->inputs[attrs->mean], -1);
    const double *variances = read_operand(affine, node->inputs[attrs->variance]);
    for (int64_t i = 0; i < affine->channels; i++)
        multiply_channel(affine, i, 1 / sqrt(variances[i] + attrs->epsilon));
    multiply(affine, node->inputs[attrs->gamma], false);
    add(affine, node->inputs[attrs->beta], 1);
}

static void apply_link(const Affine *affine, const Node *node, const Value *data) {
    const Value *constant = node->inputs[node->inputs[0] == data];
    if (node_is(node, "BatchNormInference")) {
        apply_batch_norm(affine, node);
    } else if (!link_shifts(node)) {
        multiply(affine, constant, node_is(node, "Divide"));
    } else if (node_is(node, "Add") || node->inputs[0] == data) {
        add(affine, constant, node_is(node, "Add") ? 1 : -1);
    } else {
        for (int64_t i = 0; i < affine->channels; i++)
            multiply_channel(affine, i, -1);
        add(affine, constant, 1);
    }
}

static Status compose(const Chain *chain, Arena *scratch, Affine *affine, Error *error) {
    const int64_t channels = chain->source->shape.dims[chain->axis];
    double *numbers = ARENA_NEW(scratch, double, 3 * channels);
    REQUIRE_MEMORY(numbers, error);
    *affine = (Affine){channels, numbers, numbers + channels, numbers + 2 * channels};
    for (int64_t i = 0; i < channels; i++)
        affine->scale[i] = 1;
    for (int i = 1; chain->norm && i < chain->norm->input_count; i++)
        read_channels(chain->norm->inputs[i], channels, i == 1 ? affine->scale : affine->shift);
    for (int i = 0; i < chain->length; i++)
        apply_link(affine, chain->links[i], i ? &chain->links[i - 1]->outputs[0] : chain->source);
    return OVR_OK;
}

static Status add_vector(Graph *graph, Node *before, const double *numbers, int64_t count,
                         Value **vector, Error *error) {
    return add_constant_copy(graph, before, OVR_F32,
                             (Tensor){OVR_F64, SHAPE(count), (void *)numbers}, vector, error);
}

static Status end_in_norm(Graph *graph, const Node *norm, Node *last, const Affine *affine,
                          Error *error) {
    Value *inputs[3] = {norm->inputs[0]};
    const int count = norm->op->max_inputs ? norm->op->max_inputs : norm->op->min_inputs;
    for (int i = 1; i < count; i++)
        TRY(add_vector(graph, last, i == 1 ? affine->scale : affine->shift, affine->channels,
                       &inputs[i], error));
    last->op = norm->op;
    last->attrs = norm->attrs;
    last->spelling = norm->spelling;
    return node_replace_inputs(graph, last, inputs, count, error);
}

static Status fold(Graph *graph, const Chain *chain, Arena *scratch, Error *error) {
    Affine affine;
    arena_reset(scratch);
    TRY(compose(chain, scratch, &affine, error));
    bool scales = false;
    for (int64_t i = 0; i < affine.channels; i++) {
        if (!isfinite((float)affine.scale[i]) || !isfinite((float)affine.shift[i]))
            return OVR_OK; // it could give NaN where the chain gives an infinity
        scales = scales || affine.scale[i] != 1;
    }
    Node *last = chain->links[chain->length - 1];
    if (chain->norm)
        return end_in_norm(graph, chain->norm, last, &affine, error);
    Value *inputs[3] = {chain->source};
    TRY(add_vector(graph, last, affine.shift, affine.channels, &inputs[1], error));
    if (scales)
        TRY(add_vector(graph, last, affine.scale, affine.channels, &inputs[2], error));
    TRY(node_rewrite(graph, last, "ScaleShift", inputs, 2 + scales, error));
    ((ScaleShiftAttrs *)last->attrs)->axis = chain->axis;
    return OVR_OK;
}

static Value *first_computed_input(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (!value_is_constant(node->inputs[i]))
            return node->inputs[i];
    return NULL;
}

Status fold_affine(Graph *graph, Error *error) {
    mark_shape_paths(graph);
    Arena scratch = {0};
    Status status = OVR_OK;
    for (Node *node = graph->first; node && status == OVR_OK; node = node->next) {
        Value *source = node->removed ? NULL : first_computed_input(node);
        Chain chain;
        if (source && find_chain(node, source, &chain))
            status = fold(graph, &chain, &scratch, error);
    }
    arena_free(&scratch);
    return status;
}
