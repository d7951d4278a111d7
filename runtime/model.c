// The public API that reads a model and describes it.
#include "core/model.h"

#include "ir_reader/reader.h"

#include <string.h>

const char *ovr_version(void) {
    return OVRUN_VERSION;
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
