// Which variables become caches. tests/runtime/decoding_test.c runs them.
#include "tests/support/literals.h"
#include "tests/support/testing.h"
#include "transforms/passes.h"

#define READ(id) "ReadValue-6() variable_id=" id " variable_type=f32 variable_shape=1,1,?,4;"
#define CACHE(id)                                                                                  \
    "old = " READ(id) id " = Concat(old, x) axis=2; kept = Assign-6(" id ") variable_id=" id ";"
#define LAYER(keys, values)                                                                        \
    CACHE(keys) CACHE(values) "x = ScaledDotProductAttention(x, " keys ", " values ", mask);"

static void check_counts(const char *extra, int fused, int mask_readings) {
    Model *model =
        model_from_text("x = Parameter f32[1,1,?,4]; mask = Parameter f32[?,?];" LAYER("d", "a")
                            LAYER("c", "b") "%s Result(x)",
                        extra);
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
    check_counts("", 2, 1);
}

static void a_third_access_leaves_a_variable_as_it_is(void **state) {
    (void)state;
    check_counts("y = " READ("a") "Result(y);", 1, 1);
    check_counts("y = " READ("d") "Result(y);", 1, 1);
    check_counts("y = Assign-6(x) variable_id=b; z = " READ("a") "Result(z);", 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_share_one_reading_of_their_mask),
        cmocka_unit_test(a_third_access_leaves_a_variable_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
