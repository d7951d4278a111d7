// The fusions fire on what OpenVINO's converter writes. `ovcheck golden` checks the numbers.
#include "core/text.h"
#include "ir_reader/reader.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"
#include "transforms/passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each case's ops after optimisation, in alphabetical order.
static const char *const CASES[][2] = {
    {"onnx-attention", "ScaledDotProductAttention"},
    {"onnx-convolutions", "Convolution Convolution Pad Relu ScaleShift"},
    {"onnx-deconvolutions", "Deconvolution Deconvolution Deconvolution"},
    {"onnx-dynamic-resize",
     "Add Convert Convert Floor Interpolate Interpolate Interpolate Multiply ShapeOf"},
    {"onnx-gelu", "Gelu Gelu Gelu Gelu"},
    {"onnx-hard-activations", "Add Clamp Divide HSigmoid HSigmoid HSwish HSwish"},
    {"onnx-norms", "GroupNormalization LayerNorm LayerNorm RMSNorm"},
    {"onnx-quantize", "Dequantize Dequantize Quantize Quantize"},
    {"onnx-smooth-activations", "Mish PRelu Swish Swish ThresholdedRelu"},
    {"torch-computed-weights", "Convolution Deconvolution Reshape Tanh"},
    {"torch-convolutions", "Add Clamp Convolution Convolution Convolution Deconvolution "
                           "GroupNormalization HSwish MaxPool "
                           "PRelu Reshape ScaleShift ScaleShift ScaleShift ScaleShift Swish TopK"},
    {"torch-transformer",
     "Add Gelu LayerNorm MatMul MatMul MatMul MatMul RMSNorm Reshape Reshape Reshape Reshape "
     "ScaleShift ScaleShift ScaleShift ScaleShift ScaledDotProductAttention "
     "Transpose Transpose Transpose Transpose"},
};

static const char *sorted_op_names(const Graph *graph) {
    char *unsorted = arena_strdup(graph->arena, graph_op_names(graph));
    const char **names = ARENA_NEW(graph->arena, const char *, graph->node_ids);
    int count = 0;
    while (unsorted)
        names[count++] = strsep(&unsorted, " ");
    qsort(names, count, sizeof *names, text_order);
    const char *text = names[0];
    for (int i = 1; i < count; i++)
        text = arena_printf(graph->arena, "%s %s", text, names[i]);
    return text;
}

static void check_cases(const char *precision) {
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/tests/golden/%s-%s/model.xml", SOURCE_DIR, CASES[i][0],
                 precision);
        Model *model;
        Error error;
        CHECK_OK(ir_read_file(path, NULL, &model, &error));
        CHECK_OK(optimize(model->graph, &error));
        assert_string_equal(sorted_op_names(model->graph), CASES[i][1]);
        model_release(model);
    }
}

static void fp32_files_fuse(void **state) {
    (void)state;
    check_cases("fp32");
}

static void fp16_files_fuse(void **state) {
    (void)state;
    check_cases("fp16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fp32_files_fuse),
        cmocka_unit_test(fp16_files_fuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
