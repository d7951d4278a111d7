// A model compiled for one device, with one request.
#pragma once

#include "core/model.h"
#include "tools/common/cli.h"

typedef struct Tensors {
    Tensor *items;
    int count;
} Tensors;

// A zeroed Engine may be stopped.
typedef struct Engine {
    const Model *model;
    ovr_compiled *compiled;
    ovr_request *request;
} Engine;

Status engine_start(Engine *engine, const Model *model, const ovr_options *options, Error *error);
void engine_stop(Engine *engine);
// Inputs are converted to the model's types. Those copies and the outputs go in the arena.
Status engine_run(Engine *engine, Tensors inputs, Arena *arena, Tensors *outputs, Error *error);

// Resets the state and runs the steps in order. `outputs` has room for each step's.
Status engine_run_steps(Engine *engine, const Tensors *inputs, int step_count, Arena *arena,
                        Tensors *outputs, Error *error);
// The same on an engine that lasts for the call.
Status run_model(const Model *model, const ovr_options *options, const Tensors *inputs,
                 int step_count, Arena *arena, Tensors *outputs, Error *error);

// For the device under test. It reorders the flags' settings, to no effect on that device.
ovr_options tested_options(const DeviceFlags *flags);
// REF in this precision, with the threads and the limits of such options.
ovr_options reference_options(const ovr_options *like, const char *precision);
// However it is spelled; OVR_UNDEFINED for "fast".
ElementType precision_type(const ovr_options *options);

// A copy of the tensor in `type`, which shares nothing with it.
Status tensor_duplicate(const Tensor *tensor, ElementType type, Arena *arena, Tensor *copy,
                        Error *error);
