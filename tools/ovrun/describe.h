// --info and --list-ops.
#pragma once

#include "core/memory.h"

Status describe_model(const ovr_model *model, bool json, Arena *arena, Error *error);
Status describe_ops(bool json, Error *error);
