// A network's nodes as ops, group by group.
#include "ir_reader/kaldi/lowering.h"

#include <inttypes.h>

static bool check_width(Emitter *emitter, int64_t width, const Component *component) {
    return EMITTER_REQUIRE(emitter, width == component->input_dim,
                           "its input has dimension %" PRId64 ", but its component takes %" PRId64,
                           width, component->input_dim);
}

// In a recurrence, what an affine layer makes of the parts that come from outside can be computed
// for all frames at once. Returns the first part that does not come from outside, if that applies.
static const Descriptor *first_recurrent_part(const Lowering *lowering, const NnetNode *node) {
    if (!lowering->loop || node->component->kind != COMPONENT_AFFINE ||
        node->input->kind != DESCRIPTOR_APPEND)
        return NULL;
    const Descriptor *part = node->input->part;
    while (part && !reads_own_group(lowering, part))
        part = part->next;
    return part == node->input->part ? NULL : part;
}

static Value *lower_split_affine(Lowering *lowering, const NnetNode *node, const Descriptor *split,
                                 int64_t latency) {
    Emitter *emitter = &lowering->emitter;
    const Component *affine = node->component;
    Value *inner = lower_joined(lowering, split, NULL, latency);
    Recurrence *loop = leave_loop(lowering);
    Value *outer = lower_joined(lowering, node->input->part, split, latency);
    const bool fits = check_width(emitter, width_of(outer) + width_of(inner), affine);
    Value *ahead =
        reenter_loop(lowering, loop, fits ? emit_affine_share(emitter, affine, outer, 0) : NULL);
    if (!fits)
        return NULL;
    return emit_add(emitter, emit_affine_share(emitter, affine, inner, width_of(outer)), ahead);
}

static Value *lower_component(Lowering *lowering, const NnetNode *node, int64_t latency) {
    Emitter *emitter = &lowering->emitter;
    const Component *component = node->component;
    if (component->kind == COMPONENT_CONSTANT)
        return lower_constant(lowering, component->scales.data[0], component->output_dim);
    const Descriptor *split = first_recurrent_part(lowering, node);
    if (split)
        return lower_split_affine(lowering, node, split, latency);
    Value *input = lower_descriptor(lowering, node->input, latency);
    if (!check_width(emitter, width_of(input), component))
        return NULL;
    return emit_component(emitter, component, input);
}

static Value *lower_range(Lowering *lowering, const NnetNode *node, int64_t latency) {
    Emitter *emitter = &lowering->emitter;
    Value *whole = lower_descriptor(lowering, node->input, latency);
    if (!EMITTER_REQUIRE(emitter, node->first_column + node->dim <= width_of(whole),
                         "its range ends past its input's dimension, %" PRId64, width_of(whole)))
        return NULL;
    return emit_columns(emitter, whole, node->first_column, node->dim);
}

static Status lower_node(Lowering *lowering, const NnetNode *node) {
    const int64_t latency = timing_of(lowering->table, node)->latency;
    Value **value = value_of(lowering, node);
    lowering->node = node;
    lowering->emitter.origin = node->name;
    if (node->kind == NNET_COMPONENT)
        *value = lower_component(lowering, node, latency);
    if (node->kind == NNET_DIM_RANGE)
        *value = lower_range(lowering, node, latency);
    if (node->kind == NNET_OUTPUT)
        *value = lower_descriptor(lowering, node->input, latency);
    return nnet_blame(node, lowering->emitter.status, lowering->emitter.error);
}

static Status lower_recurrence(Lowering *lowering, const Group *group, Recurrence *loop) {
    TRY(recurrence_begin(loop, &lowering->emitter));
    lowering->loop = loop;
    for (int i = 0; i < group->count; i++)
        TRY(lower_node(lowering, group->nodes[i]));
    lowering->loop = NULL;
    for (int i = 0; i < group->count; i++)
        if (timing_of(lowering->table, group->nodes[i])->read_by_other_groups)
            recurrence_export(loop, *value_of(lowering, group->nodes[i]));
    for (int i = 0; i < loop->memory_count; i++)
        recurrence_remember(loop, &loop->memories[i], *value_of(lowering, loop->memories[i].node));
    Value *outputs = recurrence_end(loop);
    for (int i = 0; outputs && i < group->count; i++)
        if (timing_of(lowering->table, group->nodes[i])->read_by_other_groups)
            *value_of(lowering, group->nodes[i]) = outputs++;
    return nnet_blame(lowering->node, lowering->emitter.status, lowering->emitter.error);
}

// A node's name lives as long as the graph, and the node as long as the model.
static void name_port(Node *port, const NnetNode *node) {
    port->name = node->name;
    port->outputs[0].names = &node->name;
    port->outputs[0].name_count = 1;
}

static Status add_input(Lowering *lowering, const NnetNode *node) {
    Node *parameter;
    TRY(graph_add_parameter(lowering->emitter.graph, OVR_F32, &SHAPE(DYNAMIC, node->dim),
                            &parameter, lowering->emitter.error));
    name_port(parameter, node);
    *value_of(lowering, node) = parameter->outputs;
    return OVR_OK;
}

// The features come first.
static Status add_inputs(Lowering *lowering) {
    const Nnet *nnet = lowering->table->nnet;
    const NnetNode *features = nnet_find_node(nnet, "input");
    REQUIRE(features && features->kind == NNET_INPUT, lowering->emitter.error,
            "the network has no input-node named \"input\"");
    TRY(add_input(lowering, features));
    lowering->features = *value_of(lowering, features);
    for (const NnetNode *node = nnet->nodes; node < nnet->nodes + nnet->node_count; node++)
        if (node->kind == NNET_INPUT && node != features && timing_of(lowering->table, node)->group)
            TRY(add_input(lowering, node));
    return OVR_OK;
}

Status lower_network(Lowering *lowering, const NnetNode *output) {
    const Timetable *table = lowering->table;
    Emitter *emitter = &lowering->emitter;
    Recurrence loop;
    TRY(add_inputs(lowering));
    for (const Group *group = table->groups; group < table->groups + table->group_count; group++)
        TRY(group->is_recurrent ? lower_recurrence(lowering, group, &loop)
                                : lower_node(lowering, group->nodes[0]));
    Node *result;
    TRY(graph_add_result(emitter->graph, *value_of(lowering, output), &result, emitter->error));
    name_port(result, output);
    graph_prune_all(emitter->graph);
    return OVR_OK;
}
