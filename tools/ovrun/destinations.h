// Which files --output, --output-dir and --draw ask for, and what they are called.
#pragma once

#include "tools/ovrun/run.h"

enum { ALL_OUTPUTS = -1, DRAWING = -2 };

typedef struct Destination {
    const char *path;
    int output; // or ALL_OUTPUTS or DRAWING
    bool makes_folder;
} Destination;

typedef struct Destinations {
    Destination *items;
    int count;
} Destinations;

// Lists the files to write. `series_length` is 0 for a single run; for a series, the paths are
// patterns for destinations_name.
Status destinations_plan(Run *run, int series_length, Destinations *destinations, Error *error);
// Replaces {name} in each pattern with the name, and {stem} with the name less its extension.
Status destinations_name(const Destinations *patterns, const char *name, Arena *arena,
                         Destinations *named, Error *error);
void destinations_add_writes(const Destinations *destinations, Footprint *footprint);
