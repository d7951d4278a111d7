// A file whose shapes are computed in f16 gives the shapes that its f32 original did.
#include "core/small_float.h"
#include "ir_reader/shape_constants.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/shape_models.h"
#include "tests/support/testing.h"

static void check_resize(const char *scale, const char *formula, const char *input,
                         const char *expected) {
    Model *built = resize_model("?", "f16", scale, formula);
    Model *model = model_rewritten(built, NULL);
    check_first_output(model, input, expected);
    model_release(model);
    model_release(built);
}

static void dynamic_sizes_come_out_right(void **state) {
    (void)state;
    static const char *const FORMULAS[] = {NUDGED_SCALE, NUDGED_PRODUCT};
    for (int i = 0; i < COUNT_OF(FORMULAS); i++) {
        check_resize("2", FORMULAS[i], "f32[2049] 1", "f32[4098] 1");
        check_resize("1", FORMULAS[i], "f32[70000] 1", "f32[70000] 1");
        check_resize("1.33333", FORMULAS[i], "f32[30] 1", "f32[40] 1");
        check_resize("1.1", FORMULAS[i], "f32[100] 1", "f32[110] 1");
    }
}

static int64_t size_read(const char *scale, int64_t written_size) {
    Model *built = resize_model("3000", "f16", scale, NUDGED_PRODUCT);
    graph_node_named(built->graph, "resize")->outputs[0].shape = SHAPE(written_size);
    Model *model = model_rewritten(built, NULL);
    const int64_t size = ovr_model_output(model, 0).shape.dims[0];
    model_release(model);
    model_release(built);
    return size;
}

static void static_ports_decide_what_the_constant_cannot(void **state) {
    (void)state;
    // In f16 this scale is 1.234375, which gives 3703, and stands for 1.2339 to 1.2349.
    assert_int_equal(size_read("1.2347", 3704), 3704);
    assert_int_equal(size_read("1.234", 3702), 3702);
    assert_int_equal(size_read("1.333", 3999), 3999);
    assert_int_equal(size_read("1.33333", 4000), 4000);
    // No number that rounds to the constant gives these.
    assert_int_equal(size_read("1.2347", 3710), 3703);
    assert_int_equal(size_read("2", 6001), 6000);
}

static void every_reconstruction_rounds_back(void **state) {
    (void)state;
    for (int code = 0; code < 0x7C00; code += 7) {
        const double stored = f16_to_float((uint16_t)code) * (code % 2 ? -1 : 1);
        for (int how = 0; how < 6; how++) {
            const Reconstruction way = {how % 2, how % 3 - 1};
            CHECK(round_to_type(OVR_F16, reconstruct_number(stored, OVR_F16, way)) == stored);
        }
    }
    CHECK(reconstruct_number(2048, OVR_F16, (Reconstruction){true, 1}) == 2049);
    CHECK(reconstruct_number(2047, OVR_F16, (Reconstruction){true, 1}) == 2047);
}

static void a_convert_of_data_still_rounds(void **state) {
    (void)state;
    Model *built =
        model_from_text("x = Parameter f32[?]; half = Convert(x) destination_type=f16;"
                        "size = Convert(half) destination_type=i64; axis = Const i64[1] 0;"
                        "most = ReduceMax(size, axis) keep_dims=true; one = Const f32[] 1;"
                        "y = Broadcast(one, most); Result(y)");
    Model *model = model_rewritten(built, NULL);
    check_first_output(model, "f32[2] 3 2049", "f32[2048] 1");
    model_release(model);
    model_release(built);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dynamic_sizes_come_out_right),
        cmocka_unit_test(static_ports_decide_what_the_constant_cannot),
        cmocka_unit_test(every_reconstruction_rounds_back),
        cmocka_unit_test(a_convert_of_data_still_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
