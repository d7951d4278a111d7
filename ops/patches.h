// The window of ExtractImagePatches.
#pragma once

#include "ops/window.h"

Status patches_window(const OpCall *call, Window *window);
