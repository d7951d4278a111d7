// A file mapped for reading.
#pragma once

#include "core/status.h"

typedef struct Mapping {
    const char *data;
    size_t size;
} Mapping;

// The error names the path. An empty file gives an empty mapping.
Status mapping_open(const char *path, Mapping *mapping, Error *error);
// Gives back the memory behind a range that has been copied elsewhere. The range stays readable.
// Does nothing for a range outside the mapping.
void mapping_release(const Mapping *mapping, const void *start, size_t size);
void mapping_close(Mapping *mapping);
