// -pc: where the time of a run goes.
#pragma once

#include "core/memory.h"
#include "tools/common/json.h"

enum { MOST_PROFILED_RUNS = 31 };

// A step, or all the steps of one op and kernel. The figures are for one run of the model.
typedef struct ProfileRow {
    const char *layer, *op, *kernel;
    double ms; // the median over the runs
    double flops;
    int calls;
    float run_ms[MOST_PROFILED_RUNS];
} ProfileRow;

typedef struct ProfileTable {
    ProfileRow *rows;
    int count;
} ProfileTable;

typedef struct Profile {
    ProfileTable steps;   // in the order they run
    ProfileTable kernels; // slowest first
    double total_ms;
    int run_count;
} Profile;

// Makes runs of its own, at least one and for about `seconds`, so that no other timing is
// disturbed.
Status profile_request(ovr_request *request, double seconds, Arena *arena, Profile *profile,
                       Error *error);
// The same, where `run` makes each run of the request.
typedef Status ProfiledRun(void *context, Error *error);
Status profile_runs(ovr_request *request, ProfiledRun *run, void *context, double seconds,
                    Arena *arena, Profile *profile, Error *error);
void profile_print(const Profile *profile);
void profile_add_to_json(const Profile *profile, Json *root);
