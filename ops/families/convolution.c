// Convolution, its transpose and its binary form.
#include "ops/binary_convolution.h"
#include "ops/codes.h"
#include "ops/conv_patches.h"
#include "ops/support.h"

static void parse_convolution(AttributeReader *reader, void *attrs) {
    window_parse(reader, &((ConvAttrs *)attrs)->window);
}

static Status convolution_types(OpCall *call) {
    REQUIRE(op_input_type(call, 0) != OVR_BOOLEAN, call->error, "input 0 must be a number");
    TRY(op_require_same_types(call, INPUT(0) | INPUT(1)));
    return op_require_integers(call, INPUT(2));
}

static Status infer_convolution(OpCall *call) {
    ConvGeometry geometry;
    TRY(convolution_geometry(call, &geometry));
    call->out[0].shape =
        window_output_shape(&geometry.window, geometry.batch, geometry.out_channels);
    return OVR_OK;
}

static int64_t convolution_work(const OpCall *call) {
    return work_per_line(&call->out[0], 1, shape_span(&call->in[1].shape));
}

static void unfold_images(Patches *patches, int64_t group, const void *images) {
    tensor_clear(&patches->columns);
    patches_unfold(patches, images, group);
}

static Status evaluate_convolution(OpCall *call) {
    ConvGeometry geometry;
    Tensor images, weights;
    TRY(convolution_geometry(call, &geometry));
    TRY(matrix_operand(call, &call->in[0], &images));
    TRY(matrix_operand(call, &call->in[1], &weights));
    return patches_convolve(call, &geometry, &weights, unfold_images, &images);
}

static Status evaluate_integer_convolution(OpCall *call) {
    return integer_product_evaluate(call, evaluate_convolution);
}

static void parse_deconvolution(AttributeReader *reader, void *attrs) {
    ConvAttrs *conv = attrs;
    window_parse(reader, &conv->window);
    window_parse_list(reader, &conv->window, "output_padding", 0, 0, conv->output_padding);
}

static Status infer_deconvolution(OpCall *call) {
    ConvGeometry geometry;
    TRY(deconvolution_geometry(call, &geometry));
    call->out[0].shape =
        window_output_shape(&geometry.window, geometry.batch, geometry.out_channels);
    return OVR_OK;
}

// A device may spread each input over the taps, or gather each output from them.
static int64_t deconvolution_work(const OpCall *call) {
    return max_i64(work_per_line(&call->in[0], 1, shape_span(&call->in[1].shape)),
                   convolution_work(call));
}

static Status evaluate_deconvolution(OpCall *call) {
    ConvGeometry geometry;
    Tensor images, weights;
    TRY(deconvolution_geometry(call, &geometry));
    TRY(matrix_operand(call, &call->in[0], &images));
    TRY(matrix_operand(call, &call->in[1], &weights));
    return patches_deconvolve(call, &geometry, &weights, &images);
}

static void parse_binary(AttributeReader *reader, void *attrs) {
    BinaryConvAttrs *binary = attrs;
    parse_convolution(reader, &binary->conv);
    attr_enum(reader, "mode", "xnor-popcount", 0);
    binary->pad_value = attr_float(reader, "pad_value", 0);
}

// Bits as +1 and -1, less `bias`.
static Status read_signs(const OpCall *call, int input, double bias, Tensor *signs) {
    const Tensor *bits = &call->in[input];
    TRY(matrix_scratch(call, bits->shape, signs));
    for (int64_t i = 0, count = tensor_count(bits); i < count; i++) {
        const bool is_positive =
            input == 1 ? binary_weight(bits, i) : tensor_get_float(bits, i) > 0;
        tensor_set_float(signs, i, (is_positive ? 1 : -1) - bias);
    }
    return OVR_OK;
}

typedef struct {
    double pad_value;
    Tensor excess; // of each pixel over the pad value
} PaddedImages;

static void unfold_padded_images(Patches *patches, int64_t group, const void *context) {
    const PaddedImages *images = context;
    for (int64_t i = 0; i < patches->rows * patches->capacity; i++)
        tensor_set_float(&patches->columns, i, images->pad_value);
    patches_unfold(patches, &images->excess, group);
}

static Status evaluate_binary(OpCall *call) {
    PaddedImages images = {((const BinaryConvAttrs *)call->attrs)->pad_value};
    ConvGeometry geometry;
    Tensor weights;
    TRY(convolution_geometry(call, &geometry));
    TRY(read_signs(call, 0, images.pad_value, &images.excess));
    TRY(read_signs(call, 1, 0, &weights));
    return patches_convolve(call, &geometry, &weights, unfold_padded_images, &images);
}

const Op convolution_ops[] = {
    {.name = "Convolution",
     .spellings = {"Convolution", "GroupConvolution"},
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(ConvAttrs),
     .parse = parse_convolution,
     .types = convolution_types,
     .infer = infer_convolution,
     .work = convolution_work,
     .evaluate = evaluate_convolution},
    {.name = "IntegerConvolution",
     .min_inputs = PRODUCT_INPUTS,
     .attrs_size = sizeof(ConvAttrs),
     .parse = parse_convolution,
     .types = integer_product_types,
     .infer = infer_convolution,
     .work = convolution_work,
     .evaluate = evaluate_integer_convolution},
    {.name = "Deconvolution",
     .spellings = {"ConvolutionBackpropData", "GroupConvolutionBackpropData"},
     .versions = OPSET(1),
     .min_inputs = 2,
     .max_inputs = 3,
     .shape_inputs = INPUT(2),
     .attrs_size = sizeof(ConvAttrs),
     .parse = parse_deconvolution,
     .types = convolution_types,
     .infer = infer_deconvolution,
     .work = deconvolution_work,
     .evaluate = evaluate_deconvolution},
    {.name = "BinaryConvolution",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(BinaryConvAttrs),
     .parse = parse_binary,
     .infer = infer_convolution,
     .work = convolution_work,
     .evaluate = evaluate_binary},
    {0},
};
