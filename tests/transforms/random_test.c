// Seeded random graphs, for what the passes do to each other and to shared values.
#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

enum { GRAPHS = 500, NODES = 14 };

// Each keeps the shape [?,3,3,3] and does not magnify rounding errors much. Its first operand is a
// recent value, and any second one is any earlier value.
static const char *const STEPS[] = {
    "Add(v%d, channel)",
    "Add(three, v%d)",
    "Subtract(row, v%d)",
    "Subtract(v%d, channel)",
    "Multiply(v%d, row)",
    "Multiply(half, v%d)",
    "Divide(v%d, six)",
    "Add(v%d, v%d)",
    "Maximum(v%d, v%d)",
    "Maximum(v%d, zero)",
    "Minimum(six, v%d)",
    "Sigmoid(v%d)",
    "Identity(v%d)",
    "Transpose(v%d, swap)",
    "Transpose(v%d, rotate)",
    "MatMul(v%d, dense)",
    "Convolution(v%d, weights)",
    "BatchNormInference(v%d, row, row, row, variance) epsilon=0.1",
    "MVN(v%d, last) eps=1 normalize_variance=true eps_mode=inside_sqrt",
    "MVN(v%d, plane) eps=1 normalize_variance=true eps_mode=inside_sqrt",
};

static const char PREAMBLE[] =
    "v0 = Parameter f32[?,3,3,3]; v1 = Const f32[3,3,3,3] random;"
    "channel = Const f32[3,1,1] random; row = Const f32[3] random; variance = Const f32[3] 2;"
    "zero = Const f32[] 0; half = Const f32[] 0.5; three = Const f32[] 3; six = Const f32[] 6;"
    "dense = Const f32[3,3] random; weights = Const f32[3,3,1,1] random; last = Const i64[1] -1;"
    "plane = Const i64[2] 2 3; swap = Const i64[4] 0 1 3 2; rotate = Const i64[4] 0 2 3 1";

static void optimising_changes_no_value(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int graph = 0; graph < GRAPHS; graph++) {
        Arena arena = {0};
        const char *text = PREAMBLE;
        for (int node = 2; node < NODES; node++) {
            const char *format = STEPS[random_below(&seed, COUNT_OF(STEPS))];
            const int recent = node - 1 - (random_below(&seed, 3) == 0);
            const char *step = arena_printf(&arena, format, recent, (int)random_below(&seed, node));
            text = arena_printf(&arena, "%s; v%d = %s", text, node, step);
        }
        Model *model = model_from_text("%s; Result(v%d); Result(v%d)", text, NODES - 1,
                                       (int)random_below(&seed, NODES));
        optimized_alike(model, 1e-4);
        model_release(model);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(optimising_changes_no_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
