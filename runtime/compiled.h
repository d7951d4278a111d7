// A compiled model: what its requests share.
#pragma once

#include "core/model.h"
#include "runtime/state.h"

struct ovr_compiled {
    Arena arena;
    Arena draft; // the graph's nodes, unless the device has settled it
    Model *model;
    DeviceOptions options;
    Program *program;
    VariableInfo *variables;
    int variable_count;
    const char *description;
    atomic_int references;
};

// ovr_compile, for a device that need not be one of the built-in ones.
Status compile_for_device(const Model *model, const Device *device, const ovr_options *options,
                          ovr_compiled **compiled, Error *error);
ovr_compiled *compiled_retain(const ovr_compiled *compiled);
