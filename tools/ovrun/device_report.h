// What a device leaves to another, and what it clips.
#pragma once

#include "tools/ovrun/run.h"

// For --info: compiles the model, and lists where each layer runs if the device splits it.
Status describe_split(Run *run, Error *error);
// Makes the run's request count what each layer clips. The second prints that on standard error.
void saturation_watch(Run *run);
void saturation_report(const Run *run);
