#include "tests/support/op_cases.h"

#include "core/text.h"
#include "ops/builder.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <glob.h>
#include <string.h>

static Status parse_tensors(char *text, Arena *arena, Tensor *tensors, int *count, Error *error) {
    for (; text; ++*count) {
        REQUIRE(*count < MOST_CASE_TENSORS, error, "too many tensors");
        TRY(tensor_from_text(strsep(&text, "|"), arena, &tensors[*count], error));
        REQUIRE(tensors[*count].data, error, "tensor %d has no elements", *count);
    }
    return OVR_OK;
}

static Status parse_case(char *text, Arena *arena, OpCase *op_case, Error *error) {
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    char *outputs = strstr(text, " -> ");
    REQUIRE(outputs, error, "the case has no \" -> \"");
    *outputs = '\0';
    outputs += strlen(" -> ");
    TRY(spelling_parse(strsep(&text, "|"), arena, &op_case->spelling, error));
    TRY(parse_tensors(text, arena, op_case->inputs, &op_case->input_count, error));
    const char *words = outputs;
    if (!text_take(&words, "error:"))
        return parse_tensors(outputs, arena, op_case->outputs, &op_case->output_count, error);
    op_case->error_words = words;
    return OVR_OK;
}

static bool case_passes(const char *text, size_t length, OpCaseCheck *check, void *context,
                        Error *error) {
    Arena arena = {0};
    OpCase op_case = {0};
    const bool passed =
        parse_case(arena_strndup(&arena, text, length), &arena, &op_case, error) == OVR_OK &&
        check(&op_case, context, error) == OVR_OK;
    arena_free(&arena);
    return passed;
}

static int count_failures(const char *path, OpCaseCheck *check, void *context) {
    Error error;
    Mapping file;
    CHECK_OK(mapping_open(path, &file, &error));
    int failures = 0;
    int line = 1;
    int first_line = 1;
    for (size_t start = 0, end = 0; end < file.size; end++) {
        if (file.data[end] != '\n')
            continue;
        line++;
        if (end + 1 < file.size && file.data[end + 1] == ' ')
            continue;
        if (end > start && file.data[start] != '#' &&
            !case_passes(file.data + start, end - start, check, context, &error)) {
            print_error("%s:%d: %s\n", path, first_line, error.message);
            failures++;
        }
        start = end + 1;
        first_line = line;
    }
    CHECK(file.size && file.data[file.size - 1] == '\n');
    mapping_close(&file);
    return failures;
}

void check_op_cases(OpCaseCheck *check, void *context) {
    glob_t files;
    CHECK(glob(SOURCE_DIR "/tests/ops/*.cases", 0, NULL, &files) == 0);
    int failures = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        failures += count_failures(files.gl_pathv[i], check, context);
    globfree(&files);
    if (failures)
        FAIL("%d cases failed", failures);
}

Status op_case_build(const OpCase *op_case, unsigned parameters, const Shape *shapes, Graph *graph,
                     Node **node, Error *error) {
    Value *inputs[MOST_CASE_TENSORS];
    for (int i = 0; i < op_case->input_count; i++) {
        const Tensor *input = &op_case->inputs[i];
        if (parameters & INPUT(i)) {
            TRY(graph_add_parameter(graph, input->type, &shapes[i], node, error));
            inputs[i] = &(*node)->outputs[0];
        } else {
            TRY(graph_add_constant(graph, NULL, input->type, input, &inputs[i], error));
        }
    }
    const NodeSpec spec = {.name = "case",
                           .spelling = op_case->spelling,
                           .inputs = inputs,
                           .input_count = op_case->input_count,
                           .output_count = (int)max_i64(op_case->output_count, 1)};
    TRY(graph_add_node(graph, &spec, node, error));
    REQUIRE((*node)->output_count >= op_case->output_count, error, "too few outputs");
    for (int i = 0; i < (*node)->output_count; i++) {
        Node *result;
        TRY(graph_add_result(graph, &(*node)->outputs[i], &result, error));
    }
    return OVR_OK;
}

Status op_case_match(const OpCase *op_case, int output, const Tensor *actual, Error *error) {
    const Tensor *expected = &op_case->outputs[output];
    const double tolerance = expected->type == OVR_F16    ? 0x1p-9
                             : expected->type == OVR_BF16 ? 0x1p-6
                                                          : 1e-5;
    const Status status = tensors_match(actual, expected, tolerance, error);
    if (status != OVR_OK)
        error_prefix(error, "output %d", output);
    return status;
}

Status op_case_verdict(const OpCase *op_case, Status status, Error *error) {
    if (!op_case->error_words)
        return status;
    REQUIRE(status != OVR_OK, error, "expected an error");
    return strstr(error->message, op_case->error_words) ? OVR_OK : status;
}
