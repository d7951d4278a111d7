// Convolutions, as matrix products with the input's patches unfolded into columns.
#include "ops/convolution.h"
#include "ops/matrix.h"
#include "ops/support.h"

// The patches of one group of one image, for some consecutive window positions: a row for each
// channel and tap, and a column for each position.
typedef struct {
    Window window;
    int64_t channels, rows, positions;
    int64_t first, count; // the positions held
    int64_t capacity;
    Tensor columns;
} Patches;

static Status patches_init(const OpCall *call, const Window *window, int64_t channels,
                           Patches *patches) {
    const int64_t rows = channels * window_volume(window->kernel);
    const int64_t positions = window_volume(window->output);
    const int64_t capacity = min_i64(max_i64(MATRIX_CHUNK / max_i64(rows, 1), 1), positions);
    *patches = (Patches){*window, channels, rows, positions, .capacity = capacity};
    return matrix_scratch(call, SHAPE(rows, capacity), &patches->columns);
}

// Moves on to the next positions. After the last ones it returns false, and starts over.
static bool patches_next(Patches *patches) {
    patches->first += patches->count;
    patches->count = min_i64(patches->capacity, patches->positions - patches->first);
    if (patches->count == 0)
        patches->first = 0;
    return patches->count != 0;
}

static Matrix patches_matrix(const Patches *patches) {
    return matrix_at(&patches->columns, 0, patches->capacity);
}

typedef enum { UNFOLD, FOLD } Direction;

// Adds what one tap sees along part of one output line to the columns, or the other way round.
static void add_line(const Patches *patches, Direction direction, const Tensor *images,
                     int64_t image, int64_t tap, int64_t position, int64_t length) {
    const Window *window = &patches->window;
    const int64_t taps = window_volume(window->kernel);
    const int64_t plane = window_volume(window->input);
    int64_t at[WINDOW_AXES];
    for (int64_t axis = WINDOW_AXES - 1, outer = position, outer_tap = tap; axis >= 0; axis--) {
        at[axis] = outer % window->output[axis] * window->stride[axis] - window->pad_begin[axis] +
                   outer_tap % window->kernel[axis] * window->dilation[axis];
        outer /= window->output[axis];
        outer_tap /= window->kernel[axis];
    }
    const WindowRange inside = window_clip(at[2], window->stride[2], length, window->input[2]);
    if (at[0] < 0 || at[0] >= window->input[0] || at[1] < 0 || at[1] >= window->input[1] ||
        inside.begin == inside.end)
        return;
    const int64_t pixel = image + (at[0] * window->input[1] + at[1]) * window->input[2] + at[2] +
                          inside.begin * window->stride[2];
    const int64_t column = position - patches->first + inside.begin;
    for (int64_t channel = 0; channel < patches->channels; channel++) {
        const Matrix pixels = matrix_at(images, pixel + channel * plane, window->stride[2]);
        const Matrix cells =
            matrix_at(&patches->columns, (channel * taps + tap) * patches->capacity + column, 1);
        matrix_add_column(direction == UNFOLD ? cells : pixels,
                          direction == UNFOLD ? pixels : cells, inside.end - inside.begin);
    }
}

// `group` counts the groups of all images.
static void add_patches(const Patches *patches, Direction direction, const Tensor *images,
                        int64_t group) {
    const Window *window = &patches->window;
    const int64_t image = group * patches->channels * window_volume(window->input);
    const int64_t end = patches->first + patches->count;
    for (int64_t position = patches->first, length; position < end; position += length) {
        length = min_i64(window->output[2] - position % window->output[2], end - position);
        for (int64_t tap = 0; patches->channels && tap < window_volume(window->kernel); tap++)
            add_line(patches, direction, images, image, tap, position, length);
    }
}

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

// The three tensors of a convolution, in the type of its products.
typedef struct {
    Tensor images, weights, result;
} Operands;

static Status read_operands(const OpCall *call, Operands *operands) {
    TRY(matrix_operand(call, &call->in[0], &operands->images));
    TRY(matrix_operand(call, &call->in[1], &operands->weights));
    return matrix_result(call, &operands->result);
}

static Status convolve(const OpCall *call, const ConvGeometry *geometry, const Operands *operands) {
    const int64_t filters = geometry->out_channels / geometry->groups;
    Patches patches;
    TRY(patches_init(call, &geometry->window, geometry->in_channels / geometry->groups, &patches));
    for (int64_t group = 0; group < geometry->batch * geometry->groups; group++) {
        const Matrix weights = matrix_at(
            &operands->weights, group % geometry->groups * filters * patches.rows, patches.rows);
        while (patches_next(&patches)) {
            tensor_clear(&patches.columns);
            add_patches(&patches, UNFOLD, &operands->images, group);
            matrix_multiply(
                call->blas, filters, patches.count, patches.rows, weights, patches_matrix(&patches),
                matrix_at(&operands->result, group * filters * patches.positions + patches.first,
                          patches.positions));
        }
    }
    return OVR_OK;
}

static Status evaluate_convolution(OpCall *call) {
    ConvGeometry geometry;
    Operands operands;
    TRY(convolution_geometry(call, &geometry));
    TRY(read_operands(call, &operands));
    TRY(convolve(call, &geometry, &operands));
    matrix_finish(call, &operands.result);
    return OVR_OK;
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

// The transpose of the convolution that would take the output to the input.
static Status evaluate_deconvolution(OpCall *call) {
    ConvGeometry geometry;
    Operands operands;
    Patches patches;
    TRY(deconvolution_geometry(call, &geometry));
    TRY(read_operands(call, &operands));
    Window reversed = geometry.window;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        reversed.input[axis] = geometry.window.output[axis];
        reversed.output[axis] = geometry.window.input[axis];
    }
    TRY(patches_init(call, &reversed, geometry.out_channels / geometry.groups, &patches));
    tensor_clear(&operands.result);
    const int64_t channels = geometry.in_channels / geometry.groups;
    for (int64_t group = 0; channels && group < geometry.batch * geometry.groups; group++) {
        const Matrix weights = matrix_at(
            &operands.weights, group % geometry.groups * channels * patches.rows, patches.rows);
        while (patches_next(&patches)) {
            const Matrix pixels =
                matrix_at(&operands.images, group * channels * patches.positions + patches.first,
                          patches.positions);
            matrix_multiply(call->blas, patches.rows, patches.count, channels,
                            matrix_transposed(weights), pixels, patches_matrix(&patches));
            add_patches(&patches, FOLD, &operands.result, group);
        }
    }
    matrix_finish(call, &operands.result);
    return OVR_OK;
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
     .evaluate = evaluate_convolution},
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
     .evaluate = evaluate_deconvolution},
    {0},
};
