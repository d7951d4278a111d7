// Nodes that a file implies at its inputs and outputs, but does not list.
#include "ir_reader/build.h"
#include "ops/builder.h"
#include "ops/infer.h"

#include <inttypes.h>
#include <string.h>

// Makes every other consumer of the node's first input take the node's output instead.
static void interpose(Node *node) {
    Value *source = node->inputs[0];
    value_replace_uses(source, &node->outputs[0]);
    node_replace_input(node, 0, source);
}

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
    interpose(convert);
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

static Node *find_mean_input(const Graph *graph, const char *name) {
    for (int i = 0; i < graph->parameter_count; i++) {
        Node *parameter = graph->parameters[i];
        if (*name ? strcmp(parameter->name, name) == 0 : parameter->outputs[0].shape.rank == 4)
            return parameter;
    }
    return *name || graph->parameter_count == 0 ? NULL : graph->parameters[0];
}

// [C,1,1] for numbers or [C,H,W] for planes, and likewise for other ranks.
static Status find_mean_shape(const InputMeans *means, const Shape *input, Shape *shape,
                              Error *error) {
    const int channel_axis = input->rank == 3 ? 0 : 1;
    REQUIRE(input->rank >= 2 && dims_compatible(input->dims[channel_axis], means->channel_count),
            error, "%d channels do not fit an input of shape %s", means->channel_count,
            shape_text(input).text);
    const bool planes = means->channels[0].is_plane;
    *shape = (Shape){.rank = input->rank - channel_axis, .dims = {means->channel_count}};
    for (int axis = 1; axis < shape->rank; axis++)
        shape->dims[axis] = planes ? input->dims[channel_axis + axis] : 1;
    REQUIRE(shape_is_static(shape), error, "a mean image needs an input of static size");
    for (int i = 0; i < means->channel_count; i++)
        REQUIRE(means->channels[i].is_plane == planes, error,
                "either every channel has a mean image or none has");
    return shape_check(shape, error);
}

// Each channel's means where the file has them, checked before any memory is spent on their size.
static Status view_mean(const ChannelMean *mean, ElementType plane_type, int64_t count,
                        Tensor *view, const Reading *reading) {
    *view = (Tensor){OVR_F64, SHAPE(count), (void *)&mean->value};
    if (!mean->is_plane)
        return OVR_OK;
    view->type = plane_type;
    REQUIRE(plane_type != OVR_STRING && (size_t)mean->size == tensor_bytes(view), reading->error,
            "a mean image has %" PRId64 " bytes, which is not %" PRId64 " values of %s", mean->size,
            count, type_name(plane_type));
    const char *bytes;
    TRY(read_weights(mean->offset, mean->size, &bytes, reading));
    view->data = (void *)bytes;
    return OVR_OK;
}

static Status gather_means(const InputMeans *means, const Value *input, Tensor *all,
                           const Reading *reading) {
    REQUIRE(input->type != OVR_STRING, reading->error, "the input holds strings");
    *all = (Tensor){.type = type_computed_in(input->type, OVR_F32)};
    TRY(find_mean_shape(means, &input->shape, &all->shape, reading->error));
    const int64_t count = shape_product(&all->shape, 1, all->shape.rank);
    const ElementType plane_type = means->plane_type ? means->plane_type : input->type;
    for (int i = 0; i < means->channel_count; i++) {
        Tensor view;
        TRY(view_mean(&means->channels[i], plane_type, count, &view, reading));
        if (i == 0)
            TRY(tensor_allocate(all, &reading->model->arena, reading->error));
        tensor_copy(all, i * count, &view, 0, count);
    }
    return OVR_OK;
}

static Status add_subtraction(const InputMeans *means, const Reading *reading) {
    Graph *graph = reading->model->graph;
    Node *parameter = find_mean_input(graph, means->input_name);
    REQUIRE(parameter, reading->error, "there is no input \"%.200s\"", means->input_name);
    Node *before = parameter->next;
    Value *operands[2] = {&parameter->outputs[0]};
    Tensor all;
    Node *subtract;
    TRY(gather_means(means, operands[0], &all, reading));
    TRY(graph_add_constant(graph, before, operands[0]->type, &all, &operands[1], reading->error));
    TRY(graph_add_op(graph, before, "Subtract-1", operands, 2, &subtract, reading->error));
    operands[1]->producer->name = arena_printf(graph->arena, "%s/mean", parameter->name);
    subtract->name = arena_printf(graph->arena, "%s/minus_mean", parameter->name);
    REQUIRE_MEMORY(operands[1]->producer->name && subtract->name, reading->error);
    operands[1]->producer->line = subtract->line = means->line;
    interpose(subtract);
    return OVR_OK;
}

Status subtract_means(const InputMeans *means, const Reading *reading) {
    const Status status = means->channel_count ? add_subtraction(means, reading) : OVR_OK;
    if (status != OVR_OK)
        error_prefix(reading->error, "line %d, <pre-process>", means->line);
    return status;
}
