// A model to OpenVINO IR v11.
#pragma once

#include "core/model.h"

#include <stdio.h>

// Writes any graph whose ops exist in IR, so one as read or as built, but not one with fusions.
// Constants are written in their declared types, aligned, and equal ones once. The streams are
// flushed and left open.
Status ir_write(const Model *model, FILE *xml, FILE *bin, Error *error);
