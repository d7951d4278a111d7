// The public API for tensors and models.
#include "core/model.h"

#include "core/bounds.h"
#include "ir_reader/reader.h"
#include "ops/infer.h"

#include <inttypes.h>
#include <string.h>

const char *ovr_version(void) {
    return OVRUN_VERSION;
}

const char *ovr_type_name(ovr_type type) {
    return type_name(type);
}

size_t ovr_tensor_bytes(const ovr_tensor *tensor) {
    return shape_is_static(&tensor->shape) ? tensor_bytes(tensor) : 0;
}

// A long double holds every i64, u64 and f64 exactly on x86-64 and AArch64.
static long double exact_value(const Tensor *tensor, int64_t index) {
    if (type_is_float(tensor->type))
        return tensor_get_float(tensor, index);
    const int64_t bits = tensor_get_int(tensor, index);
    return tensor->type == OVR_U64 ? (long double)(uint64_t)bits : (long double)bits;
}

static bool is_number(ElementType type) {
    return type > OVR_UNDEFINED && type < OVR_STRING;
}

ovr_status ovr_tensor_convert(const ovr_tensor *tensor, ovr_type type, void *data,
                              ovr_error *error) {
    REQUIRE(is_number(tensor->type) && is_number(type), error, "%s does not convert to %s",
            type_name(tensor->type), type_name(type));
    TRY(shape_check(&tensor->shape, error));
    REQUIRE(shape_is_static(&tensor->shape) && tensor_has_values(tensor), error,
            "the tensor has no data");
    Tensor converted = {type, tensor->shape, data};
    const int64_t count = tensor_count(tensor);
    tensor_copy(&converted, 0, tensor, 0, count);
    if (type == tensor->type || (type_is_float(tensor->type) && type_is_float(type)))
        return OVR_OK;
    for (int64_t i = 0; i < count; i++)
        REQUIRE(exact_value(&converted, i) == exact_value(tensor, i), error,
                "%s cannot hold the value %.*Lg", type_name(type),
                type_is_float(tensor->type) ? 9 : 20, exact_value(tensor, i));
    return OVR_OK;
}

ovr_status ovr_model_read(const char *xml_path, const char *bin_path, ovr_model **model,
                          ovr_error *error) {
    return ir_read_file(xml_path, bin_path, model, error);
}

ovr_status ovr_model_read_memory(const void *xml, size_t xml_size, const void *weights,
                                 size_t weights_size, ovr_model **model, ovr_error *error) {
    return ir_read_memory(xml, xml_size, weights, weights_size, model, error);
}

void ovr_model_free(ovr_model *model) {
    model_release(model);
}

int ovr_model_input_count(const ovr_model *model) {
    return model->graph->parameter_count;
}

int ovr_model_output_count(const ovr_model *model) {
    return model->graph->result_count;
}

static ovr_port port_at(Node *const *ports, int count, int index) {
    if (index < 0 || index >= count)
        return (ovr_port){.name = "", .layout = ""};
    const Value *value = &ports[index]->outputs[0];
    return (ovr_port){.name = value->name_count ? value->names[0] : "",
                      .names = value->names,
                      .name_count = value->name_count,
                      .type = value->type,
                      .shape = value->shape,
                      .layout = value->layout ? value->layout : ""};
}

ovr_port ovr_model_input(const ovr_model *model, int index) {
    return port_at(model->graph->parameters, model->graph->parameter_count, index);
}

ovr_port ovr_model_output(const ovr_model *model, int index) {
    return port_at(model->graph->results, model->graph->result_count, index);
}

static int find_port(Node *const *ports, int count, const char *name) {
    for (int index = 0; index < count; index++)
        for (int i = 0; i < ports[index]->outputs[0].name_count; i++)
            if (strcmp(ports[index]->outputs[0].names[i], name) == 0)
                return index;
    return -1;
}

int ovr_model_find_input(const ovr_model *model, const char *name) {
    return find_port(model->graph->parameters, model->graph->parameter_count, name);
}

int ovr_model_find_output(const ovr_model *model, const char *name) {
    return find_port(model->graph->results, model->graph->result_count, name);
}

const char *ovr_model_info(const ovr_model *model, const char *path) {
    return attributes_find(model->info, model->info_count, path);
}

const void *ovr_model_weights(const ovr_model *model, size_t *size) {
    *size = model->weights.size;
    return model->weights.data;
}

static Status set_input_shapes(Graph *graph, const Shape *shapes, Error *error) {
    for (int i = 0; i < graph->parameter_count; i++) {
        TRY(shape_check(&shapes[i], error));
        graph->parameters[i]->outputs[0].shape = shapes[i];
    }
    return graph_infer(graph, error);
}

// Undoes inference, from a clone that was made before it.
static void restore_values(Graph *graph, const Graph *clone) {
    const Node *saved = clone->first;
    for (Node *node = graph->first; node; node = node->next, saved = saved->next) {
        for (int i = 0; i < node->output_count; i++) {
            Value *value = &node->outputs[i];
            value->type = saved->outputs[i].type;
            value->shape = saved->outputs[i].shape;
            value->data = saved->outputs[i].data;
            value->stored_type = saved->outputs[i].stored_type;
        }
        for (int i = 0; i < node->body_count; i++)
            restore_values(node->bodies[i].graph, saved->bodies[i].graph);
    }
}

static Status reshape(Graph *graph, const Shape *shapes, Arena *scratch, Error *error) {
    Graph *saved;
    TRY(graph_clone(graph, scratch, &saved, error));
    const Status status = set_input_shapes(graph, shapes, error);
    if (status != OVR_OK)
        restore_values(graph, saved);
    for (int i = 0; status == OVR_OK && i < graph->parameter_count; i++)
        parameter_drop_bounds(graph->parameters[i]);
    return status;
}

ovr_status ovr_model_reshape(ovr_model *model, const ovr_shape *input_shapes, ovr_error *error) {
    Arena scratch = {0};
    const Status status = reshape(model->graph, input_shapes, &scratch, error);
    arena_free(&scratch);
    if (status != OVR_OK)
        error_prefix(error, "cannot reshape %s", model->source);
    return status;
}

// The position of N in a layout such as "[N,C,H,W]", "[...,N,C]" or "NCHW", or -1.
static int batch_axis(const char *layout, int rank) {
    if (!layout || strcmp(layout, "[...]") == 0)
        return 0;
    if (layout[0] != '[')
        return strchr(layout, 'N') ? (int)strcspn(layout, "N") : -1;
    int position = -1;
    int count = 0;
    bool counts_from_end = false;
    for (const char *name = layout + 1; *name; count++) {
        const size_t length = strcspn(name, ",]");
        counts_from_end |= position < 0 && strncmp(name, "...", 3) == 0;
        position = length == 1 && name[0] == 'N' ? count : position;
        name += length + (name[length] != '\0');
    }
    return position >= 0 && counts_from_end ? rank - count + position : position;
}

ovr_status ovr_model_set_batch(ovr_model *model, int64_t batch, ovr_error *error) {
    REQUIRE(batch > 0 || batch == DYNAMIC, error, "a batch of %" PRId64 " is not possible", batch);
    Arena scratch = {0};
    Shape *shapes = ARENA_NEW(&scratch, Shape, model->graph->parameter_count);
    REQUIRE_MEMORY(shapes, error);
    bool has_batch = false;
    for (int i = 0; i < model->graph->parameter_count; i++) {
        const Value *input = &model->graph->parameters[i]->outputs[0];
        const int axis = batch_axis(input->layout, input->shape.rank);
        shapes[i] = input->shape;
        if (axis >= 0 && axis < input->shape.rank) {
            shapes[i].dims[axis] = batch;
            has_batch = true;
        }
    }
    const Status status = has_batch ? ovr_model_reshape(model, shapes, error)
                                    : INVALID(error, "no input of %s has a batch", model->source);
    arena_free(&scratch);
    return status;
}
