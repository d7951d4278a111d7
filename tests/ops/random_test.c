// The generators, beyond the few numbers that the cases list.
#include "ops/random_words.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

// The C++ standard states this word for its mt19937.
static void the_twister_gives_its_known_ten_thousandth_word(void **state) {
    (void)state;
    RandomWords random;
    random_seed_twister(&random, 5489);
    for (int i = 1; i < 10000; i++)
        random_word(&random);
    CHECK(random_word(&random) == 4123659995U);
}

static void the_cpu_draws_the_bits_that_doubles_round_to(void **state) {
    (void)state;
    static const char *const ALIGNMENTS[] = {"tensorflow", "pytorch"};
    for (int i = 0; i < COUNT_OF(ALIGNMENTS); i++) {
        Model *model = model_from_text(
            "shape = Const i32[1] 50001; low = Const f32[] -0.3; high = Const f32[] 1.9;"
            "y = RandomUniform(shape, low, high) output_type=f32 global_seed=7 op_seed=9"
            " alignment=%s; Result(y)",
            ALIGNMENTS[i]);
        const Graph *graph = model->graph;
        const Tensor *expected =
            &evaluate_graph(graph, NULL, OVR_F64)[graph->results[0]->outputs[0].id];
        Error error;
        ovr_request *request = request_for(model, &(ovr_options){.threads = 3});
        CHECK_OK(ovr_request_run(request, &error));
        const Tensor *output = ovr_request_output(request, 0);
        for (int64_t j = 0; j < tensor_count(expected); j++)
            CHECK(tensor_get_float(output, j) == tensor_get_float(expected, j));
        ovr_request_free(request);
        model_release(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_twister_gives_its_known_ten_thousandth_word),
        cmocka_unit_test(the_cpu_draws_the_bits_that_doubles_round_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
