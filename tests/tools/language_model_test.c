// ovbench's tokens, and the example that decodes them.
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include "tools/common/json.h"

#include <math.h>
#include <string.h>

// Its logits favour the number of tokens so far. It fails unless the mask covers all of them.
static void save_counter(const char *name, const char *more_inputs) {
    save_model(
        name,
        model_from_text(
            "input_ids = Parameter i64[?,?]; attention_mask = Parameter i64[?,?];"
            "beam_idx = Parameter i32[?]; %s zero = Const i64[] 0; one = Const i64[] 1;"
            "empty = Const i64[1,0]; last = Const i64[1] 2;"
            "past = ReadValue-6(empty) variable_id=text variable_type=i64 variable_shape=?,?;"
            "picked = Gather-8(past, beam_idx, zero); text = Concat-1(picked, input_ids) axis=1;"
            "Assign-6(text) variable_id=text; both = Concat-1(text, attention_mask) axis=0;"
            "size = ShapeOf-3(both); length = Gather-8(size, one, zero);"
            "fresh = ShapeOf-3(input_ids); lengths = Broadcast-3(length, fresh);"
            "depth = Const i64[] 300; on = Const f32[] 1; off = Const f32[] 0;"
            "logits = OneHot-1(lengths, depth, on, off) axis=-1; Result(logits)",
            more_inputs));
}

static double number(const Json *root, const char *phase, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(cJSON_GetObjectItem(root, phase), key));
}

static void ovbench_times_the_prompt_and_the_tokens(void **state) {
    (void)state;
    save_counter("m", "");
    CHECK_CONTAINS(CHECK_PRINTS("ovbench m.xml -niter 1 -pc", "Prompt: ")->out, "128 runs)");
    CHECK(!strstr(CHECK_PRINTS("ovbench m.xml -niter 1 -tokens 0 -pc", "Prompt: ")->out, "Decode"));
    Json *root = cJSON_Parse(run_program("ovbench m.xml -prompt 5 -tokens 3 -niter 2 --json")->out);
    CHECK(number(root, "prompt", "count") == 2 && number(root, "decode", "count") == 6);
    CHECK(fabs(number(root, "prompt", "tokens_per_second") * number(root, "prompt", "median_ms") -
               5000) < 1);
    CHECK(fabs(number(root, "decode", "tokens_per_second") * number(root, "decode", "median_ms") -
               1000) < 1);
    cJSON_Delete(root);
}

static void ovbench_refuses_what_it_cannot_feed(void **state) {
    (void)state;
    save_counter("m", "");
    save_counter("seeing", "image = Parameter f32[3];");
    save_model("plain", model_from_text("x = Parameter f32[4]; y = Relu-1(x); Result(y)"));
    CHECK_REFUSES("ovbench seeing.xml", "image");
    CHECK_REFUSES("ovbench plain.xml -tokens 4", "input_ids and beam_idx");
    CHECK_REFUSES("ovbench m.xml -nstreams 2", "one stream");
}

static void the_example_continues_its_tokens(void **state) {
    (void)state;
    save_counter("m", "");
    CHECK_PRINTS("continue_tokens m.xml 4 9 9 9", "3 4 5 6\n");
    CHECK_REFUSES("continue_tokens m.xml 4", "Usage");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(ovbench_times_the_prompt_and_the_tokens),
        SCRATCH_TEST(ovbench_refuses_what_it_cannot_feed),
        SCRATCH_TEST(the_example_continues_its_tokens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
