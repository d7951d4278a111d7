// Every device must agree on which conversions round.
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

// Through f16 and back to f32.
static void check_round_trip(const char *type, const char *input, const char *expected) {
    Model *model = model_from_text("x = Parameter %s[2]; h = Convert(x) destination_type=f16;"
                                   "y = Convert(h) destination_type=f32; Result(y)",
                                   type);
    for (const char *const *device = (const char *[]){"REF", "CPU", NULL}; *device; device++) {
        ovr_request *request = request_for(model, &(ovr_options){.device = *device});
        bind_input(request, model, 0, input);
        Error error;
        CHECK_OK(ovr_request_run(request, &error));
        check_tensor(ovr_request_output(request, 0), expected);
        ovr_request_free(request);
    }
    model_release(model);
}

static void a_wide_float_rounds_to_a_half(void **state) {
    (void)state;
    check_round_trip("f32", "f32[2] 2049 131072", "f32[2] 2048 inf");
}

static void a_float_of_one_byte_is_only_decompressed(void **state) {
    (void)state;
    check_round_trip("f8e8m0", "f8e8m0[2] 2 131072", "f32[2] 2 131072");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_float_rounds_to_a_half),
        cmocka_unit_test(a_float_of_one_byte_is_only_decompressed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
