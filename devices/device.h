// What the runtime asks of a device.
#pragma once

#include "core/mapping.h"
#include "devices/planner.h"

typedef struct DeviceOptions {
    ElementType precision; // what floats are held in
    bool fast;             // may trade accuracy for speed
    int threads;
    bool is_body; // the graph is that of a loop or branch, and not the model's own
    int64_t work_limit, loop_limit; // for one run: steps, and passes through loops
    const Attribute *config;
    int config_count;
    const Mapping *weights; // whose pages can be released once they are packed
} DeviceOptions;

typedef struct Device {
    const char *name;
    const char *const *config_keys; // ended by NULL; a final * stands for any ending

    // Transforms the graph before it is split. Optional.
    Status (*prepare)(Graph *graph, const DeviceOptions *options, Error *error);
    // Whether it takes the node. The rest go to `fallback`. NULL if it takes everything.
    bool (*claims)(const DeviceOptions *options, const Node *node);
    const struct Device *fallback;

    // Transforms the graph, which is the device's own copy, and makes the state that its plans
    // share. The options outlive that state. On failure the state, if set, is still closed.
    Status (*open)(Graph *graph, const DeviceOptions *options, void **state, Error *error);
    void (*close)(void *state);
    // For a device that learns from calibration data. Between `open` and this call, one request
    // runs that data, if there is any; the plans made for it are then dropped.
    Status (*finish_calibration)(void *state, Error *error);
    // What it runs on, such as "avx512".
    const char *(*variant)(const void *state);
    // What it computes in, if the options' precision does not say. Optional.
    const char *(*precision)(const void *state);

    // Adds the steps for a node whose inputs are placed, and places its outputs. It may take later
    // nodes along, by placing their outputs instead and marking them with planner_absorb. Several
    // threads may lower different plans at once.
    void (*lower)(Planner *planner, const Node *node);
    CopyLowering *copy;
    // Lends its kernels to a call that the runtime evaluates between plans. Optional.
    void (*equip)(const void *state, OpCall *call);
    // Called when all the nodes of a plan have been lowered. Optional.
    void (*finish_plan)(void *state);
} Device;

extern const Device reference_device;
extern const Device cpu_device;
extern const Device gna_device;

// The value of a configuration key, or NULL.
static inline const char *device_setting(const DeviceOptions *options, const char *key) {
    return attributes_find(options->config, options->config_count, key);
}
