// The calls that bindings lean on: keeping an output, converting a tensor, and stopping a run.
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

static void a_swapped_out_output_outlives_runs_and_the_request(void **state) {
    (void)state;
    Model *model = model_from_text("x = Parameter f32[?]; y = Add(x, x); Result(y)");
    ovr_request *request = request_for(model, NULL);
    Error error;
    ovr_buffer first = {0}, second = {0};
    bind_input(request, model, 0, "f32[2] 1 2");
    CHECK_OK(ovr_request_run(request, &error));
    const Tensor kept = *ovr_request_output(request, 0);
    ovr_request_swap_output(request, 0, &first);
    CHECK(first.data == kept.data && first.capacity >= 8);

    bind_input(request, model, 0, "f32[2] 3 4");
    CHECK_OK(ovr_request_run(request, &error));
    const Tensor later = *ovr_request_output(request, 0);
    check_tensor(&kept, "f32[2] 2 4");

    second = first;
    ovr_request_swap_output(request, 0, &second);
    CHECK_OK(ovr_request_run(request, &error));
    CHECK(ovr_request_output(request, 0)->data == kept.data);
    ovr_request_free(request);
    check_tensor(&later, "f32[2] 6 8");
    ovr_buffer_free(&second);
    CHECK(!second.data);
    model_release(model);
}

static void conversion_rounds_floats_and_refuses_other_losses(void **state) {
    (void)state;
    Error error;
    uint16_t halves[2];
    uint8_t nibbles[1];
    const Tensor floats = {OVR_F32, SHAPE(2), (float[]){1, 257}};
    CHECK_OK(ovr_tensor_convert(&floats, OVR_BF16, halves, &error));
    CHECK(halves[0] == 0x3F80 && halves[1] == 0x4380);
    CHECK_OK(ovr_tensor_convert(&(Tensor){OVR_I8, SHAPE(2), (int8_t[]){1, 15}}, OVR_U4, nibbles,
                                &error));
    CHECK(nibbles[0] == 0xF1);
    CHECK_ERROR(ovr_tensor_convert(&floats, OVR_U4, nibbles, &error),
                "u4 cannot hold the value 257");
    CHECK_ERROR(ovr_tensor_convert(&floats, OVR_STRING, halves, &error), "f32 does not convert");
}

static bool count_down(void *user) {
    return --*(int *)user < 0;
}

static void a_stopped_run_leaves_the_request_usable(void **state) {
    (void)state;
    Model *model = model_from_text("x = Parameter f32[2]; y = Add(x, x); z = Abs(y); Result(z)");
    ovr_request *request = request_for(model, &(ovr_options){.device = "REF"});
    Error error;
    int steps_left = 1;
    ovr_request_observe(request, &(ovr_observer){.should_stop = count_down, .user = &steps_left});
    bind_input(request, model, 0, "f32[2] 1 2");
    CHECK(ovr_request_run(request, &error) == OVR_STOPPED && !ovr_request_output(request, 0));
    steps_left = 100;
    CHECK_OK(ovr_request_run(request, &error));
    check_tensor(ovr_request_output(request, 0), "f32[2] 2 4");
    ovr_request_free(request);
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swapped_out_output_outlives_runs_and_the_request),
        cmocka_unit_test(conversion_rounds_floats_and_refuses_other_losses),
        cmocka_unit_test(a_stopped_run_leaves_the_request_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
