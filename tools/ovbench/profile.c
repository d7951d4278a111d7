#include "tools/ovbench/profile.h"

#include "core/clock.h"
#include "tools/common/printing.h"
#include "tools/ovbench/timing.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Profile *profile;
    Arena *arena;
    int expected; // the row after the last one seen
    bool out_of_memory;
} Recorder;

// Searches from row `first` and around. Adds the row if it is new; NULL if memory runs out.
static ProfileRow *find_row(ProfileTable *table, int first, const char *layer, const char *op,
                            const char *kernel, Arena *arena) {
    for (int i = 0; i < table->count; i++) {
        ProfileRow *row = &table->rows[(first + i) % table->count];
        if (!strcmp(row->layer, layer) && !strcmp(row->op, op) && !strcmp(row->kernel, kernel))
            return row;
    }
    const ProfileRow row = {arena_strdup(arena, layer), arena_strdup(arena, op),
                            arena_strdup(arena, kernel)};
    ProfileRow *rows = arena_grow(arena, table->rows, table->count, sizeof row);
    if (!rows || !row.layer || !row.op || !row.kernel)
        return NULL;
    table->rows = rows;
    rows[table->count] = row;
    return &rows[table->count++];
}

// A loop's body reports its steps on every pass, and they add up.
static void record_step(void *user, const ovr_step_report *step) {
    Recorder *recorder = user;
    Profile *profile = recorder->profile;
    ProfileRow *row = find_row(&profile->steps, recorder->expected, step->layer, step->op,
                               step->kernel, recorder->arena);
    if (!row) {
        recorder->out_of_memory = true;
        return;
    }
    recorder->expected = (int)(row - profile->steps.rows) + 1;
    row->run_ms[profile->run_count] += (float)(1000 * step->seconds);
    if (profile->run_count == 0) {
        row->flops += step->flops;
        row->calls++;
    }
}

static int ascending(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static int slowest_first(const void *left, const void *right) {
    const ProfileRow *a = left, *b = right;
    return (a->ms < b->ms) - (a->ms > b->ms);
}

static Status summarise(Profile *profile, Arena *arena, Error *error) {
    for (int i = 0; i < profile->steps.count; i++) {
        ProfileRow *step = &profile->steps.rows[i];
        qsort(step->run_ms, profile->run_count, sizeof(float), ascending);
        step->ms = step->run_ms[(profile->run_count - 1) / 2];
        profile->total_ms += step->ms;
        ProfileRow *kernel = find_row(&profile->kernels, 0, "", step->op, step->kernel, arena);
        REQUIRE_MEMORY(kernel, error);
        kernel->ms += step->ms;
        kernel->flops += step->flops;
        kernel->calls += step->calls;
    }
    if (profile->kernels.rows)
        qsort(profile->kernels.rows, profile->kernels.count, sizeof(ProfileRow), slowest_first);
    return OVR_OK;
}

Status profile_runs(ovr_request *request, ProfiledRun *run, void *context, double seconds,
                    Arena *arena, Profile *profile, Error *error) {
    Recorder recorder = {profile, arena};
    const ovr_observer observer = {.on_step = record_step, .user = &recorder};
    const double deadline_ms = now_ms() + 1000 * seconds;
    Status status;
    *profile = (Profile){0};
    ovr_request_observe(request, &observer);
    do
        status = run(context, error);
    while (++profile->run_count < MOST_PROFILED_RUNS && status == OVR_OK && now_ms() < deadline_ms);
    ovr_request_observe(request, NULL);
    TRY(status);
    REQUIRE_MEMORY(!recorder.out_of_memory, error);
    return summarise(profile, arena, error);
}

static Status run_request(void *request, Error *error) {
    return run_afresh(request, error);
}

Status profile_request(ovr_request *request, double seconds, Arena *arena, Profile *profile,
                       Error *error) {
    return profile_runs(request, run_request, request, seconds, arena, profile, error);
}

static double gflops(const ProfileRow *row) {
    return row->ms > 0 ? row->flops / row->ms * 1e-6 : 0;
}

static double share(const Profile *profile, const ProfileRow *row) {
    return profile->total_ms > 0 ? row->ms / profile->total_ms : 0;
}

static void print_table(const Profile *profile, const ProfileTable *table, const char *last_title) {
    int op_width = sizeof "op", kernel_width = sizeof "kernel";
    for (int i = 0; i < table->count; i++) {
        op_width = (int)max_i64(op_width, printable_width(table->rows[i].op));
        kernel_width = (int)max_i64(kernel_width, printable_width(table->rows[i].kernel));
    }
    printf("       ms  share  GFLOP/s  calls  %-*s  %-*s%s\n", op_width, "op",
           last_title[0] ? kernel_width + 2 : 0, "kernel", last_title);
    for (int i = 0; i < table->count; i++) {
        const ProfileRow *row = &table->rows[i];
        printf("%9.3f %5.1f%% ", row->ms, 100 * share(profile, row));
        if (row->flops > 0)
            printf("%8.1f", gflops(row));
        printf("%*d  ", row->flops > 0 ? 7 : 15, row->calls);
        print_padded(stdout, row->op, op_width + 2);
        print_padded(stdout, row->kernel, row->layer[0] ? kernel_width + 2 : 0);
        puts(printable(row->layer).text);
    }
}

void profile_print(const Profile *profile) {
    printf("\nSteps (median of %d runs):\n", profile->run_count);
    print_table(profile, &profile->steps, "layer");
    printf("\nKernels (%.3f ms in all):\n", profile->total_ms);
    print_table(profile, &profile->kernels, "");
    putchar('\n');
}

static void add_table(const Profile *profile, const ProfileTable *table, Json *list) {
    for (int i = 0; i < table->count; i++) {
        const ProfileRow *row = &table->rows[i];
        Json *entry = json_add_object(list, NULL);
        if (table == &profile->steps)
            json_add_text(entry, "layer", row->layer);
        json_add_text(entry, "op", row->op);
        json_add_text(entry, "kernel", row->kernel);
        json_add_integer(entry, "calls", row->calls);
        json_add_number(entry, "ms", row->ms);
        json_add_number(entry, "share", share(profile, row));
        json_add_number(entry, "gflops", gflops(row));
    }
}

void profile_add_to_json(const Profile *profile, Json *root) {
    add_table(profile, &profile->steps, json_add_array(root, "steps"));
    add_table(profile, &profile->kernels, json_add_array(root, "kernels"));
}
