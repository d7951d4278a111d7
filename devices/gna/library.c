#include "devices/gna/library.h"

#include "core/integer.h"
#include "devices/gna/library_model.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY_NAME "libgna.so.3"

enum { FIRST_DEVICE = 0, WAIT_MILLISECONDS = 60 * 1000 };

#define FUNCTION_FIELD(name, ...) int (*name)(__VA_ARGS__);
#define FUNCTION_SYMBOL(name, ...) {"Gna2" #name, offsetof(Functions, name)},

typedef struct Functions {
    FOR_EACH_GNA2_FUNCTION(FUNCTION_FIELD)
} Functions;

struct GnaLibraryModel {
    void *library;
    Functions gna;
    Arena descriptions;
    void *memory; // the constants, then the working region
    char *working;
    size_t working_bytes;
    uint32_t device, id, config;
    bool is_open, has_id, has_config;
};

// The library's tables and its buffer for sums belong to the process, and it does not guard them.
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
// Kept for the process, as the library reuses live numbers once devices close out of order.
static uint32_t software_devices[GNA_2_0 + 1];

static Status check(const GnaLibraryModel *m, int status, const char *action, Error *error) {
    if (status == GNA2_SUCCESS)
        return OVR_OK;
    char text[256] = "";
    m->gna.StatusGetMessage(status, text, sizeof text);
    return IO_FAILURE(error, "libGNA cannot %s: status %d, %s", action, status, text);
}

static Status find_functions(GnaLibraryModel *m, Error *error) {
    static const struct {
        const char *name;
        size_t offset;
    } SYMBOLS[] = {FOR_EACH_GNA2_FUNCTION(FUNCTION_SYMBOL)};
    // It stays loaded, since it keeps memory for the process.
    m->library = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_NODELETE);
    if (!m->library)
        return UNSUPPORTED(error, "libGNA is not installed: %s", dlerror());
    for (int i = 0; i < COUNT_OF(SYMBOLS); i++) {
        void *function = dlsym(m->library, SYMBOLS[i].name);
        if (!function)
            return UNSUPPORTED(error, LIBRARY_NAME " has no function %s", SYMBOLS[i].name);
        memcpy((char *)&m->gna + SYMBOLS[i].offset, &function, sizeof function);
    }
    return OVR_OK;
}

static Status open_hardware(GnaLibraryModel *m, const GnaNetwork *network, Error *error) {
    int version = 0;
    TRY(check(m, m->gna.DeviceGetVersion(FIRST_DEVICE, &version), "find a device", error));
    if (version < GNA2_VERSION_2_0)
        return UNSUPPORTED(error, "libGNA finds no GNA hardware of version 2.0 or later");
    for (int i = 0; version >= GNA2_VERSION_3_0 && i < network->primitive_count; i++)
        if (network->primitives[i].kind == GNA_CONVOLUTION)
            return UNSUPPORTED(
                error,
                "this hardware lacks GNA 2.0's convolution; set GNA_COMPILE_TARGET=GNA_TARGET_3_0");
    TRY(check(m, m->gna.DeviceOpen(FIRST_DEVICE), "open its device", error));
    m->is_open = true;
    return OVR_OK;
}

// The first device has a software mode too, but once it is open, memory must come from a driver.
static Status open_software(GnaLibraryModel *m, GnaGeneration generation, Error *error) {
    if (software_devices[generation] == FIRST_DEVICE) {
        const int version = generation == GNA_2_0 ? GNA2_VERSION_2_0 : GNA2_VERSION_3_0;
        TRY(check(m, m->gna.DeviceCreateForExport(version, &software_devices[generation]),
                  "make a software device", error));
    }
    m->device = software_devices[generation];
    return OVR_OK;
}

static Status create_model(GnaLibraryModel *m, const GnaNetwork *network, Error *error) {
    // The library counts the gap after a copy's last row as part of it.
    const size_t slack = GNA_MOST_LENGTH * sizeof(int16_t);
    const size_t constant_bytes = round_up(network->constant_bytes, GNA_ALIGNMENT);
    const size_t bytes = min_i64(constant_bytes + network->working_bytes + slack, GNA_MOST_BYTES);
    uint32_t granted = 0;
    TRY(check(m, m->gna.MemoryAlloc(bytes, &granted, &m->memory), "allocate memory", error));
    if (network->constant_bytes)
        memcpy(m->memory, network->constants, network->constant_bytes);
    m->working = (char *)m->memory + constant_bytes;
    m->working_bytes = network->working_bytes;

    Gna2Model model;
    TRY(gna_library_describe(network, m->memory, m->working, &m->descriptions, &model, error));
    const Status status =
        check(m, m->gna.ModelCreate(m->device, &model, &m->id), "load the network", error);
    m->has_id = status == OVR_OK;
    Gna2ModelError cause;
    if (!m->has_id && m->gna.ModelGetLastError(&cause) == GNA2_SUCCESS)
        error_prefix(error, "primitive %d", cause.operation);
    return status;
}

static Status configure(GnaLibraryModel *m, GnaLibraryMode mode, Error *error) {
    static const int MODES[] = {[GNA_LIBRARY_HARDWARE] = GNA2_HARDWARE,
                                [GNA_LIBRARY_EXACT] = GNA2_GENERIC,
                                [GNA_LIBRARY_SSE4] = GNA2_SSE4,
                                [GNA_LIBRARY_AVX] = GNA2_AVX,
                                [GNA_LIBRARY_AVX2] = GNA2_AVX2};
    TRY(check(m, m->gna.RequestConfigCreate(m->id, &m->config), "configure requests", error));
    m->has_config = true;
    const int status = m->gna.RequestConfigSetAccelerationMode(m->config, MODES[mode]);
    return check(m, status, "use this mode", error) == OVR_OK ? OVR_OK : OVR_UNSUPPORTED;
}

static Status load(GnaLibraryModel *m, const GnaNetwork *network, GnaLibraryMode mode,
                   Error *error) {
    TRY(find_functions(m, error));
    TRY(mode == GNA_LIBRARY_HARDWARE ? open_hardware(m, network, error)
                                     : open_software(m, network->generation, error));
    TRY(create_model(m, network, error));
    return configure(m, mode, error);
}

Status gna_library_load(const GnaNetwork *network, GnaLibraryMode mode, GnaLibraryModel **model,
                        Error *error) {
    *model = NULL;
    if (gna_network_check(network, error) != OVR_OK)
        return OVR_INVALID;
    GnaLibraryModel *made = calloc(1, sizeof *made);
    REQUIRE_MEMORY(made, error);
    pthread_mutex_lock(&library_lock);
    const Status status = load(made, network, mode, error);
    pthread_mutex_unlock(&library_lock);
    if (status == OVR_OK)
        *model = made;
    else
        gna_library_free(made);
    return status;
}

void gna_library_free(GnaLibraryModel *model) {
    if (!model)
        return;
    pthread_mutex_lock(&library_lock);
    if (model->has_config)
        model->gna.RequestConfigRelease(model->config);
    if (model->has_id)
        model->gna.ModelRelease(model->id);
    if (model->memory)
        model->gna.MemoryFree(model->memory);
    if (model->is_open)
        model->gna.DeviceClose(FIRST_DEVICE);
    pthread_mutex_unlock(&library_lock);
    if (model->library)
        dlclose(model->library);
    arena_free(&model->descriptions);
    free(model);
}

static Status run(GnaLibraryModel *m, void *working, bool *saturated, Error *error) {
    memcpy(m->working, working, m->working_bytes);
    uint32_t request = 0;
    TRY(check(m, m->gna.RequestEnqueue(m->config, &request), "start a request", error));
    const int status = m->gna.RequestWait(request, WAIT_MILLISECONDS);
    *saturated = status == GNA2_SATURATED;
    TRY(check(m, *saturated ? GNA2_SUCCESS : status, "finish a request", error));
    memcpy(working, m->working, m->working_bytes);
    return OVR_OK;
}

Status gna_library_run(GnaLibraryModel *model, void *working, bool *saturated, Error *error) {
    pthread_mutex_lock(&library_lock);
    const Status status = run(model, working, saturated, error);
    pthread_mutex_unlock(&library_lock);
    return status;
}
