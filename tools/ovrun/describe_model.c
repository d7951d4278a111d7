#include "core/model.h"
#include "ops/op.h"
#include "tools/common/json.h"
#include "tools/common/ports.h"
#include "tools/ovrun/describe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    int count;
} OpCount;

// What a graph and its bodies contain.
typedef struct {
    OpCount *ops;
    int op_kinds, layer_count;
    int64_t constant_values[ELEMENT_TYPE_COUNT];
    const char **variables;
    int variable_count;
} Census;

static Status count_op(Census *census, const char *name, Arena *arena, Error *error) {
    int kind = 0;
    while (kind < census->op_kinds && strcmp(census->ops[kind].name, name) != 0)
        kind++;
    if (kind == census->op_kinds) {
        census->ops = arena_grow(arena, census->ops, kind, sizeof(OpCount));
        REQUIRE_MEMORY(census->ops, error);
        census->ops[census->op_kinds++] = (OpCount){name, 0};
    }
    census->ops[kind].count++;
    census->layer_count++;
    return OVR_OK;
}

static Status count_variable(Census *census, const Node *node, Arena *arena, Error *error) {
    const char *name = spelling_find(&node->spelling, "variable_id");
    census->variables = arena_grow(arena, census->variables, census->variable_count, sizeof name);
    REQUIRE_MEMORY(census->variables, error);
    census->variables[census->variable_count++] = name ? name : "";
    return OVR_OK;
}

static Status take_census(const Graph *graph, Census *census, Arena *arena, Error *error) {
    for (const Node *node = graph->first; node; node = node->next) {
        if (node_is(node, "Constant")) {
            const Tensor constant = value_tensor(&node->outputs[0]);
            census->constant_values[constant.type] += tensor_count(&constant);
        } else if (!node_is(node, "Parameter") && !node_is(node, "Result")) {
            TRY(count_op(census, node->spelling.type ? node->spelling.type : node->op->name, arena,
                         error));
        }
        if (node_is(node, "ReadValue"))
            TRY(count_variable(census, node, arena, error));
        for (int i = 0; i < node->body_count; i++)
            TRY(take_census(node->bodies[i].graph, census, arena, error));
    }
    return OVR_OK;
}

static int commonest_first(const void *left, const void *right) {
    const OpCount *a = left, *b = right;
    return a->count != b->count ? b->count - a->count : strcmp(a->name, b->name);
}

static void add_ports(Json *list, Ports ports) {
    for (int i = 0; i < ports.count; i++) {
        const ovr_port port = ports.get(ports.model, i);
        Json *entry = json_add_object(list, NULL);
        json_add_text(entry, "name", port.name);
        Json *names = json_add_array(entry, "names");
        for (int j = 0; j < port.name_count; j++)
            json_add_text(names, NULL, port.names[j]);
        json_add_text(entry, "type", type_name(port.type));
        json_add_shape(entry, "shape", &port.shape);
        json_add_text(entry, "layout", port.layout[0] ? port.layout : NULL);
    }
}

static void add_split(Json *list, const ovr_compiled *compiled) {
    const ovr_assignment *at;
    for (int i = 0; (at = ovr_compiled_assignment(compiled, i)); i++) {
        Json *entry = json_add_object(list, NULL);
        json_add_text(entry, "layer", at->layer);
        json_add_text(entry, "op", at->op);
        json_add_text(entry, "device", at->device);
    }
}

static Status print_json(const Model *model, const ovr_compiled *compiled, const Census *census,
                         Error *error) {
    Json *root = cJSON_CreateObject();
    json_add_text(root, "name", model->name);
    json_add_integer(root, "ir_version", model->ir_version);
    json_add_integer(root, "weights_bytes", (int64_t)model->weights.size);
    add_ports(json_add_array(root, "inputs"), input_ports(model));
    add_ports(json_add_array(root, "outputs"), output_ports(model));
    Json *state = json_add_array(root, "state");
    for (int i = 0; i < census->variable_count; i++)
        json_add_text(state, NULL, census->variables[i]);
    Json *constants = json_add_object(root, "constant_values");
    for (int type = 0; type < ELEMENT_TYPE_COUNT; type++)
        if (census->constant_values[type])
            json_add_integer(constants, type_name(type), census->constant_values[type]);
    Json *layers = json_add_object(root, "layers");
    for (int i = 0; i < census->op_kinds; i++)
        json_add_integer(layers, census->ops[i].name, census->ops[i].count);
    Json *info = json_add_object(root, "rt_info");
    for (int i = 0; i < model->info_count; i++)
        json_add_text(info, model->info[i].name, model->info[i].value);
    if (compiled)
        add_split(json_add_array(root, "devices"), compiled);
    return json_print(root, error);
}

static void print_ports(const char *title, Ports ports) {
    printf("\n%s:\n", title);
    for (int i = 0; i < ports.count; i++) {
        const ovr_port port = ports.get(ports.model, i);
        printf("  %s  %s%s", port_label(&port, i).text, type_name(port.type),
               shape_text(&port.shape).text);
        if (port.layout[0])
            printf("  layout %s", printable(port.layout).text);
        for (int j = 1; j < port.name_count; j++)
            printf("%s%s", j == 1 ? "  also named " : ", ", printable(port.names[j]).text);
        putchar('\n');
    }
}

static void print_info(const Model *model) {
    enum { LONGEST_VALUE = 72 };
    if (model->info_count)
        puts("\nrt_info:");
    for (int i = 0; i < model->info_count; i++) {
        const char *value = model->info[i].value;
        size_t shown = strnlen(value, LONGEST_VALUE);
        while (shown && (value[shown] & 0xC0) == 0x80) // not inside a character
            shown--;
        printf("  %s = %s%s\n", printable(model->info[i].name).text,
               printable_bytes(value, shown).text, value[shown] ? "..." : "");
    }
}

static void print_text(const Model *model, const Census *census) {
    printf("%s: IR version %d, %.2f MiB of weights\n",
           printable(model->name && model->name[0] ? model->name : "unnamed").text,
           model->ir_version, (double)model->weights.size / (1 << 20));
    print_ports("Inputs", input_ports(model));
    print_ports("Outputs", output_ports(model));
    for (int i = 0; i < census->variable_count; i++)
        printf("%s  %s\n", i ? "" : "\nState:\n", printable(census->variables[i]).text);
    for (int type = 0, listed = 0; type < ELEMENT_TYPE_COUNT; type++)
        if (census->constant_values[type])
            printf("%s%12" PRId64 " %s\n", listed++ ? "" : "\nValues in constants:\n",
                   census->constant_values[type], type_name(type));
    printf("\nLayers (%d):\n", census->layer_count);
    for (int i = 0; i < census->op_kinds; i++)
        printf("%12d %s\n", census->ops[i].count, printable(census->ops[i].name).text);
    print_info(model);
}

static void print_split(const ovr_compiled *compiled) {
    const ovr_assignment *at;
    for (int i = 0; (at = ovr_compiled_assignment(compiled, i)); i++)
        printf("%s  %-4s %-16s %s\n", i ? "" : "\nDevices:\n", at->device, at->op,
               printable(at->layer).text);
}

Status describe_model(const ovr_model *model, const ovr_compiled *compiled, bool json, Arena *arena,
                      Error *error) {
    Census census = {0};
    TRY(take_census(model->graph, &census, arena, error));
    if (census.ops)
        qsort(census.ops, census.op_kinds, sizeof(OpCount), commonest_first);
    if (json)
        return print_json(model, compiled, &census, error);
    print_text(model, &census);
    if (compiled)
        print_split(compiled);
    return OVR_OK;
}
