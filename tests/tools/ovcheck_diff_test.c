#include "tests/support/body_models.h"
#include "tests/support/ir_text.h"
#include "tests/tools/ovcheck_support.h"

#include <math.h>

// A small network, with places for faults. A field left out is honest.
typedef struct {
    bool f16;
    const char *front, *pads, *epsilon, *activation;
    void (*edit)(Model *model);
} Network;

static void save_network(const char *stem, Network network) {
    const char *stored = network.f16 ? "f16" : "f32";
    Model *model = model_from_text(
        "w1 = Const %s[8,3,3,3] random; b1 = Const %s[1,8,1,1] random;"
        "w2 = Const %s[8,8,3,3] random; axes = Const i32[2] 2 3;"
        "k1 = Convert(w1) destination_type=f32; c1 = Convert(b1) destination_type=f32;"
        "k2 = Convert(w2) destination_type=f32; x = Parameter f32[1,3,12,12]; %s;"
        "conv1 = Convolution(%s, k1) strides=1,1 dilations=1,1 pads_begin=1,1 pads_end=1,1;"
        "bias1 = Add(conv1, c1); relu1 = %s;"
        "conv2 = Convolution(relu1, k2) strides=1,1 dilations=1,1 %s;"
        "norm = MVN-6(conv2, axes) normalize_variance=true eps_mode=inside_sqrt eps=%s;"
        "y = Tanh(norm); Result(y)",
        stored, stored, stored, network.front ? network.front : "", network.front ? "p" : "x",
        network.activation ? network.activation : "Relu(bias1)",
        network.pads ? network.pads : "pads_begin=1,1 pads_end=1,1",
        network.epsilon ? network.epsilon : "1e-12");
    if (network.edit)
        network.edit(model);
    save_model(stem, model);
}

// The faulty side also has f16 weights, whose rounding the fault must stand out from.
static void expect_of_b(Network b, int status, const char *phrases) {
    b.f16 = true;
    save_network("a", (Network){0});
    save_network("b", b);
    expect(status, "diff a.xml b.xml", phrases);
    expect(status, "diff a.xml b.xml --device REF", phrases);
}

static void honest_pairs_agree(void **state) {
    (void)state;
    expect_of_b((Network){0}, 0, "A and B agree|rounding|!WRONG|!Warning");
    expect(0, "diff b.xml a.xml", "A and B agree");
    expect(0, "diff b.xml", "on REF|on CPU|A and B agree");
    expect(0, "diff a.xml --device REF --precision f16", "A and B agree");
    expect(1, "diff a.xml b.xml --output-tolerance 1e-6", "rounded to f16");
    expect(1, "diff a.xml --device REF --precision f16 --tolerance 1e-5", "the files agree here");
    expect_of_b((Network){.pads = "auto_pad=same_upper pads_begin=0,0 pads_end=0,0"}, 0, "agree");
}

static void a_fusion_may_restore_a_rounded_constant(void **state) {
    (void)state;
    save_model("a", model_from_text("x = Parameter f32[64]; three = Const f32[] 3;"
                                    "k = Const f16[] 0.1666667; s = Add(x, three);"
                                    "sixth = Convert(k) destination_type=f32;"
                                    "c = Clamp(s) min=0 max=6; y = Multiply(c, sixth); Result(y)"));
    expect(0, "diff a.xml", "A and B agree");
}

static Tensor weights_of(Model *model, const char *name) {
    return value_tensor(graph_node_named(model->graph, name)->outputs);
}

static void change_one_weight(Model *model) {
    Tensor weights = weights_of(model, "w2");
    const int64_t index = 5 * 72 + 2 * 9 + 4;
    tensor_set_float(&weights, index, tensor_get_float(&weights, index) + 0.01);
}

static void swap_colours_in_weights(Model *model) {
    Tensor weights = weights_of(model, "w1");
    for (int64_t i = 0; i < tensor_count(&weights); i++)
        if (i % 27 < 9) {
            const double red = tensor_get_float(&weights, i);
            tensor_set_float(&weights, i, tensor_get_float(&weights, i + 18));
            tensor_set_float(&weights, i + 18, red);
        }
}

static void planted_faults_are_named(void **state) {
    (void)state;
    expect_of_b((Network){.edit = change_one_weight}, 1,
                "part at layer \"conv2\"|constant \"w2\"|at [5,2,1,1]|!later step");
    expect_of_b((Network){.pads = "pads_begin=0,0 pads_end=2,2"}, 1,
                "part at layer \"conv2\"|attribute pads_begin|\"0,0\" in B, but \"1,1\" in A");
    expect_of_b((Network){.pads = "pads_begin=0,0 pads_end=1,1"}, 1,
                "part at layer \"conv2\"|[1,8,11,11] in B, but [1,8,12,12] in A|!later step");
    expect_of_b((Network){.epsilon = "1e-5"}, 1,
                "part at layer \"norm\"|attribute eps|!later step");
    expect_of_b((Network){.edit = swap_colours_in_weights}, 1,
                "part at layer \"conv1\"|constant \"w1\"|RGB and BGR");
    expect_of_b(
        (Network){.front = "i = Const i32[3] 2 1 0; a = Const i32[] 1; p = Gather(x, i, a)"}, 1,
        "part at layer \"p\"|swapped in colour order|spans:");
    expect_of_b((Network){.activation = "Clamp(bias1) min=0 max=1"}, 1,
                "part at layer \"relu1\"|(Clamp) where A has \"relu1\"");
}

static void forget_names_and_change_a_weight(Model *model) {
    change_one_weight(model);
    for (Node *node = model->graph->first; node; node = node->next) {
        node->name = "same";
        node->outputs->name_count = 0;
    }
}

static void layers_without_common_names_pair_by_position(void **state) {
    (void)state;
    expect_of_b((Network){.edit = forget_names_and_change_a_weight}, 1,
                "(Convolution)|at [5,2,1,1]|Tanh|!later step");
}

static void one_name_for_two_things_is_no_fault(void **state) {
    (void)state;
    static const char GRAPH[] = "x = Parameter f32[2,8]; a = Const f32[] %g; b = Const f32[] %g;"
                                "m = Multiply(x, a); o = Const i32[1] 1; r = ReduceMax(m, o);"
                                "y = Multiply(r, b); Result(y)";
    save_model("a", model_from_text(GRAPH, 2.0, 3.0));
    save_model("b", model_from_text(GRAPH, 6.0, 1.0));
    expect(0, "diff a.xml b.xml --device REF", "rejoins|A and B agree");
    save_model("b", model_from_text(GRAPH, 6.0, 1.001));
    expect(1, "diff a.xml b.xml --device REF", "WRONG");
}

static void an_f16_shape_path_is_named(void **state) {
    (void)state;
    static const char GRAPH[] =
        "x = Parameter f32[?]; k = Const %s[1] 1.33334; scale = Convert(k) destination_type=f32;"
        "s = ShapeOf(x); f = Convert(s) destination_type=f32; m = Multiply(f, scale);"
        "w = Floor(m); n = Convert(w) destination_type=i64; a = Const i32[1] 0;"
        "resize = Interpolate-11(x, n, a) mode=nearest shape_calculation_mode=sizes; %s";
    save_model("a", model_from_text(GRAPH, "f32", "Result(resize)"));
    save_model("b", model_from_text(GRAPH, "f16", "Result(resize)"));
    expect(0, "diff a.xml b.xml --shape 20", "agree");
    expect(1, "diff a.xml b.xml --shape 30",
           "part at layer \"resize\"|\"k\"|rounded to f16|[39] instead of [40]");
    static const char TAIL[] = "c = Const f32[40] 1; y = Add(resize, c); Result(y)";
    save_model("a", model_from_text(GRAPH, "f32", TAIL));
    save_model("b", model_from_text(GRAPH, "f16", TAIL));
    expect(1, "diff a.xml b.xml --shape 30", "part at layer \"resize\"|\"k\"");
}

static void what_f16_cannot_hold_is_flagged(void **state) {
    (void)state;
    static const char GRAPH[] = "x = Parameter f32[8]; k = Const %s[] %g;"
                                "c = Convert(k) destination_type=f32; big = Multiply(x, c);"
                                "y = Sqrt(big); Result(y)";
    save_model("a", model_from_text(GRAPH, "f32", 1000.0));
    expect(0, "diff a.xml --device REF --range 70,70", "\"big\" (Multiply) reaches 7e+04");
    expect(0, "diff a.xml --device REF --range 65,65", "!f16");
    expect(1, "diff a.xml --device REF --precision f16 --range 70,70",
           "part at layer \"big\"|which overflows f16");
    save_model("a", model_from_text(GRAPH, "f32", 1e-9));
    save_model("b", model_from_text(GRAPH, "f16", 1e-9));
    expect(1, "diff a.xml b.xml", "part at layer \"big\"|1 value overflowed or vanished");
}

static void a_ranking_that_rounding_reorders_is_no_fault(void **state) {
    (void)state;
    static const char GRAPH[] =
        "x = Parameter f32[3]; k = Const %s[3] 1.0001 1.0002 1.0003; n = Const i32[] 1;"
        "c = Convert(k) destination_type=f32; m = Multiply(x, c);"
        "v, i = TopK-11(m, n) axis=0 mode=%s sort=value; Result(i)";
    save_model("a", model_from_text(GRAPH, "f32", "max"));
    save_model("b", model_from_text(GRAPH, "f16", "max"));
    expect(0, "diff a.xml b.xml --range 1,1", "A and B agree");
    save_model("b", model_from_text(GRAPH, "f16", "min"));
    expect(1, "diff a.xml b.xml", "attribute mode");
}

static void a_mask_hides_no_fault(void **state) {
    (void)state;
    static const char GRAPH[] = "x = Parameter f32[4]; m = Const f32[4] 0 0 %g -3e38;"
                                "masked = Add(x, m); y = Softmax-8(masked) axis=0; Result(y)";
    save_model("a", model_from_text(GRAPH, 0.0));
    save_model("b", model_from_text(GRAPH, 0.001));
    expect(1, "diff a.xml b.xml", "part at layer \"masked\"");
}

// clang-format off
#define SCAN(op, direction) NET(11,                                                                \
    PARAMETER(0, "x", "f32", "3")                                                                  \
    LAYER(1, "scan", "TensorIterator", "opset1", ONE_INPUT ONE_OUTPUT "<port_map>"                 \
          "<input external_port_id='0' internal_layer_id='0' axis='0' " direction "/>"             \
          "<output external_port_id='9' internal_layer_id='2' axis='0'/></port_map><body><layers>" \
          PARAMETER(0, "item", "f32", "1") LAYER(1, "inner", op, "opset1", ONE_INPUT ONE_OUTPUT)   \
          RESULT(2) "</layers><edges>" EDGE(0, 1, 0) EDGE(1, 2, 0) "</edges></body>")              \
    RESULT(2), EDGE(0, 1, 0) EDGE(1, 2, 0), "")
// clang-format on

static void faults_in_a_body_are_named(void **state) {
    (void)state;
    save_text("a.xml", SCAN("Exp", ""));
    save_text("b.xml", SCAN("Tanh", ""));
    expect(1, "diff a.xml b.xml", "part at layer \"inner\" (Tanh)");
    save_text("b.xml", SCAN("Exp", "start='-1' end='0' stride='-1'"));
    expect(1, "diff a.xml b.xml", "the port map or the back edges of \"scan\"|reversed");
}

static void save_recurrence(const char *stem, const char *feedback, const char *assigned) {
    save_model(stem, model_from_text("x = Parameter f32[8]; z = Const f32[8] 0;"
                                     "w = Const f32[8] %s; h = ReadValue-6(z) variable_id=h;"
                                     "n = Sin(h); echo = Multiply(n, w); s = Add(echo, x);"
                                     "y = Tanh(s); a = Assign-6(%s) variable_id=h; Result(y)",
                                     feedback, assigned));
}

static void faults_that_need_state_are_named(void **state) {
    (void)state;
    save_recurrence("a", "0.5", "y");
    expect(0, "diff a.xml", "run     4 on one state|A and B agree");
    expect(0, "diff a.xml --device REF --precision f16 --runs 20", "A and B agree");
    save_recurrence("b", "0.75", "y");
    expect(1, "diff a.xml b.xml --device REF", "part at layer \"echo\"");
    expect(1, "diff a.xml b.xml", "\"w\"");
    save_recurrence("b", "0.5", "x");
    expect(1, "diff a.xml b.xml --cut c", "part at layer \"h\"|the state differs|no guilty step");
    expect(0, "diff a.xml b.xml --runs 1", "A and B agree|!run  ");
}

// One pass gives 100 + x on a first run, whatever is assigned.
static void save_loop_with_state(const char *stem, const char *assigned) {
    Model *body = model_from_text("x = Parameter f32[1]; first = Const f32[1] 100;"
                                  "old = ReadValue-6(first) variable_id=total; y = Add(old, x);"
                                  "kept = Assign-6(%s) variable_id=total; Result(y)",
                                  assigned);
    const PortMap along = {0, 0, true, 0, 0, -1, 1, 1};
    save_model(stem, around("x = Parameter f32[1]", "TensorIterator", &body,
                            &(Body){INPUTS(along), OUTPUTS(along), NO_COUNTER}, 1));
}

static void state_inside_a_loop_gets_a_later_run(void **state) {
    (void)state;
    save_loop_with_state("a", "y");
    save_loop_with_state("b", "x");
    expect(0, "diff a.xml", "run     4 on one state|A and B agree");
    expect(0, "diff a.xml b.xml --runs 1", "A and B agree");
    expect(1, "diff a.xml b.xml", "A and B part");
}

// As a language model's mask must, `mask` has to grow with the state.
static void inputs_may_suit_only_a_first_run(void **state) {
    (void)state;
    save_model("a",
               model_from_text("x = Parameter f32[2]; mask = Parameter f32[?];"
                               "z = Const f32[1] 0; past = ReadValue-6(z) variable_id=p "
                               "variable_type=f32 variable_shape=?; all = Concat(past, x) axis=0;"
                               "a = Assign-6(all) variable_id=p; y = Add(all, mask); Result(y)"));
    expect(0, "diff a.xml --shape mask[3]", "only the first run is compared|A and B agree");
    expect(2, "diff a.xml --shape mask[3] --runs 2", "layer \"y\"");
}

static void the_cut_reproduces_the_fault(void **state) {
    (void)state;
    save_network("a", (Network){0});
    save_network("b", (Network){.f16 = true, .pads = "pads_begin=0,0 pads_end=2,2"});
    ovcheck(1, "diff a.xml b.xml --cut bug");
    CHECK(file_contains("bug/model.xml", "conv2") && !file_contains("bug/model.xml", "conv1"));
    expect(1, "golden bug --no-cause", "FAIL");
    expect(1, "diff bug/reference.xml bug/model.xml --input bug/input_0.npy", "pads_begin");
    CHECK(rename("bug/reference.xml", "bug/model.xml") == 0);
    CHECK(rename("bug/reference.bin", "bug/model.bin") == 0);
    expect(0, "golden bug", "PASS");
    expect(2, "diff a.xml b.xml --cut bug", "bug exists");
    expect(0, "diff a.xml a.xml --cut nothing", "no guilty step");
    CHECK(!file_exists("nothing"));
}

static void name_a_layer_with_markup(Model *model) {
    graph_node_named(model->graph, "norm")->name = HOSTILE_NAME;
}

static void reports_keep_names_as_text(void **state) {
    (void)state;
    save_network("a", (Network){0});
    save_network("b", (Network){.epsilon = "1", .edit = name_a_layer_with_markup});
    expect(1, "diff a.xml b.xml --plot plot.svg", "\\x09|!\t");
    CHECK(is_well_formed_xml("plot.svg") && !file_contains("plot.svg", "<script"));
    Json *report = ovcheck_json(1, "diff a.xml b.xml --plot plot.html --json");
    CHECK(is_well_formed_xml("plot.html") && !file_contains("plot.html", "<script"));
    CHECK(file_contains("plot.html", "<tr class=\"wrong\">"));
    assert_string_equal(json_at(report, "first_difference/layer")->valuestring, HOSTILE_NAME);
    cJSON_Delete(report);
}

static void own_error_leaves_out_what_came_before(void **state) {
    (void)state;
    static const char GRAPH[] = "x = Parameter f32[4]; k = Const f32[] %g; m = Multiply(x, k);"
                                "y = Multiply(m, m); Result(y)";
    save_model("a", model_from_text(GRAPH, 1.0));
    save_model("b", model_from_text(GRAPH, 1.5));
    Json *report = ovcheck_json(1, "diff a.xml b.xml --device REF --json");
    CHECK(fabs(json_at(report, "steps/0/own")->valuedouble - 0.5) < 1e-6);
    CHECK(fabs(json_at(report, "steps/1/total")->valuedouble - 1.25) < 1e-6);
    CHECK(json_at(report, "steps/1/own")->valuedouble == 0);
    cJSON_Delete(report);
}

static void ports_pair_by_name(void **state) {
    (void)state;
    static const char BODY[] = "d = Subtract(p, q); e = Exp(p)";
    save_model("a", model_from_text("p = Parameter f32[2]; q = Parameter f32[2]; %s;"
                                    "Result(d); Result(e)",
                                    BODY));
    save_model("b", model_from_text("q = Parameter f32[2]; p = Parameter f32[2]; %s;"
                                    "Result(e); Result(d)",
                                    BODY));
    expect(0, "diff a.xml b.xml", "A and B agree");
    save_model("b", model_from_text("p = Parameter f32[2]; q = Parameter f32[2];"
                                    "d = Subtract(p, q); Result(d)"));
    expect(1, "diff a.xml b.xml", "A has 2 outputs, but B has 1");
    save_model("b", model_from_text("p = Parameter f32[2]; q = Parameter f32[3]; Result(p)"));
    expect(2, "diff a.xml b.xml", "input \"q\" of B takes [3]");
    save_model("b", model_from_text("p = Parameter f32[2]; Result(p)"));
    expect(2, "diff a.xml b.xml", "A has 2 inputs, but B has 1");
    expect(0, "diff b.xml", "A and B agree");
}

static void bad_usage_is_named(void **state) {
    (void)state;
    save_network("a", (Network){0});
    expect(2, "diff", "one or two models");
    expect(2, "diff a.xml absent.xml", "absent.xml");
    expect(2, "diff a.xml --plot a.bin", ".svg or .html");
    expect(2, "diff a.xml --range 5", "LOW,HIGH");
    expect(2, "diff a.xml --device TPU", "TPU");
}

static void the_reference_has_the_limits_and_any_spelling_of_f16_its_room(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[64,64]; y = MatMul(x, x); Result(y)"));
    expect(0, "diff m.xml --device REF --precision FP16", "agree");
    // Only A passes the limit, and REF would refuse the other setting.
    save_model("b", model_from_text("x = Parameter f32[64,64]; y = Relu(x); Result(y)"));
    expect(2, "diff m.xml b.xml --ref-device REF --config WORK_LIMIT=1e5 --config CPU_WINOGRAD=NO",
           "A: |WORK_LIMIT");
}

static void gna_is_judged_by_its_own_arithmetic(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,64]; w = Const f32[64,64] random -0.2 0.2;"
                                    "p = MatMul(x, w); y = Tanh(p); Result(y)"));
    expect(0, "diff m.xml --device GNA", "agree|(2.0e-01 allowed)");
    expect(0, "diff m.xml --device GNA --config GNA_PRECISION=I8", "agree|(3.0e-01 allowed)");
    expect(0, "diff m.xml --device GNA --config GNA_DEVICE_MODE=GNA_SW_FP32", "(1.0e-03 allowed)");
    // Inputs beyond 16 are clipped.
    expect(1, "diff m.xml --device GNA --range 0,100", "WRONG");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(honest_pairs_agree),
        SCRATCH_TEST(a_fusion_may_restore_a_rounded_constant),
        SCRATCH_TEST(planted_faults_are_named),
        SCRATCH_TEST(layers_without_common_names_pair_by_position),
        SCRATCH_TEST(one_name_for_two_things_is_no_fault),
        SCRATCH_TEST(an_f16_shape_path_is_named),
        SCRATCH_TEST(what_f16_cannot_hold_is_flagged),
        SCRATCH_TEST(a_ranking_that_rounding_reorders_is_no_fault),
        SCRATCH_TEST(a_mask_hides_no_fault),
        SCRATCH_TEST(faults_in_a_body_are_named),
        SCRATCH_TEST(faults_that_need_state_are_named),
        SCRATCH_TEST(state_inside_a_loop_gets_a_later_run),
        SCRATCH_TEST(inputs_may_suit_only_a_first_run),
        SCRATCH_TEST(the_cut_reproduces_the_fault),
        SCRATCH_TEST(reports_keep_names_as_text),
        SCRATCH_TEST(own_error_leaves_out_what_came_before),
        SCRATCH_TEST(ports_pair_by_name),
        SCRATCH_TEST(bad_usage_is_named),
        SCRATCH_TEST(the_reference_has_the_limits_and_any_spelling_of_f16_its_room),
        SCRATCH_TEST(gna_is_judged_by_its_own_arithmetic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
