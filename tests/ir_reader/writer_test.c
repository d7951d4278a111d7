// What only a built graph can ask of the writer. reader_test.c writes each of its files again.
#include "ir_reader/writer.h"
#include "ops/builder.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

static long offset_of(const Model *model, const char *name) {
    return strtol(spelling_find(&graph_node_named(model->graph, name)->spelling, "offset"), NULL,
                  10);
}

static void equal_constants_are_shared_and_all_aligned(void **state) {
    (void)state;
    Model *model = model_from_text("a = Const u8[3] 1; b = Const f32[4,4] iota; c = Const i64[] 5;"
                                   "d = Const f32[16] iota; e = Const i32[16] iota;"
                                   "Result(a); Result(b); Result(c); Result(d); Result(e)");
    Model *copy = model_rewritten(model, NULL);
    assert_int_equal(offset_of(copy, "a"), 0);
    assert_int_equal(offset_of(copy, "b"), 64);
    assert_int_equal(offset_of(copy, "c"), 128);
    assert_int_equal(offset_of(copy, "d"), 64);
    assert_int_equal(offset_of(copy, "e"), 192);
    model_release(copy);
    model_release(model);
}

static void a_built_graph_runs_the_same(void **state) {
    (void)state;
    Model *model = model_from_text("x = Parameter f32[5000]; k = Const f16[5000] 1.5");
    Value *operands[] = {model->graph->first->outputs, model->graph->last->outputs};
    Node *node;
    Error error;
    operands[1]->type = OVR_F32; // as after folding a Convert
    CHECK_OK(graph_add_op(model->graph, NULL, "Add", operands, 2, &node, &error));
    CHECK_OK(graph_add_result(model->graph, node->outputs, &node, &error));
    Model *copy = model_rewritten(model, NULL);
    check_first_output(copy, "f32[5000] 2", "f32[5000] 3.5");
    model_release(copy);
    model_release(model);
}

static void text_stays_text(void **state) {
    (void)state;
    static const char ODD[] = "<a b=\"c\">&amp;'\t\r\n\xE2\x82\xAC";
    static const char *const NAMES[] = {"a\\", "b,c"};
    static const Attribute INFO[] = {{"a/b", ODD}, {"a/c d/info", ""}, {ODD, "e"}};
    Model *model = model_from_text("x = Parameter f32[]; Result(x)");
    model->name = model->graph->first->name = ODD;
    model->graph->first->outputs[0].names = NAMES;
    model->graph->first->outputs[0].name_count = COUNT_OF(NAMES);
    model->info = INFO;
    model->info_count = COUNT_OF(INFO);
    Model *copy = model_rewritten(model, NULL);
    assert_string_equal(copy->name, ODD);
    assert_string_equal(copy->graph->first->name, ODD);
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        assert_int_equal(ovr_model_find_input(copy, NAMES[i]), 0);
    for (int i = 0; i < COUNT_OF(INFO); i++)
        assert_string_equal(ovr_model_info(copy, INFO[i].name), INFO[i].value);
    model_release(copy);
    model_release(model);
}

static void what_cannot_be_written_is_refused(void **state) {
    (void)state;
    char small[8];
    FILE *sink = tmpfile();
    FILE *full = fmemopen(small, sizeof small, "w");
    Model *model = model_from_text("x = Const f32[64] 1; y = Relu(x); Result(y)");
    Error error;
    CHECK_ERROR(ir_write(model, sink, full, &error), "cannot write the weights");
    model->name = "\x01";
    CHECK_ERROR(ir_write(model, sink, sink, &error), "control character");
    graph_node_named(model->graph, "y")->in_epilogue = true;
    CHECK_ERROR(ir_write(model, sink, sink, &error), "layer \"y\" (Relu): IR has no such");
    model_release(model);
    fclose(sink);
    fclose(full);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_constants_are_shared_and_all_aligned),
        cmocka_unit_test(a_built_graph_runs_the_same),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(what_cannot_be_written_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
