// What ovrun says and does with --device GNA.
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"
#include "tools/common/json.h"

#include <stdio.h>
#include <string.h>

static const char *text_at(const Json *object, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
}

static void info_shows_the_split(void **state) {
    (void)state;
    save_model("m", model_from_text(
                        "x = Parameter f32[1,8]; t = Tanh(x); y = Softmax(t) axis=1; Result(y)"));
    CHECK_PRINTS("ovrun m.xml --info --device GNA",
                 "Devices:\n  GNA  Tanh             t\n  CPU  Softmax          y\n");
    Json *info = cJSON_Parse(run_program("ovrun m.xml --info --json --device GNA")->out);
    const Json *split = cJSON_GetObjectItem(info, "devices");
    assert_int_equal(cJSON_GetArraySize(split), 2);
    assert_string_equal(text_at(cJSON_GetArrayItem(split, 0), "device"), "GNA");
    assert_string_equal(text_at(cJSON_GetArrayItem(split, 1), "device"), "CPU");
    assert_string_equal(text_at(cJSON_GetArrayItem(split, 1), "layer"), "y");
    cJSON_Delete(info);
    CHECK_REFUSES("ovrun m.xml --random --device GNA --config GNA_STRICT=YES", "GNA cannot run it");
}

static void the_precision_in_use_is_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"--device GNA", "GNA (GNA_SW_EXACT), i16, "},
        {"--device GNA --config GNA_PRECISION=I8", "i16 with i8 weights, "},
        {"--device GNA --config GNA_DEVICE_MODE=GNA_SW_FP32", "GNA (GNA_SW_FP32), f32, "},
        {"--precision fast --config CPU_MAX_ISA=portable", "CPU (portable), f32, "}};
    save_model("m", model_from_text("x = Parameter f32[1,8]; y = Tanh(x); Result(y)"));
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        const Outcome *outcome = run_program("ovrun m.xml --random %s", CASES[i][0]);
        CHECK_CONTAINS(outcome->err, CASES[i][1]);
    }
}

static void an_input_clips_only_under_a_given_scale(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,8]; y = Relu(x); Result(y)"));
    const Outcome *outcome = run_program("ovrun m.xml --random --device GNA");
    assert_int_equal(outcome->exit_status, 0);
    assert_null(strstr(outcome->err, "saturated"));
    outcome = run_program("ovrun m.xml --random --device GNA --config GNA_SCALE_FACTOR=1e12");
    CHECK_CONTAINS(outcome->err, "warning: 8 values saturated in layer \"x\"\n");
}

// The model adds up its frames, so the second utterance shows whether the state was reset.
static void utterances_are_streamed(void **state) {
    (void)state;
    save_model("m",
               model_from_text(
                   "x = Parameter f32[?,1]; h = ReadValue-6() variable_id=h variable_type=f32 "
                   "variable_shape=1,1; y = Add(x, h); a = Assign-6(y) variable_id=h; Result(y)"));
    save_text("in.ark", "u [\n 10\n 20\n 40 ]\nv [ 50 ]\n");
    save_text("sums.ark", "u [\n 10\n 30\n 70 ]\nv [ 50 ]\n");
    const char *command =
        "ovrun m.xml --input in.ark --reference sums.ark --device GNA --config GNA_STRICT=YES";
    const Outcome *outcome = run_program("%s --json", command);
    Json *report = cJSON_Parse(outcome->out);
    assert_true(cJSON_GetNumberValue(cJSON_GetObjectItem(report, "max_error")) < 0.05);
    cJSON_Delete(report);
    assert_null(strstr(outcome->err, "saturated"));
    outcome = run_program("%s --config GNA_SCALE_FACTOR=1000", command);
    CHECK_CONTAINS(outcome->err, "warning: 2 values saturated in layer \"x\"\n");
}

static void a_late_loud_frame_does_not_clip(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,1]; y = Relu(x); Result(y)"));
    FILE *ark = fopen("in.ark", "w");
    assert_non_null(ark);
    fputs("u [", ark);
    for (int frame = 0; frame < 3000; frame++)
        fputs("\n 1", ark);
    fputs("\n 100 ]\n", ark);
    fclose(ark);
    const Outcome *outcome =
        CHECK_PRINTS("ovrun m.xml --input in.ark --device GNA", "frames: 3001");
    assert_null(strstr(outcome->err, "saturated"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(info_shows_the_split),
        SCRATCH_TEST(the_precision_in_use_is_named),
        SCRATCH_TEST(an_input_clips_only_under_a_given_scale),
        SCRATCH_TEST(utterances_are_streamed),
        SCRATCH_TEST(a_late_loud_frame_does_not_clip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
