// Each layer of IR v2 to v7 on its own. Given a folder, it writes the cases there instead, for
// tests/models/old_ir.py.
#include "ir_reader/legacy/catalogue.h"
#include "ir_reader/reader.h"
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
#include "tests/support/old_layers.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include <string.h>
#include <sys/stat.h>

#define ROW "f32[1,1,1,4] 0"
#define HUGE_NUMBER "9223372036854775807"

// clang-format off
static const struct {
    OldLayer layer;
    const char *words;
} REFUSED[] = {
    {{"Warp", "", ROW, NULL, ROW}, "unsupported operation: Warp (old IR, line 3)"},
    {{"Activation", "type='wiggle'", ROW, NULL, ROW}, "unsupported operation: wiggle"},
    {{"ReLU", "", ROW, NULL, "f32[1,1,2,2] 0"},
     "line 3, layer \"y\" (ReLU): its output is [1,1,2,2] in the file, but"},
    {{"ReLU", "negative_slope='x'", ROW, NULL, ROW}, "negative_slope=\"x\" is not a number"},
    {{"ReLU", "", ROW ";" ROW, NULL, ROW}, "takes at most 1"},
    {{"ReLU", "", "", NULL, ROW}, "needs at least 1"},
    {{"ReLU", "", ROW, NULL, ROW ";" ROW}, "cannot have 2 outputs"},
    {{"ReLU", "", ROW, NULL, ""}, "it has no output"},
    {{"ReLU", "", "f32[0]", NULL, ROW}, "not a positive number"},
    {{"Const", "", "", NULL, ROW}, "it has no blob"},
    {{"Convolution", "kernel='1,1'", ROW, NULL, ROW}, "it has no <weights>"},
    {{"Convolution", "kernel='1,1'", ROW, "f32[2] 0", ROW}, "have 8 bytes, but f32[1,1,1,1] takes 4"},
    {{"Convolution", "kernel='1,1'", ROW, "i16[1] 0", ROW}, "i16 for <weights> is not supported"},
    {{"Convolution", "kernel='1,1' group='2'", ROW, "f32[1] 0", ROW}, "2 groups do not divide"},
    {{"Convolution", "kernel='1,1' group='0'", ROW, "f32[1] 0", ROW}, "is not from 1"},
    {{"Convolution", "kernel='1'", ROW, "f32[1] 0", ROW}, "kernel has 1 values, but needs 2"},
    {{"Convolution", "kernel='1,0'", ROW, "f32[1] 0", ROW}, "its kernel is empty"},
    {{"Convolution", "kernel='1,1'", "f32[4] 0", "f32[1] 0", ROW}, "cannot turn [4] into"},
    {{"Convolution", "kernel='1,1'", ROW, "f32[1] 0", "f32[1,1,1,9] 0"}, "attributes give"},
    {{"Deconvolution", "kernel='1,1' strides='1," HUGE_NUMBER "'", ROW, "f32[1] 0", ROW},
     "out of range"},
    {{"Deconvolution", "kernel='1,1'", ROW, "f32[1] 0", "f32[1,1,1,9] 0"}, "attributes give"},
    {{"BinaryConvolution", "kernel='1,1' group='2'", "f32[1,2,1,1] 0", "u8[1] 0", "f32[1,2,1,1] 0"},
     "in groups is not supported"},
    {{"Pooling", "", ROW, NULL, ROW}, "it has no kernel"},
    {{"Pooling", "kernel='1,1' pool-method='stochastic'", ROW, NULL, ROW}, "not one of max|avg"},
    {{"Interp", "pad_beg='1'", ROW, NULL, ROW}, "positive pad_beg"},
    {{"Resample", "type='caffe.ResampleParameter.CUBIC'", ROW, NULL, ROW}, "CUBIC"},
    {{"Eltwise", "operation='max' coeff='1,2'", ROW ";" ROW, NULL, ROW}, "coeff is for a sum"},
    {{"FullyConnected", "out-size='" HUGE_NUMBER "'", ROW, "f32[4] 0", ROW}, "is not from 1"},
    {{"Reshape", "dim='-1'", ROW, NULL, "f32[3] 0"}, "cannot turn [1,1,1,4] into [3]"},
    {{"Crop", "axis='3' offset='" HUGE_NUMBER "'", ROW, NULL, ROW}, "does not lie within"},
    {{"Crop", "axis='4' offset='0'", ROW, NULL, ROW}, "axis 4 is out of range"},
    {{"Split", "axis='3'", ROW, NULL, "f32[1] 0; f32[1] 0"}, "(Split)"},
    {{"Tile", "axis='3' tiles='2147483647'", ROW, NULL, ROW}, "attributes give"},
    {{"LSTMSequence", "hidden_size='1' direction='Bidirectional'", "f32[1,1,1] 0", "f32[8] 0", ROW},
     "Bidirectional"},
    {{"GRUCell", "hidden_size='2147483647'", "f32[1,1] 0; f32[1,1] 0", "f32[1] 0", ROW}, "2^40"},
    {{"Memory", "id='a'", ROW, NULL, ROW}, "one input or one output"},
    {{"TensorIterator", "", ROW, NULL, ROW}, "it has no <body>"},
};
// clang-format on

static Status run_case(const Model *model, const char *device, const OldFile *file, Error *error) {
    ovr_request *request = request_for(model, &(ovr_options){.device = device, .threads = 1});
    Status status = OVR_OK;
    for (int i = 0; i < file->input_count && status == OVR_OK; i++)
        status = ovr_request_set_input(request, i, &file->inputs[i], error);
    if (status == OVR_OK)
        status = ovr_request_run(request, error);
    for (int i = 0; i < file->output_count && status == OVR_OK; i++) {
        const Tensor *output = ovr_request_output(request, i);
        status = output->type == file->outputs[i].type
                     ? tensors_match(output, &file->outputs[i], 1e-5, error)
                     : INVALID(error, "output %d is %s", i, type_name(output->type));
    }
    ovr_request_free(request);
    return status;
}

static Status check_case(const OldFile *file, Error *error) {
    Model *model;
    TRY(ir_read_memory(file->xml, file->xml_size, file->weights, file->weights_size, &model,
                       error));
    Model *upgraded = model_rewritten(model, NULL);
    Status status = run_case(model, "REF", file, error);
    if (status == OVR_OK)
        status = run_case(model, "CPU", file, error);
    if (status == OVR_OK)
        status = run_case(upgraded, "CPU", file, error);
    model_release(upgraded);
    model_release(model);
    return status;
}

static void layers_give_worked_values(void **state) {
    (void)state;
    int failures = 0;
    for (const OldLayer *layer = OLD_LAYER_CASES; layer->type; layer++) {
        Arena arena = {0};
        Error error;
        const OldFile file = old_layer_file(layer, &arena);
        if (check_case(&file, &error) != OVR_OK) {
            print_error("%s %s: %s\n", layer->type, layer->attributes, error.message);
            failures++;
        }
        arena_free(&arena);
    }
    assert_int_equal(failures, 0);
}

static void check_reshaped(const OldLayer *layer, const OldLayer *larger) {
    Arena arena = {0};
    Error error;
    Model *model;
    const OldFile file = old_layer_file(layer, &arena), run = old_layer_file(larger, &arena);
    CHECK_OK(
        ir_read_memory(file.xml, file.xml_size, file.weights, file.weights_size, &model, &error));
    Shape shapes[MOST_OLD_PORTS];
    for (int i = 0; i < run.input_count; i++)
        shapes[i] = run.inputs[i].shape;
    CHECK_OK(ovr_model_reshape(model, shapes, &error));
    CHECK_OK(run_case(model, "CPU", &run, &error));
    model_release(model);
    arena_free(&arena);
}

static void sequences_follow_a_new_batch_and_length(void **state) {
    (void)state;
    OldLayer sums = {"RNNSequence", "hidden_size='1' activations='relu'", "f32[1,2,1] 0",
                     "f32[2] 1 1", "f32[1,2,1] 0"};
    check_reshaped(&sums,
                   &(OldLayer){"", "", "f32[2,3,1] 1 2 3 4 5 6", NULL, "f32[2,3,1] 1 3 6 4 9 15"});
    OldLayer decoder = {"CTCGreedyDecoder", "", "f32[2,1,3] 0; f32[2,1] 0", NULL, "f32[1,2,1,1] 0"};
    check_reshaped(&decoder,
                   &(OldLayer){"", "", "f32[2,2,3] 9 0 0 0 9 0 0 9 0 9 0 0; f32[2,2] 0 0 1 0", NULL,
                               "f32[2,2,1,1] 0 1 1 -1"});
}

// Memory and TensorIterator need whole networks, which are in legacy_test.c.
static void every_form_has_a_case(void **state) {
    (void)state;
    for (int family = 0; LAYER_FAMILIES[family]; family++) {
        for (const LayerForm *form = LAYER_FAMILIES[family]; form->type; form++) {
            const OldLayer *layer = OLD_LAYER_CASES;
            while (layer->type && strcmp(layer->type, form->type) != 0)
                layer++;
            if (!layer->type && !strstr("Memory TensorIterator", form->type))
                FAIL("%s has no case", form->type);
        }
    }
}

static void bad_layers_are_refused(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(REFUSED); i++) {
        Arena arena = {0};
        Error error;
        Model *model;
        const OldFile file = old_layer_file(&REFUSED[i].layer, &arena);
        CHECK_ERROR(ir_read_memory(file.xml, file.xml_size, file.weights, file.weights_size, &model,
                                   &error),
                    REFUSED[i].words);
        arena_free(&arena);
    }
}

static void write_cases(const char *folder) {
    Arena arena = {0};
    mkdir(folder, 0777);
    for (int i = 0; OLD_LAYER_CASES[i].type; i++) {
        const OldFile file = old_layer_file(&OLD_LAYER_CASES[i], &arena);
        const char *stem = arena_printf(&arena, "%s/%03d-%s", folder, i, OLD_LAYER_CASES[i].type);
        save_text(arena_printf(&arena, "%s.xml", stem), file.xml);
        save_bytes(arena_printf(&arena, "%s.bin", stem), file.weights, file.weights_size);
        for (int j = 0; j < file.input_count; j++)
            save_bytes(arena_printf(&arena, "%s.input_%d", stem, j), file.inputs[j].data,
                       tensor_bytes(&file.inputs[j]));
    }
    arena_free(&arena);
}

int main(int argc, char **argv) {
    if (argc == 2) {
        write_cases(argv[1]);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_give_worked_values),
        cmocka_unit_test(sequences_follow_a_new_batch_and_length),
        cmocka_unit_test(every_form_has_a_case),
        cmocka_unit_test(bad_layers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
