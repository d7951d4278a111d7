#include "tools/ovcheck/diff/region.h"

#include "ops/builder.h"
#include "ops/infer.h"

bool node_reads_state(const Node *node) {
    for (int i = 0; i < node->body_count; i++)
        for (const Node *inner = node->bodies[i].graph->first; inner; inner = inner->next)
            if (node_reads_state(inner))
                return true;
    return node_is(node, "ReadValue");
}

bool *find_data_values(const Graph *graph, Arena *arena) {
    bool *is_data = ARENA_NEW(arena, bool, graph->value_ids);
    for (const Node *node = graph->first; is_data && node; node = node->next) {
        bool data = node_is(node, "Parameter") || node_reads_state(node);
        for (int i = 0; i < node->input_count && !(node->op->flags & OP_READS_SHAPE); i++)
            data = data || is_data[node->inputs[i]->id];
        for (int i = 0; i < node->output_count; i++)
            is_data[node->outputs[i].id] = data;
    }
    return is_data;
}

static Status add_input(Region *region, const Value *value, Arena *arena, Error *error) {
    for (int i = 0; i < region->input_count; i++)
        if (region->inputs[i] == value)
            return OVR_OK;
    region->inputs = arena_grow(arena, region->inputs, region->input_count, sizeof(Value *));
    REQUIRE_MEMORY(region->inputs, error);
    region->inputs[region->input_count++] = value;
    return OVR_OK;
}

Status region_find(const Graph *graph, const Value *output, const int *known, Arena *arena,
                   Region *region, Error *error) {
    *region = (Region){.graph = graph, .output = output};
    if (node_is(output->producer, "Result"))
        region->output = output = output->producer->inputs[0];
    if (node_is(output->producer, "Parameter"))
        return add_input(region, output, arena, error);
    bool *inside = ARENA_NEW(arena, bool, graph->node_ids);
    REQUIRE_MEMORY(inside, error);
    inside[output->producer->id] = true;
    int found = 1;
    const Node *first = output->producer;
    for (const Node *node = first; region->node_count < found; node = node->previous) {
        if (!inside[node->id])
            continue;
        first = node;
        region->node_count++;
        for (int i = 0; i < node->input_count; i++) {
            const Value *input = node->inputs[i];
            if (known[input->id] >= 0) {
                TRY(add_input(region, input, arena, error));
            } else if (!inside[input->producer->id]) {
                inside[input->producer->id] = true;
                found++;
            }
        }
    }
    region->nodes = ARENA_NEW(arena, const Node *, found);
    REQUIRE_MEMORY(region->nodes, error);
    for (int i = 0; i < found; first = first->next)
        if (inside[first->id])
            region->nodes[i++] = first;
    return OVR_OK;
}

ElementType region_port_type(const Value *value) {
    return type_computed_in(value->type, OVR_F32);
}

static Status redeclare(Graph *graph, ElementType type, Value **value, Error *error) {
    if ((*value)->type == type)
        return OVR_OK;
    const char *text = arena_printf(graph->arena, "Convert-1 destination_type=%s", type_name(type));
    const char *name =
        arena_printf(graph->arena, "%s/%s", (*value)->producer->name, type_name(type));
    REQUIRE_MEMORY(text && name, error);
    Node *convert;
    TRY(graph_add_op(graph, NULL, text, value, 1, &convert, error));
    convert->name = name;
    convert->hints |= HINT_NO_ROUNDING;
    *value = &convert->outputs[0];
    return OVR_OK;
}

static Status add_parameter(Graph *graph, const Value *original, const Shape *shape, Value **value,
                            Error *error) {
    Node *node;
    TRY(graph_add_parameter(graph, region_port_type(original), shape, &node, error));
    node->name = original->producer->name;
    *value = &node->outputs[0];
    (*value)->names = original->names;
    (*value)->name_count = original->name_count;
    return redeclare(graph, original->type, value, error);
}

static Status add_copy(Graph *graph, const Node *original, Value **copies, Error *error) {
    Value **inputs = ARENA_NEW(graph->arena, Value *, original->input_count);
    REQUIRE_MEMORY(inputs, error);
    for (int i = 0; i < original->input_count; i++)
        inputs[i] = copies[original->inputs[i]->id];
    Node *node;
    TRY(graph_append_copy(graph, original, &node, error));
    TRY(node_set_inputs(graph, node, inputs, original->input_count, error));
    for (int i = 0; i < node->output_count; i++)
        if (!copies[original->outputs[i].id]) // one output of a node may be an input of the region
            copies[original->outputs[i].id] = &node->outputs[i];
    return node_infer(graph, node, error);
}

static Status copy_region(const Region *region, const Tensor *inputs, Graph *graph, Error *error) {
    Value **copies = ARENA_NEW(graph->arena, Value *, region->graph->value_ids);
    REQUIRE_MEMORY(copies, error);
    for (int i = 0; i < region->input_count; i++)
        TRY(add_parameter(graph, region->inputs[i], &inputs[i].shape,
                          &copies[region->inputs[i]->id], error));
    for (int i = 0; i < region->node_count; i++)
        TRY(add_copy(graph, region->nodes[i], copies, error));
    Value *output = copies[region->output->id];
    TRY(redeclare(graph, region_port_type(region->output), &output, error));
    Node *result;
    TRY(graph_add_result(graph, output, &result, error));
    result->name = "result";
    result->outputs[0].names = region->output->names;
    result->outputs[0].name_count = region->output->name_count;
    return OVR_OK;
}

Status region_to_model(const Region *region, const Tensor *inputs, Model **model, Error *error) {
    *model = model_create();
    REQUIRE_MEMORY(*model, error);
    (*model)->name = region->output->producer->name;
    (*model)->ir_version = 11;
    const Status status = copy_region(region, inputs, (*model)->graph, error);
    if (status != OVR_OK) {
        model_release(*model);
        *model = NULL;
    }
    return status;
}
