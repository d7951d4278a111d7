// BinaryConvolution. One step packs the signs of each pixel's channels into words, and takes along
// the FakeQuantize that makes them. The next multiplies the words.
#include "ops/binary_convolution.h"
#include "devices/cpu/convolution/convolution.h"
#include "ops/quantize.h"
#include "transforms/support.h"

#include <string.h>

enum { WORD_BITS = 32, BLOCK_ROWS = 64, TASK_ELEMENTS = 16 << 10, MOST_SIGNS = 1 << 24 };

typedef struct {
    const Kernels *kernels;
    ConvGeometry geometry;
    int64_t words, taps;
    Shape padded; // of the bits: [N, D, H, W, words]
    // Padding is given the sign of the pad value. This is what each such tap then lacks.
    bool pad_bit;
    float pad_excess;
} Layout;

// ---- The input ----

typedef struct {
    Layout layout;
    Thresholds thresholds;
    Ref from, to;
    Strides steps; // of the input, as a volume
    int64_t task_count;
} BinarizeArgs;

static void fill_padding(const Layout *layout, uint32_t *line) {
    const int64_t spare = layout->words * WORD_BITS - layout->geometry.in_channels;
    memset(line, layout->pad_bit ? 0xFF : 0, layout->padded.dims[3] * layout->words * sizeof *line);
    for (int64_t x = 1; layout->pad_bit && x <= layout->padded.dims[3]; x++)
        line[x * layout->words - 1] >>= spare;
}

static void run_binarize(const void *step_args, const StepContext *context, int64_t task) {
    const BinarizeArgs *args = step_args;
    const Layout *layout = &args->layout;
    const Window *window = &layout->geometry.window;
    const int64_t *dims = layout->padded.dims, *steps = args->steps.step;
    const Span lines = even_part(dims[0] * dims[1] * dims[2], args->task_count, task);
    for (int64_t i = lines.begin; i < lines.end; i++) {
        uint32_t *line = (uint32_t *)step_address(context, args->to) + i * dims[3] * dims[4];
        const int64_t z = i / dims[2] % dims[1] - window->pad_begin[WINDOW_Z];
        const int64_t y = i % dims[2] - window->pad_begin[WINDOW_Y];
        fill_padding(layout, line);
        if (z < 0 || z >= window->input[WINDOW_Z] || y < 0 || y >= window->input[WINDOW_Y])
            continue;
        const float *pixels = (const float *)step_address(context, args->from) +
                              i / (dims[1] * dims[2]) * steps[AXIS_BATCH] + z * steps[AXIS_DEPTH] +
                              y * steps[AXIS_HEIGHT];
        layout->kernels->binarize(line + window->pad_begin[WINDOW_X] * layout->words,
                                  (Source){pixels, steps[AXIS_WIDTH]}, &args->thresholds,
                                  (Extent){window->input[WINDOW_X], layout->geometry.in_channels});
    }
}

// One of a FakeQuantize's limits for each channel, or `fallback` if there is no such node.
static const float *by_channel(Planner *planner, const Layout *layout, const Node *quantizer,
                               int input, float fallback) {
    const Value *limit = quantizer ? quantizer->inputs[input] : NULL;
    const float *known = limit ? known_floats(planner, limit) : &fallback;
    const bool varies = limit && shape_count(&limit->shape) > 1;
    float *numbers = planner_alloc(planner, layout->words * WORD_BITS, sizeof *numbers);
    for (int64_t i = 0; numbers && known && i < layout->geometry.in_channels; i++)
        numbers[i] = known[varies ? i : 0];
    return numbers;
}

static View binarize(Planner *planner, const Layout *layout, const Value *input,
                     const Node *quantizer) {
    const View floats = input_contiguous(planner, input, AXIS_CHANNEL);
    const View volume = view_as_volume(&floats);
    const View bits = planner_new_dense(planner, OVR_U32, &layout->padded);
    const BinarizeArgs args = {*layout,
                               {by_channel(planner, layout, quantizer, FQ_INPUT_LOW, 0),
                                by_channel(planner, layout, quantizer, FQ_OUTPUT_LOW, 0),
                                by_channel(planner, layout, quantizer, FQ_OUTPUT_HIGH, 1)},
                               planner_use(planner, &volume),
                               planner_use(planner, &bits),
                               volume.strides,
                               clamp_i64(shape_count(&volume.shape) / TASK_ELEMENTS, 1,
                                         shape_product(&layout->padded, 0, 3))};
    planner_add_step(
        planner, (Step){.run = run_binarize, .task_count = args.task_count, .kernel = "to bits"},
        &args, sizeof args);
    return bits;
}

// ---- The weights ----

// A panel has a row for each word of each tap, and then one of floats for each tap: its sum.
static int64_t panel_size(const Layout *layout) {
    return layout->taps * (layout->words + 1) * layout->kernels->panel_width;
}

typedef struct {
    const Layout *layout;
    ElementType type;
} FilterArgs;

static void pack_filters_of_panel(const void *filter_args, char *packed, const char *source,
                                  int64_t panel) {
    const FilterArgs *args = filter_args;
    const Layout *layout = args->layout;
    const Tensor weights = {.type = args->type, .data = (void *)source};
    const int64_t width = layout->kernels->panel_width, channels = layout->geometry.in_channels;
    uint32_t *words = (uint32_t *)packed + panel * panel_size(layout);
    float *sums = (float *)words + layout->taps * layout->words * width;
    memset(words, 0, panel_size(layout) * sizeof *words);
    const int columns =
        panel_columns(layout->kernels, layout->geometry.out_channels, panel * width);
    int64_t index = panel * width * channels * layout->taps;
    for (int column = 0; column < columns; column++) {
        for (int64_t channel = 0; channel < channels; channel++) {
            for (int64_t tap = 0; tap < layout->taps; tap++) {
                const uint32_t bit = binary_weight(&weights, index++);
                words[(tap * layout->words + channel / WORD_BITS) * width + column] |=
                    bit << channel % WORD_BITS;
                sums[tap * width + column] += bit ? 1 : -1;
            }
        }
    }
}

static const uint32_t *pack_signs(Planner *planner, const Layout *layout, const Value *weights) {
    const View source = planner_view(planner, weights);
    const int64_t panels = ceil_div(layout->geometry.out_channels, layout->kernels->panel_width);
    const ConstantForm form = {&(Matrices){.columns = layout->geometry.out_channels},
                               OVR_U1,
                               panels * panel_size(layout) * sizeof(uint32_t),
                               panels,
                               pack_filters_of_panel,
                               &(FilterArgs){layout, source.type}};
    return pack_constant(planner, weights, &source, &form);
}

// ---- The product ----

typedef struct {
    Layout layout;
    Ref bits;
    const int32_t *a_columns;
    const uint32_t *weights;
    StepOutput to;
    Loops rows;
    int64_t task_count;
} ProductArgs;

// Starts each sum with what its padded taps lack.
static void start_sums(const Layout *layout, const GemmBlock *block, int64_t first_row) {
    const Window *window = &layout->geometry.window;
    const int64_t width = layout->kernels->panel_width;
    const float *sums = (const float *)block->b.data + block->depth * width;
    for (int64_t row = 0; row < block->rows; row++) {
        float *c = block->c + block->c_rows[row];
        Span inside[WINDOW_AXES];
        bool touches_padding = false;
        for (int64_t axis = WINDOW_X, pixel = first_row + row; axis >= 0;
             pixel /= window->output[axis--]) {
            inside[axis] = window_taps(window, (int)axis, pixel % window->output[axis]);
            touches_padding |= inside[axis].end - inside[axis].begin < window->kernel[axis];
        }
        memset(c, 0, block->columns * sizeof *c);
        for (int64_t tap = 0; touches_padding && tap < layout->taps; tap++) {
            bool is_padding = false;
            for (int64_t axis = WINDOW_X, rest = tap; axis >= 0; rest /= window->kernel[axis--]) {
                const int64_t at = rest % window->kernel[axis];
                is_padding |= at < inside[axis].begin || at >= inside[axis].end;
            }
            for (int column = 0; is_padding && column < block->columns; column++)
                c[column] += layout->pad_excess * sums[tap * width + column];
        }
    }
}

static void run_product(const void *step_args, const StepContext *context, int64_t task) {
    const ProductArgs *args = step_args;
    const Layout *layout = &args->layout;
    const Kernels *kernels = layout->kernels;
    const int64_t columns = layout->geometry.out_channels;
    const Span rows = even_part(shape_count(&args->rows.shape), args->task_count, task);
    int64_t a_rows[BLOCK_ROWS], c_rows[BLOCK_ROWS];
    Epilogue epilogue;
    GemmBlock block = {.rows = rows.end - rows.begin,
                       .depth = layout->taps * layout->words,
                       .a = step_address(context, args->bits),
                       .a_rows = a_rows,
                       .a_columns = args->a_columns,
                       .b = {args->weights},
                       .c_rows = c_rows,
                       .accumulates = layout->pad_excess != 0,
                       .epilogue = &epilogue};
    loops_list(&args->rows, GEMM_A, rows.begin, block.rows, a_rows);
    loops_list(&args->rows, GEMM_C, rows.begin, block.rows, c_rows);
    for (int64_t column = 0; column < columns; column += kernels->panel_width) {
        block.columns = panel_columns(kernels, columns, column);
        block.c = output_at(&args->to, context, column, column, &epilogue);
        if (block.accumulates)
            start_sums(layout, &block, rows.begin);
        kernels->binary_gemm(&block, (float)(layout->taps * layout->geometry.in_channels));
        block.b.data = (const uint32_t *)block.b.data + panel_size(layout);
    }
}

static void multiply(Planner *planner, const Layout *layout, const Node *node, const View *bits) {
    const Convolution convolution = {node, layout->geometry,
                                     fusion_find(planner, node, AXIS_CHANNEL)};
    const Window *window = &layout->geometry.window;
    Destination to = convolution_destination(planner, &convolution);
    const int64_t *in = bits->strides.step, *out = to.output.strides.step;
    ProductArgs args = {.layout = *layout,
                        .bits = planner_use(planner, bits),
                        .weights = pack_signs(planner, layout, node->inputs[1]),
                        .to = destination_use(planner, &to),
                        .rows.operand_count = GEMM_OPERANDS};
    Loops depth = {0};
    product_loop(&args.rows, layout->geometry.batch, (ProductSteps){in[0], out[AXIS_BATCH]});
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        product_loop(&args.rows, window->output[axis],
                     (ProductSteps){window->stride[axis] * in[1 + axis], out[AXIS_DEPTH + axis]});
        product_loop(&depth, window->kernel[axis],
                     (ProductSteps){window->dilation[axis] * in[1 + axis]});
    }
    product_loop(&depth, layout->words, (ProductSteps){1});
    loops_coalesce(&args.rows);
    args.a_columns = gemm_columns(planner, loops_of(&depth, GEMM_A));
    const int64_t rows = shape_count(&args.rows.shape);
    args.task_count = balanced_parts(rows, ceil_div(rows, BLOCK_ROWS), 1, planner->threads);
    const Step step = {.run = run_product,
                       .task_count = args.task_count,
                       .kernel = "binary gemm",
                       .flops = convolution_flops(&layout->geometry),
                       .node = node,
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
}

// ---- Lowering ----

static bool describe(Planner *planner, const Node *node, Layout *layout) {
    OpCall call;
    ConvGeometry *g = &layout->geometry;
    if (!value_is_constant(node->inputs[1]) || !planner_call(planner, node, &call) ||
        call.out[0].type != OVR_F32 || tensor_count(&call.out[0]) == 0 ||
        tensor_count(&call.in[0]) == 0 || !planner_check(planner, convolution_geometry(&call, g)))
        return false;
    layout->kernels = cpu_of(planner)->kernels;
    layout->words = ceil_div(g->in_channels, WORD_BITS);
    layout->taps = window_volume(g->window.kernel);
    layout->padded = SHAPE(g->batch, 0, 0, 0, layout->words);
    bool is_padded = false;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int64_t before = g->window.pad_begin[axis], after = g->window.pad_end[axis];
        if (before < 0 || after < 0)
            return false;
        layout->padded.dims[1 + axis] = before + g->window.input[axis] + after;
        is_padded |= before + after > 0;
    }
    const double pad_value = ((const BinaryConvAttrs *)node->attrs)->pad_value;
    layout->pad_bit = pad_value > 0;
    layout->pad_excess = is_padded ? (float)(pad_value - (layout->pad_bit ? 1 : -1)) : 0;
    return g->groups == 1 && gemm_can_reach(&layout->padded) &&
           layout->taps * g->in_channels <= MOST_SIGNS;
}

// Whether it only asks if each element is above a constant of its channel.
static bool is_threshold(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const FakeQuantizeAttrs *attrs = call->attrs;
    if (attrs->levels != 2 || attrs->elementwise.broadcast == AUTO_BROADCAST_PDPD)
        return false;
    for (int i = FQ_INPUT_LOW; i <= FQ_OUTPUT_HIGH; i++) {
        const int axis = constant_axis(node->inputs[i], &call->in[FQ_DATA].shape);
        if (axis != AXIS_CHANNEL && axis != EVERY_AXIS)
            return false;
    }
    const Tensor *low = &call->in[FQ_INPUT_LOW], *high = &call->in[FQ_INPUT_HIGH];
    const float *lows = known_floats(planner, node->inputs[FQ_INPUT_LOW]);
    const float *highs = known_floats(planner, node->inputs[FQ_INPUT_HIGH]);
    return lows && highs && tensor_count(low) == tensor_count(high) &&
           memcmp(lows, highs, tensor_count(low) * sizeof *lows) == 0;
}

static bool lower_binary_convolution(Planner *planner, const OpCall *call) {
    const Node *quantizer = node_is(call->node, "FakeQuantize") ? call->node : NULL;
    const Node *node = quantizer ? value_sole_consumer(&quantizer->outputs[0]) : call->node;
    Layout layout;
    if (!node || !node_is(node, "BinaryConvolution") || !planner_is_pending(planner, node) ||
        !describe(planner, node, &layout) || (quantizer && !is_threshold(planner, call)))
        return false;
    const View bits = binarize(planner, &layout, call->node->inputs[0], quantizer);
    multiply(planner, &layout, node, &bits);
    if (quantizer)
        planner_absorb(planner, quantizer);
    return true;
}

const Lowering binary_convolution_lowerings[] = {
    {"BinaryConvolution", F32_ONLY, lower_binary_convolution},
    {"FakeQuantize", F32_ONLY | SPECIAL_CASE, lower_binary_convolution},
    {0},
};
