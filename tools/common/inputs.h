// From `[NAME=]FILE` arguments to the tensors that a model takes.
#pragma once

#include "tools/common/cli.h"
#include "tools/common/image_fit.h"

typedef struct Input {
    Tensor tensor;    // its type is OVR_UNDEFINED until something supplies it
    const char *path; // or NULL
    // Only for an image file:
    Image image;
    Framing framing;
    Line applied; // what was done to it, for people
} Input;

// Gives one Input for each of the model's inputs, with the path that the arguments have for it.
// Files without a name take the remaining inputs in order.
Status inputs_assign(const ovr_model *model, const TextList *arguments, Arena *arena,
                     Input **inputs, Error *error);
// Loads each that has a path. `image_options` may be NULL.
Status inputs_load(const ovr_model *model, const ImageOptions *image_options, Arena *arena,
                   Input *inputs, Error *error);
// Loads one input from its path.
Status input_load(const ovr_model *model, int index, const ImageOptions *image_options,
                  Arena *arena, Input *input, Error *error);
// Fails, naming them, if any inputs have neither a path nor a tensor.
Status inputs_require_all(const ovr_model *model, const Input *inputs, Error *error);
// Supplies the rest with random_tensor. `shape_list` (see input_shapes_parse) may be NULL, but must
// settle any dynamic shapes; `shape_option` is the flag that the message then recommends.
Status inputs_fill_random(const ovr_model *model, Input *inputs, const char *shape_list,
                          const char *shape_option, uint64_t seed, Arena *arena, Error *error);
Status inputs_bind(const ovr_model *model, const Input *inputs, ovr_request *request, Error *error);

// Checks a tensor's shape against a port and gives it the port's type, provided that no value
// changes or that both types are floats.
Status tensor_adapt(const ovr_port *port, Tensor *tensor, Arena *arena, Error *error);
