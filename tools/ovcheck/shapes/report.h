// What ovcheck shapes tells of its search.
#pragma once

#include "core/model.h"
#include "tools/ovcheck/shapes/search.h"

void print_shape_search(const Model *model, const ShapeSearch *search);
Status print_shape_search_json(const Model *model, const ShapeSearch *search, Error *error);
