// Saving a model as IR.
#pragma once

#include "core/model.h"

// Neither file takes its name until both are written in full. `weight_bytes` may be NULL.
Status model_write_files(const Model *model, const char *xml_path, const char *bin_path,
                         int64_t *weight_bytes, Error *error);
