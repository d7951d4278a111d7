// Which variables become caches. tests/runtime/decoding_test.c runs them.
#include "tests/support/literals.h"
#include "tests/support/testing.h"
#include "transforms/passes.h"

#define READ(type, id)                                                                             \
    "ReadValue-6() variable_id=" id " variable_type=" type " variable_shape=1,1,?,4;"
#define CACHE(type, id)                                                                            \
    "old = " READ(type, id) id " = Concat(old, x) axis=2; kept = Assign-6(" id ") variable_id=" id \
                               ";"
#define LAYER(type, keys, values)                                                                  \
    CACHE(type, keys)                                                                              \
    CACHE(type, values) "x = ScaledDotProductAttention(x, " keys ", " values ", mask);"
#define TWO_LAYERS(type, rest)                                                                     \
    model_from_text("x = Parameter " type "[1,1,?,4]; mask = Parameter " type                      \
                    "[?,?];" LAYER(type, "d", "a") LAYER(type, "c", "b") rest "Result(x)")

static void check_counts(Model *model, int fused, int mask_readings) {
    Error error;
    CHECK_OK(fuse_caches(model->graph, &error));
    for (const Node *node = model->graph->first; node; node = node->next) {
        fused -= node_is(node, "CachedAttention");
        mask_readings -= node_is(node, "ReadMask");
    }
    CHECK(fused == 0 && mask_readings == 0);
    model_release(model);
}

static void layers_share_one_reading_of_their_mask(void **state) {
    (void)state;
    check_counts(TWO_LAYERS("f32", ""), 2, 1);
}

static void a_third_access_leaves_a_variable_as_it_is(void **state) {
    (void)state;
    check_counts(TWO_LAYERS("f32", "y = " READ("f32", "a") "Result(y);"), 1, 1);
    check_counts(TWO_LAYERS("f32", "y = " READ("f32", "d") "Result(y);"), 1, 1);
    check_counts(
        TWO_LAYERS("f32", "y = Assign-6(x) variable_id=b; z = " READ("f32", "a") "Result(z);"), 0,
        0);
}

// The CPU has no attention for floats of under a byte, and a cache has no other way to run.
static void only_wide_floats_are_cached(void **state) {
    (void)state;
    check_counts(TWO_LAYERS("f16", ""), 2, 1);
    check_counts(TWO_LAYERS("f4e2m1", ""), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_share_one_reading_of_their_mask),
        cmocka_unit_test(a_third_access_leaves_a_variable_as_it_is),
        cmocka_unit_test(only_wide_floats_are_cached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
