// A case on disk: model.xml, model.bin, input_N.npy, output_N.npy and perhaps rules.json. A case of
// several steps has its .npy files in the subfolders step_N.
#pragma once

#include "tools/common/footprint.h"
#include "tools/ovcheck/engine.h"
#include "tools/ovcheck/rules.h"

#include <limits.h>

// A zeroed Case may be closed.
typedef struct Case {
    Arena arena;
    const char *folder;
    Model *model;
    bool has_step_folders;
    int step_count;
    Tensors *inputs, *outputs; // by step; a step may have no outputs
    Rule *rules;               // by output
} Case;

// Adds every case folder at or under `root`, sorted. Fails if there is none.
Status cases_find(const char *root, Arena *arena, TextList *folders, Error *error);

// Adds the files that make up the case in a folder.
Status case_add_reads(const char *folder, Footprint *footprint, Error *error);

// Reads the model, and makes room for the steps and the default rules. With 0 steps, the case has
// one, and no step folders.
Status case_open(Case *opened, const char *folder, const char *model_path, int step_count,
                 Error *error);
// Opens the folder's own model and reads the inputs.
Status case_read_inputs(Case *opened, const char *folder, Error *error);
Status case_read_outputs(Case *opened, Error *error);
void case_close(Case *opened);

// NULL if memory runs out.
const char *case_step_folder(Case *opened, int step);
// How many entries of the folder are named PREFIX, a number and SUFFIX.
int count_numbered(const char *folder, const char *prefix, const char *suffix);
Status numbered_path(char path[PATH_MAX], const char *folder, const char *prefix, int number,
                     Error *error);
// Writes PREFIX0.npy and so on.
Status tensors_write(const char *folder, const char *prefix, Tensors tensors, Error *error);
