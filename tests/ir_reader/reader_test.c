// What the reader makes of well-formed files.
#include "ops/builder.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
static const char SHUFFLED[] = NET(11,
    RESULT(40)
    LAYER(7, "minus", "subtract", "opset8",
          "<input><port id='5'/><port id='2'/></input>"
          "<output><port id='0' precision='I8' names='z,a\\,b, c,z'><dim>99</dim></port></output>")
    LAYER(3, "dead", "NoSuchOp", "custom", ONE_INPUT ONE_OUTPUT)
    LAYER(20, "x &amp; &#233;", "Parameter", "opset1",
          "<data element_type='F32' shape='[1..4, 2]'/><output><port id='9' names='x'><rt_info>"
          "<attribute name='layout' version='0' layout='[N,C]'/></rt_info></port></output>")
    PARAMETER(1, "unused", "i32", "...")
    CONSTANT(2, "f32", "", 1, 4)
    "<layer id='4' name='r' type='Result' version='opset1' output_names='own'>" ONE_INPUT "</layer>",
    EDGE_FROM(7, 0, 40, 0) EDGE(20, 7, 2) EDGE(2, 7, 5) EDGE(20, 4, 0),
    "<rt_info><model_info><labels value='a b'/><info name='1 x' value='y'/></model_info></rt_info>"
    "<unknown><layer/></unknown>");

static const char V10[] = NET(10,
    PARAMETER(0, "data", "f16", "3")
    LAYER(1, "k", "Const", "opset1",
          "<data offset='0' size='8'/><output><port id='1' precision='I64'/></output>")
    LAYER(2, "top", "TopK", "opset3",
          "<data axis='0' mode='max' sort='value' index_element_type='i64'/>" TWO_INPUTS
          "<output><port id='2' names='values'/><port id='3'/></output>")
    RESULT(3) RESULT(4),
    EDGE(0, 2, 0) EDGE_FROM(1, 1, 2, 1) EDGE_FROM(2, 2, 3, 0) EDGE_FROM(2, 3, 4, 0), "");

#define WITH_MEANS(first, second) NET(10,                                                          \
    PARAMETER(0, "image", "f32", "1,2,1,2") RESULT(1), EDGE(0, 1, 0),                              \
    "<pre-process reference-layer-name='image'><channel id='1'><mean " second "/></channel>"       \
    "<channel id='0'><mean " first "/><scale value='2'/></channel></pre-process>")

static const char PACKED[] = NET(11,
    CONSTANT(0, "i4", "3", 0, 2) CONSTANT(1, "u1", "3", 0, 1) CONSTANT(2, "string", "2", 2, 19)
    CONSTANT(3, "f32", "0,2", 900, 4) RESULT(4) RESULT(5) RESULT(6) RESULT(7),
    EDGE(0, 4, 0) EDGE(1, 5, 0) EDGE(2, 6, 0) EDGE(3, 7, 0), "");

static const char STATEFUL[] = NET(11,
    LAYER(0, "store", "Assign", "opset6", "<data variable_id='v'/>" ONE_INPUT ONE_OUTPUT)
    LAYER(1, "load", "ReadValue", "opset6", "<data variable_id='v'/>" ONE_INPUT ONE_OUTPUT)
    PARAMETER(2, "x", "f32", "1") RESULT(3),
    EDGE(2, 0, 0) EDGE(2, 1, 0) EDGE(2, 3, 0), "");

// Sums from the right, and gives each partial sum in its item's place.
static const char ITERATOR[] = NET(11,
    PARAMETER(0, "x", "f32", "3") CONSTANT(1, "f32", "1", 0, 4)
    LAYER(2, "scan", "TensorIterator", "opset1", TWO_INPUTS
          "<output><port id='2'/><port id='3'/></output><port_map>"
          "<output external_port_id='3' internal_layer_id='8'/>"
          "<output external_port_id='2' internal_layer_id='8' axis='0' start='-1' end='0' stride='-1'/>"
          "<input external_port_id='1' internal_layer_id='6'/>"
          "<input external_port_id='0' internal_layer_id='5' axis='0' start='-1' end='0' stride='-1'/>"
          "</port_map><back_edges><edge from-layer='8' to-layer='6'/></back_edges><body><layers>"
          PARAMETER(6, "sum", "dynamic", "...") PARAMETER(5, "item", "f32", "1")
          LAYER(0, "add", "Add", "opset1", TWO_INPUTS ONE_OUTPUT) RESULT(8)
          "</layers><edges>" EDGE(5, 0, 0) EDGE(6, 0, 1) EDGE(0, 8, 0) "</edges></body>")
    RESULT(3),
    EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE_FROM(2, 2, 3, 0), "");

static const char EARLY_MVN[] = NET(10,
    PARAMETER(0, "x", "f32", "1,1,2")
    LAYER(1, "mvn", "MVN", "opset1",
          "<data across_channels='1' normalize_variance='FALSE' eps='1e-9'/>" ONE_INPUT ONE_OUTPUT)
    RESULT(2), EDGE(0, 1, 0) EDGE(1, 2, 0), "");
// clang-format on

static void check_port(ovr_port port, const char *expected) {
    char text[256];
    int length =
        sprintf(text, "%s%s%s", type_name(port.type), shape_text(&port.shape).text, port.layout);
    for (int i = 0; i < port.name_count; i++)
        length += sprintf(text + length, "|%s", port.names[i]);
    assert_string_equal(text, expected);
}

// Whatever holds for a file must hold after it has been written again.
static void check_twice(const char *xml, const void *weights, size_t size, void check(Model *)) {
    Model *model = model_from_xml(xml, weights, size);
    Model *copy = model_rewritten(model, NULL);
    check(model);
    check(copy);
    model_release(copy);
    model_release(model);
}

static void check_shuffled(Model *model) {
    assert_string_equal(graph_op_names(model->graph), "Subtract");
    assert_string_equal(model->graph->parameters[0]->name, "x & \xC3\xA9");
    assert_string_equal(spelling_find(&model->graph->parameters[0]->spelling, "shape"),
                        "[1..4, 2]");
    check_port(ovr_model_input(model, 0), "f32[?,2][N,C]|x");
    check_port(ovr_model_input(model, 1), "i32[...]");
    check_port(ovr_model_output(model, 0), "f32[?,2]| c|a,b|z");
    check_port(ovr_model_output(model, 1), "f32[?,2][N,C]|own");
    const Tensor minuend = value_tensor(graph_node_named(model->graph, "minus")->inputs[0]);
    CHECK(minuend.data && tensor_get_float(&minuend, 0) == 10);
    assert_string_equal(ovr_model_info(model, "model_info/labels"), "a b");
    assert_string_equal(ovr_model_info(model, "model_info/1 x"), "y");
}

static void order_and_ids_are_only_labels(void **state) {
    (void)state;
    check_twice(SHUFFLED, "\xFF\0\0\x20\x41", 5, check_shuffled);
}

static void check_v10(Model *model) {
    check_port(ovr_model_input(model, 0), "f32[3]|data");
    check_port(ovr_model_output(model, 0), "f32[2]|top.0|values");
    check_port(ovr_model_output(model, 1), "i32[2]|top.1");
    check_first_output(model, "f32[3] 1 2049 70000", "f32[2] 70000 2049");
}

static void v10_ports_are_named_and_typed_as_in_openvino(void **state) {
    (void)state;
    check_twice(V10, &(int64_t){2}, 8, check_v10);
}

static void means_are_subtracted(void **state) {
    (void)state;
    static const float PLANES[] = {1, 2, 3, 4};
    Model *model = model_from_xml(WITH_MEANS("value='1'", "value='2.5'"), NULL, 0);
    check_first_output(model, "f32[1,2,1,2] 10", "f32[1,2,1,2] 9 9 7.5 7.5");
    model_release(model);
    model = model_from_xml(WITH_MEANS("offset='8' size='8'", "offset='0' size='8'"), PLANES, 16);
    check_first_output(model, "f32[1,2,1,2] 10", "f32[1,2,1,2] 7 6 9 8");
    model_release(model);
}

static void check_packed(Model *model) {
    static const char *const EXPECTED[] = {"i4[3] 1 -6 7", "u1[3] 1 0 1", "string[2] \"ab\" \"c\"",
                                           "f32[0,2]"};
    for (int i = 0; i < COUNT_OF(EXPECTED); i++) {
        const Tensor actual = value_tensor(model->graph->results[i]->inputs[0]);
        Tensor expected;
        Error error;
        CHECK_OK(tensor_from_text(EXPECTED[i], &model->arena, &expected, &error));
        CHECK_OK(tensors_match(&actual, &expected, 0, &error));
    }
}

static void constants_may_be_packed_shared_or_empty(void **state) {
    (void)state;
    check_twice(PACKED, "\xA1\x07\2\0\0\0\0\0\0\0\2\0\0\0\3\0\0\0abc", 21, check_packed);
}

static void check_stateful(Model *model) {
    assert_string_equal(graph_op_names(model->graph), "ReadValue Assign");
}

static void a_variable_is_read_before_it_is_assigned(void **state) {
    (void)state;
    check_twice(STATEFUL, NULL, 0, check_stateful);
}

static void check_iterator(Model *model) {
    check_first_output(model, "f32[3] 1 2 4", "f32[3] 107 106 104");
}

static void bodies_join_by_their_port_maps(void **state) {
    (void)state;
    check_twice(ITERATOR, &(float){100}, 4, check_iterator);
}

static void check_mvn(Model *model) {
    check_first_output(model, "f32[1,1,2] 1 5", "f32[1,1,2] -2 2");
}

static void early_opset_tags_are_understood(void **state) {
    (void)state;
    check_twice(EARLY_MVN, NULL, 0, check_mvn);
}

static void a_long_chain_needs_no_deep_stack(void **state) {
    (void)state;
    enum { LENGTH = 100000 };
    char *xml;
    size_t size;
    FILE *stream = open_memstream(&xml, &size);
    fputs("<net version='11'><layers>" PARAMETER(0, "x", "f32", "1") RESULT(-1), stream);
    for (int id = LENGTH; id > 0; id--)
        fprintf(stream, "<layer id='%d' type='Relu' version='opset1'>%s</layer>", id,
                ONE_INPUT ONE_OUTPUT);
    fputs("</layers><edges>", stream);
    for (int id = 0; id <= LENGTH; id++)
        fprintf(stream, "<edge from-layer='%d' from-port='9' to-layer='%d' to-port='0'/>", id,
                id < LENGTH ? id + 1 : -1);
    fputs("</edges></net>", stream);
    fclose(stream);
    Model *model = model_from_xml(xml, NULL, 0);
    assert_int_equal(model->graph->node_ids, LENGTH + 2);
    model_release(model);
    free(xml);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_and_ids_are_only_labels),
        cmocka_unit_test(v10_ports_are_named_and_typed_as_in_openvino),
        cmocka_unit_test(means_are_subtracted),
        cmocka_unit_test(constants_may_be_packed_shared_or_empty),
        cmocka_unit_test(a_variable_is_read_before_it_is_assigned),
        cmocka_unit_test(bodies_join_by_their_port_maps),
        cmocka_unit_test(early_opset_tags_are_understood),
        cmocka_unit_test(a_long_chain_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
