// The guilty step as a case: B's layers and inputs, with A's answer as the stored output.
#include "tools/common/files.h"
#include "tools/common/model_file.h"
#include "tools/ovcheck/case_folder.h"
#include "tools/ovcheck/diff/replay.h"

#include <math.h>

// Releases the model.
static Status write_model(Model *model, const char *folder, const char *name, Arena *arena,
                          Error *error) {
    const char *path = path_join(arena, folder, name);
    const char *bin_path = path ? with_extension(arena, path, ".bin") : NULL;
    const Status status =
        bin_path ? model_write_files(model, path, bin_path, NULL, error) : NO_MEMORY(error);
    model_release(model);
    return status;
}

// Where rounded constants are the fault, they must not be rounded alike.
static Status make_reference(const Replay *replay, Model **model, Error *error) {
    if (replay->pair->verdict == PAIR_WRONG && isfinite(replay->pair->unexplained))
        return replay_model_rounded_alike(replay, model, error);
    return region_to_model(&replay->a, replay->inputs.items, model, error);
}

static Status write_answer(const Replay *replay, const Model *reference, const char *folder,
                           Error *error) {
    const Pair *pair = replay->pair;
    Tensors outputs;
    TRY(run_model(reference, &replay->diff->a.options, &replay->inputs, 1, replay->arena, &outputs,
                  error));
    TRY(tensor_duplicate(outputs.items, region_port_type(pair->b), replay->arena, outputs.items,
                         error));
    const char *rules_path = path_join(replay->arena, folder, "rules.json");
    REQUIRE_MEMORY(rules_path, error);
    TRY(folder_create(folder, error));
    TRY(tensors_write(folder, "output_", outputs, error));
    // Well below the fault, but with room for another processor's rounding once it is mended.
    const double below_fault = isfinite(pair->unexplained) ? pair->unexplained / 4 : 0;
    const Rule rule = {RULE_RELATIVE_L2, .max = fmax(pair->tolerance, fmin(below_fault, 1e-4))};
    return rules_write(rules_path, &rule, 1, error);
}

static Status write_case(const Diff *diff, const char *folder, Arena *arena, Error *error) {
    Replay replay;
    Tensors inputs;
    Model *model;
    TRY(replay_prepare(&replay, diff, diff->finding.pair, arena, error));
    TRY(replay_load_inputs(&replay, &diff->b, &replay.b, &inputs, error));
    TRY(make_reference(&replay, &model, error));
    const Status status = write_answer(&replay, model, folder, error);
    if (status == OVR_OK && diff->a.model != diff->b.model)
        TRY(write_model(model, folder, "reference.xml", arena, error));
    else
        model_release(model);
    TRY(status);
    TRY(tensors_write(folder, "input_", inputs, error));
    // Last, because this is what makes the folder a case.
    TRY(region_to_model(&replay.b, inputs.items, &model, error));
    return write_model(model, folder, "model.xml", arena, error);
}

Status diff_cut(const Diff *diff, const char *folder, Error *error) {
    Arena arena = {0};
    const Status status = write_case(diff, folder, &arena, error);
    arena_free(&arena);
    if (status != OVR_OK)
        error_prefix(error, "cannot cut the step out");
    return status;
}
