// Ops that work in pieces, on operands too large for a case file, against their definitions.
#include "ops/call.h"
#include "ops/fft.h"
#include "ops/matrix.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <math.h>

// Runs the node named y, whose inputs are constants, in f64.
static OpCall compute(Model *model) {
    Error error;
    OpCall call;
    CHECK_OK(
        op_call_init(&call, graph_node_named(model->graph, "y"), OVR_F64, &model->arena, &error));
    CHECK_OK(op_call_compute(&call, &model->arena));
    return call;
}

// A piece ends in the middle of a line of the 2 x 200 x 201 positions.
static void convolutions_span_several_pieces(void **state) {
    (void)state;
    enum { HEIGHT = 200, WIDTH = 201, PLANE = HEIGHT * WIDTH, TAPS = 25 };
    _Static_assert(PLANE * TAPS > MATRIX_CHUNK, "the patches must not fit in one piece");
    for (int sign = -1; sign <= 1; sign += 2) {
        Model *model =
            model_from_text("x = Const f32[2,1,%d,%d] random; w = Const f32[1,1,5,5] random;"
                            "y = %s(x, w) pads_begin=2,2 pads_end=2,2",
                            HEIGHT, WIDTH, sign > 0 ? "Convolution" : "Deconvolution");
        const OpCall call = compute(model);
        for (int i = 0; i < 2 * PLANE; i++) {
            double sum = 0;
            for (int tap = 0; tap < TAPS; tap++) {
                const int y = i % PLANE / WIDTH + sign * (tap / 5 - 2);
                const int x = i % WIDTH + sign * (tap % 5 - 2);
                if (y >= 0 && y < HEIGHT && x >= 0 && x < WIDTH)
                    sum += tensor_get_float(&call.in[0], i / PLANE * PLANE + y * WIDTH + x) *
                           tensor_get_float(&call.in[1], tap);
            }
            CHECK(fabs(tensor_get_float(&call.out[0], i) - sum) < 1e-12);
        }
        model_release(model);
    }
}

static void attention_spans_several_blocks(void **state) {
    (void)state;
    enum { LENGTH = 800 };
    _Static_assert(LENGTH * LENGTH > MATRIX_CHUNK, "the scores must not fit in one block");
    Model *model = model_from_text("q = Const f32[1,%d,1] random; v = Const f32[1,%d,1] iota;"
                                   "y = ScaledDotProductAttention(q, q, v) causal=true",
                                   LENGTH, LENGTH);
    const OpCall call = compute(model);
    for (int query = 0; query < LENGTH; query++) {
        double sum = 0, total = 0;
        for (int key = 0; key <= query; key++) {
            const double weight =
                exp(tensor_get_float(&call.in[0], query) * tensor_get_float(&call.in[0], key));
            sum += weight * key;
            total += weight;
        }
        CHECK(fabs(tensor_get_float(&call.out[0], query) - sum / total) < 1e-9);
    }
    model_release(model);
}

// Two impulses give the sum of two rotations.
static void check_fft(int64_t length) {
    Error error;
    Arena arena = {0};
    Fft fft;
    const int64_t first = length / 3, second = length - 1;
    CHECK_OK(fft_init(&fft, length, &arena, &error));
    fft.line[first] += 1;
    fft.line[second] += 2 * I;
    fft_forward(&fft);
    const Complex turn = -2 * M_PI * I / (double)length;
    for (int64_t i = 0; i < length; i++) {
        const Complex expected = cexp(turn * (double)(i * first % length)) +
                                 2 * I * cexp(turn * (double)(i * second % length));
        CHECK(cabs(fft.line[i] - expected) < 1e-12);
    }
    fft_inverse(&fft);
    for (int64_t i = 0; i < length; i++)
        CHECK(cabs(fft.line[i] - (i == first) - 2 * I * (i == second)) < 1e-12);
    arena_free(&arena);
}

static void fft_takes_any_length(void **state) {
    (void)state;
    for (int length = 1; length <= 70; length++)
        check_fft(length);
    check_fft(100003); // a prime
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions_span_several_pieces),
        cmocka_unit_test(attention_spans_several_blocks),
        cmocka_unit_test(fft_takes_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
