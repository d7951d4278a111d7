#include "tools/ovcheck/golden/golden.h"

#include "core/clock.h"

#include <inttypes.h>

typedef struct {
    const GoldenSettings *settings;
    ovr_options options;
    Case opened;
    Engine engine;
    Arena *arena; // for the result
    CaseResult *result;
} Checker;

// An empty text becomes NULL.
static Status keep(Arena *arena, const Line *line, const char **kept, Error *error) {
    *kept = *line->text ? arena_strdup(arena, line->text) : NULL;
    return *kept || !*line->text ? OVR_OK : NO_MEMORY(error);
}

static Status check_output(Checker *checker, int step, int index, Tensors outputs, Error *error) {
    const Case *opened = &checker->opened;
    const Tensor *actual = &outputs.items[index];
    const bool is_stored = opened->outputs[step].count > 0;
    const Tensor *expected = is_stored ? &opened->outputs[step].items[index] : actual;
    OutputResult *result = &checker->result->outputs[checker->result->output_count++];
    *result = (OutputResult){
        .step = opened->has_step_folders ? step : -1,
        .index = index,
        .name = arena_strdup(checker->arena, ovr_model_output(opened->model, index).name),
        .type = actual->type,
        .shape = actual->shape,
        .is_stored = is_stored,
        .comparison = compare_tensors(actual, expected)};
    REQUIRE_MEMORY(result->name, error);

    const Rule rule = rule_overridden(opened->rules[index], &checker->settings->rules);
    const int64_t not_finite = measure_magnitude(actual).not_finite;
    Line problem = {0}, cause = {0};
    if (is_stored)
        problem = rule_violation(&rule, actual, expected);
    else if (not_finite)
        line_append(&problem, "%" PRId64 " of its values are NaN or infinite", not_finite);
    if (!*problem.text)
        return OVR_OK;
    TRY(keep(checker->arena, &problem, &result->problem, error));
    // Later failures of a case mostly share the first one's cause.
    const bool is_first = checker->result->verdict == CASE_PASSED;
    checker->result->verdict = CASE_FAILED;
    const Failure failure = {opened, &checker->engine, &checker->options, step, index,
                             &rule,  outputs};
    if (is_stored && !checker->settings->no_cause)
        TRY(golden_find_cause(&failure, is_first, &cause, error));
    return keep(checker->arena, &cause, &result->cause, error);
}

static Status check_case(Checker *checker, Error *error) {
    Case *opened = &checker->opened;
    TRY(case_read_inputs(opened, checker->result->folder, error));
    TRY(case_read_outputs(opened, error));
    const int output_count = ovr_model_output_count(opened->model);
    REQUIRE(output_count > 0, error, "the model has no outputs to check");
    Tensors *actual = ARENA_NEW(&opened->arena, Tensors, opened->step_count);
    checker->result->outputs =
        ARENA_NEW(checker->arena, OutputResult, (int64_t)opened->step_count * output_count);
    REQUIRE_MEMORY(actual && checker->result->outputs, error);
    TRY(engine_start(&checker->engine, opened->model, &checker->options, error));
    TRY(engine_run_steps(&checker->engine, opened->inputs, opened->step_count, &opened->arena,
                         actual, error));
    for (int step = 0; step < opened->step_count; step++)
        for (int i = 0; i < output_count; i++)
            TRY(check_output(checker, step, i, actual[step], error));
    return OVR_OK;
}

Status golden_check(const char *folder, const GoldenSettings *settings, Arena *arena,
                    CaseResult *result, Error *error) {
    *result = (CaseResult){folder, CASE_PASSED};
    Checker checker = {settings, tested_options(&settings->device), .arena = arena,
                       .result = result};
    const double start = now_ms();
    const Status status = check_case(&checker, error);
    engine_stop(&checker.engine);
    case_close(&checker.opened);
    result->seconds = (now_ms() - start) / 1e3;
    if (status == OVR_OK)
        return OVR_OK;
    *result =
        (CaseResult){folder, CASE_BROKEN, arena_strdup(arena, error->message), result->seconds};
    return result->message ? OVR_OK : NO_MEMORY(error);
}
