// Many layers, large files and inputs, and many runs. bench/scaling.c has the times.
#include "runtime/memory_plan.h"
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
#include "tests/support/large_models.h"
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void check_large_model(int form, int layers, const char *device) {
    LargeModel files = large_model_make(form, layers);
    Model *model = model_from_xml(files.xml, files.weights, files.weights_size);
    ovr_request *request = request_for(model, &(ovr_options){device, .threads = 1});
    double sum;
    Error error;
    CHECK_OK(large_model_run(model, request, &sum, &error));
    if (sum != files.expected_sum)
        FAIL("%s on %s gives %.0f, not %.0f", files.form, device, sum, files.expected_sum);
    ovr_request_free(request);
    model_release(model);
    large_model_free(&files);
}

static void *check_large_models(void *unused) {
    for (int form = 0; form < LARGE_FORM_COUNT; form++) {
        check_large_model(form, form == LARGE_CHAIN ? 100000 : 10000, "CPU");
        check_large_model(form, 1000, "REF");
    }
    return unused;
}

// Recursion along any of them would overflow the stack.
static void large_graphs_run_on_a_small_stack(void **state) {
    (void)state;
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstacksize(&attributes, 256 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, check_large_models, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

static bool overlap(const PlanBuffer *a, const PlanBuffer *b) {
    return a->first_step <= b->last_step && b->first_step <= a->last_step &&
           a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static void each_buffer_takes_the_lowest_free_place(void **state) {
    (void)state;
    enum { COUNT = 300, STEPS = 100 };
    Arena scratch = {0};
    PlanBuffer *buffers = ARENA_NEW(&scratch, PlanBuffer, COUNT);
    buffers[0].base = BASE_CONSTANT;
    uint64_t seed = 1;
    for (int i = 1; i < COUNT; i++) {
        const int first = i * STEPS / COUNT;
        buffers[i] = (PlanBuffer){BASE_ARENA, 0, CACHE_LINE * (1 + random_below(&seed, 6)), first,
                                  (int)min_i64(first + random_below(&seed, 30), STEPS)};
    }
    Plan plan = {.steps = ARENA_NEW(&scratch, Step, STEPS),
                 .buffers = buffers,
                 .buffer_count = COUNT,
                 .step_count = STEPS};
    Error error;
    CHECK_OK(plan_memory(&plan, &scratch, &error));
    for (int i = 1; i < COUNT; i++) {
        PlanBuffer lowest = buffers[i];
        lowest.offset = 0;
        for (int other = 1; other < i; other++) {
            if (overlap(&lowest, &buffers[other])) {
                lowest.offset += CACHE_LINE;
                other = 0;
            }
        }
        assert_int_equal(buffers[i].offset, lowest.offset);
        CHECK(buffers[i].offset + buffers[i].size <= plan.arena_bytes);
    }
    arena_free(&scratch);
}

static int64_t resident_bytes(void) {
    char text[128] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    return strtoll(strchr(text, ' '), NULL, 10) * getpagesize();
}

// clang-format off
// Rows of a table of 4.8 GB, times weights that lie behind it.
static const char LARGE_FILE[] = NET(11,
    PARAMETER(0, "rows", "i64", "2")
    CONSTANT(1, "f16", "1200000000,2", 0, 4800000000)
    LAYER(2, "table", "Convert", "opset1", "<data destination_type='f32'/>" ONE_INPUT ONE_OUTPUT)
    CONSTANT(3, "i32", "", 4800000000, 4)
    LAYER(4, "picked", "Gather", "opset8",
          "<input><port id='0'/><port id='1'/><port id='2'/></input>" ONE_OUTPUT)
    CONSTANT(5, "f32", "2,1", 4800000004, 8)
    LAYER(6, "sums", "MatMul", "opset1", TWO_INPUTS ONE_OUTPUT) RESULT(7),
    EDGE(1, 2, 0) EDGE(2, 4, 0) EDGE(0, 4, 1) EDGE(3, 4, 2) EDGE(4, 6, 0) EDGE(5, 6, 1)
    EDGE(6, 7, 0), "");
// clang-format on

static void weights_may_pass_four_gigabytes(void **state) {
    (void)state;
    const uint16_t one_two[] = {0x3C00, 0x4000}, three_four[] = {0x4200, 0x4400};
    const int file = open("large.bin", O_CREAT | O_WRONLY, 0600); // the rest of it is a hole
    CHECK(pwrite(file, one_two, 4, 4) == 4 && pwrite(file, three_four, 4, 4799999996) == 4);
    CHECK(pwrite(file, (float[]){10, 100}, 8, 4800000004) == 8 && close(file) == 0);
    save_text("large.xml", LARGE_FILE);
    const int64_t before = resident_bytes();
    Model *model;
    Error error;
    CHECK_OK(ovr_model_read("large.xml", NULL, &model, &error));
    ovr_request *request = request_for(model, NULL);
    bind_input(request, model, 0, "i64[2] 1199999999 1");
    CHECK_OK(ovr_request_run(request, &error));
    check_tensor(ovr_request_output(request, 0), "f32[2,1] 430 210");
    CHECK(resident_bytes() - before < 64 << 20);
    ovr_request_free(request);
    model_release(model);
}

// On ones, the convolution counts the taps of its window that lie inside the image.
static void check_image_of_ones(ovr_request *request, Arena *arena, int64_t side) {
    Tensor image = {OVR_F32, SHAPE(1, 3, side, side)};
    Error error;
    CHECK_OK(tensor_allocate(&image, arena, &error));
    for (int64_t i = 0; i < 3 * side * side; i++)
        ((float *)image.data)[i] = 1;
    CHECK_OK(ovr_request_set_input(request, 0, &image, &error));
    CHECK_OK(ovr_request_run(request, &error));
    const Tensor *output = ovr_request_output(request, 0);
    const int64_t half = side / 2;
    CHECK(shape_equal(&output->shape, &SHAPE(1, 4, half, half)));
    for (int64_t i = 0; i < 4 * half * half; i++) {
        const int rows = i / half % half ? 3 : 2, columns = i % half ? 3 : 2;
        CHECK(((const float *)output->data)[i] == (float)(3 * rows * columns));
    }
}

static void an_input_may_be_ten_times_as_wide_and_high(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[1,3,?,?]; w = Const f32[4,3,3,3] 1;"
        "c = Convolution(x, w) strides=2,2 dilations=1,1 pads_begin=1,1 pads_end=1,1;"
        "y = Relu(c); Result(y)");
    ovr_request *request = request_for(model, &(ovr_options){.threads = 2});
    check_image_of_ones(request, &model->arena, 224);
    check_image_of_ones(request, &model->arena, 2240);
    check_image_of_ones(request, &model->arena, 224);
    ovr_request_free(request);
    model_release(model);
}

// Each row of `x` holds one number, and that of the result holds 32 * 64 times as much.
static void check_widened_rows(ovr_request *request, Arena *arena, int64_t rows, float *bound) {
    Tensor x = {OVR_F32, SHAPE(rows, 32)};
    Error error;
    CHECK_OK(tensor_allocate(&x, arena, &error));
    for (int64_t i = 0; i < rows * 32; i++)
        ((float *)x.data)[i] = (float)(i / 32 % 7);
    CHECK_OK(ovr_request_set_input(request, 0, &x, &error));
    CHECK_OK(ovr_request_set_output(request, 0, bound, rows * 512 * sizeof(float), &error));
    CHECK_OK(ovr_request_run(request, &error));
    const float *y = ovr_request_output(request, 0)->data;
    for (int64_t i = 0; i < rows * 512; i++)
        CHECK(y[i] == (float)(i / 512 % 7 * 2048));
}

static void activations_borrow_a_far_larger_output(void **state) {
    (void)state;
    enum { ROWS = 2048 };
    Model *model = model_from_text(
        "x = Parameter f32[?,32]; u = Const f32[32,64] 1; v = Const f32[64,1] 1;"
        "w = Const f32[1,512] 1; a = MatMul(x, u); b = Relu(a); c = MatMul(b, v); d = Relu(c);"
        "y = MatMul(d, w); Result(y)");
    ovr_request *request = request_for(model, &(ovr_options){.threads = 2});
    float *unaligned = ARENA_NEW(&model->arena, float, ROWS * 512 + 1) + 1;
    check_widened_rows(request, &model->arena, ROWS, NULL);
    check_widened_rows(request, &model->arena, 1, NULL);
    check_widened_rows(request, &model->arena, ROWS, unaligned);
    ovr_request_free(request);
    model_release(model);
}

static void only_what_dies_before_the_output_is_written_borrows_it(void **state) {
    (void)state;
    enum { SIZE = 1 << 20 };
    Arena scratch = {0};
    Step steps[] = {{0}, {0}, {0}, {.joins_previous = true}};
    PlanBuffer *buffers = ARENA_NEW(&scratch, PlanBuffer, 4);
    buffers[0].base = BASE_CONSTANT;
    buffers[1] = (PlanBuffer){BASE_ARENA, 0, SIZE, 0, 1};
    buffers[2] = (PlanBuffer){BASE_ARENA, 0, SIZE, 1, 2};
    buffers[3] = (PlanBuffer){BASE_FIRST_PORT, 0, 8 * SIZE, 3, 3};
    Plan plan = {.steps = steps, .buffers = buffers, .buffer_count = 4, .step_count = 4};
    Error error;
    CHECK_OK(plan_memory(&plan, &scratch, &error));
    CHECK_OK(plan_borrowing(&plan, BASE_FIRST_PORT, &scratch, &error));
    assert_int_equal(buffers[1].base, BASE_BORROWED);
    assert_int_equal(buffers[2].base, BASE_ARENA);
    assert_int_equal(plan.arena_bytes, SIZE);
    arena_free(&scratch);
}

static void a_short_run_gives_back_the_arena_of_a_long_one(void **state) {
    (void)state;
    Model *model =
        model_from_text("x = Parameter f32[?,1]; u = Const f32[1,4096] 1; v = Const f32[4096,1] 1;"
                        "a = MatMul(x, u); b = Relu(a); y = MatMul(b, v); Result(y)");
    ovr_request *request = request_for(model, NULL);
    Error error;
    bind_input(request, model, 0, "f32[4096,1] 1"); // `b` takes 64 MiB
    CHECK_OK(ovr_request_run(request, &error));
    const int64_t peak = resident_bytes();
    bind_input(request, model, 0, "f32[1,1] 2");
    CHECK_OK(ovr_request_run(request, &error));
    check_tensor(ovr_request_output(request, 0), "f32[1,1] 8192");
    CHECK(resident_bytes() < peak - (48 << 20));
    ovr_request_free(request);
    model_release(model);
}

// It has state, a kernel, an op that is evaluated, and a shape that depends on data.
static void a_million_runs_leave_memory_flat(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); // AddressSanitizer holds on to freed memory
#endif
    Model *model = model_from_text(
        "x = Parameter f32[2]; zeros = Const f32[2] 0; old = ReadValue-6(zeros) variable_id=v;"
        "new = Add(old, x); kept = Assign-6(new) variable_id=v; places = NonZero(new);"
        "y = Negative(places); Result(new); Result(y)");
    ovr_request *request = request_for(model, NULL);
    bind_input(request, model, 0, "f32[2] 0 1");
    int64_t settled = 0;
    for (int run = 0; run < 1000000; run++) {
        Error error;
        CHECK_OK(ovr_request_run(request, &error));
        settled = run == 10 ? resident_bytes() : settled;
    }
    CHECK(resident_bytes() <= settled + (256 << 10));
    check_tensor(ovr_request_output(request, 0), "f32[2] 0 1000000");
    check_tensor(ovr_request_output(request, 1), "i64[1,1] -1");
    ovr_request_free(request);
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_runs_leave_memory_flat), // before the heap has room to spare
        cmocka_unit_test(large_graphs_run_on_a_small_stack),
        cmocka_unit_test(each_buffer_takes_the_lowest_free_place),
        cmocka_unit_test(only_what_dies_before_the_output_is_written_borrows_it),
        cmocka_unit_test(activations_borrow_a_far_larger_output),
        cmocka_unit_test(a_short_run_gives_back_the_arena_of_a_long_one),
        SCRATCH_TEST(weights_may_pass_four_gigabytes),
        cmocka_unit_test(an_input_may_be_ten_times_as_wide_and_high),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
