// --info and --list-ops.
#pragma once

#include "core/memory.h"

// `compiled` may be NULL. If its device leaves some layers to another, the split is listed.
Status describe_model(const ovr_model *model, const ovr_compiled *compiled, bool json, Arena *arena,
                      Error *error);
Status describe_ops(bool json, Error *error);
