// Recognises the files that people give as a model by mistake.
#pragma once

#include "core/status.h"

// Fails, saying what the file seems to be, unless it starts as XML does. `path` may be "".
Status check_looks_like_xml(const char *bytes, size_t size, const char *path, Error *error);
// Fails, saying what the file seems to be, if it starts as another kind of file does.
Status check_looks_like_weights(const char *bytes, size_t size, const char *name, Error *error);
// For XML that failed to parse.
bool is_truncated_ir(const char *bytes, size_t size);
