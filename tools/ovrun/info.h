// --info, with --graph and --compiled-graph.
#pragma once

#include "tools/ovrun/run.h"

Status info_run(Run *run, Error *error);
