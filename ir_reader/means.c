#include "ir_reader/means.h"

#include "ir_reader/constants.h"
#include "ops/builder.h"

#include <inttypes.h>
#include <string.h>

static Status read_mean(const Element *element, ChannelMean *mean, Error *error) {
    AttributeReader reader = element_reader(element, error);
    mean->is_plane = !attr_has(&reader, "value");
    mean->value = attr_float(&reader, "value", 0);
    if (mean->is_plane) {
        mean->offset = attr_int(&reader, attr_required(&reader, "offset"), 0);
        mean->size = attr_int(&reader, attr_required(&reader, "size"), 0);
    }
    return element_status(element, &reader);
}

static Status read_channel(const Element *channel, int position, int count, InputMeans *means,
                           bool *seen, Error *error) {
    AttributeReader reader = element_reader(channel, error);
    const int64_t id = attr_int(&reader, "id", position);
    attr_check(&reader, id >= 0 && id < count && !seen[id],
               "channels must be numbered from 0 to %d, once each", count - 1);
    TRY(element_status(channel, &reader));
    seen[id] = true;
    const Element *mean = element_child(channel, "mean");
    if (!mean)
        return OVR_OK;
    means->channel_count = count;
    return read_mean(mean, &means->channels[id], error);
}

Status parse_means(const Element *pre_process, InputMeans *means, const Reading *reading) {
    *means = (InputMeans){0};
    if (!pre_process)
        return OVR_OK;
    AttributeReader reader = element_reader(pre_process, reading->error);
    means->line = pre_process->line;
    means->input_name = attr_text(&reader, "reference-layer-name", "");
    means->plane_type = attr_type(&reader, "mean-precision", OVR_UNDEFINED);
    TRY(element_status(pre_process, &reader));

    const int count = element_count(pre_process, "channel");
    means->channels = ARENA_NEW(reading->scratch, ChannelMean, count);
    bool *seen = ARENA_NEW(reading->scratch, bool, count);
    REQUIRE_MEMORY(means->channels && seen, reading->error);
    int position = 0;
    FOR_EACH_CHILD (channel, pre_process, "channel")
        TRY(read_channel(channel, position++, count, means, seen, reading->error));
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
    node_interpose(subtract);
    return OVR_OK;
}

Status subtract_means(const InputMeans *means, const Reading *reading) {
    const Status status = means->channel_count ? add_subtraction(means, reading) : OVR_OK;
    if (status != OVR_OK)
        error_prefix(reading->error, "line %d, <pre-process>", means->line);
    return status;
}
