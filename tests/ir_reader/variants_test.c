// Models as editors, other systems and other languages leave them, and files that are mixed up.
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/old_layers.h"
#include "tests/support/op_cases.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include <iconv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BOM "\uFEFF"
#define DECLARATION(encoding) "<?xml version='1.0' encoding='" encoding "'?>\n"
#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n"

// clang-format off
#define CLAMPED(name) NET(11,                                                                      \
    LAYER(0, name, "Parameter", "opset1",                                                          \
          "<output><port id='9' precision='FP32' names='" name "'>\n<dim>\n3\n</dim></port></output>") \
    CONSTANT(1, "f32", "", 0, 4) LAYER(2, "m", "Multiply", "opset1", TWO_INPUTS ONE_OUTPUT)        \
    LAYER(3, "c", "Clamp", "opset1", "<data min='0.25'\nmax='1.5'/>" ONE_INPUT ONE_OUTPUT)         \
    RESULT(4), EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE(2, 3, 0) EDGE(3, 4, 0), "")
// clang-format on
#define LATIN "größe"
#define WORLD "größe_вход_入力_\U0001F600"

static const float HALF = 0.5F;

static void check_clamped(Model *model, const char *name) {
    const char *written;
    Model *copy = model_rewritten(model, &written);
    CHECK(ovr_model_find_input(model, name) == 0 && ovr_model_find_input(copy, name) == 0);
    CHECK_CONTAINS(written, name);
    check_first_output(model, "f32[3] 0 1 4", "f32[3] 0.25 0.5 1.5");
    check_first_output(copy, "f32[3] 0 1 4", "f32[3] 0.25 0.5 1.5");
    model_release(copy);
    model_release(model);
}

static void save_encoded(const char *path, const char *text, const char *encoding,
                         const char *newline) {
    char lines[4096], encoded[2 * sizeof lines];
    char *end = lines;
    for (; *text; text++)
        end = *text == '\n' ? stpcpy(end, newline) : mempcpy(end, text, 1);
    char *from = lines, *to = encoded;
    size_t unread = end - lines, room = sizeof encoded;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    CHECK(iconv(converter, &from, &unread, &to, &room) == 0 && iconv_close(converter) == 0);
    save_bytes(path, encoded, to - encoded);
}

static void encodings_and_line_ends_change_nothing(void **state) {
    (void)state;
    static const struct {
        const char *text, *encoding, *name;
    } VARIANTS[] = {
        {CLAMPED(WORLD), "UTF-8", WORLD},
        {BOM DECLARATION("UTF-8") CLAMPED(WORLD), "UTF-8", WORLD},
        {BOM "\n" CLAMPED(WORLD), "UTF-8", WORLD},
        {BOM DECLARATION("UTF-16") CLAMPED(WORLD), "UTF-16LE", WORLD},
        {BOM DECLARATION("UTF-16") CLAMPED(WORLD), "UTF-16BE", WORLD},
        {BOM "<?xml version='1.0'?>\n" CLAMPED(WORLD), "UTF-16LE", WORLD},
        {BOM "\n" CLAMPED(WORLD), "UTF-16LE", WORLD},
        {DECLARATION("UTF-16LE") CLAMPED(WORLD), "UTF-16LE", WORLD},
        {DECLARATION("UTF-16BE") CLAMPED(WORLD), "UTF-16BE", WORLD},
        {DECLARATION("ISO-8859-1") CLAMPED(LATIN), "ISO-8859-1", LATIN},
        {CLAMPED("gr&#246;&#xDF;e"), "UTF-8", LATIN},
    };
    static const char *const NEWLINES[] = {"\n", "\r\n", "\r"};
    CHECK(mkdir("мои модели.v2", 0700) == 0);
    save_bytes("мои модели.v2/" WORLD ".bin", &HALF, sizeof HALF);
    const char *path = "мои модели.v2/" WORLD ".xml";
    for (int i = 0; i < COUNT_OF(VARIANTS); i++) {
        for (int j = 0; j < COUNT_OF(NEWLINES); j++) {
            Model *model;
            Error error;
            save_encoded(path, VARIANTS[i].text, VARIANTS[i].encoding, NEWLINES[j]);
            if (ovr_model_read(path, NULL, &model, &error) != OVR_OK)
                FAIL("variant %d: %s", i, error.message);
            check_clamped(model, VARIANTS[i].name);
        }
    }
}

static Status build_case(const OpCase *op_case, void *unused, Error *error) {
    (void)unused;
    Model *model = model_create();
    Node *node;
    const Status status = op_case_build(op_case, 0, NULL, model->graph, &node, error);
    model_release(model);
    return op_case->error_words ? OVR_OK : status;
}

// Each old layer, upgraded and written.
static char *upgraded_layers(Arena *arena) {
    char *all = "";
    for (const OldLayer *layer = OLD_LAYER_CASES; layer->type; layer++) {
        const OldFile file = old_layer_file(layer, arena);
        Model *model = model_from_xml(file.xml, file.weights, file.weights_size);
        const char *written;
        model_release(model_rewritten(model, &written));
        all = arena_printf(arena, "%s%s", all, written);
        model_release(model);
    }
    return all;
}

// GNA spells a cell out in other ops, and its clip as text.
static void check_clipped_cell(void) {
    Model *model = model_from_text(
        "x = Parameter f32[1,1]; h = Const f32[1,1] 0; w = Const f32[1,1] 1; b = Const f32[1] 0;"
        "y = RNNCell(x, h, w, w, b) hidden_size=1 clip=0.5 activations=relu; Result(y)");
    ovr_request *request = request_for(
        model, &(ovr_options){"GNA", .config = (const char *[]){"GNA_DEVICE_MODE=GNA_SW_FP32",
                                                                "GNA_STRICT=YES", NULL}});
    Error error;
    bind_input(request, model, 0, "f32[1,1] 3");
    CHECK_OK(ovr_request_run(request, &error));
    check_tensor(ovr_request_output(request, 0), "f32[1,1] 0.5");
    ovr_request_free(request);
    model_release(model);
}

// Turkish has a decimal comma, and its capital of "i" is not "I".
static void the_hosts_locale_changes_nothing(void **state) {
    (void)state;
    if (system("localedef -i tr_TR -f ISO-8859-9 ./tr") != 0) // from Debian's `locales`
        skip();
    Arena arena = {0};
    const char *upgraded = upgraded_layers(&arena);
    CHECK(setenv("LOCPATH", ".", 1) == 0 && setlocale(LC_ALL, "tr"));
    CHECK(unsetenv("LOCPATH") == 0);
    check_clamped(model_from_xml(CLAMPED("x"), &HALF, sizeof HALF), "x");
    check_op_cases(build_case, NULL);
    check_clipped_cell();
    CHECK(strcmp(upgraded_layers(&arena), upgraded) == 0);
    arena_free(&arena);
    model_release(model_from_text("x = Parameter STRING[1]; y = IDENTITY(x); Result(y);"
                                  "z = Parameter f32[1]; g = Gelu(z) approximation_mode=ERF;"
                                  "k = Const i64[1] 1; b = Broadcast(g, k) mode=BIDIRECTIONAL"));
    char number[8];
    snprintf(number, sizeof number, "%.1f", 0.5);
    assert_string_equal(number, "0,5"); // it is still the host's
    setlocale(LC_ALL, "C");
}

static void check_refused(const char *xml, const char *bin, const char *words) {
    Model *model;
    Error error;
    CHECK_ERROR(ovr_model_read(xml, bin, &model, &error), words);
    assert_null(model);
}

static void mixed_up_files_are_named(void **state) {
    (void)state;
    save_text("m.xml", CLAMPED("x"));
    save_bytes("m.bin", &HALF, sizeof HALF);
    save_text("pointer.xml", LFS_POINTER);
    save_text("pointer.bin", LFS_POINTER);
    save_text("empty.bin", "");
    save_text("m.onnx", "\x08\x09\x12\x07pytorch");
    save_text("renamed.xml", "\x08\x09\x12\x07pytorch");
    save_text("page.bin", "<!DOCTYPE html>\n<html><title>Sign in</title></html>");
    save_text("torch.bin", "PK\3\4 archive/data.pkl");
    check_refused("m.xml", "torch.bin", "torch.bin is a zip archive");
    check_refused("pointer.xml", NULL, "pointer.xml: this is a Git LFS pointer");
    check_refused("m.xml", "pointer.bin", "pointer.bin is a Git LFS pointer");
    check_refused("m.xml", "empty.bin", "empty.bin has only 0: it is truncated");
    check_refused("m.xml", "page.bin", "page.bin holds a web page or XML, not weights");
    check_refused("m.xml", "m.xml", "m.xml holds a web page or XML, not weights");
    check_refused("m.bin", NULL, "give the .xml");
    check_refused("m.onnx", NULL, "this is an ONNX model");
    check_refused("renamed.xml", NULL, "this is an ONNX model");
    Model *model;
    Error error;
    CHECK_ERROR(ovr_model_read_memory(CLAMPED("x"), strlen(CLAMPED("x")), LFS_POINTER,
                                      strlen(LFS_POINTER), &model, &error),
                "Git LFS pointer");
}

static void the_weights_of_the_other_precision_are_refused(void **state) {
    (void)state;
#define GOLDEN(name) SOURCE_DIR "/tests/golden/torch-" name
    check_refused(GOLDEN("transformer-fp32/model.xml"), GOLDEN("transformer-fp16/model.bin"),
                  "truncated or belongs to another model");
    check_refused(GOLDEN("transformer-fp16/model.xml"), GOLDEN("transformer-fp32/model.bin"),
                  "may belong to another model or precision");
    check_refused(GOLDEN("convolutions-fp16/model.xml"), GOLDEN("convolutions-fp32/model.bin"),
                  "may belong to another model or precision");
}

static void weights_may_be_left_over_from_layers_that_were_cut(void **state) {
    (void)state;
    static const uint16_t WEIGHTS[64] = {0x3C00, 0x7E00, 0xFE00, 0x7E00};
    Model *model =
        model_from_xml(NET(11, CONSTANT(0, "f16", "4", 0, 8) RESULT(1), EDGE(0, 1, 0), ""), WEIGHTS,
                       sizeof WEIGHTS);
    ovr_request *request = request_for(model, NULL);
    Error error;
    CHECK_OK(ovr_request_run(request, &error));
    check_tensor(ovr_request_output(request, 0), "f16[4] 1 nan nan nan");
    ovr_request_free(request);
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(encodings_and_line_ends_change_nothing),
        SCRATCH_TEST(mixed_up_files_are_named),
        cmocka_unit_test(the_weights_of_the_other_precision_are_refused),
        cmocka_unit_test(weights_may_be_left_over_from_layers_that_were_cut),
        SCRATCH_TEST(the_hosts_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
