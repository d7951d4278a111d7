// The reference device: the graph as read, one `evaluate` a node, with matrix products on OpenBLAS.
#include "core/allowance.h"
#include "devices/device.h"
#include "devices/fallback.h"

#include <dlfcn.h>
#include <string.h>

// OpenBLAS starts threads and costs milliseconds as it loads, so it is not linked: only a process
// that uses this device pays for it. It stays loaded.
static Status load_openblas(Blas *blas, Error *error) {
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return UNSUPPORTED(error, "the REF device needs OpenBLAS: %s", dlerror());
    void *symbols[] = {dlsym(library, "cblas_sgemm"), dlsym(library, "cblas_dgemm"),
                       dlsym(library, "openblas_set_num_threads")};
    dlclose(library);
    if (!symbols[0] || !symbols[1] || !symbols[2])
        return UNSUPPORTED(error, "the REF device needs an OpenBLAS with the CBLAS interface");
    void (*set_threads)(int);
    memcpy(&blas->sgemm, &symbols[0], sizeof(void *));
    memcpy(&blas->dgemm, &symbols[1], sizeof(void *));
    memcpy(&set_threads, &symbols[2], sizeof(void *));
    set_threads(1); // its threads would split sums differently from machine to machine
    return OVR_OK;
}

static Status open_reference(Graph *graph, const DeviceOptions *options, void **state,
                             Error *error) {
    (void)options;
    if (mapping_is_limited()) // OpenBLAS tries for ever to map its buffers
        return OVR_OK;
    *state = ARENA_NEW(graph->arena, Blas, 1);
    REQUIRE_MEMORY(*state, error);
    return load_openblas(*state, error);
}

static const char *reference_variant(const void *state) {
    return state ? "OpenBLAS" : "plain loops";
}

static void lower_reference(Planner *planner, const Node *node) {
    lower_by_evaluation(planner, node, planner->device);
}

const Device reference_device = {
    .name = "REF",
    .open = open_reference,
    .variant = reference_variant,
    .lower = lower_reference,
    .copy = lower_plain_copy,
};
