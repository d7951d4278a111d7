#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/shape_models.h"
#include "tests/support/testing.h"

#include <string.h>

#define CHECK_FAILS(command, words) check_program(command, 1, words, __FILE__, __LINE__)

static const char *const FORMULAS[] = {NUDGED_SCALE, NUDGED_PRODUCT};

static void an_f16_file_fails_where_f16_does(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(FORMULAS); i++) {
        save_model("m", resize_model("?", "f16", "2", FORMULAS[i]));
        const Outcome *outcome = CHECK_FAILS("ovcheck shapes m.xml", "WRONG: \"resize\"");
        CHECK_CONTAINS(outcome->out, "first fails at       x[2049]\n"
                                     "  in f32               [4098]\n"
                                     "  in the file's types  [4096]\n"
                                     "  precision lost in    \"width\"");
        CHECK_CONTAINS(outcome->out, "2049 becomes 2048");
        CHECK_FAILS("ovcheck shapes m.xml --shape x[70000]", "70000 becomes inf");
        CHECK_FAILS("ovcheck shapes m.xml --json", "\"wrong\":\t[4096]");
        CHECK_PRINTS("ovcheck shapes m.xml --shape 2048", "and so would f16");
        CHECK_PRINTS("ovcheck shapes m.xml --max-size 2048", "up to 2048");

        CHECK_PRINTS("ovconvert m.xml wide.xml --data-type FP32", "Wrote");
        CHECK_PRINTS("ovcheck shapes wide.xml", "must stay f32");
    }
}

static void the_op_that_tips_the_shape_is_blamed(void **state) {
    (void)state;
    // 683 and 3 are exact, and the rounding of epsilon is harmless.
    save_model("m", resize_model("683", "f16", "3", NUDGED_PRODUCT));
    const Outcome *outcome = CHECK_FAILS("ovcheck shapes m.xml", "lost in    \"product\"");
    CHECK_CONTAINS(outcome->out, "2049 becomes 2048");
}

static void a_right_file_names_what_must_stay_f32(void **state) {
    (void)state;
    // With 1.33333 itself, only the first formula reaches 40 in f32.
    static const char *const SCALES[] = {"1.33333", "1.3333333"};
    for (int i = 0; i < COUNT_OF(FORMULAS); i++) {
        save_model("m", resize_model("30", "f32", SCALES[i], FORMULAS[i]));
        CHECK_PRINTS("ovconvert m.xml half.xml --data-type FP16", "a shape depends on it");
        const Outcome *outcome = CHECK_PRINTS("ovcheck shapes half.xml", "must stay f32");
        CHECK_CONTAINS(outcome->out, "in f32               [40]\n  with f16 constants   [39]");
        CHECK_CONTAINS(outcome->out, "\n  \"scale\" (Const");
        CHECK_CONTAINS(outcome->out, "\n  \"epsilon\" (Const");
    }
}

static void a_compressed_scale_is_found(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[?]; half = Const f16[1] 1.33333;"
                                    "scale = Convert(half) destination_type=f32;"
                                    "y = Interpolate-11(x, scale) mode=nearest "
                                    "shape_calculation_mode=scales; Result(y)"));
    CHECK_FAILS("ovcheck shapes m.xml --shape 30", "lost in    \"half\"");
}

static void the_search_keeps_to_the_files_bounds(void **state) {
    (void)state;
    Model *model = resize_model("?", "f16", "2", NUDGED_SCALE);
    model->graph->first->spelling = (Spelling){"Parameter", 1, &(Attribute){"shape", "8..999"}, 1};
    save_model("m", model);
    CHECK_PRINTS("ovcheck shapes m.xml", "up to 999");
}

static void it_says_what_it_cannot_check(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[4]; y = Relu(x); Result(y)"));
    CHECK_PRINTS("ovcheck shapes m.xml", "No shape is computed with floats");
    save_model("m", model_from_text("n = Parameter f16[]; one = Const f16[] 1;"
                                    "y = Range-1(one, n, one); Result(y)"));
    CHECK_PRINTS("ovcheck shapes m.xml", "Not checked: \"y\"");
    save_model("m", resize_model("...", "f16", "2", NUDGED_SCALE));
    CHECK_REFUSES("ovcheck shapes m.xml", "may have any rank");
    CHECK_REFUSES("ovcheck shapes m.xml --shape z[1]", "no input \"z\"");
    CHECK_REFUSES("ovcheck shapes", "give one model");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_f16_file_fails_where_f16_does),
        SCRATCH_TEST(the_op_that_tips_the_shape_is_blamed),
        SCRATCH_TEST(a_right_file_names_what_must_stay_f32),
        SCRATCH_TEST(a_compressed_scale_is_found),
        SCRATCH_TEST(the_search_keeps_to_the_files_bounds),
        SCRATCH_TEST(it_says_what_it_cannot_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
