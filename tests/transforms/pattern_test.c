#include "tests/support/literals.h"
#include "tests/support/testing.h"
#include "transforms/rules.h"

static const char GRAPH[] = "a = Parameter f32[4]; b = Parameter f32[4]; two = Const f32[] 2;"
                            "product = Multiply(a, b); halved = Divide(product, two);"
                            "y = Subtract(halved, a); Result(y)";

// The name of the value that `x` stands for, or "no match".
static const char *bound_to_x(Model *model, const char *text) {
    Term *pattern;
    Error error;
    CHECK_OK(pattern_parse(&text, &model->arena, &pattern, &error));
    Match match = {.root = graph_node_named(model->graph, "y")};
    return pattern_match(pattern, NULL, &match) ? match_value(&match, "x")->names[0] : "no match";
}

static void patterns_bind_their_names(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"x", "y"},
        {"Subtract(x, z)", "halved"},
        {"Subtract(Divide(z, $x), w)", "two"},
        {"Subtract(Divide($x, z), w)", "no match"},
        {"x:(p * q) / 2 - r", "product"},
        {"0.5 * x * z - z", "b"}, // the first way to match the product fails later
        {"0.5 * x * z - x", "a"},
        {"0.5 * x * x - z", "no match"},
        {"2 * x - z", "no match"},
        {"x + z", "no match"},
        {"Relu(z) | z - x | x", "a"},
    };
    Model *model = model_from_text("%s", GRAPH);
    for (int i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(bound_to_x(model, CASES[i][0]), CASES[i][1]);
    model_release(model);
}

static void a_mistyped_pattern_is_an_error(void **state) {
    (void)state;
    Model *model = model_from_text("%s", GRAPH);
    Error error;
    CHECK_ERROR(apply_rules(model->graph, &(Rule){"Rleu(x)"}, 1, &error), "no op is named Rleu");
    CHECK_ERROR(apply_rules(model->graph, &(Rule){"Relu(x"}, 1, &error), "expected");
    CHECK_ERROR(apply_rules(model->graph, &(Rule){"Relu(x))"}, 1, &error), "after its end");
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_bind_their_names),
        cmocka_unit_test(a_mistyped_pattern_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
