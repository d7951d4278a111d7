#include "tools/common/ports.h"

#include <string.h>

Line port_label(const ovr_port *port, int index) {
    Line label = printable(port->name);
    if (!port->name[0])
        line_append(&label, "#%d", index);
    return label;
}

Line port_describe(const ovr_port *port, int index) {
    Line line = port_label(port, index);
    line_append(&line, " %s%s", type_name(port->type), shape_text(&port->shape).text);
    return line;
}

Ports input_ports(const ovr_model *model) {
    return (Ports){model, ovr_model_input_count(model), ovr_model_input};
}

Ports output_ports(const ovr_model *model) {
    return (Ports){model, ovr_model_output_count(model), ovr_model_output};
}

Line ports_describe(const Ports *ports) {
    Line line = {0};
    for (int i = 0; i < ports->count; i++) {
        const ovr_port port = ports->get(ports->model, i);
        line_append(&line, "%s%s", i ? ", " : "", port_describe(&port, i).text);
    }
    return line.text[0] ? line : (Line){"none"};
}

Line describe_inputs(const ovr_model *model) {
    const Ports inputs = input_ports(model);
    return ports_describe(&inputs);
}

static bool is_text(const char *text, const char *other, size_t other_length) {
    return strlen(text) == other_length && memcmp(text, other, other_length) == 0;
}

static int find_port(const Ports *ports, const char *name, size_t length) {
    for (int i = 0; i < ports->count; i++) {
        const ovr_port port = ports->get(ports->model, i);
        bool found = is_text(port_label(&port, i).text, name, length);
        for (int j = 0; j < port.name_count; j++)
            found = found || is_text(port.names[j], name, length);
        if (found)
            return i;
    }
    return -1;
}

// Names and paths may both contain '=', so each one is tried.
int split_port_argument(const Ports *ports, const char *argument, const char **path) {
    *path = argument;
    for (const char *equals = argument; (equals = strchr(equals, '=')); equals++) {
        const int index = find_port(ports, argument, equals - argument);
        if (index >= 0) {
            *path = equals + 1;
            return index;
        }
    }
    return -1;
}

// Reads "name[dims]" or "[dims]", and the comma after it.
static Status take_shape(const ovr_model *model, const char **cursor, int *next_unnamed,
                         Arena *arena, Shape *shapes, Error *error) {
    const char *name = *cursor;
    const char *open = strchr(name, '[');
    const char *close = open ? strchr(open, ']') : NULL;
    REQUIRE(close, error, "\"%s\" is not a shape such as data[1,3,224,224]", name);
    const Ports inputs = input_ports(model);
    const int index = open == name ? (*next_unnamed)++ : find_port(&inputs, name, open - name);
    REQUIRE(index >= 0, error, "the model has no input \"%.*s\"; its inputs are: %s",
            (int)(open - name), name, describe_inputs(model).text);
    REQUIRE(index < ovr_model_input_count(model), error,
            "there are more shapes than inputs, which are: %s", describe_inputs(model).text);
    const char *dims = arena_strndup(arena, open, close + 1 - open);
    REQUIRE_MEMORY(dims, error);
    *cursor = close + 1 + strspn(close + 1, ", ");
    return shape_parse(dims, &shapes[index], error);
}

Status input_shapes_parse(const ovr_model *model, const char *list, Arena *arena, Shape **shapes,
                          Error *error) {
    const int count = ovr_model_input_count(model);
    *shapes = ARENA_NEW(arena, Shape, count);
    REQUIRE_MEMORY(*shapes, error);
    const char *last_open = list ? strrchr(list, '[') : NULL;
    const bool lone = list && (!last_open || last_open == list);
    for (int i = 0; i < count; i++) {
        (*shapes)[i] = ovr_model_input(model, i).shape;
        if (lone)
            TRY(shape_parse(list, &(*shapes)[i], error));
    }
    for (int next_unnamed = 0; list && !lone && *list;)
        TRY(take_shape(model, &list, &next_unnamed, arena, *shapes, error));
    return OVR_OK;
}

Status reshape_to_list(ovr_model *model, const char *list, Arena *arena, Error *error) {
    if (!list)
        return OVR_OK;
    Shape *shapes;
    TRY(input_shapes_parse(model, list, arena, &shapes, error));
    const Status status = ovr_model_reshape(model, shapes, error);
    if (status != OVR_OK)
        error_prefix(error, "with shapes %s", list);
    return status;
}
