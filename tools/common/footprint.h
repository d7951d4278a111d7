// The files that a program is about to read and write, so that it can refuse to write over any of
// them before it starts. Paths count as one file if links or spellings lead them to the same place.
#pragma once

#include "tools/common/cli.h"

// It starts as {arena}. Adding needs no checks: if memory runs out, footprint_check fails.
typedef struct Footprint {
    Arena *arena;
    struct FileUse *uses;
    int count;
    bool out_of_memory;
} Footprint;

// A NULL path adds nothing. Paths are not copied.
void footprint_read(Footprint *footprint, const char *path);
void footprint_write(Footprint *footprint, const char *path);
// A NULL `bin_path` means the .bin beside the .xml.
void footprint_read_model(Footprint *footprint, const char *xml_path, const char *bin_path);
// The files of `[NAME=]FILE` arguments.
void footprint_read_inputs(Footprint *footprint, const ovr_model *model, const TextList *arguments);

// Fails if a file that is written is also read, or is written twice.
Status footprint_check(Footprint *footprint, Error *error);
