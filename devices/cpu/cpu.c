#include "devices/device.h"

static Status open_cpu(Graph *graph, const DeviceOptions *options, void **state, Error *error) {
    return reference_device.open(graph, options, state, error);
}

static const char *cpu_variant(const void *state) {
    return reference_device.variant(state);
}

static void lower_cpu(Planner *planner, const Node *node) {
    reference_device.lower(planner, node);
}

const Device cpu_device = {.name = "CPU",
                           .open = open_cpu,
                           .variant = cpu_variant,
                           .lower = lower_cpu,
                           .copy = lower_plain_copy};
