#include "tests/tools/ovcheck_support.h"

#include <math.h>

static void make_case(const char *folder, Model *model) {
    Error error;
    char stem[PATH_MAX];
    CHECK_OK(folder_create(folder, &error));
    snprintf(stem, sizeof stem, "%s/model", folder);
    save_model(stem, model);
}

// A case whose output is its input.
static void identity_case(const char *input, const char *stored, const char *rules) {
    make_case("c", model_from_text("x = Parameter %.*s; y = Identity(x); Result(y)",
                                   (int)(strchr(input, ']') + 1 - input), input));
    save_tensor("c/input_0.npy", input);
    remove("c/output_0.npy");
    if (stored)
        save_tensor("c/output_0.npy", stored);
    save_text("c/rules.json", rules);
}

#define CLOSE(settings) "[{\"rule\": \"close\", " settings "}]"
#define L2(max) "[{\"rule\": \"relative_l2\", \"max\": " max "}]"
#define DETECTIONS "[{\"rule\": \"detections\", \"min_score\": 0.5, \"atol\": 0.01}]"

static const struct {
    const char *actual, *stored, *rules, *flags;
    int status;
    const char *phrases;
} VERDICTS[] = {
    {"f32[2] 1 2", "f32[2] 1 2", "[]", "", 0, "PASS|identical|1 passed, 0 failed"},
    {"f32[2] 1000 0", "f32[2] 1000.9 9e-6", "[]", "", 0, "max abs 9.0e-01 at [0]"},
    {"f32[2] 1000 0", "f32[2] 1001.1 0", "[]", "", 1, "FAIL|1 of 2 values differ"},
    {"f32[2] 1000 0", "f32[2] 1000 2e-5", "[]", "", 1, "the first, at [1], is 0"},
    {"f32[2] 1 2", "f32[2] 1 2.1", CLOSE("\"atol\": 0.2"), "", 0, "PASS"},
    {"f32[2] 1 2", "f32[2] 1 2.1", CLOSE("\"atol\": 0.2"), "--atol 0.05", 1, "atol 0.05"},
    {"f32[2] 1 2", "f32[2] 1 2.1", "[]", "--rtol 0.05", 0, "PASS"},
    {"f32[4] 1 2 3 4", "f32[4] 1 2 3 9", CLOSE("\"outliers\": 0.25"), "", 0, "PASS"},
    {"f32[4] 1 2 3 4", "f32[4] 1 2 8 9", CLOSE("\"outliers\": 0.25"), "", 1, "2 of 4"},
    {"f32[2] 3 4.5", "f32[2] 3 4", L2("0.11"), "", 0, "L2 1.0e-01"},
    {"f32[2] 3 4.5", "f32[2] 3 4", L2("0.09"), "", 1, "relative L2 error is 0.1"},
    {"f32[2] 3 4.5", "f32[2] 3 4", "[]", "--max-l2 0.11", 0, "PASS"},
    {"f32[2] 3 nan", "f32[2] 3 4", L2("100"), "", 1, "1 NaN (0 stored)"},
    {"f32[3] nan inf 1", "f32[3] nan inf 1", "[]", "", 0, "1 NaN (1 stored)"},
    {"f32[1] 1e30", "f32[1] inf", "[]", "", 1, "instead of inf"},
    {"i64[1] 9007199254740993", "i64[1] 9007199254740992", "[]", "", 1, "is 9007199254740993"},
    {"i32[2] 1 2", "i64[2] 1 2", "[]", "", 1, "i32[2] instead of i64[2]|only the type differs"},
    {"f32[2] 1 2", NULL, "[]", "", 0, "only has to be finite"},
    {"f32[2] 1 inf", NULL, "[]", "", 1, "1 of its values are NaN or infinite"},
    {"f32[0]", "f32[0]", "[]", "", 0, "PASS"},
    // In another order, with a row below the score and one after the end marker.
    {"f32[4,7] 0 1 .9 0 0 1 1  0 2 .8 0 0 .5 .5  -1 0 0 0 0 0 0  0 3 .9 0 0 1 1",
     "f32[3,7] 0 2 .805 0 0 .5 .5  0 1 .9 0 0 1 1  0 5 .1 0 0 1 1", DETECTIONS, "", 0, "PASS"},
    {"f32[1,7] 0 1 .9 0 0 1 1", "f32[1,7] 0 1 .9 0 0 1 .9", DETECTIONS, "", 1, "off by 0.1"},
    {"f32[1,7] 0 1 .4 0 0 1 1", "f32[1,7] 0 1 .9 0 0 1 1", DETECTIONS, "", 1, "0 detections"},
    {"f32[1,7] 1 1 .9 0 0 1 1", "f32[1,7] 0 1 .9 0 0 1 1", DETECTIONS, "", 1, "off by 1,"},
    // One row matches both stored ones, and the other is made up.
    {"f32[2,7] 0 1 .9 0 0 1 1  0 1 .9 0 0 .5 .5", "f32[2,7] 0 1 .9 0 0 1 1  0 1 .9 0 0 1 .995",
     DETECTIONS, "", 1, "the model's detection 1 is off by 0.5,"},

    {"f32[2,3] 1 2 3 4 5 6", "f32[3,2] 1 4 2 5 3 6", "[]", "", 1, "transposed by the order [1,0]"},
    {"f32[2,2] 1 2 3 4", "f32[2,2] 1 3 2 4", "[]", "", 1, "transposed by the order [1,0]"},
    {"f32[1,2] 1 2", "f32[2] 1 2", "[]", "", 1, "reshaped from [2] to [1,2]"},
    {"f32[1,5] 1 7 3 4 9", "f32[1,5] 1 4 3 7 9", "[]", "", 1, "channels 1 and 3 are swapped"},
    {"f32[4] 2 14 6 8", "f32[4] 1 7 3 4", "[]", "", 1, "scaled by 2"},
    {"f32[4] 2 8 4 5", "f32[4] 1 7 3 4", "[]", "", 1, "shifted by 1"},
    {"f32[1,4] 0 0 1.0986123 1.6094379", "f32[1,4] .1 .1 .3 .5", "[]", "", 1, "missing a softmax"},
    {"f32[5] 1 7 3 4 9", "f32[5] 1 7 3 5 9", "[]", "", 1, "not found|only at index 3 of axis 0"},
    {"f32[4] 2 14 6 8", "f32[4] 1 7 3 4", "[]", "--no-cause", 1, "!cause"},

    {"f32[1] 1", "f32[1] 1", "[{\"rule\": \"near\"}]", "", 2, "rules.json: output 0: \"rule\""},
    {"f32[1] 1", "f32[1] 1", "[{\"rule\": \"relative_l2\"}]", "", 2, "\"max\" must be a number"},
    {"f32[1] 1", "f32[1] 2", CLOSE("\"outliers\": 5"), "", 2, "\"outliers\" is a share"},
    {"f32[1] 1", "f32[1] 1", "[1, 2]", "", 2, "2 rules, but the model has 1 output"},
    {"f32[1] 1", "f32[1] 1", "[{", "", 2, "not valid JSON"},
};

static void verdicts_and_causes_follow_from_the_tensors(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(VERDICTS); i++) {
        const char *flags = VERDICTS[i].flags;
        char arguments[128];
        snprintf(arguments, sizeof arguments, "golden c%s%s", *flags ? " " : "", flags);
        identity_case(VERDICTS[i].actual, VERDICTS[i].stored, VERDICTS[i].rules);
        expect(VERDICTS[i].status, arguments, VERDICTS[i].phrases);
    }
}

static void json_has_the_figures(void **state) {
    (void)state;
    identity_case("f32[1,2] 4 3", "f32[1,2] 3 6", "[]");
    Json *report = ovcheck_json(1, "golden c --json");
    const Json *output = json_at(report, "cases/0/outputs/0");
    CHECK(json_at(report, "failed")->valueint == 1);
    CHECK(json_at(output, "max_absolute")->valuedouble == 3);
    CHECK(json_at(output, "max_relative")->valuedouble == 0.5);
    CHECK(fabs(json_at(output, "relative_l2")->valuedouble - sqrt(10.0 / 45)) < 1e-12);
    CHECK(fabs(json_at(output, "cosine")->valuedouble - 30 / (5 * sqrt(45))) < 1e-12);
    CHECK(json_at(output, "worst_index/1")->valueint == 1);
    cJSON_Delete(report);
}

static void a_suite_goes_on_past_a_broken_case(void **state) {
    (void)state;
    static const char *const FOLDERS[] = {"suite/a", "suite/b", "suite/deep/<c&>"};
    for (int i = 0; i < COUNT_OF(FOLDERS); i++) {
        Model *model = model_from_text("x = Parameter f32[1]; y = Relu(x); Result(y)");
        model->graph->results[0]->outputs->names = (const char *const[]){HOSTILE_NAME};
        model->graph->results[0]->outputs->name_count = 1;
        make_case(FOLDERS[i], model);
    }
    save_tensor("suite/b/input_0.npy", "f32[1] -1");
    save_tensor("suite/b/output_0.npy", "f32[1] 0");
    save_tensor("suite/deep/<c&>/input_0.npy", "f32[1] -1");
    save_tensor("suite/deep/<c&>/output_0.npy", "f32[1] -1");
    CHECK(symlink("..", "suite/deep/loop") == 0);
    expect(
        2, "golden suite --junit junit.xml",
        "[1/3] ERROR suite/a|0 input_N.npy files|[2/3] PASS|1 passed, 1 failed, 1 could not run");
    CHECK(is_well_formed_xml("junit.xml") && !file_contains("junit.xml", "<script"));
    CHECK(file_contains("junit.xml", "tests=\"3\" failures=\"1\" errors=\"1\""));
    expect(1, "golden suite/b suite/deep/<c&> --quiet", "FAIL|!PASS");
    CHECK(rename("suite/b/output_0.npy", "suite/b/output_1.npy") == 0);
    expect(2, "golden suite/b", "output_0.npy");
}

static void bad_usage_is_named(void **state) {
    (void)state;
    expect(2, "", "golden, diff or shapes");
    expect(0, "--help", "Examples");
    expect(0, "golden --help", "--record");
    expect(2, "golden", "give a case folder");
    expect(2, "golden absent", "absent");
    expect(2, "golden .", "no model.xml");
    expect(2, "golden . --steps 2", "--record");
    expect(2, "golden --record c", "--model");
}

static void reordered_ports_are_named(void **state) {
    (void)state;
    make_case("c", model_from_text("a = Parameter f32[2]; b = Parameter f32[2]; d = Subtract(a, b)"
                                   "; e = Divide(a, b); Result(d); Result(e)"));
    save_tensor("c/input_0.npy", "f32[2] 8 3");
    save_tensor("c/input_1.npy", "f32[2] 2 6");
    save_tensor("c/output_0.npy", "f32[2] 4 0.5");
    save_tensor("c/output_1.npy", "f32[2] 6 -3");
    expect(1, "golden c", "output_0.npy holds output 1|output_1.npy holds output 0");
    save_tensor("c/output_0.npy", "f32[2] -6 3");
    save_tensor("c/output_1.npy", "f32[2] 0.25 2");
    expect(1, "golden c", "inputs are in another order: 0 and 1 are swapped");
}

static void rounding_is_told_from_a_fault(void **state) {
    (void)state;
    // 1e8 + 1 is 1e8 in f32.
    make_case("c", model_from_text("x = Parameter f32[2]; y = Parameter f32[]; s = Add(x, y);"
                                   "d = Subtract(s, y); Result(d)"));
    save_tensor("c/input_0.npy", "f32[2] 1 3");
    save_tensor("c/input_1.npy", "f32[] 1e8");
    save_tensor("c/output_0.npy", "f32[2] 1 3");
    expect(1, "golden c", "cause: rounding alone");
    // 1024.25 and 1027.25 are 1024 and 1027 in f16.
    save_tensor("c/input_0.npy", "f32[2] 24.25 27.25");
    save_tensor("c/input_1.npy", "f32[] 1000");
    save_tensor("c/output_0.npy", "f32[2] 24.5 27");
    expect(1, "golden c", "probably rounding to f16");
    save_tensor("c/output_0.npy", "f32[2] 24.25 27.25");
    expect(1, "golden c --device REF --precision f16", "rounding at precision f16");
}

// The stored output comes from a model with `preparation` in front, which the case's model lacks.
static void expect_preprocessing(const char *preparation, const char *phrases) {
    static const char NETWORK[] =
        "w = Const f32[4,3,3,3] random; x = Parameter f32[1,3,6,6]; %s;"
        "c = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,0 pads_end=0,0;"
        "y = Relu(c); Result(y)";
    save_model("source", model_from_text(NETWORK, preparation));
    ovcheck(0, "golden --record c --model source.xml --range 0,255 --force");
    save_model("c/model", model_from_text(NETWORK, "p = Identity(x)"));
    expect(1, "golden c", phrases);
}

#define SWAP "i = Const i32[3] 2 1 0; a = Const i32[] 1; "

static void missing_preprocessing_is_named(void **state) {
    (void)state;
    expect_preprocessing(SWAP "p = Gather(x, i, a)", "swapped in colour order|!mean");
    expect_preprocessing("k = Const f32[] 255; p = Divide(x, k)", "255");
    expect_preprocessing(SWAP "g = Gather(x, i, a); m = Const f32[3,1,1] 123.675 116.28 103.53;"
                              "s = Const f32[3,1,1] 58.395 57.12 57.375; d = Subtract(g, m);"
                              "p = Divide(d, s)",
                         "colour order|then normalised with ImageNet's mean 123.675");
    expect_preprocessing(SWAP
                         "m = Const f32[3,1,1] 104 117 123; r = Add(x, m); g = Gather(r, i, a);"
                         "p = Subtract(g, m)",
                         "colour order (RGB and BGR channels), ahead of Caffe's normalisation");
    expect_preprocessing("m = Const f32[3,1,1] 90 110 70; p = Subtract(x, m)",
                         "mean 90,110,70 (x - mean)");
    expect_preprocessing("m = Const f32[] 33; s = Const f32[] 78; d = Subtract(x, m);"
                         "p = Divide(d, s)",
                         "mean 33 and scale 78");
    expect_preprocessing("s = Const i32[4] 1 6 6 3; r = Reshape(x, s) special_zero=false;"
                         "o = Const i32[4] 0 3 1 2; p = Transpose(r, o)",
                         "transposed between NCHW and NHWC");
}

static const char RUNNING_SUM[] =
    "x = Parameter f32[1]; z = Const f32[1] 0; s = ReadValue-6(z) variable_id=sum;"
    "y = Add(s, x); a = Assign-6(y) variable_id=sum; Result(y)";

static void steps_share_their_state(void **state) {
    (void)state;
    Error error;
    make_case("c", model_from_text(RUNNING_SUM));
    CHECK_OK(folder_create("c/step_0", &error));
    CHECK_OK(folder_create("c/step_1", &error));
    save_tensor("c/step_0/input_0.npy", "f32[1] 2");
    save_tensor("c/step_0/output_0.npy", "f32[1] 2");
    save_tensor("c/step_1/input_0.npy", "f32[1] 3");
    save_tensor("c/step_1/output_0.npy", "f32[1] 5");
    expect(0, "golden c", "step 1, output 0");
    save_tensor("c/step_1/output_0.npy", "f32[1] 3");
    expect(1, "golden c", "fresh state");
    expect(2, "golden --record c", "--force");
    CHECK(rename("c/step_1", "c/step_2") == 0);
    expect(2, "golden c", "step_1 is missing");
}

static double first_value(const char *path) {
    Arena arena = {0};
    Tensor tensor;
    Error error;
    CHECK_OK(npy_read(path, &arena, &tensor, &error));
    const double value = tensor_get_float(&tensor, 0);
    arena_free(&arena);
    return value;
}

static void recording_destroys_nothing_unasked(void **state) {
    (void)state;
    save_model("sum", model_from_text(RUNNING_SUM));
    save_tensor("two.npy", "f32[1] 2");
    save_tensor("three.npy", "f32[1] 3");
    ovcheck(0, "golden --record c --model sum.xml --steps 2 --input two.npy --input three.npy");
    CHECK(first_value("c/step_1/output_0.npy") == 5);
    expect(0, "golden c", "PASS");
    save_text("c/notes.txt", "mine");
    expect(2, "golden --record c --model sum.xml", "--force");
    expect(2, "golden --record c --model sum.xml --force --input absent.npy", "absent.npy");
    CHECK(first_value("c/step_1/output_0.npy") == 5);

    ovcheck(0, "golden --record c sum.xml --force --input three.npy --atol 0.5");
    CHECK(first_value("c/output_0.npy") == 3 && !file_exists("c/step_0"));
    CHECK(file_contains("c/notes.txt", "mine") && file_contains("c/rules.json", "0.5"));

    save_tensor("c/input_0.npy", "f32[1] 7");
    CHECK(remove("c/output_0.npy") == 0);
    expect(0, "golden --record c", "its own inputs");
    CHECK(first_value("c/output_0.npy") == 7 && file_contains("c/rules.json", "0.5"));
}

static void random_inputs_are_seeded_and_valid(void **state) {
    (void)state;
    save_model("m", model_from_text("ids = Parameter i64[1,?]; mask = Parameter i64[1,8];"
                                    "t = Const f32[50] iota; a = Const i32[] 0;"
                                    "y = Gather(t, ids, a); Result(y); Result(mask)"));
    ovcheck(0, "golden --record c m.xml --shape ids[1,1000] --seed 4");
    ovcheck(0, "golden --record d m.xml --shape ids[1,1000] --seed 4");
    Arena arena = {0};
    Tensor ids, again, mask, padded;
    Error error;
    CHECK_OK(npy_read("c/input_0.npy", &arena, &ids, &error));
    CHECK_OK(npy_read("d/input_0.npy", &arena, &again, &error));
    CHECK_OK(npy_read("c/input_1.npy", &arena, &mask, &error));
    CHECK_OK(tensor_from_text("i64[1,8] 1 1 1 1 1 1 0 0", &arena, &padded, &error));
    CHECK_OK(tensors_match(&ids, &again, 0, &error));
    CHECK_OK(tensors_match(&mask, &padded, 0, &error));
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (int i = 0; i < 1000; i++) {
        lowest = min_i64(lowest, tensor_get_int(&ids, i));
        highest = max_i64(highest, tensor_get_int(&ids, i));
    }
    CHECK(lowest == 0 && highest == 49);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(verdicts_and_causes_follow_from_the_tensors),
        SCRATCH_TEST(json_has_the_figures),
        SCRATCH_TEST(a_suite_goes_on_past_a_broken_case),
        SCRATCH_TEST(bad_usage_is_named),
        SCRATCH_TEST(reordered_ports_are_named),
        SCRATCH_TEST(rounding_is_told_from_a_fault),
        SCRATCH_TEST(missing_preprocessing_is_named),
        SCRATCH_TEST(steps_share_their_state),
        SCRATCH_TEST(recording_destroys_nothing_unasked),
        SCRATCH_TEST(random_inputs_are_seeded_and_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
