#include "tests/support/literals.h"

#include "core/text.h"
#include "ops/builder.h"
#include "tests/support/checks.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// SplitMix64.
static uint64_t random_bits(uint64_t *seed) {
    uint64_t z = *seed += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

int64_t random_below(uint64_t *seed, int64_t bound) {
    return (int64_t)(random_bits(seed) % (uint64_t)bound);
}

void tensor_fill_random(Tensor *tensor, double low, double high, uint64_t *seed) {
    const int64_t count = tensor_count(tensor);
    for (int64_t i = 0; i < count; i++) {
        const double value = low + (high - low) * (double)(random_bits(seed) >> 11) * 0x1p-53;
        tensor_set_float(tensor, i, type_is_float(tensor->type) ? value : round(value));
    }
}

static uint64_t text_hash(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash * 131 + (unsigned char)*text;
    return hash;
}

static bool take_element(const char **cursor, Tensor *tensor, int64_t index) {
    if (tensor->type == OVR_STRING) {
        const char *end = **cursor == '"' ? strchr(*cursor + 1, '"') : NULL;
        if (!end)
            return false;
        ((ovr_string *)tensor->data)[index] = (ovr_string){*cursor + 1, end - *cursor - 1};
        *cursor = end + 1;
    } else if (type_is_float(tensor->type)) {
        double value;
        if (!text_take_float(cursor, &value))
            return false;
        tensor_set_float(tensor, index, value);
    } else {
        char *end;
        tensor_set_int(tensor, index, (int64_t)strtoull(*cursor, &end, 0));
        if (end == *cursor)
            return false;
        *cursor = end;
    }
    return text_take(cursor, "");
}

static Status fill_from_text(const char *cursor, Tensor *tensor, uint64_t seed, Error *error) {
    const int64_t count = tensor_count(tensor);
    if (text_take(&cursor, "random")) {
        double low = -1;
        double high = 1;
        if (*cursor && text_take_float(&cursor, &low))
            text_take_float(&cursor, &high);
        tensor_fill_random(tensor, low, high, &seed);
    } else if (text_take(&cursor, "iota")) {
        for (int64_t i = 0; i < count; i++)
            tensor_set_int(tensor, i, i);
    } else {
        int64_t taken = 0;
        while (taken < count && take_element(&cursor, tensor, taken))
            taken++;
        REQUIRE(taken == count || taken == 1, error, "too few elements");
        for (; taken < count; taken++)
            tensor_copy(tensor, taken, tensor, 0, 1);
    }
    REQUIRE(!*cursor, error, "cannot read \"%.20s\" as an element", cursor);
    return OVR_OK;
}

static Status parse_tensor(const char *text, uint64_t seed, Arena *arena, Tensor *tensor,
                           Error *error) {
    char *rest = arena_strdup(arena, text + strspn(text, " \n"));
    REQUIRE_MEMORY(rest, error);
    const char *type = strsep(&rest, "[");
    const char *dims = strsep(&rest, "]");
    *tensor = (Tensor){0};
    REQUIRE(rest && type_from_name(type, &tensor->type), error, "\"%.40s\" is not a tensor", text);
    TRY(shape_parse(dims, &tensor->shape, error));
    const char *elements = rest + strspn(rest, " \n");
    if (!*elements && tensor_count(tensor) != 0)
        return OVR_OK;
    TRY(tensor_allocate(tensor, arena, error));
    return fill_from_text(elements, tensor, seed, error);
}

Status tensor_from_text(const char *text, Arena *arena, Tensor *tensor, Error *error) {
    return parse_tensor(text, text_hash(text), arena, tensor, error);
}

static Value *find_value(const Graph *graph, const char *name) {
    for (Node *node = graph->last; node; node = node->previous)
        for (int i = 0; i < node->output_count; i++)
            if (node->outputs[i].name_count && !strcmp(node->outputs[i].names[0], name))
                return &node->outputs[i];
    FAIL("no value is named \"%s\"", name);
}

enum { MOST_NAMES = 32 };

static int split_names(char *text, const char **names) {
    int count = 0;
    while (text && count < MOST_NAMES) {
        const char *name = strsep(&text, ", ");
        if (*name)
            names[count++] = name;
    }
    return count;
}

static Status add_operation(Graph *graph, char *text, int output_count, Node **node, Error *error) {
    const char *type = strsep(&text, "(");
    const char *names[MOST_NAMES];
    Value *inputs[MOST_NAMES];
    NodeSpec spec = {.inputs = inputs, .output_count = output_count};
    spec.input_count = split_names(strsep(&text, ")"), names);
    REQUIRE(text, error, "the inputs need parentheses");
    for (int i = 0; i < spec.input_count; i++)
        inputs[i] = find_value(graph, names[i]);
    if (spec.input_count == 1 && strcmp(type, "Result") == 0)
        return graph_add_result(graph, inputs[0], node, error);
    const char *spelling = arena_printf(graph->arena, "%s %s", type, text);
    TRY(spelling_parse(spelling, graph->arena, &spec.spelling, error));
    return graph_add_node(graph, &spec, node, error);
}

static Status add_node(Graph *graph, char *text, int output_count, Node **node, Error *error) {
    const char *cursor = text;
    Tensor tensor;
    if (text_take(&cursor, "Parameter ")) {
        TRY(tensor_from_text(cursor, graph->arena, &tensor, error));
        return graph_add_parameter(graph, tensor.type, &tensor.shape, node, error);
    }
    if (!text_take(&cursor, "Const "))
        return add_operation(graph, text + strspn(text, " "), output_count, node, error);
    Value *value;
    TRY(parse_tensor(cursor, graph->node_ids, graph->arena, &tensor, error));
    TRY(graph_add_constant(graph, NULL, tensor.type, &tensor, &value, error));
    *node = value->producer;
    return OVR_OK;
}

static Status add_line(Graph *graph, char *line, Error *error) {
    const char **names = ARENA_NEW(graph->arena, const char *, MOST_NAMES);
    const bool has_names = line[strcspn(line, "=(")] == '=';
    const int name_count = has_names ? split_names(strsep(&line, "="), names) : 0;
    Node *node;
    TRY(add_node(graph, line, name_count, &node, error));
    for (int i = 0; i < name_count && i < node->output_count; i++) {
        node->outputs[i].names = &names[i];
        node->outputs[i].name_count = 1;
    }
    node->name = name_count ? names[0] : "";
    return OVR_OK;
}

Model *model_from_text(const char *format, ...) {
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    Model *model = model_create();
    CHECK(model && length >= 0);
    char *text = arena_strdup(&model->arena, formatted);
    free(formatted);
    while (text) {
        const char *line = strsep(&text, ";\n");
        Error error;
        if (line[strspn(line, " ")] &&
            add_line(model->graph, arena_strdup(&model->arena, line), &error) != OVR_OK)
            FAIL("%s: %s", line, error.message);
    }
    return model;
}

const char *graph_op_names(const Graph *graph) {
    const char *names = "";
    for (const Node *node = graph->first; node; node = node->next)
        if (!node_is(node, "Parameter") && !node_is(node, "Constant") && !node_is(node, "Result"))
            names = arena_printf(graph->arena, "%s%s%s", names, *names ? " " : "", node->op->name);
    return names;
}

Node *graph_node_named(const Graph *graph, const char *name) {
    for (Node *node = graph->last; node; node = node->previous)
        if (strcmp(node->name, name) == 0)
            return node;
    FAIL("no node is named \"%s\"", name);
}
