#include "tools/ovcheck/diff/replay.h"

Status replay_load_inputs(const Replay *replay, const Side *side, const Region *region,
                          Tensors *inputs, Error *error) {
    const Diff *diff = replay->diff;
    *inputs = (Tensors){ARENA_NEW(replay->arena, Tensor, region->input_count), region->input_count};
    REQUIRE_MEMORY(inputs->items, error);
    for (int i = 0; i < inputs->count; i++) {
        const Pair *pair = &diff->pairs[side->pair_of[region->inputs[i]->id]];
        const ElementType type = region_port_type(region->inputs[i]);
        Tensor *input = &inputs->items[i];
        TRY(spill_get(&diff->spill, &sighting_of(&diff->b, pair->b)->spilled, replay->arena, input,
                      error));
        if (input->type != type)
            TRY(tensor_duplicate(input, type, replay->arena, input, error));
    }
    return OVR_OK;
}

Status replay_prepare(Replay *replay, const Diff *diff, const Pair *pair, Arena *arena,
                      Error *error) {
    *replay = (Replay){diff, pair, arena};
    TRY(region_find(diff->a.model->graph, pair->a, diff->a.pair_of, arena, &replay->a, error));
    TRY(region_find(diff->b.model->graph, pair->b, diff->b.pair_of, arena, &replay->b, error));
    TRY(match_values(diff, pair->a, pair->b, arena, &replay->match, error));
    TRY(replay_load_inputs(replay, &diff->a, &replay->a, &replay->inputs, error));
    return spill_get(&diff->spill, &sighting_of(&diff->b, pair->b)->spilled, arena, &replay->actual,
                     error);
}

// The constants are lent to A's graph while the region is copied, which reaches those in bodies.
Status replay_model_rounded_alike(const Replay *replay, Model **model, Error *error) {
    const Match *match = &replay->match;
    Tensor *originals = ARENA_NEW(replay->arena, Tensor, match->count);
    REQUIRE_MEMORY(originals, error);
    for (int i = 0; i < match->count; i++) {
        Value *constant = (Value *)match->items[i].a;
        if (match->items[i].kind != MISMATCH_ROUNDING)
            continue;
        originals[i] = value_tensor(constant);
        constant->data = match->items[i].b->data;
        constant->stored_type = match->items[i].b->stored_type;
    }
    const Status status = region_to_model(&replay->a, replay->inputs.items, model, error);
    for (int i = match->count - 1; i >= 0; i--) {
        Value *constant = (Value *)match->items[i].a;
        if (match->items[i].kind != MISMATCH_ROUNDING)
            continue;
        constant->data = originals[i].data;
        constant->stored_type = originals[i].type;
    }
    return status;
}

static Status run_and_release(const Replay *replay, Model *model, const ovr_options *options,
                              Tensors inputs, Tensor *output, Error *error) {
    // A step is too short to repay starting threads, above all on a busy machine.
    ovr_options settled = *options;
    settled.threads = options->threads ? options->threads : 1;
    Tensors outputs;
    const Status status = run_model(model, &settled, &inputs, 1, replay->arena, &outputs, error);
    if (status == OVR_OK)
        *output = outputs.items[0];
    model_release(model);
    return status;
}

Status replay_as_written(const Replay *replay, Tensor *output, Error *error) {
    Model *model;
    TRY(region_to_model(&replay->a, replay->inputs.items, &model, error));
    return run_and_release(replay, model, &replay->diff->a.options, replay->inputs, output, error);
}

Status replay_rounded_alike(const Replay *replay, const ovr_options *options, Tensors inputs,
                            Tensor *output, Error *error) {
    Model *model;
    TRY(replay_model_rounded_alike(replay, &model, error));
    return run_and_release(replay, model, options, inputs, output, error);
}

Status replay_b(const Replay *replay, const ovr_options *options, Tensor *output, Error *error) {
    Tensors inputs;
    Model *model;
    TRY(replay_load_inputs(replay, &replay->diff->b, &replay->b, &inputs, error));
    TRY(region_to_model(&replay->b, inputs.items, &model, error));
    return run_and_release(replay, model, options, inputs, output, error);
}
