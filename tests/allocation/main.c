// Running out of memory at every place, in the cases and models of the other tests. See sweep.h.
//
// An allocation is failed once for each chain of calls that reaches it. `allocation_test --every`
// fails every single one, which takes far longer.
#include "ops/op.h"
#include "tests/allocation/failures.h"
#include "tests/allocation/sweep.h"
#include "tests/kernels/layers.h"
#include "tests/support/body_models.h"
#include "tests/support/evaluation.h"
#include "tests/support/large_models.h"
#include "tests/support/literals.h"
#include "tests/support/old_layers.h"
#include "tests/support/op_cases.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"
#include "tools/common/npy.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const ovr_options CPU = {"CPU"}, FAST = {"CPU", "fast"}, REF = {"REF"}, GNA = {"GNA"};

static bool is_exhaustive;

static Sweeper new_sweeper(void) {
    return (Sweeper){.is_exhaustive = is_exhaustive};
}

static void finish(const Sweeper *sweeper) {
    print_message("%" PRId64 " allocations were made to fail\n", sweeper->failures);
    CHECK(sweeper->failures > 0);
    if (sweeper->faults)
        FAIL("%d of those were mishandled", sweeper->faults);
}

typedef struct {
    const ovr_options *options; // or NULL, to write the model and read it
    unsigned parameters;        // the other inputs are constants
    bool hides_shapes;
} CaseForm;

// Other tests judge the results, and some cases are meant to fail.
static void sweep_case_as(Sweeper *sweeper, const OpCase *op_case, const CaseForm *form) {
    Shape shapes[MOST_CASE_TENSORS];
    Runs runs = {.count = 1};
    for (int i = 0, count = 0; i < op_case->input_count; i++) {
        const Tensor *input = &op_case->inputs[i];
        shapes[i] = form->hides_shapes ? shape_of_rank(input->shape.rank) : input->shape;
        if (form->parameters & INPUT(i))
            runs.inputs[0][count++] = *input;
    }
    Model *model = model_create();
    Node *node;
    Error error;
    if (op_case_build(op_case, form->parameters, shapes, model->graph, &node, &error) == OVR_OK)
        form->options ? sweep_inference(sweeper, model, form->options, &runs, &error)
                      : sweep_rewriting(sweeper, model, &error);
    model_release(model);
}

static Status sweep_case(const OpCase *op_case, void *context, Error *error) {
    static const CaseForm FORMS[] = {{NULL, 0},         {&CPU, 0},   {&CPU, INPUT(0)},
                                     {&CPU, ~0U, true}, {&REF, ~0U}, {&GNA, INPUT(0)}};
    Sweeper *sweeper = context;
    const int faults = sweeper->faults;
    sweeper->label = op_case->spelling.type;
    for (int i = 0; i < COUNT_OF(FORMS); i++)
        sweep_case_as(sweeper, op_case, &FORMS[i]);
    REQUIRE(sweeper->faults == faults, error, "it mishandles a lack of memory");
    return OVR_OK;
}

static void op_cases(void **state) {
    (void)state;
    Sweeper sweeper = new_sweeper();
    check_op_cases(sweep_case, &sweeper);
    finish(&sweeper);
}

static void sweep_devices(Sweeper *sweeper, const Model *model, const Runs *runs) {
    Error error;
    CHECK_OK(sweep_inference(sweeper, model, &CPU, runs, &error));
    CHECK_OK(sweep_inference(sweeper, model, &FAST, runs, &error));
    CHECK_OK(sweep_inference(sweeper, model, &REF, runs, &error));
    ovr_options calibrated = GNA; // which refuses some models
    calibrated.calibration = runs->inputs[0];
    calibrated.calibration_runs = 1;
    sweep_inference(sweeper, model, &calibrated, runs, &error);
}

static void read_runs(const char *folder, Model *model, Runs *runs) {
    Arena *arena = &model->arena;
    for (runs->count = 0; runs->count < MOST_RUNS; runs->count++) {
        const char *step = arena_printf(arena, "%s/step_%d", folder, runs->count);
        for (int i = 0; i < ovr_model_input_count(model); i++) {
            const char *path =
                arena_printf(arena, "%s/input_%d.npy", access(step, F_OK) ? folder : step, i);
            Error error;
            CHECK(i < MOST_INPUTS);
            if (runs->count > 0 && access(path, F_OK) != 0)
                return;
            CHECK_OK(npy_read(path, arena, &runs->inputs[runs->count][i], &error));
        }
    }
}

static void golden_models(void **state) {
    (void)state;
    Sweeper sweeper = new_sweeper();
    glob_t files;
    CHECK(glob(SOURCE_DIR "/tests/golden/*/model.xml", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *path = files.gl_pathv[i];
        Model *model;
        Runs runs;
        Error error;
        sweeper.label = path;
        CHECK_OK(sweep_file(&sweeper, path, &error));
        CHECK_OK(ovr_model_read(path, NULL, &model, &error));
        *strrchr(path, '/') = '\0';
        read_runs(path, model, &runs);
        sweep_devices(&sweeper, model, &runs);
        model_release(model);
    }
    globfree(&files);
    finish(&sweeper);
}

// Each run's inputs are separated by "|". Releases the model.
static void sweep_model(Sweeper *sweeper, const char *label, Model *model, const char *first_run,
                        const char *second_run) {
    const char *const texts[] = {first_run, second_run, first_run};
    Runs runs = {.count = COUNT_OF(texts)};
    Error error;
    for (int run = 0; run < COUNT_OF(texts); run++) {
        char *text = arena_strdup(&model->arena, texts[run]);
        for (Tensor *input = runs.inputs[run]; text; input++)
            CHECK_OK(tensor_from_text(strsep(&text, "|"), &model->arena, input, &error));
    }
    sweeper->label = label;
    sweep_devices(sweeper, model, &runs);
    save_model("model", model);
    CHECK_OK(sweep_file(sweeper, "model.xml", &error));
}

static void loops_and_branches(void **state) {
    (void)state;
    Sweeper sweeper = new_sweeper();
    sweep_model(&sweeper, "running sum", running_sum(1), "f32[2,20] iota | f32[2,1] 0",
                "f32[1,0] | f32[1,1] 5");
    sweep_model(&sweeper, "growing list", growing_list(), "i64[] -1 | boolean[] 1 | i64[1] 9",
                "i64[] 0 | boolean[] 1 | i64[1] 8");
    sweep_model(&sweeper, "state in a body", stateful_sum(), "f32[2] iota", "f32[3] iota");
    sweep_model(&sweeper, "branch", running_sum_or_negative(),
                "boolean[] 1 | f32[1,3] iota | f32[1,1] 0",
                "boolean[] 0 | f32[1,3] iota | f32[1,1] 0");
    finish(&sweeper);
}

static void growing_state_and_large_buffers(void **state) {
    (void)state;
    Sweeper sweeper = new_sweeper();
    sweep_model(&sweeper, "growing state",
                model_from_text("x = Parameter f32[?]; first = Const f32[1] 7;"
                                "old = ReadValue-6(first) variable_id=v variable_shape=?;"
                                "new = Concat(old, x) axis=0; kept = Assign-6(new) variable_id=v;"
                                "places = NonZero(new); y = Negative(places); Result(y)"),
                "f32[3] iota", "f32[40] iota");
#define CACHE(name)                                                                                \
    "old = ReadValue-6(first) variable_id=" name " variable_shape=?,1,?,2;"                        \
    "past = Gather-8(old, beams, zero);" name " = Concat-1(past, x) axis=2;"                       \
    "Assign-6(" name ") variable_id=" name ";"
    sweep_model(&sweeper, "key/value cache",
                model_from_text("x = Parameter f32[?,1,?,2]; beams = Parameter i32[?];"
                                "mask = Parameter f32[?,1]; first = Const f32[1,1,1,2] 1 2;"
                                "zero = Const i64[] 0; %s %s"
                                "y = ScaledDotProductAttention-13(x, k, v, mask); Result(y)",
                                CACHE("k"), CACHE("v")),
                "f32[2,1,1,2] random | i32[2] 0 | f32[1,1] 0",
                "f32[2,1,270,2] random | i32[2] 1 0 | f32[1,1] 0");
    sweep_model(
        &sweeper, "large buffers",
        model_from_text("size = Parameter i64[1]; one = Const f32[] 1; axis = Const i64[] 0;"
                        "ones = Broadcast(one, size); sums = CumSum(ones, axis);"
                        "y = ReduceMax(sums, axis); Result(y)"),
        "i64[1] 3", "i64[1] 530000");
    finish(&sweeper);
}

// Their shapes are static, so compiling plans them.
static void graphs_for_every_kernel(void **state) {
    (void)state;
    Sweeper sweeper = new_sweeper();
    const LayerKind *kind;
    for (int i = 0; (kind = layer_kind_at(i)); i++) {
        sweeper.label = kind->name;
        for (uint64_t seed = 0; seed < 12; seed++) {
            Script script = {.seed = seed};
            Error error;
            kind->write(&script);
            Model *model = model_from_text("%s", script.text);
            CHECK_OK(sweep_inference(&sweeper, model, seed % 3 ? &CPU : &FAST, &(Runs){0}, &error));
            model_release(model);
        }
    }
    finish(&sweeper);
}

static void old_layers(void **state) {
    (void)state;
    Sweeper sweeper = new_sweeper();
    for (const OldLayer *layer = OLD_LAYER_CASES; layer->type; layer++) {
        Arena arena = {0};
        Error error;
        const OldFile file = old_layer_file(layer, &arena);
        save_text("old.xml", file.xml);
        save_bytes("old.bin", file.weights, file.weights_size);
        sweeper.label = layer->type;
        CHECK_OK(sweep_file(&sweeper, "old.xml", &error));
        arena_free(&arena);
    }
    finish(&sweeper);
}

static void kaldi_models(void **state) {
    (void)state;
    save_text("m.raw", "<Nnet3>\ninput-node name=input dim=1\ninput-node name=ivector dim=1\n"
                       "component-node name=a component=delays input=Round(input, 2)\n"
                       "component-node name=b component=same input=Sum(Sum(a, Const(1, 1)), "
                       "IfDefined(Offset(b, -1)))\n"
                       "output-node name=output input=Append(Offset(b, -1), "
                       "Scale(2, ReplaceIndex(ivector, t, 0)))\n\n<NumComponents> 2\n"
                       "<ComponentName> delays <TdnnComponent> <TimeOffsets> [ -1 1 ] "
                       "<LinearParams> [\n 1 10 ] <BiasParams> [ 0.5 ] </TdnnComponent>\n"
                       "<ComponentName> same <NoOpComponent> <Dim> 1 </NoOpComponent>\n</Nnet3>");
    Sweeper sweeper = new_sweeper();
    Error error;
    sweeper.label = "Kaldi";
    CHECK_OK(sweep_file(&sweeper, "m.raw", &error));
    finish(&sweeper);
}

static int64_t bytes_to_use(const LargeModel *files, const char *device) {
    const int64_t before = bytes_requested();
    Model *model;
    Error error;
    double sum;
    CHECK_OK(ovr_model_read_memory(files->xml, files->xml_size, files->weights, files->weights_size,
                                   &model, &error));
    ovr_request *request = request_for(model, &(ovr_options){device, .threads = 1});
    CHECK_OK(large_model_run(model, request, &sum, &error));
    ovr_request_free(request);
    model_release(model);
    return bytes_requested() - before;
}

// A table for the whole graph, made anew for each of its parts, would show here.
static void memory_grows_linearly_with_the_layers(void **state) {
    (void)state;
    enum { LAYERS = 500, FACTOR = 4 };
    for (int form = 0; form < LARGE_FORM_COUNT; form++) {
        LargeModel small = large_model_make(form, LAYERS);
        LargeModel large = large_model_make(form, FACTOR * LAYERS);
        for (int i = 0; i < 2; i++) {
            const char *device = i ? "GNA" : "CPU";
            const double growth =
                (double)bytes_to_use(&large, device) / (double)bytes_to_use(&small, device);
            if (growth > 1.25 * FACTOR)
                FAIL("%s on %s: %.1f times the bytes", small.form, device, growth);
        }
        large_model_free(&small);
        large_model_free(&large);
    }
}

int main(int count, char **arguments) {
    is_exhaustive = count > 1 && strcmp(arguments[1], "--every") == 0;
    // The small models come first, as they are the quickest way to the places that all share.
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(op_cases),
        SCRATCH_TEST(loops_and_branches),
        SCRATCH_TEST(growing_state_and_large_buffers),
        SCRATCH_TEST(old_layers),
        SCRATCH_TEST(kaldi_models),
        cmocka_unit_test(golden_models),
        cmocka_unit_test(graphs_for_every_kernel),
        cmocka_unit_test(memory_grows_linearly_with_the_layers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
