// OpenVINO IR to a normal graph.
#pragma once

#include "core/model.h"

// A NULL `bin_path` means the .bin beside the .xml. Errors name the file, line, layer and cause.
Status ir_read_file(const char *xml_path, const char *bin_path, Model **model, Error *error);
// The model points into `weights`, but not into `xml`.
Status ir_read_memory(const void *xml, size_t xml_size, const void *weights, size_t weights_size,
                      Model **model, Error *error);
