// Whole networks in IR v2 to v7, and old layers in early v10 files.
#include "ir_reader/reader.h"
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
#include "tests/support/testing.h"

#include <string.h>

// clang-format off
#define OLD(id, name, type, content)                                                               \
    "<layer id='" #id "' name='" name "' type='" type "' precision='FP32'>" content "</layer>\n"
#define DIMS(a, b) "<dim>" #a "</dim><dim>" #b "</dim>"
#define PLANE(a, b) DIMS(1, 1) DIMS(a, b)
#define PORT(id, dims) "<port id='" #id "'>" dims "</port>"
#define GIVES(dims) "<output>" PORT(9, dims) "</output>"
#define TAKES_TWO(dims) "<input>" PORT(0, dims) PORT(1, dims) "</input>"

// "minus" lists its ports out of order, and "loose" has no edge to its input.
static const char NAMED[] = NET(5,
    OLD(0, "x", "Input", GIVES(DIMS(1, 2)))
    OLD(1, "parts", "Split", ONE_INPUT "<output>" PORT(7, DIMS(1, 1)) PORT(3, DIMS(1, 1)) "</output>")
    OLD(2, "minus", "Eltwise", "<data operation='sub'/><input><port id='5'/><port id='2'/></input>"
        GIVES(DIMS(1, 2)))
    OLD(3, "loose", "Abs", "<input>" PORT(0, DIMS(1, 2)) "</input>" GIVES(DIMS(1, 2))),
    EDGE(0, 1, 0) EDGE(0, 2, 2) EDGE(3, 2, 5),
    "<statistics><layer><name>x</name><min>0, 1</min><max>1, 2</max></layer></statistics>");

// In the style of the first converters, with the precision only on the root.
static const char OLDEST[] =
    "<Net name='caffe' version='2' precision='FP16' batch='1'><layers>"
    "<layer id='0' name='x' type='Input'>" GIVES(PLANE(1, 4)) "</layer>"
    "<layer id='1' name='conv' type='Convolution'><convolution_data kernel-x='1' kernel-y='1'/>"
    ONE_INPUT GIVES(PLANE(1, 4)) "<weights offset='0' size='2'/><biases offset='0' size='0'/></layer>"
    "<layer id='2' name='crop' type='Crop'><crop-data><crop axis='3' offset='1' dim='2'/></crop-data>"
    ONE_INPUT GIVES(PLANE(1, 2)) "</layer>"
    "<layer id='3' name='fc' type='FullyConnected'><fc_data out-size='1'/>"
    ONE_INPUT GIVES(DIMS(1, 1)) "<weights offset='0' size='4'/></layer>"
    "</layers><edges>" EDGE(0, 1, 0) EDGE(1, 2, 0) EDGE(2, 3, 0) "</edges></Net>";

// Doubles the width, drops the last column, and then crops to the size of the input.
static const char RESIZING[] = NET(5,
    OLD(0, "x", "Input", GIVES(PLANE(1, 2)))
    OLD(1, "up", "Resample", "<data type='caffe.ResampleParameter.NEAREST' factor='2'/>" ONE_INPUT
        GIVES(PLANE(2, 4)))
    OLD(2, "trim", "Crop", "<data axis='3' crop_begin='0' crop_end='1'/>" ONE_INPUT GIVES(PLANE(2, 3)))
    OLD(3, "y", "Crop", "<data axis='2,3' offset='0,1'/>" TWO_INPUTS GIVES(PLANE(1, 2))),
    EDGE(0, 1, 0) EDGE(1, 2, 0) EDGE(2, 3, 0) EDGE(0, 3, 1), "");

static const char MEAN_IMAGE[] = NET(3,
    "<layer id='0' name='x' type='Input' precision='U8'>" GIVES(PLANE(1, 2)) "</layer>"
    OLD(1, "y", "Copy", ONE_INPUT GIVES(PLANE(1, 2))), EDGE(0, 1, 0),
    "<pre-process mean-precision='FP32'><channel id='0'><mean offset='0' size='8'/></channel>"
    "</pre-process>");

// Gives the sum of all inputs so far, negated.
static const char RUNNING_SUM[] = NET(4,
    OLD(0, "store", "Memory", "<data id='r 1' index='0' size='2'/>" ONE_INPUT)
    OLD(1, "x", "Input", GIVES(DIMS(1, 1)))
    OLD(2, "load", "Memory", "<data id='r 1' index='1' size='2'/>" GIVES(DIMS(1, 1)))
    OLD(3, "sum", "Eltwise", TWO_INPUTS GIVES(DIMS(1, 1)))
    OLD(4, "y", "Neg", ONE_INPUT GIVES(DIMS(1, 1))),
    EDGE(1, 3, 0) EDGE(2, 3, 1) EDGE(3, 0, 0) EDGE(3, 4, 0), "");

// Sums from the right. It gives the total, and each partial sum in its item's place.
#define ITERATOR(back_edge) NET(6,                                                                 \
    OLD(0, "x", "Input", GIVES(DIMS(1, 3)))                                                        \
    OLD(1, "start", "Const", GIVES(DIMS(1, 1)) "<blobs><custom offset='0' size='4'/></blobs>")     \
    OLD(2, "scan", "TensorIterator", "<input><port id='4'/><port id='6'/></input>"                 \
        "<output>" PORT(7, DIMS(1, 1)) PORT(8, DIMS(1, 3)) "</output><port_map>"                   \
        "<input external_port_id='6' internal_layer_id='5' internal_port_id='1' axis='-1'/>"       \
        "<input external_port_id='4' internal_layer_id='5' internal_port_id='0' axis='1' "         \
        "stride='-1'/>"                                                                            \
        "<output external_port_id='8' internal_layer_id='5' internal_port_id='9' axis='1' "        \
        "start='-1' end='0' stride='-1'/>"                                                         \
        "<output external_port_id='7' internal_layer_id='5' internal_port_id='9'/></port_map>"     \
        "<back_edges><edge from-layer='5' from-port='9' to-layer='5' " back_edge "/></back_edges>" \
        "<body><layers>" OLD(5, "sum", "Eltwise", TAKES_TWO(DIMS(1, 1)) GIVES(DIMS(1, 1)))         \
        "</layers></body>"),                                                                       \
    EDGE(0, 2, 4) EDGE(1, 2, 6), "")

#define F16_OUTPUT(dims) "<output><port id='9' precision='FP16'>" dims "</port></output>"
static const char EARLY_V10[] = NET(10,
    LAYER(0, "x", "Parameter", "opset1",
          "<data element_type='f16' shape='1,2'/>" F16_OUTPUT(DIMS(1, 2)))
    "<layer id='1' name='k' type='Const' version='opset1' precision='FP16'>"
    "<data offset='0' size='2'/>" ONE_OUTPUT "</layer>"
    LAYER(2, "twice", "Multiply", "opset1", TWO_INPUTS F16_OUTPUT(DIMS(1, 2)))
    LAYER(3, "scale", "ScaleShift", "experimental", ONE_INPUT F16_OUTPUT(DIMS(1, 2))
          "<blobs><weights offset='0' size='4' precision='FP16'/></blobs>")
    LAYER(4, "y", "Add", "opset1", TWO_INPUTS F16_OUTPUT(DIMS(1, 2)))
    RESULT(5),
    EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE(2, 3, 0) EDGE(3, 4, 0) EDGE(1, 4, 1) EDGE(4, 5, 0), "");

static const struct {
    const char *xml, *words;
} REFUSED[] = {
    {"<net version='1'/>", "IR version 1"},
    {NET(7, "", "", ""), "the network has no output"},
    {NET(7, OLD(0, "a", "Input", GIVES("")) OLD(1, "a", "Input", GIVES("")), "", ""),
     "two inputs are named \"a\""},
    {NET(7, OLD(0, "a", "Input", GIVES(DIMS(4294967296, 4294967296))), "", ""), "2^40"},
    {NET(7, OLD(0, "a", "Abs", ONE_INPUT GIVES("")) OLD(1, "b", "Abs", ONE_INPUT GIVES("")),
         EDGE(0, 0, 0) EDGE(0, 1, 0), ""), "depends on its own output"},
    {NET(7, OLD(0, "k", "Const", GIVES("") "<blobs><custom offset='9223372036854775807' size='4'/>"
                "</blobs>"), "", ""), "truncated or belongs to another model"},
    {"<net version='2' precision='Q78'><layers><layer id='0' name='k' type='Const'>" GIVES("")
     "<weights offset='0' size='2'/></layer></layers></net>", "precision \"Q78\" is not supported"},
    {ITERATOR("to-port='3'"), "the body has no layer 5 with a port 3"},
    {ITERATOR("to-port='9'"), "not an input of the body"},
};
// clang-format on

static const uint16_t TWO_AND_THREE[] = {0x4000, 0x4200}; // in f16

// The lists hold the tensors of one run after another. The file must give the same after it is
// written as v11, on both devices.
static void check_runs(Model *model, const char *const *inputs, const char *const *outputs) {
    Model *upgraded = model_rewritten(model, NULL);
    const Graph *graph = model->graph;
    for (int way = 0; way < 4; way++) {
        Error error;
        ovr_request *request = request_for(way / 2 ? upgraded : model,
                                           &(ovr_options){.device = way % 2 ? "CPU" : "REF"});
        for (int i = 0, o = 0; inputs[i];) {
            for (int port = 0; port < graph->parameter_count && inputs[i]; port++)
                bind_input(request, model, port, inputs[i++]);
            CHECK_OK(ovr_request_run(request, &error));
            for (int port = 0; port < graph->result_count && outputs[o]; port++)
                check_tensor(ovr_request_output(request, port), outputs[o++]);
            CHECK(inputs[i] || !outputs[o]);
        }
        ovr_request_free(request);
    }
    model_release(upgraded);
    model_release(model);
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void check_names(Node *const *ports, int count, const char *const *names) {
    for (int i = 0; i < count; i++)
        assert_string_equal(ports[i]->outputs[0].names[0], names[i]);
}

static void ports_are_in_the_order_of_their_names(void **state) {
    (void)state;
    Model *model = model_from_xml(NAMED, NULL, 0);
    assert_int_equal(model->graph->parameter_count, 2);
    assert_int_equal(model->graph->result_count, 3);
    check_names(model->graph->parameters, 2, LIST("loose", "x"));
    check_names(model->graph->results, 3, LIST("minus", "parts.0", "parts.1"));
    check_runs(model, LIST("f32[1,2] -10 20", "f32[1,2] 1 2"),
               LIST("f32[1,2] -9 -18", "f32[1,1] 1", "f32[1,1] 2"));
}

static void the_oldest_spellings_are_read(void **state) {
    (void)state;
    check_runs(model_from_xml(OLDEST, TWO_AND_THREE, sizeof TWO_AND_THREE),
               LIST("f32[1,1,1,4] 1 2049 3 4"), LIST("f32[1,1] 8214"));
}

static void the_batch_can_be_changed(void **state) {
    (void)state;
    Error error;
    Model *model = model_from_xml(OLDEST, TWO_AND_THREE, sizeof TWO_AND_THREE);
    CHECK_OK(ovr_model_set_batch(model, 2, &error));
    check_runs(model, LIST("f32[2,1,1,4] iota"), LIST("f32[2,1] 16 56"));
}

static void sizes_follow_a_reshaped_input(void **state) {
    (void)state;
    Error error;
    Model *model = model_from_xml(RESIZING, NULL, 0);
    CHECK_OK(ovr_model_reshape(model, &SHAPE(1, 1, 1, 4), &error));
    check_runs(model, LIST("f32[1,1,1,4] 1 2 3 4"), LIST("f32[1,1,1,4] 1 2 2 3"));
}

static void a_mean_image_is_subtracted_in_floats(void **state) {
    (void)state;
    static const float MEANS[] = {0.5F, 100};
    check_runs(model_from_xml(MEAN_IMAGE, MEANS, sizeof MEANS), LIST("f32[1,1,1,2] 1 2"),
               LIST("f32[1,1,1,2] 0.5 -98"));
}

static void memory_lasts_between_runs(void **state) {
    (void)state;
    check_runs(model_from_xml(RUNNING_SUM, NULL, 0), LIST("f32[1,1] 1", "f32[1,1] 2", "f32[1,1] 4"),
               LIST("f32[1,1] -1", "f32[1,1] -3", "f32[1,1] -7"));
}

static void an_iterator_maps_ports(void **state) {
    (void)state;
    static const float START = 10;
    check_runs(model_from_xml(ITERATOR("to-port='1'"), &START, sizeof START),
               LIST("f32[1,3] 1 2 4"), LIST("f32[1,1] 17", "f32[1,3] 17 16 14"));
}

static void early_v10_mixes_old_layers_with_ops(void **state) {
    (void)state;
    check_runs(model_from_xml(EARLY_V10, TWO_AND_THREE, sizeof TWO_AND_THREE),
               LIST("f32[1,2] 1 2049"), LIST("f32[1,2] 6 12296"));
}

static void bad_networks_are_refused(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(REFUSED); i++) {
        Error error;
        Model *model;
        CHECK_ERROR(ir_read_memory(REFUSED[i].xml, strlen(REFUSED[i].xml), TWO_AND_THREE,
                                   sizeof TWO_AND_THREE, &model, &error),
                    REFUSED[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ports_are_in_the_order_of_their_names),
        cmocka_unit_test(the_oldest_spellings_are_read),
        cmocka_unit_test(the_batch_can_be_changed),
        cmocka_unit_test(sizes_follow_a_reshaped_input),
        cmocka_unit_test(a_mean_image_is_subtracted_in_floats),
        cmocka_unit_test(memory_lasts_between_runs),
        cmocka_unit_test(an_iterator_maps_ports),
        cmocka_unit_test(early_v10_mixes_old_layers_with_ops),
        cmocka_unit_test(bad_networks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
