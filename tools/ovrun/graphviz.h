// --graph and --compiled-graph.
#pragma once

#include "core/status.h"

// Both write Graphviz's DOT language, with each body as a cluster.
Status graphviz_write_model(const ovr_model *model, const char *path, Error *error);
Status graphviz_write_compiled(const ovr_compiled *compiled, const char *path, Error *error);
