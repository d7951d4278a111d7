// Which nodes GNA can run.
#include "devices/gna/lowering.h"
#include "ops/convolution.h"
#include "ops/elementwise.h"
#include "ops/matmul.h"
#include "ops/pooling.h"
#include "ops/shape_paths.h"
#include "transforms/support.h"

#include <math.h>

int gna_moved_inputs(const Node *node) {
    if (node_is(node, "Concat"))
        return node->input_count;
    if (node_is(node, "Pad") && node->input_count > 3)
        return node->inputs[3]->data && constant_at(node->inputs[3], 0) == 0;
    return node_only_reshapes(node) ||
           node_is_any(node, "Slice StridedSlice Split VariadicSplit Transpose Broadcast Tile "
                             "Reverse Gather Pad");
}

static bool find_window(const Node *node, Window *window) {
    Tensor in[2] = {value_tensor(node->inputs[0]),
                    value_tensor(node->inputs[node->input_count - 1])};
    Error error;
    const OpCall call = {node, node->attrs, in, .in_count = node->input_count, .error = &error};
    if (node_is(node, "MaxPool"))
        return pool_geometry(&call, window) == OVR_OK;
    ConvGeometry geometry;
    if (convolution_geometry(&call, &geometry) != OVR_OK)
        return false;
    *window = geometry.window;
    return geometry.groups == 1;
}

static bool fits_hardware(const GnaSlide *slide, bool is_pool) {
    const int64_t depth = slide->outer * slide->inner;
    if (is_pool)
        return slide->kernel <= GNA_MOST_POOL_WINDOW && slide->stride <= slide->kernel &&
               slide->dilation == 1 && slide->pad == 0 && slide->inner == 1 &&
               (slide->positions - 1) * slide->stride + slide->kernel <= slide->extent &&
               depth <= GNA_MOST_TAPS && (slide->extent + 8) * gna_padded(depth) <= GNA_MOST_LENGTH;
    const int64_t span = dim_add(dim_multiply(slide->kernel - 1, slide->dilation), 1);
    const int64_t taps = dim_multiply(max_i64(span, slide->stride), depth);
    return taps <= GNA_MOST_TAPS &&
           slide->positions * slide->stride * depth + taps + 16 <= GNA_MOST_LENGTH &&
           (slide->positions + 16) * gna_padded(slide->filters) <= GNA_MOST_LENGTH;
}

// The window must cover the whole of every axis but one. Those axes then count as channels.
bool gna_slide_of(const Node *node, GnaSlide *slide) {
    const Shape *input = &node->inputs[0]->shape, *output = &node->outputs[0].shape;
    const bool is_pool = node_is(node, "MaxPool");
    Window window;
    if (input->dims[0] != 1 || !find_window(node, &window))
        return false;
    int axis = WINDOW_AXES - 1;
    while (axis > 0 && (is_pool ? window.input : window.output)[axis] == 1 &&
           window.kernel[axis] == window.input[axis] && window.pad_begin[axis] == 0)
        axis--;
    *slide = (GnaSlide){input->dims[1],         window.input[axis],  1,
                        window.kernel[axis],    window.stride[axis], window.dilation[axis],
                        window.pad_begin[axis], window.output[axis], output->dims[1]};
    for (int other = 0; other < WINDOW_AXES; other++) {
        if (other == axis)
            continue;
        if (window.output[other] != 1 || window.pad_begin[other] != 0 ||
            window.kernel[other] != window.input[other] ||
            (window.kernel[other] > 1 && (is_pool || window.dilation[other] != 1)))
            return false;
        *(other < axis ? &slide->outer : &slide->inner) *= window.input[other];
    }
    return fits_hardware(slide, is_pool);
}

static const char *object_to_data(const Value *value) {
    if (!is_fusable_type(value->type))
        return "its data is not of a float type of up to 32 bits";
    if (!shape_is_static(&value->shape))
        return "its shapes are not static";
    const int64_t count = shape_count(&value->shape);
    if (count < 1 || count > GNA_MOST_LENGTH)
        return "its tensors do not have 1 to 65528 elements";
    for (int64_t i = 0; value_is_constant(value) && i < count; i++)
        if (!isfinite(constant_at(value, i)))
            return "its constants are not finite";
    return NULL;
}

static const char *object_to_operands(const Node *node, int data_inputs) {
    const char *objection = NULL;
    for (int i = 0; !objection && i < node->input_count; i++) {
        if (i < data_inputs)
            objection = object_to_data(node->inputs[i]);
        else if (!value_is_constant(node->inputs[i]))
            objection = "only its data may vary, and its other inputs are not constants";
    }
    for (int i = 0; !objection && i < node->output_count; i++)
        if (i == 0 || node->outputs[i].uses || !node_is(node, "MaxPool"))
            objection = object_to_data(&node->outputs[i]);
    return objection;
}

static const char *object_to_arithmetic(const Node *node) {
    if (((const ElementwiseAttrs *)node->attrs)->broadcast == AUTO_BROADCAST_PDPD)
        return "it broadcasts in pdpd mode";
    const char *objection = object_to_operands(node, 2);
    if (objection || !node_is(node, "Divide"))
        return objection;
    const Value *divisor = node->inputs[1];
    for (int64_t i = 0; i < shape_count(&divisor->shape); i++)
        if (!value_is_constant(divisor) || fabs(constant_at(divisor, i)) < 1e-30)
            return "it divides by a variable or by zero";
    return NULL;
}

static const char *object_to_product(const Node *node) {
    // A row may need an aligning filter of its own, and one node cannot be cut in two.
    enum { MOST_ROWS = GNA_MOST_PRIMITIVES_2_0 / 2 };
    const Shape *data = &node->inputs[0]->shape;
    if (((const MatMulAttrs *)node->attrs)->transpose_a || node->inputs[1]->shape.rank != 2)
        return "it does not multiply rows by one matrix";
    const int64_t *sides = node->inputs[1]->shape.dims;
    if ((int64_t)gna_padded(sides[0]) * gna_padded(sides[1]) > GNA_MOST_WEIGHTS - GNA_MOST_LENGTH)
        return "its weights do not fit in GNA's memory";
    return shape_product(data, 0, data->rank - 1) > MOST_ROWS ? "it has more than 2048 rows" : NULL;
}

const char *gna_objection(const Node *node, GnaGeneration generation) {
    if (node_is_on_shape_path(node))
        return "it computes a shape";
    if (gna_moved_inputs(node))
        return object_to_operands(node, gna_moved_inputs(node));
    if (gna_function_of(node).kind != GNA_NO_FUNCTION)
        return object_to_operands(node, 1);
    if (node_is_any(node, "Add Subtract Multiply Divide"))
        return object_to_arithmetic(node);
    if (!node_is_any(node, "MatMul Convolution MaxPool"))
        return "it has no such operation";
    const char *objection = object_to_operands(node, 1);
    if (objection)
        return objection;
    if (node_is(node, "MatMul"))
        return object_to_product(node);
    if (generation != GNA_2_0)
        return "convolution and pooling need GNA_TARGET_2_0";
    GnaSlide slide;
    return gna_slide_of(node, &slide)
               ? NULL
               : "its window is not one that slides in 1-D within the limits";
}
