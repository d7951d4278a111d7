#include "ir_reader/reader.h"

#include "ir_reader/build.h"
#include "ir_reader/foreign_weights.h"
#include "ir_reader/legacy/legacy.h"
#include "ir_reader/means.h"
#include "ir_reader/mistakes.h"
#include "ir_reader/parse.h"

#include <inttypes.h>
#include <string.h>

// Enough to unpack, scale and reorder weights of two bits each.
enum { SPARE_WORK_PER_BYTE = 64 };

static Status parse_xml(const Mapping *xml, const Element **net, const Reading *reading) {
    Error *error = reading->error;
    TRY(check_looks_like_xml(xml->data, xml->size, reading->model->source, error));
    const Status status = xml_parse(xml->data, xml->size, reading->scratch, net, error);
    if (status == OVR_INVALID && is_truncated_ir(xml->data, xml->size))
        error_prefix(error, "the file is truncated");
    TRY(status);
    REQUIRE(element_is(*net, "net") || element_is(*net, "Net"), error,
            "this is not an OpenVINO IR: its root is <%.80s>, not <net>", (*net)->tag.type);
    return OVR_OK;
}

static Status read_header(const Element *net, Model *model, Error *error) {
    AttributeReader reader = element_reader(net, error);
    const int64_t version = attr_int(&reader, attr_required(&reader, "version"), 0);
    TRY(element_status(net, &reader));
    if (version != 10 && version != 11 &&
        (version < OLDEST_LEGACY_IR || version > NEWEST_LEGACY_IR))
        return UNSUPPORTED(error, "IR version %" PRId64 " is not supported, only 2 to 7, 10 and 11",
                           version);
    model->ir_version = (int)version;
    model->name = arena_strdup(&model->arena, element_text(net, "name", ""));
    REQUIRE_MEMORY(model->name, error);
    return OVR_OK;
}

// Another model's weights show first as shapes that make no sense.
static Status infer_with_suspicion(const Network *network, const Reading *reading) {
    Graph *graph = reading->model->graph;
    const size_t surplus = surplus_weights(graph, reading);
    if (surplus)
        TRY(suspect_weights(check_plausible_weights(graph, reading->error), surplus, reading));
    return suspect_weights(infer_network(network, graph, reading), surplus, reading);
}

static Status read_model(const Mapping *xml, const Reading *reading) {
    Model *model = reading->model;
    const Element *net;
    Network network;
    InputMeans means;
    *reading->spare_bytes =
        FREELY_SHARED_BYTES + MOST_USES_OF_A_BYTE * (int64_t)reading->weights_size;
    model->graph->spare_work += SPARE_WORK_PER_BYTE * (int64_t)reading->weights_size;
    TRY(parse_xml(xml, &net, reading));
    TRY(read_header(net, model, reading->error));
    TRY(parse_model_info(net, reading));
    TRY(parse_means(element_child(net, "pre-process"), &means, reading));
    if (model->ir_version <= NEWEST_LEGACY_IR)
        return legacy_read(net, &means, reading);
    TRY(parse_network(net, &network, reading));
    REQUIRE(network.order_count > network.parameter_count, reading->error,
            "the network has no Result layer");

    TRY(check_ops_supported(&network, reading->error));
    TRY(build_graph(&network, model->graph, reading));
    TRY(infer_with_suspicion(&network, reading));
    TRY(subtract_means(&means, reading));
    return model->ir_version == 10 ? adapt_v10_ports(reading) : OVR_OK;
}

static const char *path_beside(const char *xml_path, Arena *arena) {
    const char *dot = strrchr(xml_path, '.');
    const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - xml_path) : strlen(xml_path);
    return arena_printf(arena, "%.*s.bin", (int)stem, xml_path);
}

// A model without constants needs no .bin, so a problem with the default one is only noted.
static Status map_weights(const char *xml_path, const char *bin_path, Reading *reading) {
    Mapping *weights = &reading->model->weights;
    const char *path = bin_path ? bin_path : path_beside(xml_path, reading->scratch);
    REQUIRE_MEMORY(path, reading->error);
    Status status = mapping_open(path, weights, reading->error);
    if (status == OVR_OK)
        status = check_looks_like_weights(weights->data, weights->size, path, reading->error);
    reading->weights = weights->data;
    reading->weights_size = weights->size;
    reading->weights_name = path;
    if (status == OVR_OK || status == OVR_NO_MEMORY || bin_path)
        return status;
    reading->weights_problem = arena_strdup(reading->scratch, reading->error->message);
    REQUIRE_MEMORY(reading->weights_problem, reading->error);
    return OVR_OK;
}

static Status read_files(const char *xml_path, const char *bin_path, Reading *reading) {
    Model *model = reading->model;
    REQUIRE_MEMORY(model, reading->error);
    model->source = arena_strdup(&model->arena, xml_path);
    REQUIRE_MEMORY(model->source, reading->error);
    TRY(map_weights(xml_path, bin_path, reading));
    Mapping xml;
    TRY(mapping_open(xml_path, &xml, reading->error));
    const Status status = read_model(&xml, reading);
    mapping_close(&xml);
    if (status != OVR_OK)
        error_prefix(reading->error, "%s", xml_path);
    return status;
}

static Status finish(const Reading *reading, Status status, Model **model) {
    arena_free(reading->scratch);
    *model = status == OVR_OK ? reading->model : NULL;
    if (status != OVR_OK)
        model_release(reading->model);
    return status;
}

Status ir_read_file(const char *xml_path, const char *bin_path, Model **model, Error *error) {
    Arena scratch = {0};
    Reading reading = {
        .model = model_create(), .scratch = &scratch, .spare_bytes = &(int64_t){0}, .error = error};
    return finish(&reading, read_files(xml_path, bin_path, &reading), model);
}

Status ir_read_memory(const void *xml, size_t xml_size, const void *weights, size_t weights_size,
                      Model **model, Error *error) {
    Arena scratch = {0};
    const Reading reading = {.model = model_create(),
                             .scratch = &scratch,
                             .spare_bytes = &(int64_t){0},
                             .weights = weights,
                             .weights_size = weights ? weights_size : 0,
                             .weights_name = "the buffer of weights",
                             .error = error};
    const Mapping text = {xml, xml ? xml_size : 0};
    Status status =
        check_looks_like_weights(weights, reading.weights_size, reading.weights_name, error);
    if (status == OVR_OK)
        status = reading.model ? read_model(&text, &reading) : NO_MEMORY(error);
    return finish(&reading, status, model);
}
