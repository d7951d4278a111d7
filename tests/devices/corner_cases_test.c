// Graphs in which buffers are shared in awkward ways, and sums that are too long for f32.
#include "ops/builder.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const Graph *graph;
    const Tensor *exact;
    double tolerance;
    const char *text;
} Expectation;

static void check_value(const Expectation *expected, const Tensor *got, const Value *value) {
    Error error;
    if (tensors_match(got, &expected->exact[value->id], expected->tolerance, &error) != OVR_OK)
        FAIL("%s: %s\n%s", value->producer->name, error.message, expected->text);
}

static void check_activation(void *user, const ovr_activation *activation) {
    const Expectation *expected = user;
    for (const Node *node = expected->graph->first; node; node = node->next)
        if (node_is(node, "Reshape") && strcmp(node->name, activation->layer) == 0)
            check_value(expected, &activation->tensor, &node->outputs[0]);
}

// A file of weights need not align them.
static void misalign_constants(Model *model) {
    for (Node *node = model->graph->first; node; node = node->next) {
        if (!node_is(node, "Constant") || !node->outputs->data)
            continue;
        const Tensor constant = value_tensor(node->outputs);
        char *moved = ARENA_NEW(&model->arena, char, (int64_t)tensor_bytes(&constant) + 1);
        assert_non_null(moved);
        node->outputs->data = memcpy(moved + 1, node->outputs->data, tensor_bytes(&constant));
    }
}

// The graph has one input. Runs it plainly and then observed, which makes another plan.
static void check_graph(const char *text, const char *input_text, double tolerance) {
    Model *model = model_from_text("%s", text);
    misalign_constants(model);
    const Graph *graph = model->graph;
    Error error;
    Tensor input;
    CHECK_OK(tensor_from_text(input_text, &model->arena, &input, &error));
    Expectation expected = {graph, evaluate_graph(graph, &input, OVR_F64), tolerance, text};
    ovr_request *request = request_for(model, &(ovr_options){.threads = 2});
    CHECK_OK(ovr_request_set_input(request, 0, &input, &error));
    for (int run = 0; run < 2; run++) {
        CHECK_OK(ovr_request_run(request, &error));
        for (int i = 0; i < graph->result_count; i++)
            check_value(&expected, ovr_request_output(request, i), &graph->results[i]->outputs[0]);
        ovr_request_observe(request,
                            &(ovr_observer){.on_activation = check_activation, .user = &expected});
    }
    ovr_request_free(request);
    model_release(model);
}

// Each makes a value Y of [n,n,n,n] from the earlier values A, B and C. K is any axis, and T is a
// name of its own.
static const char *const LAYERS[] = {
    "Y = Tanh(A)",
    "Y = Relu(A)",
    "Y = Add(A, B)",
    "Y = Subtract(A, B)",
    "Y = Multiply(A, vector)",
    "Y = Softmax(A) axis=K",
    "Y = Transpose(A, orderK)",
    "Y = Slice(A, last, before_first, backwards, axesK)",
    "T = ReduceMean(A, axesK) keep_dims=true; Y = Broadcast(T, shape)",
    "T = ReduceMax(A, axesK) keep_dims=true; Y = Subtract(T, B)",
    "T = Reshape(A, last) special_zero=false; Y = Reshape(T, shape) special_zero=false",
    "T = Concat(A, B) axis=K; Tx, Y = Split(T, axisK) num_splits=2",
    "T = Concat(A, B, C) axis=K; Tr = Relu(T); Y, Tx, Ty = Split(Tr, axisK) num_splits=3",
    "T = Concat(A, B) axis=K; Tc = Concat(C, T) axis=K; Tx, Y, Ty = Split(Tc, axisK) num_splits=3",
    "T = Concat(A, A) axis=K; Result(T); Y = Concat(B) axis=K",
    "T = Concat(block, A) axis=K; Tx, Y = Split(T, axisK) num_splits=2",
    "Y = Maximum(block, A)",
    "Y = MatMul(block, A)",
    "Y = MatMul(A, matrix)",
    "T = MatMul(A, matrix); Y = Add(T, B)",
    "T = Tanh(B); Y = MatMul(A, T) transpose_a=true",
    ("T = Convolution(A, points) strides=1,1 dilations=1,1 pads_begin=0,0 pads_end=0,0;"
     "Y = Add(B, T)"),
    "Y = GroupConvolution(A, planes) strides=1,1 dilations=1,1 pads_begin=1,1 pads_end=1,1",
    "Y = MaxPool-1(A) kernel=3,3 strides=1,1 pads_begin=1,1 pads_end=1,1",
    "Y = ScaledDotProductAttention(A, B, C, A) causal=false",
};

static void write_layer(FILE *out, int index, uint64_t *seed) {
    int64_t sources[3];
    for (int i = 0; i < COUNT_OF(sources); i++)
        sources[i] = index - 1 - random_below(seed, min_i64(index, 4));
    const int axis = (int)random_below(seed, 4);
    const char *layer = LAYERS[random_below(seed, COUNT_OF(LAYERS))];
    for (const char *c = layer; *c; c++) {
        const bool starts_op = c - layer > 1 && c[-2] == '=' && c[-1] == ' ';
        const bool is_operand = c > layer && !starts_op && (c[-1] == '(' || c[-1] == ' ');
        if (is_operand && *c >= 'A' && *c <= 'C')
            fprintf(out, "v%d", (int)sources[*c - 'A']);
        else if (*c == 'K')
            fprintf(out, "%d", axis);
        else if (!starts_op && (*c == 'Y' || *c == 'T'))
            fprintf(out, "%c%d", *c == 'Y' ? 'v' : 't', index);
        else
            fputc(*c, out);
    }
    fputc('\n', out);
}

static void write_constants(FILE *out, int n) {
    static const char *const ORDERS[] = {"0 2 3 1", "0 3 1 2", "3 2 1 0", "0 1 3 2"};
    fprintf(out, "vector = Const f32[%d] random; matrix = Const f32[%d,%d] random\n", n, n, n);
    fprintf(out, "points = Const f32[%d,%d,1,1] random; planes = Const f32[%d,1,1,3,3] random\n", n,
            n, n);
    fprintf(out, "shape = Const i32[4] %d; last = Const i32[1] -1; backwards = Const i32[1] -1\n",
            n);
    fprintf(out, "block = Const f32[%d,%d,%d,%d] random\n", n, n, n, n);
    fprintf(out, "before_first = Const i32[1] -100\n");
    for (int k = 0; k < 4; k++)
        fprintf(out,
                "axis%d = Const i32[] %d; axes%d = Const i32[1] %d; order%d = Const i32[4] %s\n", k,
                k, k, k, k, ORDERS[k]);
}

static void tangles_of_views_and_concats_keep_their_values(void **state) {
    (void)state;
    enum { GRAPHS = 400, LENGTH = 10 };
    for (int graph = 0; graph < GRAPHS; graph++) {
        uint64_t seed = graph + 1;
        const int n = 1 + graph % 5;
        char text[4096];
        char input[64];
        FILE *out = fmemopen(text, sizeof text, "w");
        assert_non_null(out);
        fprintf(out, "v0 = Parameter f32[%d,%d,%d,%d]\n", n, n, n, n);
        write_constants(out, n);
        for (int i = 1; i <= LENGTH; i++) {
            write_layer(out, i, &seed);
            if (i == LENGTH || random_below(&seed, 4) == 0)
                fprintf(out, "Result(v%d)\n", i);
        }
        fclose(out);
        snprintf(input, sizeof input, "f32[%d,%d,%d,%d] random", n, n, n, n);
        check_graph(text, input, 1e-4);
    }
}

static void an_observed_view_is_not_overwritten_first(void **state) {
    (void)state;
    check_graph("x = Parameter f32[?,4]; flat = Const i32[1] -1; a = Softmax(x) axis=1;"
                "b = Tanh(a); c = Reshape(a, flat) special_zero=false; s = ShapeOf(c);"
                "d = Softmax(b) axis=1; Result(d); Result(s)",
                "f32[3,4] random", 1e-5);
}

static void long_sums_stay_exact(void **state) {
    (void)state;
    check_graph("x = Parameter f32[3000000]; axes = Const i32[1] 0; y = ReduceMean(x, axes);"
                "Result(y)",
                "f32[3000000] 1.1", 1e-5);
    check_graph("x = Parameter f32[1000000,2]; axes = Const i32[1] 0; y = ReduceMean(x, axes);"
                "Result(y)",
                "f32[1000000,2] 1.1", 1e-5);
}

// In the second, the even lanes overflow even a double, and the odd ones vanish.
static void products_keep_their_range(void **state) {
    (void)state;
    check_graph("x = Parameter f32[4,2]; axes = Const i32[1] 0; y = ReduceProd(x, axes); Result(y)",
                "f32[4,2] 1e30 1e-30 1e30 1e-30 1e-30 1e30 1e-30 1e30", 1e-6);
    check_graph("x = Parameter f32[2]; times = Const i32[1] 200; t = Tile(x, times);"
                "axes = Const i32[1] 0; y = ReduceProd(t, axes); Result(y)",
                "f32[2] 1e30 1e-30", 1e-6);
}

static void long_rows_are_normalised_exactly(void **state) {
    (void)state;
    check_graph("x = Parameter f32[1000000]; axes = Const i32[1] 0;"
                "y = MVN(x, axes) normalize_variance=true eps=1e-9 eps_mode=INSIDE_SQRT; Result(y)",
                "f32[1000000] random 10 10.1", 1e-3);
}

static void long_softmaxes_sum_to_one(void **state) {
    (void)state;
    check_graph("x = Parameter f32[1000000]; peak = Const f32[1] 3; c = Concat(x, peak) axis=0;"
                "s = Softmax(c) axis=0; axes = Const i32[1] 0; y = ReduceSum(s, axes); Result(y)",
                "f32[1000000] 1", 1e-5);
}

static void a_fused_negation_of_floats_is_not_a_subtraction(void **state) {
    (void)state;
    check_graph("x = Parameter f32[4]; s = Softmax(x) axis=0; y = LogicalNot(s); Result(y)",
                "f32[4] iota", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tangles_of_views_and_concats_keep_their_values),
        cmocka_unit_test(an_observed_view_is_not_overwritten_first),
        cmocka_unit_test(a_fused_negation_of_floats_is_not_a_subtraction),
        cmocka_unit_test(long_sums_stay_exact),
        cmocka_unit_test(products_keep_their_range),
        cmocka_unit_test(long_rows_are_normalised_exactly),
        cmocka_unit_test(long_softmaxes_sum_to_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
