// --output and --output-dir.
#pragma once

#include "tools/ovrun/run.h"

enum { ALL_OUTPUTS = -1 };

typedef struct Destination {
    const char *path;
    int output; // or ALL_OUTPUTS
} Destination;

typedef struct Destinations {
    Destination *items;
    int count;
} Destinations;

// Lists the files to write. Refuses any of them, and --draw's, that would replace a file that the
// run reads or writes.
Status destinations_plan(Run *run, Destinations *destinations, Error *error);
// Refuses a path that leads to a file that the run reads.
Status check_not_read(Run *run, const char *path, Error *error);
Status destinations_write(Run *run, const Destinations *destinations, Error *error);
