// Matrix products, convolutions and pools, with the biases that follow them.
#include "core/strides.h"
#include "devices/gna/lowering.h"
#include "ops/matmul.h"
#include "transforms/support.h"

// The steps of an unrolled loop share their weights.
typedef struct GnaSharedWeights {
    const void *data;
    ElementType type;
    int64_t outputs, inputs;
    bool is_transposed;
    float *weights;
    struct GnaSharedWeights *next;
} GnaSharedWeights;

static const float *padded_matrix(GnaLowering *lowering, const Node *node, int64_t outputs,
                                  int64_t inputs) {
    GnaCircuit *circuit = lowering->circuit;
    const Tensor stored = value_tensor(node->inputs[1]);
    const bool is_transposed = ((const MatMulAttrs *)node->attrs)->transpose_b;
    for (const GnaSharedWeights *known = lowering->matrices; known; known = known->next)
        if (known->data == stored.data && known->type == stored.type && known->outputs == outputs &&
            known->inputs == inputs && known->is_transposed == is_transposed)
            return known->weights;
    float *weights = gna_new_weights(circuit, (int64_t)gna_padded(outputs) * gna_padded(inputs));
    GnaSharedWeights *matrix = gna_circuit_alloc(circuit, &circuit->weights, 1, sizeof *matrix);
    if (!matrix)
        return NULL;
    const Strides from = is_transposed ? (Strides){0, {inputs, 1}} : (Strides){0, {1, outputs}};
    strided_copy(&(Tensor){.type = OVR_F32, .data = weights},
                 &(Strides){0, {gna_padded(inputs), 1}}, &stored, &from, &SHAPE(outputs, inputs));
    *matrix = (GnaSharedWeights){stored.data,   stored.type, outputs,           inputs,
                                 is_transposed, weights,     lowering->matrices};
    lowering->matrices = matrix;
    return weights;
}

static const float *take_biases(GnaLowering *lowering, const Value **result, int axis) {
    const int64_t count = (*result)->shape.dims[axis];
    const Value *bias = gna_take_bias(lowering, result, axis);
    float *biases = bias ? gna_new_weights(lowering->circuit, gna_padded(count)) : NULL;
    for (int i = 0; biases && i < count; i++)
        biases[i] = (float)constant_at(bias, i);
    return biases;
}

// A batch is held element by element, so its rows are transposed on the way in and on the way out.
static GnaWire multiply_rows(GnaLowering *lowering, GnaLayer layer, const GnaWire *in, int inputs) {
    const int batch = layer.primitive.batch, length = layer.primitive.inputs;
    GnaWire *rows = gna_new_wires(lowering, batch * length);
    for (int i = 0; rows && i < batch * inputs; i++)
        rows[i / inputs * length + i % inputs] = in[i];
    const GnaWire gathered = gna_gather(lowering, rows, (batch - 1) * length + inputs);
    layer.input = gna_transpose(lowering, gathered, batch, length);
    return gna_transpose(lowering, gna_append_layer(lowering->circuit, layer),
                         layer.primitive.outputs, batch);
}

void gna_lower_matmul(GnaLowering *lowering, const Node *node) {
    const Value *result = &node->outputs[0];
    const Shape *data = &node->inputs[0]->shape;
    const int inputs = (int)data->dims[data->rank - 1];
    const int outputs = (int)result->shape.dims[result->shape.rank - 1];
    const int rows = (int)shape_count(data) / inputs;
    GnaLayer layer = {
        {GNA_AFFINE, node->name, .inputs = gna_padded(inputs), .outputs = gna_padded(outputs)},
        .weights = padded_matrix(lowering, node, outputs, inputs),
        .may_have_int8_weights = true};
    layer.biases = take_biases(lowering, &result, result->shape.rank - 1);
    const GnaWire *in = gna_wires_of(lowering, node->inputs[0]);
    GnaWire *out = lowering->wires[result->id] = gna_new_wires(lowering, rows * outputs);
    const int batch =
        (int)min_i64(GNA_MOST_BATCH, GNA_MOST_LENGTH / gna_padded(max_i64(inputs, outputs)));
    for (int row = 0; out && row < rows; row += batch) {
        layer.primitive.batch = (int)min_i64(batch, rows - row);
        const GnaWire product = multiply_rows(lowering, layer, in + row * inputs, inputs);
        for (int i = 0; i < layer.primitive.batch * outputs; i++)
            out[row * outputs + i] =
                (GnaWire){product.signal, i / outputs * layer.primitive.outputs + i % outputs};
    }
}

// The hardware slides along a flat vector that has each position's channels together.
static GnaWire gather_positions(GnaLowering *lowering, const Value *input, const GnaSlide *slide,
                                GnaPrimitive *shape) {
    const int64_t depth = slide->outer * slide->inner;
    const int64_t span = (slide->kernel - 1) * slide->dilation + 1;
    const int64_t needed = ((slide->positions - 1) * slide->stride + span) * depth;
    shape->stride = (int)(slide->stride * depth);
    shape->taps = gna_padded(max_i64(span, slide->stride) * depth);
    shape->inputs = gna_padded((slide->positions - 1) * shape->stride + shape->taps);
    const GnaWire *in = gna_wires_of(lowering, input);
    GnaWire *flat = gna_new_wires(lowering, shape->inputs);
    for (int64_t i = 0; flat && i < needed; i++) {
        const int64_t position = i / depth - slide->pad, channel = i % depth;
        if (position >= 0 && position < slide->extent)
            flat[i] = in[(channel / slide->inner * slide->extent + position) * slide->inner +
                         channel % slide->inner];
    }
    return gna_gather(lowering, flat,
                      gna_padded(needed) == shape->inputs ? (int)needed : shape->inputs);
}

// Without weights, each filter picks one channel.
static const float *make_filters(GnaLowering *lowering, const Value *weights, const GnaSlide *slide,
                                 const GnaPrimitive *shape) {
    float *filters = gna_new_weights(lowering->circuit, (int64_t)shape->outputs * shape->taps);
    for (int64_t i = 0; filters && !weights && i < slide->filters; i++)
        filters[i * shape->taps + i] = 1;
    if (filters && weights) {
        const Tensor stored = value_tensor(weights);
        const Shape block = SHAPE(slide->filters, slide->outer, slide->kernel, slide->inner);
        const Strides from = strides_dense(&block);
        const Strides to = {
            0, {shape->taps, slide->inner, slide->dilation * slide->outer * slide->inner, 1}};
        strided_copy(&(Tensor){.type = OVR_F32, .data = filters}, &to, &stored, &from, &block);
    }
    return filters;
}

// Only a convolution can pool, so a pool that follows none gets one that changes nothing.
void gna_lower_window(GnaLowering *lowering, const Node *node) {
    const bool is_pool = node_is(node, "MaxPool");
    const Value *result = &node->outputs[0];
    GnaSlide slide, pool;
    gna_slide_of(node, &slide);
    if (is_pool)
        slide = (GnaSlide){slide.outer, slide.extent, 1, 1, 1, 1, 0, slide.extent, slide.outer};
    GnaLayer layer = {
        {GNA_CONVOLUTION, node->name, .outputs = gna_padded(slide.filters), .batch = 1}};
    layer.input = gather_positions(lowering, node->inputs[0], &slide, &layer.primitive);
    layer.weights =
        make_filters(lowering, is_pool ? NULL : node->inputs[1], &slide, &layer.primitive);
    layer.biases = is_pool ? NULL : take_biases(lowering, &result, 1);
    const Node *pooling = is_pool ? node : gna_follower(lowering, result, "MaxPool");
    if (pooling && gna_slide_of(pooling, &pool)) {
        layer.primitive.pooling = GNA_MAX_POOLING;
        layer.primitive.pool_window = (int)pool.kernel;
        layer.primitive.pool_stride = (int)pool.stride;
        slide.positions = pool.positions;
        result = &pooling->outputs[0];
    }
    const GnaWire sums = gna_append_layer(lowering->circuit, layer);
    const int positions = (int)slide.positions, count = (int)slide.filters * positions;
    GnaWire *out = lowering->wires[result->id] = gna_new_wires(lowering, count);
    for (int i = 0; out && i < count; i++)
        out[i] = (GnaWire){sums.signal, i % positions * layer.primitive.outputs + i / positions};
}
