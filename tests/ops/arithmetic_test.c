// What the cases cannot say: rounding below their tolerance, hints, and long or unseeded sequences.
#include "ops/call.h"
#include "ops/random_words.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <math.h>

// The first element that the node `y` computes from constants.
static double result_of(const char *graph, ElementType precision, unsigned hints) {
    Model *model = model_from_text("%s; Result(y)", graph);
    Node *node = graph_node_named(model->graph, "y");
    node->hints = hints;
    Error error;
    OpCall call;
    CHECK_OK(op_call_init(&call, node, precision, &model->arena, &error));
    CHECK_OK(op_call_compute(&call, &model->arena));
    const double result = tensor_get_float(&call.out[0], 0);
    model_release(model);
    return result;
}

static void convert_rounds_to_a_narrow_float_unless_hinted(void **state) {
    (void)state;
    const char *graph = "x = Const i32[] 2049; y = Convert(x) destination_type=f16";
    CHECK(result_of(graph, OVR_F32, 0) == 2048);
    CHECK(result_of(graph, OVR_F64, 0) == 2048);
    CHECK(result_of(graph, OVR_F32, HINT_NO_ROUNDING) == 2049);
}

static void convert_to_f32_rounds_in_f64_only_what_is_declared_f64(void **state) {
    (void)state;
    CHECK(result_of("x = Const i32[] 16777217; y = Convert(x) destination_type=f32", OVR_F64, 0) ==
          16777217);
    CHECK(result_of("x = Const f64[] 16777217; y = Convert(x) destination_type=f32", OVR_F64, 0) ==
          16777216);
}

// Not a case, since the type depends on the ranks and cases must also hold without them.
static void a_scalar_yields_to_a_tensor_as_in_pytorch(void **state) {
    (void)state;
    CHECK(result_of("a = Const i64[] 257; b = Const u8[1] 2;"
                    "y, z = ConvertPromoteTypes(a, b) pytorch_scalar_promotion=true",
                    OVR_F32, 0) == 1);
}

static void check_close(const char *graph, double expected) {
    const double actual = result_of(graph, OVR_F64, 0);
    if (!(fabs(actual / expected - 1) < 1e-12))
        FAIL("%s gives %.17g, not %.17g", graph, actual, expected);
}

static void tails_keep_their_relative_precision(void **state) {
    (void)state;
    check_close("x = Const f64[] -50; y = SoftPlus(x)", exp(-50));
    check_close("x = Const f64[] -1e-20; y = Elu(x) alpha=1", -1e-20);
    // The normal distribution has 7.619853024160526e-24 below -10.
    check_close("x = Const f64[] -10; y = Gelu(x)", -7.619853024160526e-23);
    // From SciPy.
    check_close("x = Const f64[] 0.5; y = ErfInv(x)", 0.4769362762044699);
    check_close("x = Const f64[] 0.5000001; y = ErfInv(x)", 0.4769363874629577);
    check_close("x = Const f64[] 0.9999999999999999; y = ErfInv(x)", 5.8635847487551676);
}

static void generators_give_their_published_words(void **state) {
    (void)state;
    RandomWords random;
    random_seed_philox(&random, 0, 0);
    static const uint32_t FIRST_BLOCK[] = {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8};
    for (int i = 0; i < COUNT_OF(FIRST_BLOCK); i++)
        CHECK(random_word(&random) == FIRST_BLOCK[i]);
    // The C++ standard gives the 10000th word for this seed.
    random_seed_twister(&random, 5489);
    for (int i = 1; i < 10000; i++)
        random_word(&random);
    CHECK(random_word(&random) == 4123659995);
}

static void without_seeds_each_evaluation_differs(void **state) {
    (void)state;
    const char *graph = "shape = Const i64[1] 1; low = Const f64[] 0; high = Const f64[] 1;"
                        "y = RandomUniform(shape, low, high) output_type=f64";
    const double first = result_of(graph, OVR_F64, 0);
    CHECK(result_of(graph, OVR_F64, 0) != first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convert_rounds_to_a_narrow_float_unless_hinted),
        cmocka_unit_test(convert_to_f32_rounds_in_f64_only_what_is_declared_f64),
        cmocka_unit_test(a_scalar_yields_to_a_tensor_as_in_pytorch),
        cmocka_unit_test(tails_keep_their_relative_precision),
        cmocka_unit_test(generators_give_their_published_words),
        cmocka_unit_test(without_seeds_each_evaluation_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
