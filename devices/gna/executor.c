#include "devices/gna/executor.h"

#include "core/integer.h"
#include "devices/gna/stages.h"

#include <stdlib.h>

struct GnaExecutor {
    const IntegerKernels *kernels;
    GnaStage *stages;
    int stage_count;
    size_t scratch_bytes;
};

// One block for all the matrices, so that prefetching runs on from each into the next.
static char *allocate_panels(const GnaNetwork *network, const IntegerKernels *kernels,
                             Arena *arena) {
    int64_t bytes = CACHE_LINE + PREFETCH_BYTES;
    for (int i = 0; i < network->primitive_count; i++)
        bytes += gna_matrix_bytes(kernels, &network->primitives[i]);
    char *panels = ARENA_NEW(arena, char, bytes);
    return panels ? panels + -(uintptr_t)panels % CACHE_LINE : NULL;
}

Status gna_executor_prepare(const GnaNetwork *network, Arena *arena, const GnaExecutor **executor,
                            Error *error) {
    TRY(gna_network_check(network, error));
    const char *cap = getenv("OVRUN_MAX_ISA");
    const IntegerKernels *kernels = integer_kernels_up_to(cap);
    if (!kernels)
        return UNSUPPORTED(error, "OVRUN_MAX_ISA is \"%s\", which this build does not have", cap);
    GnaExecutor *made = ARENA_NEW(arena, GnaExecutor, 1);
    GnaStage *stages = ARENA_NEW(arena, GnaStage, network->primitive_count);
    char *panels = allocate_panels(network, kernels, arena);
    REQUIRE_MEMORY(made && stages && panels, error);
    *made = (GnaExecutor){kernels, stages, network->primitive_count, CACHE_LINE};
    for (int i = 0; i < network->primitive_count; i++) {
        TRY(gna_stage_prepare(&stages[i], network, &network->primitives[i], kernels, panels, arena,
                              error));
        panels += gna_matrix_bytes(kernels, &network->primitives[i]);
        made->scratch_bytes = max_i64(made->scratch_bytes, stages[i].scratch_bytes);
    }
    *executor = made;
    return OVR_OK;
}

const char *gna_executor_isa(const GnaExecutor *executor) {
    return executor->kernels->isa;
}

size_t gna_executor_scratch_bytes(const GnaExecutor *executor) {
    return executor->scratch_bytes;
}

void gna_executor_run(const GnaExecutor *executor, void *working, void *scratch,
                      int64_t *saturations) {
    for (int i = 0; i < executor->stage_count; i++)
        saturations[i] += gna_stage_run(&executor->stages[i], working, scratch);
}
