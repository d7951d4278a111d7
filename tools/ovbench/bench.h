// One use of the program: what was asked for, and what has been measured so far.
#pragma once

#include "tools/common/inputs.h"
#include "tools/ovbench/options.h"
#include "tools/ovbench/profile.h"
#include "tools/ovbench/trace.h"

typedef struct Bench {
    Options options;
    Arena arena;
    ovr_model *model;
    ovr_compiled *compiled;
    ovr_request **requests; // one for each stream
    Input *inputs;
    int64_t batch;
    double read_ms, compile_ms, first_ms, duration_ms;
    Latencies latencies;
    Profile profile;
    Trace trace;
} Bench;
