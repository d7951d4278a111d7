// The names and conversions that IR v10 implies at its inputs and outputs, but does not list.
#include "ir_reader/build.h"
#include "ops/builder.h"
#include "ops/infer.h"

static Status add_name(Value *port, const char *name, const Reading *reading) {
    enum { MOST_NAMES = 1024 }; // they are copied for each Result of the tensor
    Names names = {port->names, port->name_count};
    if (names.count > MOST_NAMES)
        return UNSUPPORTED(reading->error, "an input or output has over %d names", MOST_NAMES);
    TRY(names_add(&names, name, &reading->model->arena, reading->error));
    port->names = names.items;
    port->name_count = names.count;
    return OVR_OK;
}

static Status widen_v10_input(Node *parameter, const Reading *reading) {
    Value *port = &parameter->outputs[0];
    if (port->type != OVR_F16)
        return OVR_OK;
    Node *convert;
    port->type = OVR_F32;
    TRY(graph_add_convert(reading->model->graph, parameter->next, port, OVR_F16, &convert,
                          reading->error));
    convert->hints |= HINT_NO_ROUNDING;
    node_interpose(convert);
    return OVR_OK;
}

static Status name_v10_output(Node *result, const Reading *reading) {
    const Value *source = result->inputs[0];
    const char *name = source->producer->name;
    if (source->producer->output_count > 1)
        name = arena_printf(&reading->model->arena, "%s.%d", name, source->index);
    REQUIRE_MEMORY(name, reading->error);
    return add_name(&result->outputs[0], name, reading);
}

static Status convert_v10_output(Node *result, const Reading *reading) {
    Value *source = result->inputs[0];
    const bool is_index = type_is_integer(source->type) && type_bits(source->type) >= 32;
    const ElementType type = is_index ? OVR_I32 : OVR_F32;
    if (source->type == type || source->type == OVR_STRING)
        return OVR_OK;
    Node *convert;
    TRY(graph_add_convert(reading->model->graph, result, source, type, &convert, reading->error));
    node_replace_input(result, 0, &convert->outputs[0]);
    return node_infer(reading->model->graph, result, reading->error);
}

Status adapt_v10_ports(const Reading *reading) {
    const Graph *graph = reading->model->graph;
    for (int i = 0; i < graph->result_count; i++) {
        TRY(name_v10_output(graph->results[i], reading));
        TRY(convert_v10_output(graph->results[i], reading));
    }
    for (int i = 0; i < graph->parameter_count; i++) {
        Node *parameter = graph->parameters[i];
        TRY(add_name(&parameter->outputs[0], parameter->name, reading));
        TRY(widen_v10_input(parameter, reading));
    }
    return OVR_OK;
}
