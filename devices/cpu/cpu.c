// The CPU device. A node whose lowerings all decline falls back on its op's `evaluate`.
#include "devices/cpu/cpu.h"

#include "devices/fallback.h"
#include "kernels/choice.h"
#include "kernels/crossed.h"
#include "transforms/epilogue.h"
#include "transforms/int8/passes.h"

#include <stdlib.h>
#include <strings.h>

static Status choose_kernels(const DeviceOptions *options, Cpu *cpu, Error *error) {
    const char *cap = device_setting(options, "CPU_MAX_ISA");
    cap = cap ? cap : getenv("OVRUN_MAX_ISA");
    cpu->kernels = kernels_up_to(cap);
    cpu->int8 = int8_kernels_up_to(cap);
    if (cpu->kernels)
        return OVR_OK;
    return UNSUPPORTED(error, "this build has no instruction set \"%s\"; its best is %s", cap,
                       kernels_at(0)->isa);
}

static Status read_switch(const DeviceOptions *options, const char *key, bool *is_on,
                          Error *error) {
    const char *text = device_setting(options, key);
    if (!text)
        return OVR_OK;
    *is_on = strcasecmp(text, "YES") == 0;
    REQUIRE(*is_on || strcasecmp(text, "NO") == 0, error, "%s is YES or NO, not \"%s\"", key, text);
    return OVR_OK;
}

static bool has_state(const Graph *graph) {
    for (const Node *node = graph->first; node; node = node->next)
        if (node_is(node, "Assign"))
            return true;
    return false;
}

static Status configure(Cpu *cpu, Error *error) {
    const DeviceOptions *options = cpu->options;
    bool crosses = crossed_kernels_pay();
    cpu->widens_in_registers = kernels_widen_for_free();
    cpu->uses_winograd = true;
    TRY(choose_kernels(options, cpu, error));
    TRY(read_switch(options, "CPU_CROSSED_PRODUCTS", &crosses, error));
    cpu->crossed = crosses ? crossed_kernels(cpu->kernels) : NULL;
    cpu->uses_pairs = options->fast && kernels_can_pair(cpu->kernels);
    TRY(read_switch(options, "CPU_WINOGRAD", &cpu->uses_winograd, error));
    return read_switch(options, "CPU_WIDEN_IN_REGISTERS", &cpu->widens_in_registers, error);
}

static Status transform(Graph *graph, const DeviceOptions *options, Error *error) {
    bool uses_integers = true;
    TRY(read_switch(options, "CPU_INT8", &uses_integers, error));
    TRY((uses_integers ? optimize_to_integers : optimize)(graph, error));
    TRY(fuse_caches(graph, error));
    return fuse_epilogues(graph, error);
}

static Status choose_lowerings(Cpu *cpu, const Graph *graph, Error *error) {
    bool uses_integer_kernels = true;
    TRY(read_switch(cpu->options, "CPU_INT8_KERNELS", &uses_integer_kernels, error));
    cpu->lowerings = find_lowerings(graph, uses_integer_kernels);
    REQUIRE_MEMORY(cpu->lowerings, error);
    return OVR_OK;
}

static Status open_cpu(Graph *graph, const DeviceOptions *options, void **state, Error *error) {
    Cpu *cpu = ARENA_NEW(graph->arena, Cpu, 1);
    REQUIRE_MEMORY(cpu, error);
    *cpu = (Cpu){.options = options, .has_state = has_state(graph)};
    TRY(configure(cpu, error));
    TRY(transform(graph, options, error));
    TRY(graph_settle(graph, error));
    TRY(choose_lowerings(cpu, graph, error));
    TRY(weight_store_open(&cpu->weights, graph, error));
    *state = cpu;
    return OVR_OK;
}

static void close_cpu(void *state) {
    weight_store_close(&((Cpu *)state)->weights);
}

static void finish_cpu_plan(void *state) {
    weight_store_trim(&((Cpu *)state)->weights);
}

static const char *cpu_variant(const void *state) {
    return ((const Cpu *)state)->kernels->isa;
}

static const char *cpu_precision(const void *state) {
    return ((const Cpu *)state)->uses_pairs ? "fast" : "f32";
}

static void lower_cpu(Planner *planner, const Node *node) {
    if (lower_scaled_picture(planner, node))
        return;
    OpCall call;
    if (!planner_call(planner, node, &call))
        return;
    if (!try_lowerings(planner, cpu_of(planner)->lowerings[node->id], &call) &&
        !lower_in_slices(planner, &call))
        lower_by_evaluation(planner, node, NULL);
}

static void equip_call(const void *state, OpCall *call) {
    call->find_rivals = ((const Cpu *)state)->kernels->find_rivals;
}

const Device cpu_device = {
    .name = "CPU",
    .config_keys =
        (const char *const[]){"CPU_MAX_ISA", "CPU_WINOGRAD", "CPU_WIDEN_IN_REGISTERS",
                              "CPU_CROSSED_PRODUCTS", "CPU_INT8", "CPU_INT8_KERNELS", NULL},
    .open = open_cpu,
    .close = close_cpu,
    .variant = cpu_variant,
    .precision = cpu_precision,
    .lower = lower_cpu,
    .copy = lower_copy,
    .equip = equip_call,
    .finish_plan = finish_cpu_plan,
};
