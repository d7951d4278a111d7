// The command line, which follows benchmark_app's.
#pragma once

#include "tools/common/cli.h"
#include "tools/ovbench/timing.h"

typedef struct Options {
    const char *model, *shape, *data_shape, *hint, *api, *trace;
    TextList inputs;
    int batch, streams, requests, percentile;
    int prompt;     // in tokens, or 0 if it is not given
    int64_t tokens; // or -1
    Budget budget;
    bool profile, json;
    bool answered;
    DeviceFlags device;
} Options;

// Afterwards `streams` is the number of requests that run at once, `device.threads` is the budget
// of each, and `hint` is what decided them.
Status options_parse(int argc, char **argv, Arena *arena, Options *options, Error *error);
