#include "tools/ovcheck/preprocessing.h"

#include "core/clock.h"
#include "tools/common/image_fit.h"
#include "tools/ovcheck/comparison.h"
#include "tools/ovcheck/least_squares.h"

#include <math.h>

enum { COLOURS = 3, PATIENCE_MS = 20000, FEWEST_VALUES_PER_UNKNOWN = 3 };

// A preparation is the cause if it removes nearly all of the error.
static const double LEAST_IMPROVEMENT = 30, LARGEST_REMAINDER = 2e-2;
static const double EXACT = 1e-5; // nothing could fit better

// (x - mean) / scale
typedef struct {
    const char *name;
    double mean[COLOURS], scale[COLOURS];
} Normalisation;

static const Normalisation NEUTRAL = {"", {0, 0, 0}, {1, 1, 1}};
static const Normalisation USUAL[] = {
    {"", {0, 0, 0}, {255, 255, 255}},
    {"", {127.5, 127.5, 127.5}, {127.5, 127.5, 127.5}},
    {"ImageNet's", {123.675, 116.28, 103.53}, {58.395, 57.12, 57.375}},
    {"ImageNet's", {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}},
    {"", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
    {"", {127.5, 127.5, 127.5}, {1, 1, 1}},
    {"ImageNet's", {123.675, 116.28, 103.53}, {1, 1, 1}},
    {"ImageNet's", {0.485, 0.456, 0.406}, {1, 1, 1}},
    {"ImageNet's", {0, 0, 0}, {58.395, 57.12, 57.375}},
    {"ImageNet's", {0, 0, 0}, {0.229, 0.224, 0.225}},
    {"Caffe's", {104, 117, 123}, {1, 1, 1}},
    {"CLIP's", {122.771, 116.746, 104.094}, {68.501, 66.632, 70.323}},
    {"CLIP's", {0.481455, 0.457828, 0.408211}, {0.26863, 0.261303, 0.275777}},
};

typedef struct {
    // In this order:
    bool relaid;  // the elements lie in the other of NCHW and NHWC
    bool undone;  // x * scale + mean
    bool swapped; // in colour
    bool applied; // (x - mean) / scale
    Normalisation normalisation;
} Preparation;

typedef struct {
    const Trial *trial;
    int input;
    int channel_axis; // or -1, unless it has three colours
    double deadline;
    Preparation best;
    double best_error;
    Arena scratch;
} Search;

static AxisSplit split_colours(const Search *search, const Tensor *tensor) {
    const int axis = search->channel_axis;
    if (axis < 0 || axis >= tensor->shape.rank || tensor->shape.dims[axis] != COLOURS)
        return (AxisSplit){1, 1, tensor_count(tensor)};
    return shape_split(&tensor->shape, axis);
}

static void prepare(const Preparation *preparation, AxisSplit split, const Tensor *from,
                    Tensor *to) {
    const int64_t count = tensor_count(from);
    const int64_t pixels = count / split.extent / (from->shape.rank == 4 ? from->shape.dims[0] : 1);
    const Normalisation *by = &preparation->normalisation;
    for (int64_t i = 0; i < count; i++) {
        const int64_t colour = i / split.inner % split.extent;
        const int64_t source_colour = preparation->swapped ? split.extent - 1 - colour : colour;
        int64_t source = i + (source_colour - colour) * split.inner;
        if (preparation->relaid) {
            const int64_t within = source % (pixels * split.extent);
            source += split.inner == 1 ? source_colour * pixels + within / split.extent - within
                                       : within % pixels * split.extent + source_colour - within;
        }
        double x = tensor_get_float(from, source);
        if (preparation->undone)
            x = x * by->scale[source_colour] + by->mean[source_colour];
        if (preparation->applied)
            x = (x - by->mean[colour]) / by->scale[colour];
        tensor_set_float(to, i, x);
    }
}

static Status run_prepared(Search *search, const Preparation *preparation, Tensor *output,
                           Error *error) {
    const Trial *trial = search->trial;
    Arena *arena = &search->scratch;
    arena_reset(arena);
    Tensors *steps = arena_copy(arena, trial->steps, trial->step_count, sizeof *steps);
    REQUIRE_MEMORY(steps, error);
    for (int i = 0; i < trial->step_count; i++) {
        const Tensor *given = &trial->steps[i].items[search->input];
        steps[i].items = arena_copy(arena, steps[i].items, steps[i].count, sizeof(Tensor));
        REQUIRE_MEMORY(steps[i].items, error);
        TRY(tensor_allocate(&steps[i].items[search->input], arena, error));
        if (tensor_count(given) > 0)
            prepare(preparation, split_colours(search, given), given,
                    &steps[i].items[search->input]);
    }
    return trial->run(trial->context, steps, arena, output, error);
}

// A model may refuse a wild input, which only rules that preparation out.
static Status consider(Search *search, const Preparation *preparation, Error *error) {
    Tensor output;
    const Status status = run_prepared(search, preparation, &output, error);
    if (status != OVR_OK)
        return status == OVR_INVALID ? OVR_OK : status;
    const double distance = compare_tensors(&output, search->trial->wanted).relative_l2;
    if (distance < search->best_error) {
        search->best = *preparation;
        search->best_error = distance;
    }
    return OVR_OK;
}

static Status try_variants(Search *search, const Preparation *variants, int count,
                           const Normalisation *by, Error *error) {
    for (int i = 0; i < count && search->best_error > EXACT && now_ms() < search->deadline; i++) {
        Preparation preparation = variants[i];
        preparation.normalisation = *by;
        if (search->channel_axis >= 0 || !(preparation.swapped || preparation.relaid || *by->name))
            TRY(consider(search, &preparation, error));
    }
    return OVR_OK;
}

static Status try_the_usual(Search *search, bool is_float, Error *error) {
    static const Preparation MOVES[] = {
        {.swapped = true}, {.relaid = true}, {.relaid = true, .swapped = true}};
    // The last is only for means that differ by colour, which are those with a name.
    static const Preparation USES[] = {{.applied = true},
                                       {.undone = true},
                                       {.swapped = true, .applied = true},
                                       {.undone = true, .swapped = true},
                                       {.undone = true, .swapped = true, .applied = true}};
    TRY(try_variants(search, MOVES, COUNT_OF(MOVES), &NEUTRAL, error));
    for (int i = 0; i < COUNT_OF(USUAL) && is_float; i++)
        TRY(try_variants(search, USES, COUNT_OF(USES) - !*USUAL[i].name, &USUAL[i], error));
    return OVR_OK;
}

// ---- Fitting a mean and a scale ----

// The unknowns are offsets and log gains, in units that move the input by about its own size.
typedef struct {
    Search *search;
    Preparation start;
    int colours;
    double size;
} Fit;

static Preparation fitted(const Fit *fit, const double *unknowns) {
    Preparation preparation = fit->start;
    Normalisation *by = &preparation.normalisation;
    by->name = "";
    preparation.applied = !preparation.undone;
    for (int colour = 0; colour < COLOURS; colour++) {
        const double *own = unknowns + (fit->colours == 1 ? 0 : 2 * colour);
        by->mean[colour] += own[0] * (preparation.undone ? by->scale[colour] : 1) * fit->size;
        by->scale[colour] *= exp(own[1]);
    }
    return preparation;
}

static Status fit_residuals(void *context, const double *unknowns, double *residuals,
                            Error *error) {
    const Fit *fit = context;
    const Tensor *wanted = fit->search->trial->wanted;
    const Preparation preparation = fitted(fit, unknowns);
    Tensor output;
    REQUIRE(now_ms() < fit->search->deadline, error, "out of time");
    TRY(run_prepared(fit->search, &preparation, &output, error));
    REQUIRE(shape_equal(&output.shape, &wanted->shape), error, "the shape changed");
    for (Runs runs = {&output, wanted}; runs_next(&runs);)
        for (int64_t i = 0; i < runs.count; i++)
            residuals[runs.start + i] = runs.a[i] - runs.b[i];
    return OVR_OK;
}

static Status try_fitting(Search *search, Preparation start, int colours, Error *error) {
    const Trial *trial = search->trial;
    const Tensor *given = &trial->steps[trial->step_count - 1].items[search->input];
    Fit fit = {search, start, colours, measure_magnitude(given).peak};
    const Problem problem = {2 * colours, tensor_count(trial->wanted), fit_residuals, &fit};
    if (problem.residual_count < FEWEST_VALUES_PER_UNKNOWN * problem.unknown_count)
        return OVR_OK;
    double unknowns[MOST_UNKNOWNS] = {0};
    const Status status = least_squares(&problem, unknowns, error);
    if (status != OVR_OK && status != OVR_INVALID)
        return status;
    // What the fit cannot tell from zero is zero.
    for (int i = 0; i < problem.unknown_count; i++)
        unknowns[i] = fabs(unknowns[i]) < 2e-4 ? 0 : unknowns[i];
    const Preparation preparation = fitted(&fit, unknowns);
    return consider(search, &preparation, error);
}

// ---- Words ----

static bool are_all(const double *values, double value) {
    return values[0] == value && values[1] == value && values[2] == value;
}

static void append_numbers(Line *words, const char *label, const double *values) {
    line_append(words, "%s %.6g", label, values[0]);
    if (!are_all(values, values[0]))
        line_append(words, ",%.6g,%.6g", values[1], values[2]);
}

static void describe_normalisation(const Normalisation *by, bool undone, Line *words) {
    const bool shifts = !are_all(by->mean, 0), scales = !are_all(by->scale, 1);
    if (!shifts && !scales)
        return;
    line_append(words, "%s%s %s%s", *words->text ? ", then " : "",
                undone ? "restored from" : "normalised with", by->name, *by->name ? " " : "");
    if (shifts)
        append_numbers(words, "mean", by->mean);
    if (scales)
        append_numbers(words, shifts ? " and scale" : "scale", by->scale);
    if (undone)
        line_append(words, " (x%s%s)", scales ? " * scale" : "", shifts ? " + mean" : "");
    else if (shifts != scales)
        line_append(words, " (%s)", shifts ? "x - mean" : "x / scale");
}

static void describe(const Preparation *preparation, Line *words) {
    const Normalisation *by = &preparation->normalisation;
    const bool redone = preparation->undone && preparation->applied;
    if (preparation->relaid)
        line_append(words, "transposed between NCHW and NHWC");
    if (preparation->undone && !redone)
        describe_normalisation(by, true, words);
    if (preparation->swapped)
        line_append(words, "%sswapped in colour order (RGB and BGR channels)",
                    *words->text ? ", then " : "");
    if (redone)
        line_append(words, ", ahead of %s normalisation", by->name);
    else if (preparation->applied)
        describe_normalisation(by, false, words);
}

static Status search_preparations(Search *search, Line *words, Error *error) {
    const Tensor *given = &search->trial->steps[0].items[search->input];
    const bool is_float = type_is_float(given->type);
    const Preparation plain = {.normalisation = NEUTRAL};
    TRY(consider(search, &plain, error));
    const double good = fmin(search->best_error / LEAST_IMPROVEMENT, LARGEST_REMAINDER);
    if (search->best_error <= EXACT)
        return OVR_OK;
    TRY(try_the_usual(search, is_float, error));
    const Preparation starts[] = {search->best, plain, {.swapped = true, .normalisation = NEUTRAL}};
    for (int colours = 1; is_float && colours <= (search->channel_axis < 0 ? 1 : COLOURS);
         colours += COLOURS - 1)
        for (int i = 0; i < (search->channel_axis < 0 ? 2 : 3) && search->best_error > good; i++)
            TRY(try_fitting(search, starts[i], colours, error));
    if (search->best_error <= good)
        describe(&search->best, words);
    return OVR_OK;
}

Status find_preprocessing(const Trial *trial, int input, Line *words, Error *error) {
    const Tensor *given = &trial->steps[0].items[input];
    if (!(type_is_float(given->type) || given->type == OVR_U8) || trial->wanted->type == OVR_STRING)
        return OVR_OK;
    ImageAxes axes;
    const bool coloured = image_axes_find(&given->shape, "", &axes, error) == OVR_OK &&
                          axes.channel >= 0 && given->shape.dims[axes.channel] == COLOURS &&
                          given->shape.rank <= 4;
    Search search = {trial,
                     input,
                     coloured ? axes.channel : -1,
                     now_ms() + PATIENCE_MS,
                     .best.normalisation = NEUTRAL,
                     .best_error = INFINITY};
    const Status status = search_preparations(&search, words, error);
    arena_free(&search.scratch);
    return status;
}
