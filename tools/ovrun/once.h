// Runs a model once, on the files of --input.
#pragma once

#include "tools/ovrun/run.h"

Status once_run(Run *run, Error *error);
