#include "ops/builder.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/shape_models.h"
#include "tests/support/testing.h"
#include "transforms/compress.h"

#include <string.h>

static const ConstantReport *entry_for(const CompressionReport *report, const char *name) {
    for (int i = 0; i < report->count; i++)
        if (strcmp(report->constants[i].name, name) == 0)
            return &report->constants[i];
    FAIL("%s is not in the report", name);
}

static void values_decide_what_is_compressed(void **state) {
    (void)state;
    static const struct {
        const char *values;
        CompressionVerdict verdict;
        int overflowing, vanishing;
    } CASES[] = {
        {"0.1 65519 -inf nan", COMPRESSED, 0, 0},
        {"0 0 0 0", COMPRESSED, 0, 0},
        {"1 1e-9 0 3e-8", COMPRESSED, 0, 1},
        {"1 65520 -3e38 1e-9", KEPT_FROM_OVERFLOW, 2, 1},
        {"1 1e-9 1e-9 1e-9", KEPT_FROM_UNDERFLOW, 0, 3},
        {"1e-5 0 0 0", KEPT_FROM_UNDERFLOW, 0, 0},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Model *model = model_from_text("k = Const f32[4] %s; Result(k)", CASES[i].values);
        CompressionReport report;
        Error error;
        CHECK_OK(compress_to_f16(model->graph, &report, &error));
        assert_int_equal(entry_for(&report, "k")->verdict, CASES[i].verdict);
        assert_int_equal(entry_for(&report, "k")->overflowing, CASES[i].overflowing);
        assert_int_equal(entry_for(&report, "k")->vanishing, CASES[i].vanishing);
        assert_string_equal(graph_op_names(model->graph),
                            CASES[i].verdict == COMPRESSED ? "Convert" : "");
        model_release(model);
    }
}

static void uses_decide_too(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[?]; weight = Const f32[] 0.1; y = Multiply(x, weight);"
        "shape = ShapeOf(y); length = Convert(shape) destination_type=f32; step = Const f32[] 0.1;"
        "start = Const f32[] 0; stop = Squeeze(length); steps = Range-1(start, stop, step);"
        "precise = Const f32[] 0.1; z = Add(steps, precise);"
        "low = Const f32[] 0.1; high = Const f32[] 0.3; q = FakeQuantize(z, low, high, low, high) "
        "levels=256; codes = Const i8[] 3; wide = Convert(codes) destination_type=f32;"
        "unit = Const f32[] 0.1; w = Multiply(wide, unit);"
        "index = Const f32[] 2049; i = Convert(index) destination_type=i32;"
        "Result(q); Result(w); Result(i)");
    graph_node_named(model->graph, "precise")->hints = HINT_PRECISE;
    CompressionReport report;
    Error error;
    CHECK_OK(compress_to_f16(model->graph, &report, &error));
    assert_int_equal(entry_for(&report, "weight")->verdict, COMPRESSED);
    assert_int_equal(entry_for(&report, "step")->verdict, KEPT_FOR_SHAPES);
    assert_int_equal(entry_for(&report, "precise")->verdict, KEPT_AS_PRECISE);
    assert_int_equal(entry_for(&report, "low")->verdict, KEPT_FOR_QUANTIZATION);
    assert_int_equal(entry_for(&report, "unit")->verdict, KEPT_FOR_QUANTIZATION);
    assert_int_equal(entry_for(&report, "index")->verdict, KEPT_FOR_INTEGERS);
    model_release(model);
}

static void shape_paths_lead_through_loops(void **state) {
    (void)state;
    Model *model =
        model_from_text("x = Parameter f32[?]; first = Const f32[] 1.1; n = Const i64[] 2;"
                        "go = Const boolean[] 1");
    Model *inner = model_from_text(
        "x = Parameter f32[?]; size = Parameter f32[]; factor = Const f32[] 1.1;"
        "next = Multiply(size, factor); one = Const f32[] 1; range = Range-1(one, size, one);"
        "weight = Const f32[] 1.1; y = Multiply(x, weight); Result(next); Result(range); "
        "Result(y)");
    const PortMap inputs[] = {{2, 0}, {3, 1}}, outputs[] = {{0, 1}, {1, 2}};
    Body body = {inner->graph, inputs, outputs, &(BackEdge){0, 1}, 2, 2, 1, -1, -1};
    Value *operands[4];
    for (int i = 0; i < 4; i++)
        operands[i] =
            graph_node_named(model->graph, (const char *[]){"n", "go", "x", "first"}[i])->outputs;
    const NodeSpec spec = {.spelling = {"Loop", 5}, operands, 4, 2, &body, 1};
    Node *loop;
    CompressionReport report;
    Error error;
    CHECK_OK(graph_add_node(model->graph, &spec, &loop, &error));
    CHECK_OK(compress_to_f16(model->graph, &report, &error));
    assert_int_equal(entry_for(&report, "first")->verdict, KEPT_FOR_SHAPES);
    assert_int_equal(entry_for(&report, "factor")->verdict, KEPT_FOR_SHAPES);
    assert_int_equal(entry_for(&report, "weight")->verdict, COMPRESSED);
    model_release(model);
    model_release(inner);
}

static void widening_undoes_the_form_of_compression(void **state) {
    (void)state;
    Model *model = model_from_text("x = Parameter f32[1]; k = Const f32[1] 0.1; y = Add(x, k);"
                                   "Result(y)");
    CompressionReport report;
    Error error;
    CHECK_OK(compress_to_f16(model->graph, &report, &error));
    Model *half = model_rewritten(model, NULL);
    CHECK(graph_node_named(half->graph, "k")->hints == HINT_DECOMPRESSION);
    CHECK(graph_node_named(half->graph, "k_compressed")->outputs[0].type == OVR_F16);
    CHECK_OK(widen_to_f32(half->graph, &error));
    Model *wide = model_rewritten(half, NULL);
    assert_string_equal(graph_op_names(wide->graph), "Add");
    check_first_output(wide, "f32[1] 0", "f32[1] 0.0999755859375");
    model_release(wide);
    model_release(half);
    model_release(model);
}

static void widening_keeps_ports_and_deliberate_rounding(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f16[1]; k = Const f16[1] 1; sum = Add(x, k);"
        "wide = Convert(sum) destination_type=f32; rounded = Convert(wide) destination_type=f16;"
        "y = Subtract(rounded, x); Result(y)");
    Error error;
    CHECK_OK(widen_to_f32(model->graph, &error));
    Model *wide = model_rewritten(model, NULL);
    CHECK(graph_node_named(wide->graph, "sum")->outputs[0].type == OVR_F32);
    CHECK(graph_node_named(wide->graph, "y")->outputs[0].type == OVR_F32);
    check_first_output(wide, "f16[1] 2048", "f16[1] 0");
    model_release(wide);
    model_release(model);
}

static void widening_reaches_a_branch_that_is_never_taken(void **state) {
    (void)state;
    // clang-format off
#define BRANCH(tag)                                                                                \
    "<" tag "_port_map><output external_port_id='0' internal_layer_id='3'/></" tag "_port_map>"    \
    "<" tag "_body><layers>" CONSTANT(0, "f16", "", 0, 2)                                          \
    LAYER(1, "round", "Convert", "opset1", "<data destination_type='f16'/>" ONE_INPUT ONE_OUTPUT)  \
    LAYER(2, "add", "Add", "opset1", TWO_INPUTS ONE_OUTPUT) RESULT(3) "</layers><edges>"           \
    EDGE(0, 1, 0) EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE(2, 3, 0) "</edges></" tag "_body>"
    Model *model = model_from_xml(NET(11, CONSTANT(0, "boolean", "", 1, 1)
        LAYER(1, "if", "If", "opset8", ONE_INPUT ONE_OUTPUT BRANCH("then") BRANCH("else")) RESULT(2),
        EDGE(0, 1, 0) EDGE(1, 2, 0), ""), "\0\x3C", 2);
    // clang-format on
    Error error;
    CHECK_OK(widen_to_f32(model->graph, &error));
    const Node *add =
        graph_node_named(graph_node_named(model->graph, "if")->bodies[1].graph, "add");
    CHECK(add->inputs[0]->type == OVR_F32 && add->inputs[1]->type == OVR_F32);
    model_release(model);
}

static void widening_mends_an_f16_shape_path(void **state) {
    (void)state;
    Model *built = resize_model("?", "f16", "1.33333", NUDGED_SCALE);
    Model *model = model_rewritten(built, NULL);
    const char *xml;
    Error error;
    CHECK_OK(widen_to_f32(model->graph, &error));
    Model *wide = model_rewritten(model, &xml);
    assert_null(strstr(xml, "16\""));
    check_first_output(wide, "f32[30] 1", "f32[40] 1");
    model_release(wide);
    model_release(model);
    model_release(built);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_decide_what_is_compressed),
        cmocka_unit_test(uses_decide_too),
        cmocka_unit_test(shape_paths_lead_through_loops),
        cmocka_unit_test(widening_undoes_the_form_of_compression),
        cmocka_unit_test(widening_keeps_ports_and_deliberate_rounding),
        cmocka_unit_test(widening_reaches_a_branch_that_is_never_taken),
        cmocka_unit_test(widening_mends_an_f16_shape_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
