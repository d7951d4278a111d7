// The public API: ports, buffers, shapes that change, and state.
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <malloc.h>
#include <string.h>

static const char DOUBLER[] = "x = Parameter f32[?,2]; y = Add(x, x); Result(y)";

static void run_and_check(ovr_request *request, const char *expected) {
    Error error;
    CHECK_OK(ovr_request_run(request, &error));
    check_tensor(ovr_request_output(request, 0), expected);
}

static void a_model_from_memory_runs_after_its_handles_are_freed(void **state) {
    (void)state;
    static const char XML[] =
        NET(11,
            LAYER(0, "x", "Parameter", "opset1",
                  "<data element_type='f32' shape='2'/>" NAMED_OUTPUT("b,a"))
                CONSTANT(1, "f32", "2", 0, 8)
                    LAYER(2, "sum", "Add", "opset1", TWO_INPUTS NAMED_OUTPUT("sum")) RESULT(3),
            EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE(2, 3, 0), "");
    const float weights[] = {10, 20};
    Error error;
    ovr_model *model;
    CHECK_OK(ovr_model_read_memory(XML, strlen(XML), weights, sizeof weights, &model, &error));
    CHECK(ovr_model_input_count(model) == 1 && ovr_model_output_count(model) == 1);
    assert_string_equal(ovr_model_input(model, 0).name, "a");
    CHECK(ovr_model_find_input(model, "b") == 0 && ovr_model_find_input(model, "sum") == -1);
    CHECK(ovr_model_find_output(model, "sum") == 0 &&
          ovr_model_output(model, 1).type == OVR_UNDEFINED);
    ovr_request *request = request_for(model, NULL);
    ovr_model_free(model);
    CHECK_OK(
        ovr_request_set_input(request, 0, &(Tensor){OVR_F32, SHAPE(2), (float[]){1, 2}}, &error));
    run_and_check(request, "f32[2] 11 22");
    ovr_request_free(request);
}

static void misuse_is_named(void **state) {
    (void)state;
    Model *model = model_from_text(DOUBLER);
    Error error;
    ovr_compiled *compiled;
    CHECK_ERROR(ovr_compile(model, &(ovr_options){.device = "GPU"}, &compiled, &error),
                "no device \"GPU\"");
    CHECK_ERROR(ovr_compile(model, &(ovr_options){.precision = "f64"}, &compiled, &error),
                "no precision \"f64\"");
    CHECK_ERROR(ovr_compile(model, &(ovr_options){.threads = -1}, &compiled, &error), "threads");
    CHECK_ERROR(ovr_compile(model, &(ovr_options){.config = (const char *[]){"A=1", NULL}},
                            &compiled, &error),
                "no setting \"A\"");
    CHECK_ERROR(ovr_compile(model,
                            &(ovr_options){.config = (const char *[]){"CPU_MAX_ISA=z80", NULL}},
                            &compiled, &error),
                "z80");

    ovr_request *request = request_for(model, NULL);
    float data[4] = {0};
    CHECK_ERROR(ovr_request_run(request, &error), "input 0 \"x\": it has not been set");
    CHECK(!ovr_request_output(request, 0));
    CHECK_ERROR(ovr_request_set_input(request, 1, &(Tensor){OVR_F32, SHAPE(1, 2), data}, &error),
                "no input 1");
    CHECK_ERROR(ovr_request_set_input(request, 0, &(Tensor){OVR_I32, SHAPE(1, 2), data}, &error),
                "takes f32, not i32");
    CHECK_ERROR(ovr_request_set_input(request, 0, &(Tensor){OVR_F32, SHAPE(1, 3), data}, &error),
                "[?,2], not [1,3]");
    CHECK_ERROR(ovr_request_set_input(request, 0, &(Tensor){OVR_F32, SHAPE(1, 2), NULL}, &error),
                "no data");
    CHECK_ERROR(ovr_request_set_input(request, 0, &(Tensor){OVR_F32, SHAPE(1, 2), (char *)data + 1},
                                      &error),
                "aligned");
    ovr_request_free(request);
    model_release(model);
}

static void the_callers_buffers_are_used_in_place(void **state) {
    (void)state;
    Model *model = model_from_text(DOUBLER);
    ovr_request *request = request_for(model, NULL);
    Error error;
    float input[] = {1, 2, 3, 4};
    float output[2];
    CHECK_OK(ovr_request_set_input(request, 0, &(Tensor){OVR_F32, SHAPE(1, 2), input}, &error));
    CHECK_OK(ovr_request_set_output(request, 0, output, sizeof output, &error));
    input[0] = 5;
    run_and_check(request, "f32[1,2] 10 4");
    CHECK(ovr_request_output(request, 0)->data == output);
    CHECK_OK(ovr_request_set_input(request, 0, &(Tensor){OVR_F32, SHAPE(2, 2), input}, &error));
    CHECK_ERROR(ovr_request_run(request, &error), "needs 16 bytes, but its buffer has 8");
    CHECK_OK(ovr_request_set_output(request, 0, NULL, 0, &error));
    run_and_check(request, "f32[2,2] 10 4 6 8");
    ovr_request_free(request);
    model_release(model);
}

static void an_output_can_be_the_next_input(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter i32[?]; axis = Const i32[1] 0; r = Reverse-1(x, axis) mode=index;"
        "y = Concat(r, x) axis=0; Result(y)");
    ovr_request *request = request_for(model, NULL);
    Error error;
    bind_input(request, model, 0, "i32[2] 1 2");
    run_and_check(request, "i32[4] 2 1 1 2");
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ovr_request_set_input(request, 0, ovr_request_output(request, 0), &error));
        CHECK_OK(ovr_request_run(request, &error));
    }
    check_tensor(ovr_request_output(request, 0), "i32[16] 2 1 1 2 2 1 1 2 2 1 1 2 2 1 1 2");
    ovr_request_free(request);
    model_release(model);
}

static void shapes_may_come_from_data_and_ranks_may_change(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[...]; at = NonZero(x); size = ShapeOf(at); one = Const i32[] 1;"
        "zero = Const i32[] 0; count = Gather(size, one, zero);"
        "y = Range-4(zero, count, one) output_type=f32; z = Exp(y); Result(y); Result(z)");
    for (int device = 0; device < 2; device++) {
        ovr_request *request = request_for(model, &(ovr_options){.device = device ? "REF" : "CPU"});
        bind_input(request, model, 0, "f32[2,2] 1 0 3 4");
        run_and_check(request, "f32[3] 0 1 2");
        bind_input(request, model, 0, "f32[3] 0");
        run_and_check(request, "f32[0]");
        bind_input(request, model, 0, "f32[0,1,5]");
        run_and_check(request, "f32[0]");
        bind_input(request, model, 0, "f32[3] 0 0 9");
        run_and_check(request, "f32[1] 0");
        check_tensor(ovr_request_output(request, 1), "f32[1] 1");
        ovr_request_free(request);
    }
    model_release(model);
}

static void reshaping_changes_only_later_compilations(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[1,2]; w = Const f32[2,1] 1 10; y = MatMul(x, w); Result(y)");
    ovr_request *before = request_for(model, NULL);
    Error error;
    CHECK_ERROR(ovr_model_reshape(model, &SHAPE(1, 3), &error), "layer \"y\"");
    CHECK(ovr_model_input(model, 0).shape.dims[1] == 2);
    CHECK_OK(ovr_model_set_batch(model, 2, &error));
    CHECK(ovr_model_output(model, 0).shape.dims[0] == 2);
    ovr_request *after = request_for(model, NULL);
    bind_input(before, model, 0, "f32[1,2] 1 2");
    run_and_check(before, "f32[1,1] 21");
    bind_input(after, model, 0, "f32[2,2] 1 2 3 4");
    run_and_check(after, "f32[2,1] 21 43");
    ovr_request_free(before);
    ovr_request_free(after);
    model_release(model);
}

static Status bind_shape(const Model *model, Shape shape, Error *error) {
    ovr_request *request = request_for(model, NULL);
    const Status status = ovr_request_set_input(request, 0, &(Tensor){OVR_U8, shape, ""}, error);
    ovr_request_free(request);
    return status;
}

static void bounds_hold_until_the_model_is_reshaped(void **state) {
    (void)state;
    Model *model = model_from_xml(
        NET(11, PARAMETER(0, "x", "u8", "2..4,?,..3,1,5..") RESULT(1), EDGE(0, 1, 0), ""), NULL, 0);
    Error error;
    CHECK_OK(bind_shape(model, SHAPE(2, 9, 0, 1, 5), &error));
    CHECK_OK(bind_shape(model, SHAPE(4, 0, 3, 1, 999), &error));
    CHECK_ERROR(bind_shape(model, SHAPE(1, 1, 1, 1, 5), &error),
                "takes shape \"2..4,?,..3,1,5..\", not [1,1,1,1,5]");
    CHECK_ERROR(bind_shape(model, SHAPE(5, 1, 1, 1, 5), &error), "2..4");
    CHECK_ERROR(bind_shape(model, SHAPE(2, 1, 4, 1, 5), &error), "..3");
    CHECK_ERROR(bind_shape(model, SHAPE(2, 1, 1, 1, 4), &error), "5..");
    const Shape unbounded = ovr_model_input(model, 0).shape;
    CHECK_OK(ovr_model_reshape(model, &unbounded, &error));
    CHECK_OK(bind_shape(model, SHAPE(5, 1, 4, 1, 4), &error));
    model_release(model);
}

static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void memory_is_flat_after_ten_thousand_shapes(void **state) {
    (void)state;
    if (heap_in_use() == 0) // a sanitizer has replaced the allocator
        skip();
    enum { SIDE = 100 };
    Model *model = model_from_text(
        "x = Parameter f32[1,2,?,?]; w = Const f32[4,2,1,1] random;"
        "c = Convolution(x, w) strides=1,1 dilations=1,1 pads_begin=0,0 pads_end=0,0;"
        "size = ShapeOf(c); y = Reshape(c, size) special_zero=false; Result(y)");
    ovr_request *request = request_for(model, &(ovr_options){.threads = 1});
    float *pixels = ARENA_NEW(&model->arena, float, 2 * SIDE * SIDE);
    size_t settled = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        Error error;
        const Tensor input = {OVR_F32, SHAPE(1, 2, SIDE - i / SIDE, SIDE - i % SIDE), pixels};
        CHECK_OK(ovr_request_set_input(request, 0, &input, &error));
        CHECK_OK(ovr_request_run(request, &error));
        settled = i == SIDE ? heap_in_use() : settled;
    }
    CHECK(heap_in_use() <= settled + (64 << 10));
    ovr_request_free(request);
    model_release(model);
}

static const char SUMMER[] = "x = Parameter f32[?]; first = Const f32[2] 100 200;"
                             "old = ReadValue(first) variable_id=sum; new = Add(old, x);"
                             "kept = Assign(new) variable_id=sum; Result(old)";

static void state_can_be_read_written_and_reset(void **state) {
    (void)state;
    Model *model = model_from_text(SUMMER);
    ovr_request *request = request_for(model, NULL);
    Error error;
    Tensor held;
    CHECK(ovr_request_state_count(request) == 1 && !ovr_request_state_name(request, 1));
    assert_string_equal(ovr_request_state_name(request, 0), "sum");
    CHECK_OK(ovr_request_get_state(request, 0, &held, &error));
    check_tensor(&held, "f32[2] 100 200");
    bind_input(request, model, 0, "f32[2] 1 2");
    run_and_check(request, "f32[2] 100 200");
    run_and_check(request, "f32[2] 101 202");

    bind_input(request, model, 0, "f32[3] 0");
    CHECK_ERROR(ovr_request_run(request, &error), "do not broadcast");
    CHECK_OK(ovr_request_get_state(request, 0, &held, &error));
    check_tensor(&held, "f32[2] 102 204");

    bind_input(request, model, 0, "f32[1] 1");
    CHECK_ERROR(
        ovr_request_set_state(request, 0, &(Tensor){OVR_F32, SHAPE(1), (float[]){0}}, &error),
        "cannot take [1]");
    CHECK_OK(
        ovr_request_set_state(request, 0, &(Tensor){OVR_F32, SHAPE(2), (float[]){7, 8}}, &error));
    run_and_check(request, "f32[2] 7 8");
    ovr_request_reset_state(request);
    run_and_check(request, "f32[2] 100 200");
    ovr_request_free(request);
    model_release(model);
}

static void state_can_grow_from_nothing(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f16[1]; old = ReadValue() variable_id=v variable_type=f16 variable_shape=?;"
        "new = Concat(old, x) axis=0; kept = Assign(new) variable_id=v; Result(new)");
    ovr_request *request = request_for(model, NULL);
    bind_input(request, model, 0, "f16[1] 3");
    run_and_check(request, "f16[1] 3");
    bind_input(request, model, 0, "f16[1] 4");
    run_and_check(request, "f16[2] 3 4");
    Error error;
    Tensor held;
    CHECK_OK(ovr_request_get_state(request, 0, &held, &error));
    check_tensor(&held, "f16[2] 3 4");
    ovr_request_free(request);
    model_release(model);
}

static void a_tensors_size_never_wraps(void **state) {
    (void)state;
    CHECK(ovr_tensor_bytes(&(Tensor){OVR_U4, SHAPE(3, 5)}) == 8);
    CHECK(ovr_tensor_bytes(&(Tensor){OVR_F32, SHAPE(INT64_C(1) << 59, 1)}) == SIZE_MAX);
    const Tensor impossible[] = {{OVR_F32, SHAPE(2, DYNAMIC)},
                                 {OVR_F32, SHAPE(-5)},
                                 {OVR_F32, {.rank = MAX_RANK + 1}},
                                 {(ovr_type)ELEMENT_TYPE_COUNT, SHAPE(4)}};
    for (int i = 0; i < COUNT_OF(impossible); i++)
        CHECK(ovr_tensor_bytes(&impossible[i]) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_from_memory_runs_after_its_handles_are_freed),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(a_tensors_size_never_wraps),
        cmocka_unit_test(the_callers_buffers_are_used_in_place),
        cmocka_unit_test(an_output_can_be_the_next_input),
        cmocka_unit_test(shapes_may_come_from_data_and_ranks_may_change),
        cmocka_unit_test(reshaping_changes_only_later_compilations),
        cmocka_unit_test(bounds_hold_until_the_model_is_reshaped),
        cmocka_unit_test(memory_is_flat_after_ten_thousand_shapes),
        cmocka_unit_test(state_can_be_read_written_and_reset),
        cmocka_unit_test(state_can_grow_from_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
