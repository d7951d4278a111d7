// Crossed products: as exact as plain ones, however the numbers are scaled.
#include "kernels/crossed.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

enum { ROWS = 211, DEPTH = 790, COLUMNS = 333 };

typedef struct {
    Model *model;
    Tensor input;
    bool should_cross;
} Trial;

static void note_kernel(void *was_crossed, const ovr_step_report *step) {
    *(bool *)was_crossed |= strcmp(step->kernel, "crossed gemm") == 0;
}

static ovr_request *run(const Trial *trial, const Kernels *kernels, int threads) {
    const char *config[] = {arena_printf(&trial->model->arena, "CPU_MAX_ISA=%s", kernels->isa),
                            "CPU_CROSSED_PRODUCTS=YES", NULL};
    ovr_request *request =
        request_for(trial->model, &(ovr_options){.threads = threads, .config = config});
    Error error;
    bool was_crossed = false;
    ovr_request_observe(request, &(ovr_observer){.on_step = note_kernel, .user = &was_crossed});
    CHECK_OK(ovr_request_set_input(request, 0, &trial->input, &error));
    CHECK_OK(ovr_request_run(request, &error));
    CHECK(was_crossed == trial->should_cross);
    return request;
}

// Each run of the last axis is judged by its own size.
static void check_rows(const Tensor *actual, const Tensor *exact, double most_error) {
    const int64_t length = exact->shape.dims[exact->shape.rank - 1];
    for (int64_t first = 0; first < tensor_count(exact); first += length) {
        double error = 0;
        double size = 0;
        for (int64_t i = first; i < first + length; i++) {
            const double got = tensor_get_float(actual, i);
            const double wanted = tensor_get_float(exact, i);
            CHECK(isfinite(wanted) || got == wanted || (isnan(got) && isnan(wanted)));
            error += isfinite(wanted) ? pow(got - wanted, 2) : 0;
            size += isfinite(wanted) ? pow(wanted, 2) : 0;
        }
        if (!(sqrt(error) <= most_error * sqrt(size)))
            FAIL("row %d is off by %g", (int)(first / length), sqrt(error / size));
    }
}

static void check_trial(const Trial *trial, double most_error) {
    const Graph *graph = trial->model->graph;
    const Tensor *exact =
        &evaluate_graph(graph, &trial->input, OVR_F64)[graph->results[0]->outputs[0].id];
    int tables = 0;
    for (int i = 0; kernels_at(i); i++) {
        if (!kernels_can_run(kernels_at(i)) || !crossed_kernels(kernels_at(i)))
            continue;
        ovr_request *alone = run(trial, kernels_at(i), 1);
        ovr_request *together = run(trial, kernels_at(i), 5);
        const Tensor *output = ovr_request_output(alone, 0);
        check_rows(output, exact, most_error);
        CHECK(!memcmp(output->data, ovr_request_output(together, 0)->data, tensor_bytes(output)));
        ovr_request_free(alone);
        ovr_request_free(together);
        tables++;
    }
    model_release(trial->model);
    if (tables == 0)
        skip();
}

static Trial trial_of(Shape shape, const char *layers) {
    Trial trial = {
        model_from_text("x = Parameter f32%s; %s; Result(y)", shape_text(&shape).text, layers),
        {OVR_F32, shape},
        true};
    Error error;
    CHECK_OK(tensor_allocate(&trial.input, &trial.model->arena, &error));
    tensor_fill_random(&trial.input, 0, 1, &(uint64_t){1});
    return trial;
}

static Trial product(void) {
    return trial_of(SHAPE(ROWS, DEPTH), "w = Const f32[790,333] random; y = MatMul(x, w)");
}

static float *weights_of(const Trial *trial) {
    return (float *)graph_node_named(trial->model->graph, "w")->outputs[0].data;
}

static void layers_agree(void **state) {
    (void)state;
    const struct {
        Shape input;
        const char *layers;
    } cases[] = {
        {SHAPE(2, 99, 288), "w = Const f16[288,288] random; w = Convert(w) destination_type=f32;"
                            "b = Const f32[288] random; y = MatMul(x, w); y = Add(y, b);"
                            "y = Add(y, x); y = Gelu(y)"},
        {SHAPE(200, 1100), "w = Const f32[1100,208] random; b = Const f32[208] random;"
                           "y = MatMul(x, w); y = Multiply(y, b); y = Relu(y)"},
        {SHAPE(205, 192), "q = Const f32[192,130] random; k = Const f32[192,130] random;"
                          "q = MatMul(x, q); k = MatMul(x, k); y = Subtract(q, k)"},
        {SHAPE(1, 150, 192),
         "h = Const f32[1,1,64] 0; n = Const i32[1] 150; w = Const f32[1,256,192] random -0.1 0.1;"
         "r = Const f32[1,256,64] random -0.1 0.1; b = Const f32[1,256] random;"
         "y, last, cell = LSTMSequence-5(x, h, h, n, w, r, b) hidden_size=64 direction=forward"},
        {SHAPE(101, 65), "w = Const f32[65,144] random; k = Const f32[144] random;"
                         "y = MatMul(x, w); y = PRelu(y, k)"},
        {SHAPE(60, 802), "w = Const f32[802,150] random; y = MatMul(x, w)"},
        {SHAPE(200, 192), "w = Const f32[192,256] random; y = Einsum(w, x) equation=kn,mk->mn"},
        {SHAPE(1, 32, 28, 29),
         "w = Const f32[224,32,3,3] random; y = Convolution(x, w) strides=2,2 "
         "dilations=1,1 pads_begin=1,1 pads_end=1,1;"
         "order = Const i32[4] 0 2 3 1; y = Transpose(y, order)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Trial trial = trial_of(cases[i].input, cases[i].layers);
        check_trial(&trial, 3e-6);
    }
}

static float power_of_ten(int index, int most) {
    return powf(10, (float)(index * 7 % (2 * most + 1) - most));
}

// Such as features in their own units, which the weights make up for.
static void rows_and_features_may_have_any_size(void **state) {
    (void)state;
    const Trial trial = product();
    for (int k = 0; k < DEPTH; k++) {
        for (int row = 0; row < ROWS; row++)
            ((float *)trial.input.data)[row * DEPTH + k] *=
                power_of_ten(k, 5) * power_of_ten(row, 8);
        for (int column = 0; column < COLUMNS; column++)
            weights_of(&trial)[k * COLUMNS + column] /= power_of_ten(k, 5);
    }
    check_trial(&trial, 1e-5);
}

static void columns_may_have_any_size(void **state) {
    (void)state;
    const Trial trial =
        trial_of(SHAPE(ROWS, DEPTH), "w = Const f32[790,333] random; y = MatMul(x, w);"
                                     "order = Const i32[2] 1 0; y = Transpose(y, order)");
    tensor_fill_random((Tensor *)&trial.input, -1, 1, &(uint64_t){2});
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        weights_of(&trial)[i] *= i % COLUMNS == 5 ? 0 : power_of_ten(i % COLUMNS, 8);
    check_trial(&trial, 3e-6);
}

static void extreme_rows_are_as_in_a_plain_sum(void **state) {
    (void)state;
    static const float FACTORS[] = {0, 1e-30F, 1e30F, 1, 1e-22F};
    const Trial trial = product();
    float *x = trial.input.data;
    for (int i = 0; i < COUNT_OF(FACTORS) * DEPTH; i++)
        x[i] *= FACTORS[i / DEPTH];
    x[20 * DEPTH + 3] = INFINITY;
    x[21 * DEPTH + 500] = -INFINITY;
    x[ROWS * DEPTH - 1] = NAN;
    check_trial(&trial, 3e-6);
}

static void whole_numbers_stay_exact(void **state) {
    (void)state;
    Trial trial = product();
    trial.should_cross = false;
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        weights_of(&trial)[i] = rintf(100 * weights_of(&trial)[i]);
    for (int i = 0; i < ROWS * DEPTH; i++)
        ((float *)trial.input.data)[i] = (float)(i % 7);
    check_trial(&trial, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_agree),
        cmocka_unit_test(rows_and_features_may_have_any_size),
        cmocka_unit_test(columns_may_have_any_size),
        cmocka_unit_test(extreme_rows_are_as_in_a_plain_sum),
        cmocka_unit_test(whole_numbers_stay_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
