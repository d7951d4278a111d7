// Bad files get a message that names the cause.
#include "ir_reader/reader.h"
#include "tests/support/ir_text.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <string.h>

// clang-format off
#define X PARAMETER(0, "x", "f32", "2")
#define RELU(id) LAYER(id, "relu" #id, "Relu", "opset1", ONE_INPUT ONE_OUTPUT)
#define CHAIN EDGE(0, 1, 0) EDGE(1, 2, 0)
#define LONE(layer) NET(11, layer RESULT(1), EDGE(0, 1, 0), "")
#define BRANCH(tag, map) "<" tag "_port_map>" map "</" tag "_port_map><" tag "_body><layers>"      \
    CONSTANT(0, "f32", "", 0, 4) RESULT(1) "</layers><edges>" EDGE(0, 1, 0) "</edges></" tag "_body>"
#define OUTPUT_FROM(id) "<output external_port_id='0' internal_layer_id='" #id "'/>"
#define WITH_IF(type, then_map) NET(11, PARAMETER(0, "c", "boolean", "")                           \
    LAYER(1, "if", type, "opset8", ONE_INPUT ONE_OUTPUT BRANCH("then", then_map)                   \
          BRANCH("else", OUTPUT_FROM(1))) RESULT(2), CHAIN, "")
#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n"

static const char *const BAD_FILES[][2] = {
    {"", "empty"},
    {LFS_POINTER, "Git LFS"},
    {"\x08\x07\x12\x07pytorch", "ONNX"},
    {"{\"layers\": []}", "not XML"},
    {"<html><body/></html>", "its root is <html>"},
    {"<net version='11'><layers>\n<layer id='0", "truncated"},
    {"<net version='11'>\n<layers></edges></net>", "line 2: malformed XML"},
    {"<net version='11' name='\xFF'></net>", "malformed XML"},
    {"<net version='11' name='&x;'></net>", "malformed XML"},
    {"<!DOCTYPE net [<!ENTITY x 'y'>]><net version='11' name='&x;'></net>", "DOCTYPE"},
    {"<net/>", "version is missing"},
    {"<net version='8'/>", "IR version 8"},
    {"<net version='11'/>", "no <layers>"},
    {NET(11, X, "", ""), "no Result"},
    {NET(11, X RESULT(0), "", ""), "both have id 0"},
    {NET(11, X RESULT(one), "", ""), "line 3, <layer>: attribute id=\"one\""},
    {NET(11, X RESULT(1), "", ""), "layer \"result1\" (Result): no edge leads to input port 0"},
    {NET(11, X RESULT(1), EDGE(5, 1, 0), ""), "no layer with id 5"},
    {NET(11, X RESULT(1), EDGE(0, 1, 3), ""), "no input port 3"},
    {NET(11, X RESULT(1), EDGE_FROM(0, 4, 1, 0), ""), "no output port 4"},
    {NET(11, X RELU(1) RESULT(2), CHAIN EDGE(0, 2, 0), ""), "already has an edge"},
    {NET(11, RELU(0) RELU(1) RESULT(2), CHAIN EDGE(1, 0, 0), ""), "its own output"},
    {NET(11, X LAYER(1, "r", "Relu", "opset1", ONE_INPUT "<output><port id='8'/><port id='9'/></output>")
         RESULT(2), CHAIN, ""), "which Relu does not have"},
    // These come before the constant's own error.
    {NET(11, CONSTANT(0, "f32", "9", 0, 36) LAYER(1, "a", "Foo", "extension", ONE_INPUT ONE_OUTPUT)
         LAYER(3, "b", "Foo", "extension", ONE_INPUT ONE_OUTPUT)
         LAYER(4, "c", "Mish", "opset1", ONE_INPUT ONE_OUTPUT) RESULT(2),
         EDGE(0, 1, 0) EDGE(1, 3, 0) EDGE(3, 4, 0) EDGE(4, 2, 0), ""),
     "unsupported operations: Foo (extension, line 3 and 1 more), Mish (opset1, line 5)"},
    {LONE(PARAMETER(0, "x", "f33", "2")), "not an element type"},
    {LONE(PARAMETER(0, "x", "dynamic", "2")), "must have an element type"},
    {LONE(PARAMETER(0, "x", "f32", "2x3")), "not a shape"},
    {LONE(CONSTANT(0, "f32", "?", 0, 4)), "not static"},
    {NET(11, CONSTANT(0, "u3", "8", 0, 3) RESULT(1), EDGE(0, 1, 0),
         "<rt_info><Runtime_version value='2025.10.0-1'/></rt_info>"), "before 2026.5"},
    {LONE(CONSTANT(0, "f32", "2", 0, 4)), "takes 8 bytes, but its size is 4"},
    {LONE(CONSTANT(0, "f32", "2", 12, 8)), "truncated"},
    {LONE(CONSTANT(0, "f32", "2", 9223372036854775807, 8)), "truncated"},
    {LONE(CONSTANT(0, "f32", "2", -4, 8)), "negative"},
    {LONE(CONSTANT(0, "string", "1000000000", 0, 16)), "does not hold 1000000000 strings"},
    {LONE(CONSTANT(0, "string", "1", 0, 16)), "string 0 lies outside"},
    {WITH_IF("If", OUTPUT_FROM(0)), "the body has no Result with id 0"},
    {WITH_IF("If", ""), "its port map lists 0"},
    {WITH_IF("Relu", OUTPUT_FROM(1)), "cannot have a body"},
    {NET(11, X RESULT(1), EDGE(0, 1, 0),
         "<pre-process><channel id='0'><mean value='1'/></channel></pre-process>"),
     "1 channels do not fit"},
};
// clang-format on

static const int32_t WEIGHTS[] = {1, 0, 99, 0};

static void each_fault_is_named(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(BAD_FILES); i++) {
        const char *xml = BAD_FILES[i][0];
        Model *model;
        Error error;
        CHECK_ERROR(ir_read_memory(xml, strlen(xml), WEIGHTS, sizeof WEIGHTS, &model, &error),
                    BAD_FILES[i][1]);
        assert_null(model);
    }
}

static void nesting_is_limited(void **state) {
    (void)state;
    char xml[4096];
    char *end = stpcpy(xml, "<net version='11'>");
    while (end < xml + 4000)
        end = stpcpy(end, "<body>");
    stpcpy(end, "</net>");
    Model *model;
    Error error;
    CHECK_ERROR(ir_read_memory(xml, strlen(xml), NULL, 0, &model, &error), "nested more than");
}

static void attributes_are_limited(void **state) {
    (void)state;
    static char xml[400000] = "<net";
    char *end = xml + strlen(xml);
    for (int i = 0; i < 30000; i++)
        end += sprintf(end, " a%d=''", i);
    stpcpy(end, "></net>");
    Model *model;
    Error error;
    CHECK_ERROR(ir_read_memory(xml, strlen(xml), NULL, 0, &model, &error), "too many attributes");
}

// Whether each damaged file is accepted matters less than that nothing crashes or leaks.
static void damage_anywhere_is_survived(void **state) {
    (void)state;
    static const char GOOD[] = WITH_IF("If", OUTPUT_FROM(1));
    int refused = 0;
    for (size_t at = 0; at < strlen(GOOD); at++) {
        char xml[sizeof GOOD];
        Model *model;
        Error error;
        CHECK(ir_read_memory(GOOD, at, WEIGHTS, sizeof WEIGHTS, &model, &error) != OVR_OK);
        for (const char *other = "019x"; *other; other++) {
            memcpy(xml, GOOD, sizeof GOOD);
            xml[at] = *other;
            refused += ir_read_memory(xml, strlen(xml), WEIGHTS, 16, &model, &error) != OVR_OK;
            model_release(model);
        }
    }
    CHECK(refused > 0);
}

static void file_mistakes_are_named(void **state) {
    (void)state;
    Model *model;
    Error error;
    CHECK_ERROR(ir_read_file("m.xml", NULL, &model, &error), "cannot open m.xml");
    CHECK_ERROR(ir_read_file(".", NULL, &model, &error), "a folder");
    save_text("m.xml", LONE(X));
    CHECK_OK(ir_read_file("m.xml", NULL, &model, &error));
    model_release(model);
    CHECK_ERROR(ir_read_file("m.xml", "other.bin", &model, &error), "cannot open other.bin");
    save_text("m.xml", LONE(CONSTANT(0, "u8", "4", 0, 4)));
    CHECK_ERROR(ir_read_file("m.xml", NULL, &model, &error),
                "m.xml: line 2, layer \"k0\" (Const): it needs the weights: cannot open m.bin");
    save_text("m.bin", LFS_POINTER);
    CHECK_ERROR(ir_read_file("m.xml", NULL, &model, &error), "m.bin is a Git LFS pointer");
    save_text("m.bin", "abc");
    CHECK_ERROR(ir_read_file("m.xml", NULL, &model, &error), "m.bin has only 3");
    CHECK_ERROR(ir_read_file("m.bin", NULL, &model, &error), "give the .xml");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_named),    cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(attributes_are_limited), cmocka_unit_test(damage_anywhere_is_survived),
        SCRATCH_TEST(file_mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
