// Runs a GNA network on the CPU, to the same bytes as the hardware.
#pragma once

#include "core/memory.h"
#include "devices/gna/network.h"

// Immutable once prepared, so threads and requests share it.
typedef struct GnaExecutor GnaExecutor;

// Checks the network and repacks its weights. The executor lives in `arena`, and refers to the
// network's primitives and constants, which must last as long. OVRUN_MAX_ISA caps its kernels.
Status gna_executor_prepare(const GnaNetwork *network, Arena *arena, const GnaExecutor **executor,
                            Error *error);

const char *gna_executor_isa(const GnaExecutor *executor);

// What each running thread needs, aligned to a cache line. Its contents do not matter.
size_t gna_executor_scratch_bytes(const GnaExecutor *executor);

// Runs every primitive on this thread, and adds to `saturations[primitive]` how many of its clamps
// changed a value. `working` is one request's working region. Nothing is allocated.
void gna_executor_run(const GnaExecutor *executor, void *working, void *scratch,
                      int64_t *saturations);
