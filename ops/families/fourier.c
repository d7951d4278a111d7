#include "ops/fourier.h"

#include "ops/fft.h"
#include "ops/support.h"

enum { DATA, AXES, SIZES };

static Status fourier_types(OpCall *call) {
    TRY(op_require_floats(call, INPUT(DATA)));
    return op_require_integers(call, INPUT(AXES) | INPUT(SIZES));
}

static Status size_pass(const OpCall *call, int item, int64_t input, FourierPass *pass) {
    const FourierKind *kind = call->node->op->variant;
    pass->length = pass->output = DYNAMIC;
    if (!op_has_values(call, INPUT(SIZES)))
        return OVR_OK;
    int64_t length = call->in_count > SIZES ? tensor_get_int(&call->in[SIZES], item) : -1;
    if (length == -1 && input == DYNAMIC)
        return OVR_OK;
    if (length == -1)
        length = pass->halved && kind->real_output ? 2 * (input - 1) : input;
    REQUIRE(length > 0 && length <= MAX_ELEMENTS, call->error,
            "it cannot transform %" PRId64 " points along axis %d", length, pass->axis);
    pass->length = length;
    pass->output = pass->halved && kind->real_input ? length / 2 + 1 : length;
    return OVR_OK;
}

static Status read_passes(const OpCall *call, Fourier *transform) {
    const FourierKind *kind = call->node->op->variant;
    const int64_t count = tensor_count(&call->in[AXES]);
    REQUIRE(count > 0, call->error, "it has no axes to transform");
    unsigned seen = 0;
    for (int item = 0; item < count; item++) {
        FourierPass pass = {.halved = item == count - 1 && (kind->real_input || kind->real_output)};
        TRY(op_axis_once(call, tensor_get_int(&call->in[AXES], item), transform->signal.rank, &seen,
                         &pass.axis));
        TRY(size_pass(call, item, transform->signal.dims[pass.axis], &pass));
        transform->passes[transform->count++] = pass;
    }
    return OVR_OK;
}

Status fourier_describe(const OpCall *call, Fourier *transform) {
    const FourierKind *kind = call->node->op->variant;
    *transform = (Fourier){*kind, call->in[DATA].shape};
    TRY(op_require_rank(call, DATA, kind->real_input ? 1 : 2, MAX_RANK));
    if (!kind->real_input)
        REQUIRE(dims_compatible(transform->signal.dims[--transform->signal.rank], 2), call->error,
                "its input %s does not end in pairs", shape_text(&call->in[DATA].shape).text);
    TRY(op_require_rank(call, AXES, 1, 1));
    if (call->in_count > SIZES)
        TRY(op_require_shape(call, SIZES, call->in[AXES].shape));
    return op_has_values(call, INPUT(AXES)) ? read_passes(call, transform) : OVR_OK;
}

static Status infer_fourier(OpCall *call) {
    const FourierKind *kind = call->node->op->variant;
    Fourier transform;
    TRY(fourier_describe(call, &transform));
    const bool keeps_shape = call->in_count <= SIZES && !kind->real_input && !kind->real_output;
    Shape *shape = &call->out[0].shape;
    *shape =
        transform.count || keeps_shape ? transform.signal : shape_of_rank(transform.signal.rank);
    for (int i = 0; i < transform.count; i++)
        shape->dims[transform.passes[i].axis] = transform.passes[i].output;
    return kind->real_output ? OVR_OK : shape_append(shape, 2, call->error);
}

// Between two passes the tensor may be as long as either side along each axis.
static int64_t fourier_work(const OpCall *call) {
    Tensor largest = call->out[0];
    for (int axis = 0; axis < min_i64(largest.shape.rank, call->in[DATA].shape.rank); axis++)
        largest.shape.dims[axis] =
            max_i64(largest.shape.dims[axis], call->in[DATA].shape.dims[axis]);
    return work_per_element(&largest, FFT_STEPS_PER_POINT * tensor_count(&call->in[AXES]));
}

// Replaces the values, and their shape, with their transform along one axis.
static Status apply_pass(const OpCall *call, const FourierPass *pass, Shape *shape,
                         Complex **values) {
    const FourierKind *kind = call->node->op->variant;
    const AxisSplit split = shape_split(shape, pass->axis);
    const Complex *from = *values;
    Fft fft;
    shape->dims[pass->axis] = pass->output;
    TRY(shape_check(shape, call->error));
    TRY(fft_init(&fft, pass->length, call->scratch, call->error));
    Complex *to = OP_SCRATCH(call, Complex, shape_count(shape));
    REQUIRE_MEMORY(to, call->error);
    for (int64_t outer = 0; outer < split.outer; outer++) {
        for (int64_t inner = 0; inner < split.inner; inner++) {
            for (int64_t i = 0; i < pass->length; i++)
                fft.line[i] =
                    i < split.extent ? from[(outer * split.extent + i) * split.inner + inner] : 0;
            if (pass->halved && kind->real_output)
                fft_mirror(&fft);
            (kind->inverse ? fft_inverse : fft_forward)(&fft);
            for (int64_t i = 0; i < pass->output; i++)
                to[(outer * pass->output + i) * split.inner + inner] = fft.line[i];
        }
    }
    *values = to;
    return OVR_OK;
}

static OpSlicing fourier_slicing(const OpCall *call) {
    Fourier transform;
    if (fourier_describe(call, &transform) != OVR_OK)
        return (OpSlicing){0};
    OpSlicing slicing = {transform.signal.rank, INPUT(DATA)};
    for (int i = 0; i < transform.count; i++)
        slicing.axes = (int)min_i64(slicing.axes, transform.passes[i].axis);
    return slicing;
}

static Status evaluate_fourier(OpCall *call) {
    const FourierKind *kind = call->node->op->variant;
    Fourier transform;
    TRY(fourier_describe(call, &transform));
    Shape shape = transform.signal;
    Complex *values = OP_SCRATCH(call, Complex, shape_count(&shape));
    REQUIRE_MEMORY(values, call->error);
    // Real parts are read and written as a run, at the start of the same memory.
    double *parts = (double *)values;
    tensor_read(&call->in[DATA], 0, tensor_count(&call->in[DATA]), OVR_F64, parts);
    for (int64_t i = kind->real_input ? shape_count(&shape) - 1 : -1; i >= 0; i--) {
        parts[2 * i] = parts[i];
        parts[2 * i + 1] = 0;
    }
    for (int i = 0; i < transform.count; i++)
        TRY(apply_pass(call, &transform.passes[i], &shape, &values));
    parts = (double *)values;
    const int64_t count = tensor_count(&call->out[0]);
    for (int64_t i = 0; kind->real_output && i < count; i++)
        parts[i] = parts[2 * i];
    tensor_write(&call->out[0], 0, count, OVR_F64, parts);
    return OVR_OK;
}

#define FOURIER(...)                                                                               \
    .min_inputs = 2, .max_inputs = 3, .shape_inputs = INPUT(AXES) | INPUT(SIZES),                  \
    .variant = &(const FourierKind){__VA_ARGS__}, .types = fourier_types, .infer = infer_fourier,  \
    .work = fourier_work, .slicing = fourier_slicing, .evaluate = evaluate_fourier

const Op fourier_ops[] = {
    {.name = "DFT", .versions = OPSET(7), FOURIER(.inverse = false)},
    {.name = "IDFT", .versions = OPSET(7), FOURIER(.inverse = true)},
    {.name = "RDFT", .versions = OPSET(9), FOURIER(.real_input = true)},
    {.name = "IRDFT", .versions = OPSET(9), FOURIER(.inverse = true, .real_output = true)},
    {0},
};
