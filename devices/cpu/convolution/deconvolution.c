// Deconvolution as one small convolution for each phase of the stride, so that no product is spent
// on the zeros between inputs and each output is written once.
#include "devices/cpu/convolution/convolution.h"

enum { MOST_PHASES = 4096 };

// Along one axis, the outputs first_output + i * stride take the taps first_tap + j * tap_step,
// from the inputs first_input + i - j * input_step.
typedef struct {
    int64_t first_output, output_count;
    int64_t first_tap, tap_step, tap_count;
    int64_t first_input, input_step;
} Phase;

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

static Phase phase_of(const Window *window, int axis, int64_t first_output) {
    const int64_t stride = window->stride[axis];
    const int64_t dilation = window->dilation[axis];
    const int64_t position = first_output + window->pad_begin[axis];
    const int64_t divisor = common_divisor(stride, dilation);
    Phase phase = {.first_output = first_output,
                   .output_count = ceil_div(window->output[axis] - first_output, stride),
                   .tap_step = stride / divisor,
                   .input_step = dilation / divisor};
    const int64_t taps = min_i64(window->kernel[axis], phase.tap_step);
    while (phase.first_tap < taps && (position - phase.first_tap * dilation) % stride != 0)
        phase.first_tap++;
    if (phase.first_tap < taps) {
        phase.tap_count = ceil_div(window->kernel[axis] - phase.first_tap, phase.tap_step);
        phase.first_input = (position - phase.first_tap * dilation) / stride;
    }
    return phase;
}

typedef struct {
    const Convolution *convolution;
    View input, weights;
    int64_t before[WINDOW_AXES]; // the input's padding
    Destination to;
} Deconvolution;

static void lower_phase(Planner *planner, const Deconvolution *d, const int64_t *first_outputs) {
    const Window *window = &d->convolution->geometry.window;
    int64_t taps = window_volume(window->kernel);
    Product product = convolution_product(d->convolution, &d->input, &d->weights, &d->to);
    product.kernel = "deconvolution gemm";
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const Phase phase = phase_of(window, axis, first_outputs[axis]);
        const int64_t in = phase.tap_count ? d->input.strides.step[AXIS_DEPTH + axis] : 0;
        const int64_t out = d->to.output.strides.step[AXIS_DEPTH + axis];
        taps /= window->kernel[axis];
        product.rows.operands[GEMM_A].offset += (phase.first_input + d->before[axis]) * in;
        product.rows.operands[GEMM_C].offset += phase.first_output * out;
        product.depth.operands[GEMM_B].offset += phase.first_tap * taps;
        product_loop(&product.rows, phase.output_count,
                     (ProductSteps){in, window->stride[axis] * out});
        product_loop(&product.depth, phase.tap_count,
                     (ProductSteps){.a = -phase.input_step * in, .b = phase.tap_step * taps});
    }
    product_emit(planner, &product);
}

// How far the phases read beyond each end of the input.
static void find_padding(const Window *window, int axis, int64_t phases, int64_t *before,
                         int64_t *after) {
    *before = *after = 0;
    for (int64_t first = 0; first < phases; first++) {
        const Phase phase = phase_of(window, axis, first);
        if (phase.tap_count == 0)
            continue;
        *before = max_i64(*before, (phase.tap_count - 1) * phase.input_step - phase.first_input);
        *after = max_i64(*after, phase.first_input + phase.output_count - window->input[axis]);
    }
}

static bool lower_deconvolution(Planner *planner, const OpCall *call) {
    Convolution convolution;
    if (!convolution_describe(planner, call->node, &convolution))
        return false;
    const Window *window = &convolution.geometry.window;
    Shape phases = {.rank = WINDOW_AXES};
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        phases.dims[axis] = min_i64(window->stride[axis], window->output[axis]);
    if (shape_count(&phases) > MOST_PHASES)
        return false;
    Deconvolution d = {.convolution = &convolution};
    int64_t after[WINDOW_AXES];
    Shape reach = SHAPE(convolution.geometry.in_channels, 0, 0, 0);
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        find_padding(window, axis, phases.dims[axis], &d.before[axis], &after[axis]);
        reach.dims[1 + axis] = d.before[axis] + window->input[axis] + after[axis];
    }
    if (!gemm_can_reach(&reach))
        return false;
    d.input = patch_source(planner, call->node->inputs[0], d.before, after,
                           window_volume(window->kernel) / shape_count(&phases));
    d.weights = dense_packing_source(planner, call->node->inputs[1], true);
    d.to = convolution_destination(planner, &convolution);
    int64_t first_outputs[WINDOW_AXES] = {0};
    do
        lower_phase(planner, &d, first_outputs);
    while (index_next(first_outputs, &phases));
    convolution_finish(planner, &d.to);
    return true;
}

const Lowering deconvolution_lowerings[] = {
    {"Deconvolution", F32_ONLY, lower_deconvolution},
    {0},
};
