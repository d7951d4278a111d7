#include "tests/support/large_models.h"

#include "tests/support/checks.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 4 }; // most values are f32[1,WIDTH]
enum { FIRST_OUTPUT_PORT = 1 << 24 };

typedef struct {
    int layer, index;
} Output;

typedef struct {
    FILE *xml, *edges, *weights;
    int layer_count;
} Writer;

static Output layer(Writer *writer, const char *type, const char *attributes, const Output *inputs,
                    int input_count, int output_count) {
    const int id = writer->layer_count++;
    fprintf(writer->xml, "<layer id='%d' name='n%d' type='%s' version='opset13'><data %s/><input>",
            id, id, type, attributes);
    for (int i = 0; i < input_count; i++) {
        fprintf(writer->xml, "<port id='%d'/>", i);
        fprintf(writer->edges,
                "<edge from-layer='%d' from-port='%d' to-layer='%d' to-port='%d'/>\n",
                inputs[i].layer, FIRST_OUTPUT_PORT + inputs[i].index, id, i);
    }
    fputs("</input><output>", writer->xml);
    for (int i = 0; i < output_count; i++)
        fprintf(writer->xml, "<port id='%d'/>", FIRST_OUTPUT_PORT + i);
    fputs("</output></layer>\n", writer->xml);
    return (Output){id};
}

static Output unary(Writer *writer, const char *type, const char *attributes, Output x) {
    return layer(writer, type, attributes, &x, 1, 1);
}

static Output binary(Writer *writer, const char *type, const char *attributes, Output a, Output b) {
    return layer(writer, type, attributes, (Output[]){a, b}, 2, 1);
}

static Output input(Writer *writer, const char *shape) {
    char attributes[64];
    snprintf(attributes, sizeof attributes, "element_type='f32' shape='%s'", shape);
    return layer(writer, "Parameter", attributes, NULL, 0, 1);
}

static void result(Writer *writer, Output value) {
    layer(writer, "Result", "", &value, 1, 0);
}

static Output constant(Writer *writer, const char *type, const char *shape, const void *data,
                       size_t size) {
    char attributes[128];
    snprintf(attributes, sizeof attributes, "element_type='%s' shape='%s' offset='%ld' size='%zu'",
             type, shape, ftell(writer->weights), size);
    fwrite(data, 1, size, writer->weights);
    return layer(writer, "Const", attributes, NULL, 0, 1);
}

static Output number(Writer *writer, float value) {
    return constant(writer, "f32", "", &value, sizeof value);
}

static Output both_axes(Writer *writer) {
    return constant(writer, "i32", "2", (int32_t[]){1, 0}, 2 * sizeof(int32_t));
}

// Each form repeats its pattern `count` times, and returns the sum to expect.

static double chain(Writer *writer, int count) {
    const Output x = input(writer, "1,4");
    Output y = x;
    for (int i = 0; i < count; i++)
        y = binary(writer, "Add", "", y, x);
    result(writer, y);
    return WIDTH * (count + 1.0);
}

static double many_constants(Writer *writer, int count) {
    Output y = input(writer, "1,4");
    for (int i = 0; i < count; i++) {
        y = binary(writer, "Add", "", y, number(writer, (float)i + 1));
        y = binary(writer, "Subtract", "", y, number(writer, (float)i));
    }
    result(writer, y);
    return WIDTH * (count + 1.0);
}

static double constant_chain(Writer *writer, int count) {
    const Output one = number(writer, 1);
    Output y = one;
    for (int i = 0; i < count; i++)
        y = binary(writer, "Add", "", y, one);
    result(writer, binary(writer, "Multiply", "", input(writer, "1,4"), y));
    return WIDTH * (count + 1.0);
}

static const float ROTATION[WIDTH][WIDTH] = {{0, 1}, {0, 0, 1}, {0, 0, 0, 1}, {1}};

static double convolutions(Writer *writer, int count) {
    const Output x = input(writer, "1,4,1,1");
    Output y = x;
    for (int i = 0; i < count; i++) {
        y = binary(writer, "Convolution",
                   "strides='1,1' dilations='1,1' pads_begin='0,0' pads_end='0,0'", y,
                   constant(writer, "f32", "4,4,1,1", ROTATION, sizeof ROTATION));
        y = unary(writer, "Relu", "", binary(writer, "Add", "", y, x));
    }
    result(writer, y);
    return WIDTH * (count + 1.0);
}

static double shared_weights(Writer *writer, int count) {
    const Output weights = constant(writer, "f32", "4,4", ROTATION, sizeof ROTATION);
    Output y = input(writer, "1,4");
    for (int i = 0; i < count; i++)
        y = binary(writer, "Add", "", binary(writer, "MatMul", "", y, weights), number(writer, 1));
    result(writer, y);
    return WIDTH * (count + 1.0);
}

static double shared_input(Writer *writer, int count) {
    const Output x = input(writer, "1,4");
    Output y = x;
    for (int i = 0; i < count; i++) {
        float weights[WIDTH][WIDTH] = {{(float)i}, {1 - (float)i}};
        const Output matrix = constant(writer, "f32", "4,4", weights, sizeof weights);
        y = binary(writer, "Add", "", y, binary(writer, "MatMul", "", x, matrix));
    }
    result(writer, y);
    return WIDTH + count;
}

static double dynamic_shapes(Writer *writer, int count) {
    const Output order = both_axes(writer);
    Output y = input(writer, "?,4");
    for (int i = 0; i < count; i++)
        y = binary(writer, "Reshape", "special_zero='false'",
                   binary(writer, "Transpose", "", y, order), unary(writer, "ShapeOf", "", y));
    result(writer, y);
    return WIDTH;
}

// Branch i holds i + 1.
static Output *branches(Writer *writer, int count) {
    Output *outputs = calloc(count, sizeof *outputs);
    CHECK(outputs);
    const Output x = input(writer, "1,4");
    for (int i = 0; i < count; i++)
        outputs[i] = binary(writer, "Maximum", "", x, number(writer, (float)i + 1));
    return outputs;
}

// Every branch is needed again after the last has been computed.
static double fan_out(Writer *writer, int count) {
    Output *outputs = branches(writer, count);
    Output y = outputs[0];
    for (int i = 1; i < count; i++)
        y = binary(writer, "Maximum", "", y, outputs[i]);
    for (int i = count - 1; i >= 0; i--)
        y = binary(writer, "Minimum", "", y, outputs[i]);
    result(writer, y);
    free(outputs);
    return WIDTH;
}

static double one_concat(Writer *writer, int count) {
    Output *outputs = branches(writer, count);
    result(writer, layer(writer, "Concat", "axis='1'", outputs, count, 1));
    free(outputs);
    return WIDTH * (count + 1.0) * count / 2;
}

static double one_split(Writer *writer, int count) {

    char shape[32], attributes[32];
    snprintf(shape, sizeof shape, "%d,4", count);
    snprintf(attributes, sizeof attributes, "num_splits='%d'", count);
    const Output operands[] = {input(writer, shape),
                               constant(writer, "i32", "", &(int32_t){0}, sizeof(int32_t))};
    Output part = layer(writer, "Split", attributes, operands, 2, count);
    Output y = part;
    for (part.index = 1; part.index < count; part.index++) {
        const Output negative = unary(writer, "Negative", "", unary(writer, "Relu", "", part));
        y = binary(writer, "Add", "", y, unary(writer, "Abs", "", negative));
    }
    result(writer, y);
    return WIDTH * (double)count;
}

static double many_ports(Writer *writer, int count) {
    Output y = input(writer, "1,4");
    for (int i = 0; i < count; i++) {
        y = binary(writer, "Add", "", y, input(writer, "1,4"));
        result(writer, y);
    }
    return WIDTH * (count + 3.0) * count / 2;
}

// The coordinates of the four elements add up to 6.
static double many_segments(Writer *writer, int count) {
    const Output axes = both_axes(writer);
    Output y = input(writer, "1,4");
    for (int i = 0; i < count; i++) {
        const Output sum = binary(writer, "ReduceSum", "", unary(writer, "NonZero", "", y), axes);
        y = binary(writer, "Add", "", y, unary(writer, "Convert", "destination_type='f32'", sum));
    }
    result(writer, y);
    return WIDTH * (6.0 * count + 1);
}

static double many_variables(Writer *writer, int count) {
    const Output x = input(writer, "1,4");
    Output y = x;
    for (int i = 0; i < count; i++) {
        char attributes[32];
        snprintf(attributes, sizeof attributes, "variable_id='v%d'", i);
        y = binary(writer, "Add", "", y, unary(writer, "ReadValue", attributes, x));
        unary(writer, "Assign", attributes, y);
    }
    result(writer, y);
    return WIDTH * (count + 1.0);
}

static Output grown_cache(Writer *writer, Output rows) {
    char attributes[96];
    snprintf(attributes, sizeof attributes,
             "variable_id='v%d' variable_type='f32' variable_shape='1,1,?,4'", writer->layer_count);
    const Output past = layer(writer, "ReadValue", attributes, NULL, 0, 1);
    const Output all = binary(writer, "Concat", "axis='2'", past, rows);
    unary(writer, "Assign", attributes, all);
    return all;
}

// Attention to a single key gives its value.
static double many_caches(Writer *writer, int count) {
    const Output x = input(writer, "1,1,1,4");
    const Output mask = input(writer, "1,1");
    Output y = x;
    for (int i = 0; i < count; i++) {
        Output operands[] = {y, grown_cache(writer, x), {0}, mask};
        operands[2] = grown_cache(writer, y);
        y = binary(writer, "Add", "",
                   layer(writer, "ScaledDotProductAttention", "", operands, 4, 1), x);
    }
    result(writer, y);
    return WIDTH * (count + 1.0);
}

static const struct {
    const char *name;
    double (*write)(Writer *writer, int count);
    int pattern_layers;
} FORMS[] = {
    {"chain", chain, 1},
    {"many constants", many_constants, 4},
    {"chain of constants", constant_chain, 1},
    {"convolutions", convolutions, 4},
    {"shared weights", shared_weights, 3},
    {"shared input", shared_input, 3},
    {"dynamic shapes", dynamic_shapes, 3},
    {"fan-out", fan_out, 4},
    {"one Concat", one_concat, 2},
    {"one Split", one_split, 4},
    {"many ports", many_ports, 3},
    {"many segments", many_segments, 4},
    {"many variables", many_variables, 3},
    {"many caches", many_caches, 8},
};

const int LARGE_FORM_COUNT = COUNT_OF(FORMS);

LargeModel large_model_make(int form, int layers) {
    LargeModel model = {FORMS[form].name};
    char *edges;
    size_t edges_size;
    Writer writer = {open_memstream(&model.xml, &model.xml_size),
                     open_memstream(&edges, &edges_size),
                     open_memstream(&model.weights, &model.weights_size)};
    CHECK(writer.xml && writer.edges && writer.weights);
    fputs("<net version='11'><layers>\n", writer.xml);
    model.expected_sum = FORMS[form].write(&writer, layers / FORMS[form].pattern_layers);
    model.layer_count = writer.layer_count;
    CHECK(fclose(writer.edges) == 0);
    fprintf(writer.xml, "</layers><edges>\n%s</edges></net>\n", edges);
    CHECK(fclose(writer.xml) == 0 && fclose(writer.weights) == 0);
    free(edges);
    return model;
}

void large_model_free(LargeModel *model) {
    free(model->xml);
    free(model->weights);
}

static Status run_on_ones(const Model *model, ovr_request *request, Arena *arena, Error *error) {
    for (int i = 0; i < ovr_model_input_count(model); i++) {
        Tensor ones = {OVR_F32, ovr_model_input(model, i).shape};
        ones.shape.dims[0] = max_i64(ones.shape.dims[0], 1);
        TRY(tensor_allocate(&ones, arena, error));
        for (int64_t j = 0; j < tensor_count(&ones); j++)
            tensor_set_float(&ones, j, 1);
        TRY(ovr_request_set_input(request, i, &ones, error));
    }
    return ovr_request_run(request, error);
}

Status large_model_run(const Model *model, ovr_request *request, double *sum, Error *error) {
    Arena arena = {0};
    const Status status = run_on_ones(model, request, &arena, error);
    arena_free(&arena);
    *sum = 0;
    for (int i = 0; status == OVR_OK && i < ovr_model_output_count(model); i++) {
        const Tensor *output = ovr_request_output(request, i);
        for (int64_t j = 0; j < tensor_count(output); j++)
            *sum += tensor_get_float(output, j);
    }
    return status;
}
