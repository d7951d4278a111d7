#include "tests/support/ir_text.h"

#include "ir_reader/reader.h"
#include "ir_reader/writer.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

Model *model_from_xml(const char *xml, const void *weights, size_t weights_size) {
    Model *model;
    Error error;
    CHECK_OK(ir_read_memory(xml, strlen(xml), weights, weights_size, &model, &error));
    return model;
}

Model *model_rewritten(Model *model, const char **xml) {
    char *text, *weights;
    size_t text_size, weights_size;
    FILE *xml_stream = open_memstream(&text, &text_size);
    FILE *bin_stream = open_memstream(&weights, &weights_size);
    Error error;
    CHECK(xml_stream && bin_stream);
    CHECK_OK(ir_write(model, xml_stream, bin_stream, &error));
    CHECK(fclose(xml_stream) == 0 && fclose(bin_stream) == 0);
    const void *kept = arena_copy(&model->arena, weights, (int64_t)weights_size, 1);
    Model *copy = model_from_xml(text, kept, weights_size);
    if (xml)
        *xml = arena_strdup(&model->arena, text);
    free(text);
    free(weights);
    return copy;
}

void check_first_output(const Model *model, const char *input, const char *expected) {
    Arena arena = {0};
    Error error;
    Tensor given, wanted;
    ovr_compiled *compiled;
    ovr_request *request;
    CHECK_OK(tensor_from_text(input, &arena, &given, &error));
    CHECK_OK(tensor_from_text(expected, &arena, &wanted, &error));
    CHECK_OK(ovr_compile(model, &(ovr_options){.device = "REF"}, &compiled, &error));
    CHECK_OK(ovr_request_create(compiled, &request, &error));
    CHECK_OK(ovr_request_set_input(request, 0, &given, &error));
    CHECK_OK(ovr_request_run(request, &error));
    CHECK(ovr_request_output(request, 0)->type == wanted.type);
    CHECK_OK(tensors_match(ovr_request_output(request, 0), &wanted, 0, &error));
    ovr_request_free(request);
    ovr_compiled_free(compiled);
    arena_free(&arena);
}
