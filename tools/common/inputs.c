#include "tools/common/inputs.h"

#include "core/mapping.h"
#include "tools/common/files.h"
#include "tools/common/npy.h"
#include "tools/common/ports.h"
#include "tools/common/random.h"

#include <string.h>

static Status convert(Tensor *tensor, ElementType type, Arena *arena, Error *error) {
    const Tensor given = *tensor;
    tensor->type = type;
    TRY(tensor_allocate(tensor, arena, error));
    const Status status = ovr_tensor_convert(&given, type, tensor->data, error);
    if (status != OVR_OK)
        error_prefix(error, "it holds %s, but the input takes %s", type_name(given.type),
                     type_name(type));
    return status;
}

Status tensor_adapt(const ovr_port *port, Tensor *tensor, Arena *arena, Error *error) {
    REQUIRE(shapes_compatible(&port->shape, &tensor->shape), error,
            "its shape is %s, but the input takes %s", shape_text(&tensor->shape).text,
            shape_text(&port->shape).text);
    if (tensor->type == port->type || port->type == OVR_UNDEFINED)
        return OVR_OK;
    return convert(tensor, port->type, arena, error);
}

typedef struct {
    const ovr_model *model;
    const ImageOptions *image_options;
    Arena *arena;
    Error *error;
} Loader;

// Goes by the contents, since extensions are often wrong.
static Status decode(const Loader *loader, const Mapping *file, const ovr_port *port,
                     Input *input) {
    Arena *arena = loader->arena;
    Error *error = loader->error;
    if (npy_has_magic(file->data, file->size)) {
        TRY(npy_decode(file->data, file->size, arena, &input->tensor, error));
        return tensor_adapt(port, &input->tensor, arena, error);
    }
    if (has_extension(input->path, ".ark"))
        return UNSUPPORTED(error, "only ovrun reads Kaldi's .ark files");
    REQUIRE(file->size, error, "the file is empty");
    if (!image_has_magic(file->data, file->size))
        return UNSUPPORTED(error, "this is not an .npy, PNG or JPEG file");
    Recipe recipe;
    TRY(recipe_resolve(loader->model, loader->image_options, &recipe, error));
    const int least_side =
        loader->image_options->draft ? image_least_side(port, &recipe) : MAX_IMAGE_SIDE;
    TRY(image_decode(file->data, file->size, least_side, arena, &input->image, error));
    TRY(image_fit(&input->image, port, &recipe, arena, &input->tensor, &input->framing, error));
    input->applied = recipe_describe(&recipe, &input->image, &input->framing);
    return OVR_OK;
}

Status input_load(const ovr_model *model, int index, const ImageOptions *image_options,
                  Arena *arena, Input *input, Error *error) {
    const Loader loader = {model, image_options ? image_options : &(ImageOptions){0}, arena, error};
    const ovr_port port = ovr_model_input(model, index);
    Mapping file;
    TRY(mapping_open(input->path, &file, error));
    const Status status = decode(&loader, &file, &port, input);
    mapping_close(&file);
    if (status != OVR_OK)
        error_prefix(error, "%s, for input %s", input->path, port_label(&port, index).text);
    return status;
}

static Status assign_named(const ovr_model *model, const char *argument, Input *inputs,
                           Error *error) {
    const char *path;
    const Ports ports = input_ports(model);
    const int index = split_port_argument(&ports, argument, &path);
    if (index < 0) {
        const char *equals = strchr(argument, '=');
        REQUIRE(!equals || file_exists(argument), error,
                "the model has no input \"%.*s\"; its inputs are: %s", (int)(equals - argument),
                argument, describe_inputs(model).text);
        return OVR_OK;
    }
    REQUIRE(!inputs[index].path, error, "input %.*s is given twice", (int)(path - 1 - argument),
            argument);
    inputs[index].path = path;
    return OVR_OK;
}

static Status assign_paths(const ovr_model *model, const TextList *arguments, Input *inputs,
                           Error *error) {
    const Ports ports = input_ports(model);
    for (int i = 0; i < arguments->count; i++)
        TRY(assign_named(model, arguments->items[i], inputs, error));
    for (int i = 0, next = 0; i < arguments->count; i++) {
        const char *path;
        if (split_port_argument(&ports, arguments->items[i], &path) >= 0)
            continue;
        while (next < ports.count && inputs[next].path)
            next++;
        REQUIRE(next < ports.count, error, "no input is left for %s; the model's inputs are: %s",
                path, describe_inputs(model).text);
        inputs[next].path = path;
    }
    return OVR_OK;
}

Status inputs_assign(const ovr_model *model, const TextList *arguments, Arena *arena,
                     Input **inputs, Error *error) {
    *inputs = ARENA_NEW(arena, Input, ovr_model_input_count(model));
    REQUIRE_MEMORY(*inputs, error);
    return assign_paths(model, arguments, *inputs, error);
}

Status inputs_load(const ovr_model *model, const ImageOptions *image_options, Arena *arena,
                   Input *inputs, Error *error) {
    for (int i = 0; i < ovr_model_input_count(model); i++)
        if (inputs[i].path)
            TRY(input_load(model, i, image_options, arena, &inputs[i], error));
    return OVR_OK;
}

static bool is_supplied(const Input *input) {
    return input->path || input->tensor.type != OVR_UNDEFINED;
}

Status inputs_require_all(const ovr_model *model, const Input *inputs, Error *error) {
    Line missing = {0};
    for (int i = 0; i < ovr_model_input_count(model); i++) {
        const ovr_port port = ovr_model_input(model, i);
        if (!is_supplied(&inputs[i]))
            line_append(&missing, "%s%s", missing.text[0] ? ", " : "",
                        port_describe(&port, i).text);
    }
    REQUIRE(!missing.text[0], error, "no file is given for %s; add --input [NAME=]FILE",
            missing.text);
    return OVR_OK;
}

Status inputs_fill_random(const ovr_model *model, Input *inputs, const char *shape_list,
                          const char *shape_option, uint64_t seed, Arena *arena, Error *error) {
    Shape *shapes;
    TRY(input_shapes_parse(model, shape_list, arena, &shapes, error));
    for (int i = 0; i < ovr_model_input_count(model); i++) {
        if (is_supplied(&inputs[i]))
            continue;
        const ovr_port port = ovr_model_input(model, i);
        const Line label = port_label(&port, i);
        REQUIRE(shape_is_static(&shapes[i]), error,
                "input %s has the dynamic shape %s; give it a file, or sizes with %s '%s[...]'",
                label.text, shape_text(&shapes[i]).text, shape_option, label.text);
        REQUIRE(shapes_compatible(&port.shape, &shapes[i]), error, "input %s takes %s, not %s",
                label.text, shape_text(&port.shape).text, shape_text(&shapes[i]).text);
        inputs[i].tensor = (Tensor){port.type == OVR_UNDEFINED ? OVR_F32 : port.type, shapes[i]};
        TRY(random_tensor(&inputs[i].tensor, seed + ((uint64_t)i << 32), arena, error));
    }
    return OVR_OK;
}

Status inputs_bind(const ovr_model *model, const Input *inputs, ovr_request *request,
                   Error *error) {
    for (int i = 0; i < ovr_model_input_count(model); i++)
        TRY(ovr_request_set_input(request, i, &inputs[i].tensor, error));
    return OVR_OK;
}
