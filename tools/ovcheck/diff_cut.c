// The guilty step as a case: B's layers and inputs, with A's answer as the stored output.
#include "ir_reader/writer.h"
#include "tools/common/files.h"
#include "tools/ovcheck/case_folder.h"
#include "tools/ovcheck/diff_replay.h"

#include <math.h>

static Status write_model(const Model *model, const char *xml_path, const char *bin_path,
                          Error *error) {
    OutputFile xml, bin;
    TRY(output_open(&xml, xml_path, error));
    Status status = output_open(&bin, bin_path, error);
    if (status == OVR_OK)
        status = output_close(&bin, ir_write(model, xml.stream, bin.stream, error), error);
    return output_close(&xml, status, error);
}

static Status write_region(const Replay *replay, const Region *region, Tensors inputs,
                           const char *folder, const char *name, Error *error) {
    const char *xml_path = path_join(replay->arena, folder, name);
    const char *bin_path = xml_path ? with_extension(replay->arena, xml_path, ".bin") : NULL;
    REQUIRE_MEMORY(bin_path, error);
    Model *model;
    TRY(region_to_model(region, inputs.items, &model, error));
    const Status status = write_model(model, xml_path, bin_path, error);
    model_release(model);
    return status;
}

static Status write_case(const Diff *diff, const char *folder, Arena *arena, Error *error) {
    const Pair *pair = diff->finding.pair;
    Replay replay;
    Tensors inputs;
    Tensor expected;
    TRY(replay_prepare(&replay, diff, pair, arena, error));
    TRY(replay_load_inputs(&replay, &diff->b, &replay.b, &inputs, error));
    // Where rounded constants are the fault, they must not be rounded alike.
    if (pair->verdict == PAIR_WRONG && isfinite(pair->unexplained))
        TRY(replay_rounded_alike(&replay, &diff->a.options, replay.inputs, &expected, error));
    else
        TRY(replay_as_written(&replay, &expected, error));
    TRY(tensor_duplicate(&expected, region_port_type(pair->b), arena, &expected, error));
    const Rule rule = {RULE_RELATIVE_L2, .max = pair->tolerance};
    const char *rules_path = path_join(arena, folder, "rules.json");
    REQUIRE_MEMORY(rules_path, error);

    TRY(folder_create(folder, error));
    TRY(tensors_write(folder, "input_", inputs, error));
    TRY(tensors_write(folder, "output_", (Tensors){&expected, 1}, error));
    TRY(rules_write(rules_path, &rule, 1, error));
    if (diff->a.model != diff->b.model)
        TRY(write_region(&replay, &replay.a, replay.inputs, folder, "reference.xml", error));
    // Last, because this is what makes the folder a case.
    return write_region(&replay, &replay.b, inputs, folder, "model.xml", error);
}

Status diff_cut(const Diff *diff, const char *folder, Error *error) {
    Arena arena = {0};
    const Status status = write_case(diff, folder, &arena, error);
    arena_free(&arena);
    if (status != OVR_OK)
        error_prefix(error, "cannot cut the step out");
    return status;
}
