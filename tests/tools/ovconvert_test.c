#include "ir_reader/reader.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/old_layers.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"
#include "tools/common/files.h"

#include <string.h>
#include <sys/stat.h>

static void save_sample(void) {
    save_model("in", model_from_text("x = Parameter f32[2]; weights = Const f32[2] 0.1 1e-9;"
                                     "huge = Const f32[2] 0 1e6; plain = Const f32[] 0;"
                                     "a = Multiply(x, weights); b = Add(a, huge);"
                                     "y = Add(b, plain); Result(y)"));
}

static void check_result(const char *path, const char *ops, const char *expected) {
    Model *model;
    Error error;
    CHECK_OK(ir_read_file(path, NULL, &model, &error));
    assert_string_equal(graph_op_names(model->graph), ops);
    check_first_output(model, "f32[2] 1", expected);
    model_release(model);
}

static void it_compresses_reports_and_widens(void **state) {
    (void)state;
    save_sample();
    const Outcome *outcome =
        CHECK_PRINTS("ovconvert in.xml half.xml --data-type FP16", "Compressed 2 of 3 constants");
    CHECK_CONTAINS(outcome->out, "weights            2         0         1  f16\n");
    CHECK_CONTAINS(outcome->out,
                   "huge               2         1         0  f32: it would overflow");
    assert_null(strstr(outcome->out, "plain"));
    check_result("half.xml", "Convert Multiply Add Convert Add", "f32[2] 0.0999755859375 1e6");
    CHECK_PRINTS("ovconvert in.xml half.xml --data-type f16 --all", "plain");
    CHECK_PRINTS("ovconvert in.xml half.xml --data-type FP16 --json", "\"overflow\":\t1");

    CHECK_PRINTS("ovconvert half.xml half.xml --data-type FP32 --force", "Wrote half.xml");
    check_result("half.xml", "Multiply Add Add", "f32[2] 0.0999755859375 1e6");
    CHECK_PRINTS("ovconvert in.xml same.xml", "Wrote same.xml");
    check_result("same.xml", "Multiply Add Add", "f32[2] 0.1 1e6");
}

static void a_refusal_leaves_the_files_alone(void **state) {
    (void)state;
    save_sample();
    CHECK_REFUSES("ovconvert in.xml", "give the model to read and the .xml to write");
    CHECK_REFUSES("ovconvert in.xml out.bin", "must end in .xml");
    CHECK_REFUSES("ovconvert in.xml out.xml --data-type INT8", "must be FP16 or FP32");
    CHECK_REFUSES("ovconvert missing.xml in.xml", "cannot open missing.xml");
    CHECK_REFUSES("ovconvert in.xml nowhere/out.xml", "cannot write nowhere/out.xml");
    CHECK_REFUSES("ovconvert in.xml ./in.xml --data-type FP16", "or add --force");
    CHECK_REFUSES("ovconvert in.xml in.XML --data-type FP16 --force", "in.bin is an input");
    CHECK(mkdir("out.bin", 0777) == 0);
    CHECK_REFUSES("ovconvert in.xml out.xml", "cannot write out.bin");
    assert_false(file_exists("out.xml"));
    check_result("in.xml", "Multiply Add Add", "f32[2] 0.1 1e6");
}

static void it_upgrades_an_old_file(void **state) {
    (void)state;
    Arena arena = {0};
    const OldFile file = old_layer_file(
        &(OldLayer){"ScaleShift", "", "f16[2] 0", "f16[2] 2 3; f16[2] 10 20", "f16[2] 0"}, &arena);
    save_text("old.xml", file.xml);
    save_bytes("old.bin", file.weights, file.weights_size);
    arena_free(&arena);
    CHECK_PRINTS("ovconvert old.xml new.xml --json", "\"source_ir_version\":\t7");
    check_result("new.xml", "Convert Multiply Convert Add", "f32[2] 12 23");
    CHECK_PRINTS("ovconvert old.xml wide.xml --data-type FP32", "Wrote wide.xml");
    check_result("wide.xml", "Multiply Add", "f32[2] 12 23");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(it_upgrades_an_old_file),
        SCRATCH_TEST(it_compresses_reports_and_widens),
        SCRATCH_TEST(a_refusal_leaves_the_files_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
