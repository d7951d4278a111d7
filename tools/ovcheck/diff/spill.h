// Tensors kept in a temporary file, so that memory holds only those in use.
#pragma once

#include "core/tensor.h"

#include <stdio.h>

// A zeroed Spill is empty and ready.
typedef struct Spill {
    FILE *file;
    int64_t size;
} Spill;

typedef struct Spilled {
    ElementType type; // OVR_UNDEFINED until a tensor is put here
    Shape shape;
    int64_t offset;
} Spilled;

Status spill_put(Spill *spill, const Tensor *tensor, Spilled *spilled, Error *error);
Status spill_get(const Spill *spill, const Spilled *spilled, Arena *arena, Tensor *tensor,
                 Error *error);
void spill_close(Spill *spill);
