// What an integer device clips.
#pragma once

#include "tools/ovrun/run.h"

// Makes the run's request count what each layer clips. The second prints that on standard error.
void saturation_watch(Run *run);
void saturation_report(const Run *run);
void saturation_merge(Run *total, const Run *part);
