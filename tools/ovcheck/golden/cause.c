// Why an output is not what is stored. Each suspicion is tested, and the first that holds is named.
#include "tools/common/ports.h"
#include "tools/ovcheck/golden/golden.h"
#include "tools/ovcheck/preprocessing.h"
#include "tools/ovcheck/relation.h"

#include <math.h>

typedef struct {
    const Failure *failure;
    const Tensor *actual, *expected;
    Tensor exact; // by the f64 reference; of type OVR_UNDEFINED until that has run
    Arena arena;
    Line *cause;
} Inquiry;

static bool passes(const Inquiry *inquiry, const Tensor *tensor) {
    return !*rule_violation(inquiry->failure->rule, tensor, inquiry->expected).text;
}

static Status run_steps(Engine *engine, const Tensors *steps, int step_count, int index,
                        Arena *arena, Tensor *output, Error *error) {
    Tensors *outputs = ARENA_NEW(arena, Tensors, step_count);
    REQUIRE_MEMORY(outputs, error);
    TRY(engine_run_steps(engine, steps, step_count, arena, outputs, error));
    *output = outputs[step_count - 1].items[index];
    return OVR_OK;
}

static Status run_again(void *context, const Tensors *steps, Arena *arena, Tensor *output,
                        Error *error) {
    const Failure *failure = context;
    return run_steps(failure->engine, steps, failure->step + 1, failure->index, arena, output,
                     error);
}

static Status run_reference(Inquiry *inquiry, const char *precision, Tensor *output, Error *error) {
    const Failure *failure = inquiry->failure;
    const ovr_options options = reference_options(failure->options, precision);
    Engine engine;
    Status status = engine_start(&engine, failure->opened->model, &options, error);
    if (status == OVR_OK)
        status = run_steps(&engine, failure->opened->inputs, failure->step + 1, failure->index,
                           &inquiry->arena, output, error);
    engine_stop(&engine);
    return status;
}

// ---- From the tensors alone ----

static Status suspect_output_order(Inquiry *inquiry, Error *error) {
    (void)error;
    const Failure *failure = inquiry->failure;
    for (int i = 0; i < failure->actual.count && !*inquiry->cause->text; i++)
        if (passes(inquiry, &failure->actual.items[i]))
            line_append(inquiry->cause,
                        "the outputs are in another order: output_%d.npy holds output %d",
                        failure->index, i);
    return OVR_OK;
}

static Status suspect_relation(Inquiry *inquiry, Error *error) {
    Line words = {0};
    TRY(describe_relation(inquiry->actual, inquiry->expected, &words, error));
    if (*words.text)
        line_append(inquiry->cause, "the output is the stored one, %s", words.text);
    else if (compare_tensors(inquiry->actual, inquiry->expected).relative_l2 == 0)
        line_append(inquiry->cause, "only the type differs; the values are equal");
    return OVR_OK;
}

// ---- Against the reference device ----

static Status suspect_arithmetic(Inquiry *inquiry, Error *error) {
    // Another order of summation, or Winograd's transform, may cost this much more than REF's f32.
    static const double NOISE_FACTOR = 20, NOISE_FLOOR = 5e-6;
    Tensor single;
    TRY(run_reference(inquiry, "f64", &inquiry->exact, error));
    TRY(run_reference(inquiry, "f32", &single, error));
    const Tensor *exact = &inquiry->exact;
    const Comparison ours = compare_tensors(inquiry->actual, exact);
    const Comparison stored = compare_tensors(inquiry->expected, exact);
    const double noise = fmax(NOISE_FACTOR * compare_tensors(&single, exact).max_absolute,
                              NOISE_FLOOR * measure_magnitude(exact).peak);
    const bool within_noise = type_is_float(exact->type) && isfinite(noise) &&
                              fmax(ours.max_absolute, stored.max_absolute) <= noise;
    const char *precision = inquiry->failure->options->precision;
    if (within_noise || (passes(inquiry, exact) && !passes(inquiry, &single)))
        line_append(inquiry->cause,
                    "rounding alone: against an f64 reference run, this output is off by %s and "
                    "the stored one by %s, so the rule asks for more than f32 gives",
                    error_text(ours.relative_l2).text, error_text(stored.relative_l2).text);
    else if (passes(inquiry, exact) && precision_type(inquiry->failure->options) != OVR_F32)
        line_append(inquiry->cause, "rounding at precision %s: the reference passes in f32 and f64",
                    precision);
    else if (passes(inquiry, exact))
        line_append(inquiry->cause, "the device: the reference passes in f32 and f64; "
                                    "`ovcheck diff` on this model names the layer");
    return OVR_OK;
}

static Status suspect_f16(Inquiry *inquiry, Error *error) {
    static const double LEAST_SHARE = 0.1, MOST_SHARE = 3, LARGEST = 2e-2;
    const Tensor *exact = &inquiry->exact;
    if (!type_is_float(exact->type))
        return OVR_OK;
    const double stored = compare_tensors(inquiry->expected, exact).relative_l2;
    if (stored > LARGEST)
        return OVR_OK;
    Tensor half;
    TRY(run_reference(inquiry, "f16", &half, error));
    const double noise = compare_tensors(&half, exact).relative_l2;
    if (stored > LEAST_SHARE * noise && stored <= MOST_SHARE * noise)
        line_append(inquiry->cause,
                    "probably rounding to f16, of the weights or of the stored run: against an f64 "
                    "reference run, the stored output is off by %s and an f16 run by %s",
                    error_text(stored).text, error_text(noise).text);
    return OVR_OK;
}

// ---- With other inputs ----

static Status suspect_lost_state(Inquiry *inquiry, Error *error) {
    const Failure *failure = inquiry->failure;
    Tensor fresh;
    if (failure->step == 0)
        return OVR_OK;
    TRY(run_steps(failure->engine, &failure->opened->inputs[failure->step], 1, failure->index,
                  &inquiry->arena, &fresh, error));
    if (passes(inquiry, &fresh))
        line_append(inquiry->cause, "the stored output was made from a fresh state, without the "
                                    "steps before it");
    return OVR_OK;
}

static Status try_swapped_inputs(Inquiry *inquiry, int first, int second, Error *error) {
    const Failure *failure = inquiry->failure;
    const Tensors *given = failure->opened->inputs;
    Arena *arena = &inquiry->arena;
    Tensors *steps = arena_copy(arena, given, failure->step + 1, sizeof *steps);
    REQUIRE_MEMORY(steps, error);
    for (int i = 0; i <= failure->step; i++) {
        steps[i].items = arena_copy(arena, given[i].items, given[i].count, sizeof(Tensor));
        REQUIRE_MEMORY(steps[i].items, error);
        steps[i].items[first] = given[i].items[second];
        steps[i].items[second] = given[i].items[first];
    }
    Tensor output;
    const Status status = run_again((void *)failure, steps, arena, &output, error);
    if (status == OVR_OK && passes(inquiry, &output))
        line_append(inquiry->cause, "the inputs are in another order: %d and %d are swapped", first,
                    second);
    return status == OVR_INVALID ? OVR_OK : status;
}

enum { MOST_INPUTS_TRIED = 4 };

static Status suspect_input_order(Inquiry *inquiry, Error *error) {
    const Tensors *inputs = inquiry->failure->opened->inputs;
    for (int i = 0; i < min_i64(inputs->count, MOST_INPUTS_TRIED); i++)
        for (int j = 0; j < i && !*inquiry->cause->text; j++)
            if (inputs->items[i].type == inputs->items[j].type &&
                shape_equal(&inputs->items[i].shape, &inputs->items[j].shape))
                TRY(try_swapped_inputs(inquiry, j, i, error));
    return OVR_OK;
}

static Status suspect_preprocessing(Inquiry *inquiry, Error *error) {
    const Failure *failure = inquiry->failure;
    const Case *opened = failure->opened;
    const Trial trial = {opened->inputs, failure->step + 1, inquiry->expected, run_again,
                         (void *)failure};
    if (!shape_equal(&inquiry->actual->shape, &inquiry->expected->shape))
        return OVR_OK;
    Line words = {0};
    for (int i = 0; i < min_i64(opened->inputs->count, MOST_INPUTS_TRIED) && !*words.text; i++) {
        const ovr_port port = ovr_model_input(opened->model, i);
        TRY(find_preprocessing(&trial, i, &words, error));
        if (*words.text)
            line_append(inquiry->cause,
                        "preprocessing: the model gives the stored output if input %.100s is "
                        "first %s",
                        port_label(&port, i).text, words.text);
    }
    return OVR_OK;
}

static Status admit_defeat(Inquiry *inquiry, Error *error) {
    static const double AGREEMENT = 30;
    Line extent = {0};
    TRY(describe_extent(inquiry->actual, inquiry->expected, &extent, error));
    line_append(inquiry->cause, "not found");
    if (*extent.text)
        line_append(inquiry->cause, "; the outputs differ %s", extent.text);
    if (inquiry->exact.type != OVR_UNDEFINED &&
        AGREEMENT * compare_tensors(inquiry->actual, &inquiry->exact).relative_l2 <
            compare_tensors(inquiry->expected, &inquiry->exact).relative_l2)
        line_append(inquiry->cause, "; an f64 reference run agrees with this one, so the stored "
                                    "output comes from another model or other inputs");
    return OVR_OK;
}

static const struct {
    Status (*test)(Inquiry *inquiry, Error *error);
    bool only_if_thorough;
} SUSPICIONS[] = {
    {suspect_output_order},        {suspect_arithmetic, true},  {suspect_relation},
    {suspect_lost_state, true},    {suspect_input_order, true}, {suspect_f16, true},
    {suspect_preprocessing, true}, {admit_defeat, true},
};

Status golden_find_cause(const Failure *failure, bool thorough, Line *cause, Error *error) {
    Inquiry inquiry = {failure, &failure->actual.items[failure->index],
                       &failure->opened->outputs[failure->step].items[failure->index],
                       .cause = cause};
    // A suspicion that cannot be tested is passed over: the verdict does not depend on it.
    Status status = OVR_OK;
    for (int i = 0; i < COUNT_OF(SUSPICIONS) && !*cause->text && status != OVR_NO_MEMORY; i++)
        if (thorough || !SUSPICIONS[i].only_if_thorough)
            status = SUSPICIONS[i].test(&inquiry, error);
    arena_free(&inquiry.arena);
    return status == OVR_NO_MEMORY ? status : OVR_OK;
}
