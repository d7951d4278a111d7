#include "ops/builder.h"

#include "core/text.h"
#include "ops/call.h"
#include "ops/infer.h"

#include <string.h>

static Status check_input_count(const Op *op, int count, Error *error) {
    const int most = op->max_inputs ? op->max_inputs : op->min_inputs;
    REQUIRE(count >= op->min_inputs, error, "it has %d inputs, but needs at least %d", count,
            op->min_inputs);
    REQUIRE(most == OP_ANY || count <= most, error, "it has %d inputs, but takes at most %d", count,
            most);
    return OVR_OK;
}

static Status read_spelling(Node *draft, Value *const *inputs, Arena *arena, Error *error) {
    const Spelling *spelling = &draft->spelling;
    int version;
    const Op *op = op_find(spelling->type, spelling->opset, &version);
    if (!op)
        return UNSUPPORTED(error, "opset%d has no such operation", spelling->opset);
    TRY(check_input_count(op, draft->input_count, error));
    const int outputs = op->outputs == OP_ANY ? draft->output_count : (int)max_i64(op->outputs, 1);
    AttributeReader reader = {.spelling = spelling,
                              .op = op,
                              .version = version,
                              .inputs = inputs,
                              .input_count = draft->input_count,
                              .output_count = outputs,
                              .arena = arena,
                              .error = error};
    draft->op = op;
    draft->attrs = arena_alloc(arena, 1, op->attrs_size);
    REQUIRE_MEMORY(draft->attrs, error);
    if (op->parse)
        op->parse(&reader, draft->attrs);
    draft->output_count = reader.output_count;
    return reader.status;
}

// Sets the op, attributes and output count of `draft` from its spelling and inputs.
static Status parse_op(Node *draft, Value *const *inputs, Arena *arena, Error *error) {
    return node_blame(draft, read_spelling(draft, inputs, arena, error), error);
}

Status graph_declare_node(Graph *graph, const NodeSpec *spec, Node **inserted, Error *error) {
    Node draft = {.name = spec->name ? spec->name : "",
                  .line = spec->line,
                  .spelling = spec->spelling,
                  .input_count = spec->input_count,
                  .output_count = spec->output_count};
    TRY(parse_op(&draft, spec->inputs, graph->arena, error));
    Node *node = graph_insert(graph, spec->before, draft.output_count);
    REQUIRE_MEMORY(node, error);
    node->op = draft.op;
    node->attrs = draft.attrs;
    node->name = draft.name;
    node->line = spec->line;
    node->hints = spec->hints;
    node->spelling = spec->spelling;
    node->bodies = spec->bodies;
    node->body_count = spec->body_count;
    *inserted = node;
    return node_set_inputs(graph, node, spec->inputs, spec->input_count, error);
}

Status graph_add_node(Graph *graph, const NodeSpec *spec, Node **node, Error *error) {
    TRY(graph_declare_node(graph, spec, node, error));
    return node_infer(graph, *node, error);
}

Status spelling_parse(const char *text, Arena *arena, Spelling *spelling, Error *error) {
    char *words = arena_strdup(arena, text);
    Attribute *attributes = NULL;
    REQUIRE_MEMORY(words, error);
    char *type = strsep(&words, " ");
    *spelling = (Spelling){.type = strsep(&type, "-")};
    const char *cursor = type;
    int64_t opset = 0;
    REQUIRE(!cursor || text_take_int(&cursor, &opset), error, "\"%s\" has a bad version", text);
    spelling->opset = (int)opset;
    while (words) {
        char *value = strsep(&words, " ");
        const char *name = strsep(&value, "=");
        if (!*name)
            continue;
        REQUIRE(value, error, "attribute \"%s\" has no value", name);
        attributes = arena_grow(arena, attributes, spelling->attribute_count, sizeof(Attribute));
        REQUIRE_MEMORY(attributes, error);
        attributes[spelling->attribute_count++] = (Attribute){name, value};
    }
    spelling->attributes = attributes;
    return OVR_OK;
}

static NodeSpec spec_before(Node *before) {
    return (NodeSpec){.name = before ? before->name : "",
                      .line = before ? before->line : 0,
                      .output_count = 1,
                      .before = before};
}

Status graph_add_op(Graph *graph, Node *before, const char *text, Value *const *inputs, int count,
                    Node **node, Error *error) {
    NodeSpec spec = spec_before(before);
    spec.inputs = inputs;
    spec.input_count = count;
    TRY(spelling_parse(text, graph->arena, &spec.spelling, error));
    return graph_add_node(graph, &spec, node, error);
}

Status graph_add_convert(Graph *graph, Node *before, Value *value, ElementType type, Node **node,
                         Error *error) {
    const char *text = arena_printf(graph->arena, "Convert-1 destination_type=%s", type_name(type));
    const char *name =
        arena_printf(graph->arena, "%s/to_%s", value->producer->name, type_name(type));
    REQUIRE_MEMORY(text && name, error);
    TRY(graph_add_op(graph, before, text, &value, 1, node, error));
    (*node)->name = name;
    (*node)->line = value->producer->line;
    return OVR_OK;
}

static void set_elements(Value *value, const Tensor *data) {
    value->shape = data->shape;
    value->stored_type = data->type;
    value->data = data->data ? data->data : ""; // an empty constant is known too
}

Status graph_add_constant(Graph *graph, Node *before, ElementType type, const Tensor *data,
                          Value **value, Error *error) {
    NodeSpec spec = spec_before(before);
    spec.spelling = (Spelling){.type = "Const", .opset = 1};
    Node *node;
    TRY(graph_declare_node(graph, &spec, &node, error));
    *value = &node->outputs[0];
    (*value)->type = type;
    set_elements(*value, data);
    return OVR_OK;
}

Status graph_add_parameter(Graph *graph, ElementType type, const Shape *shape, Node **node,
                           Error *error) {
    const NodeSpec spec = {.spelling = {.type = "Parameter", .opset = 1}};
    TRY(graph_declare_node(graph, &spec, node, error));
    (*node)->outputs[0].type = type;
    (*node)->outputs[0].shape = *shape;
    return graph_register_parameter(graph, *node, error);
}

Status graph_add_result(Graph *graph, Value *value, Node **node, Error *error) {
    const NodeSpec spec = {
        .spelling = {.type = "Result", .opset = 1}, .inputs = &value, .input_count = 1};
    TRY(graph_add_node(graph, &spec, node, error));
    return graph_register_result(graph, *node, error);
}

Status node_replace_inputs(Graph *graph, Node *node, Value *const *inputs, int count,
                           Error *error) {
    const Node old = *node;
    TRY(node_set_inputs(graph, node, inputs, count, error));
    for (int i = 0; i < old.input_count; i++)
        graph_prune(graph, old.inputs[i]->producer);
    return OVR_OK;
}

Status node_rewrite(Graph *graph, Node *node, const char *text, Value *const *inputs, int count,
                    Error *error) {
    Node draft = {.name = node->name, .input_count = count, .output_count = node->output_count};
    TRY(spelling_parse(text, graph->arena, &draft.spelling, error));
    TRY(parse_op(&draft, inputs, graph->arena, error));
    REQUIRE(draft.output_count == node->output_count, error, "%s cannot stand in for %s", text,
            node->op->name);
    TRY(node_replace_inputs(graph, node, inputs, count, error));
    node->op = draft.op;
    node->attrs = draft.attrs;
    node->spelling = draft.spelling;
    node->body_count = 0;
    return OVR_OK;
}

Status node_respell(Graph *graph, Node *node, const Spelling *spelling, Error *error) {
    node->spelling = *spelling;
    return parse_op(node, node->inputs, graph->arena, error);
}

Status node_make_constant(Graph *graph, Node *node, const Tensor *data, Error *error) {
    TRY(node_rewrite(graph, node, "Const-1", NULL, 0, error));
    set_elements(&node->outputs[0], data);
    return OVR_OK;
}

static bool is_dead(const Node *node) {
    return !node->removed && node->use_count == 0 && !(node->op->flags & OP_SINK);
}

void graph_prune(Graph *graph, Node *node) {
    if (!is_dead(node))
        return;
    // Chains can be too deep for recursion. Removed nodes queue through their `previous`.
    graph_remove(graph, node);
    node->previous = NULL;
    for (Node *pending = node; pending;) {
        const Node *removed = pending;
        pending = removed->previous;
        for (int i = 0; i < removed->input_count; i++) {
            Node *producer = removed->inputs[i]->producer;
            if (is_dead(producer)) {
                graph_remove(graph, producer);
                producer->previous = pending;
                pending = producer;
            }
        }
    }
}

void graph_prune_all(Graph *graph) {
    for (Node *node = graph->first; node; node = node->next)
        graph_prune(graph, node);
}

bool value_is_constant(const Value *value) {
    return node_is(value->producer, "Constant");
}
