// Lowers a network's nodes, group by group, and makes a model of them.
#include "ir_reader/kaldi/reader.h"

#include "ir_reader/kaldi/lowering.h"

#include <inttypes.h>
#include <string.h>

static Status check_width(const Emitter *emitter, int64_t width, int64_t expected) {
    REQUIRE(width == expected, emitter->error,
            "its input has dimension %" PRId64 ", but its component takes %" PRId64, width,
            expected);
    return OVR_OK;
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
    const int64_t width = width_of(outer) + width_of(inner);
    const bool fits = EMITTER_TRY(emitter, check_width(emitter, width, affine->input_dim));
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
    if (!EMITTER_TRY(emitter, check_width(emitter, width_of(input), component->input_dim)))
        return NULL;
    return emit_component(emitter, component, input);
}

static Value *lower_range(Lowering *lowering, const NnetNode *node, int64_t latency) {
    Emitter *emitter = &lowering->emitter;
    Value *whole = lower_descriptor(lowering, node->input, latency);
    if (emitter->status == OVR_OK && node->first_column + node->dim > width_of(whole))
        emitter->status = INVALID(
            emitter->error, "its range ends past its input's dimension, %" PRId64, width_of(whole));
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

static Status lower_network(Lowering *lowering, const NnetNode *output) {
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
    emitter_prune(emitter);
    return OVR_OK;
}

static Status record_context(const Timetable *table, Model *model, Error *error) {
    const Attribute info[] = {
        {LEFT_CONTEXT_INFO, arena_printf(&model->arena, "%" PRId64, table->left_context)},
        {RIGHT_CONTEXT_INFO, arena_printf(&model->arena, "%" PRId64, table->right_context)}};
    model->info = arena_copy(&model->arena, info, COUNT_OF(info), sizeof info[0]);
    REQUIRE_MEMORY(model->info && info[0].value && info[1].value, error);
    model->info_count = COUNT_OF(info);
    return OVR_OK;
}

static Status read_model(const char *bytes, size_t size, Model *model, Error *error) {
    enum { SPARE_FLOATS = 1 << 24 };
    REQUIRE_MEMORY(model, error);
    REQUIRE(size > 0, error, "the file is empty");
    Arena *arena = &model->arena;
    Nnet nnet;
    TRY(nnet_read(&(KaldiStream){bytes, bytes + size, false, arena, error}, &nnet));
    const NnetNode *output = nnet_find_node(&nnet, "output");
    REQUIRE(output && output->kind == NNET_OUTPUT, error,
            "the network has no output-node named \"output\"");
    Timetable table;
    TRY(timetable_make(&nnet, output, arena, &table, error));
    Lowering lowering = {
        .emitter = {model->graph, .spare_floats = SPARE_FLOATS + (int64_t)size, .error = error},
        .table = &table,
        .values = ARENA_NEW(arena, Value *, nnet.node_count),
        .delays = ARENA_NEW(arena, Delay, nnet.term_count)};
    REQUIRE_MEMORY(lowering.values && lowering.delays, error);
    TRY(lower_network(&lowering, output));
    model->name = "nnet3";
    return record_context(&table, model, error);
}

Status kaldi_read_memory(const void *bytes, size_t size, Model **model, Error *error) {
    *model = model_create();
    const Status status = read_model(bytes, size, *model, error);
    if (status != OVR_OK) {
        model_release(*model);
        *model = NULL;
    }
    return status;
}

Status kaldi_read_file(const char *path, Model **model, Error *error) {
    Mapping file;
    *model = NULL;
    TRY(mapping_open(path, &file, error));
    const Status status = kaldi_read_memory(file.data, file.size, model, error);
    mapping_close(&file);
    if (status != OVR_OK)
        error_prefix(error, "%s", path);
    return status;
}

bool kaldi_is_model_file(const char *path) {
    Mapping file;
    if (mapping_open(path, &file, &(Error){0}) != OVR_OK)
        return false;
    const bool is_model = kaldi_has_magic(file.data, file.size);
    mapping_close(&file);
    return is_model;
}
