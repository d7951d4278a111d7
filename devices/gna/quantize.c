// Turns a scaled circuit into a network. Layers that would have equal constants share them.
#include "devices/gna/passes.h"

#include <math.h>
#include <string.h>

// What a block of constants was made from.
typedef struct Made {
    const float *weights;
    double weight_scale;
    GnaTransfer transfer;
    double tolerance;
    GnaOperand operand;
    int segment_count;
    struct Made *next;
} Made;

typedef struct {
    GnaCircuit *circuit;
    const GnaSettings *settings;
    Buffer *constants;
    size_t bytes;
    Made *matrices, *activations;
} Quantizer;

// Zeroed constants, which stay where they are until the next call; or NULL.
static void *add_constants(Quantizer *quantizer, int64_t count, size_t item_size,
                           GnaOperand *operand) {
    GnaCircuit *circuit = quantizer->circuit;
    const size_t bytes = round_up(count * (int64_t)item_size, GNA_ALIGNMENT);
    if (!gna_circuit_check(
            circuit, buffer_extend(quantizer->constants, quantizer->bytes + bytes, circuit->error)))
        return NULL;
    *operand = (GnaOperand){GNA_CONSTANT, quantizer->bytes};
    quantizer->bytes += bytes;
    return memset((char *)quantizer->constants->data + operand->offset, 0, bytes);
}

static void remember(Quantizer *quantizer, Made **list, Made made) {
    Made *kept =
        gna_circuit_alloc(quantizer->circuit, &quantizer->circuit->weights, 1, sizeof made);
    if (!kept)
        return;
    made.next = *list;
    *kept = made;
    *list = kept;
}

static GnaOperand working(const Quantizer *quantizer, GnaWire wire) {
    return (GnaOperand){GNA_WORKING, gna_address(quantizer->circuit, wire)};
}

static double scale_of(const Quantizer *quantizer, int signal) {
    return quantizer->circuit->signals[signal].scale;
}

static double weight_scale(const Quantizer *quantizer, const GnaLayer *layer) {
    return scale_of(quantizer, layer->sums) / scale_of(quantizer, layer->input.signal);
}

// What a row of int8 weights is multiplied by.
static int row_multiplier(const GnaLayer *layer, int row, double scale) {
    const int length = gna_row_length(&layer->primitive);
    float largest = 0;
    for (int i = 0; layer->weights && i < length; i++)
        largest = fmaxf(largest, fabsf(layer->weights[(int64_t)row * length + i]));
    return (int)clamp_i64((int64_t)ceil(largest * scale / INT8_MAX), 1, UINT8_MAX);
}

static void add_weights(Quantizer *quantizer, const GnaLayer *layer, GnaPrimitive *primitive) {
    const double scale = weight_scale(quantizer, layer);
    const bool is_shareable = layer->weights && primitive->kind == GNA_AFFINE;
    for (const Made *made = quantizer->matrices; is_shareable && made; made = made->next) {
        if (made->weights == layer->weights && made->weight_scale == scale) {
            primitive->weights = made->operand;
            return;
        }
    }
    const int64_t length = gna_row_length(&layer->primitive);
    const bool is_int8 = primitive->has_int8_weights;
    void *weights =
        add_constants(quantizer, primitive->outputs * length, is_int8 ? 1 : 2, &primitive->weights);
    for (int row = 0; weights && layer->weights && row < primitive->outputs; row++) {
        const double row_scale = is_int8 ? scale / row_multiplier(layer, row, scale) : scale;
        for (int64_t i = row * length; i < (row + 1) * length; i++) {
            const long weight = lround(layer->weights[i] * row_scale);
            if (is_int8)
                ((int8_t *)weights)[i] = (int8_t)weight;
            else
                ((int16_t *)weights)[i] = (int16_t)weight;
        }
    }
    if (is_shareable)
        remember(quantizer, &quantizer->matrices,
                 (Made){layer->weights, scale, .operand = primitive->weights});
}

static void add_biases(Quantizer *quantizer, const GnaLayer *layer, GnaPrimitive *primitive) {
    const bool is_compound = primitive->has_int8_weights;
    void *biases =
        add_constants(quantizer, primitive->outputs,
                      is_compound ? sizeof(GnaCompoundBias) : sizeof(int32_t), &primitive->biases);
    for (int row = 0; biases && row < primitive->outputs; row++) {
        const int32_t bias =
            layer->biases ? (int32_t)lround(layer->biases[row] * scale_of(quantizer, layer->sums))
                          : 0;
        if (is_compound)
            ((GnaCompoundBias *)biases)[row] = (GnaCompoundBias){
                bias, (uint8_t)row_multiplier(layer, row, weight_scale(quantizer, layer))};
        else
            ((int32_t *)biases)[row] = bias;
    }
}

static const Made *find_activation(const Made *list, const Made *wanted) {
    for (; list; list = list->next)
        if (gna_functions_equal(&list->transfer.function, &wanted->transfer.function) &&
            list->transfer.input_scale == wanted->transfer.input_scale &&
            list->transfer.output_scale == wanted->transfer.output_scale &&
            list->tolerance == wanted->tolerance)
            break;
    return list;
}

static void add_segments(Quantizer *quantizer, const GnaLayer *layer, GnaPrimitive *primitive) {
    const GnaSignal *output = &quantizer->circuit->signals[layer->output.signal];
    const bool is_straight = layer->function.kind == GNA_CLAMP || layer->function.kind == GNA_LEAKY;
    const double allowed = is_straight ? 0 : quantizer->settings->activation_error;
    Made made = {.transfer = {layer->function, scale_of(quantizer, layer->sums), output->scale},
                 .tolerance = floor(allowed * output->range * output->scale)};
    const Made *known = find_activation(quantizer->activations, &made);
    if (known) {
        made = *known;
    } else {
        GnaSegment fitted[GNA_MOST_SEGMENTS];
        made.segment_count = gna_fit_segments(&made.transfer, made.tolerance, fitted);
        void *segments =
            add_constants(quantizer, made.segment_count, sizeof *fitted, &made.operand);
        if (segments)
            memcpy(segments, fitted, made.segment_count * sizeof *fitted);
        remember(quantizer, &quantizer->activations, made);
    }
    primitive->segments = made.operand;
    primitive->segment_count = made.segment_count;
}

static GnaPrimitive quantize_layer(Quantizer *quantizer, const GnaLayer *layer) {
    GnaPrimitive primitive = layer->primitive;
    primitive.output = working(quantizer, layer->output);
    if (layer->input.signal)
        primitive.input = working(quantizer, layer->input);
    else
        add_constants(quantizer, primitive.inputs, sizeof(int16_t), &primitive.input);
    if (!gna_has_weights(&layer->primitive))
        return primitive;
    primitive.has_int8_weights =
        quantizer->settings->has_int8_weights && layer->may_have_int8_weights;
    if (layer->factor.signal)
        primitive.weights = working(quantizer, layer->factor);
    else
        add_weights(quantizer, layer, &primitive);
    if (layer->addend.signal)
        primitive.biases = working(quantizer, layer->addend);
    else
        add_biases(quantizer, layer, &primitive);
    if (layer->function.kind != GNA_NO_FUNCTION)
        add_segments(quantizer, layer, &primitive);
    return primitive;
}

void gna_quantize(GnaCircuit *circuit, const GnaSettings *settings, Buffer *constants,
                  GnaNetwork *network) {
    Quantizer quantizer = {circuit, settings, constants};
    GnaPrimitive *primitives =
        gna_circuit_alloc(circuit, &circuit->memory, circuit->layer_count, sizeof *primitives);
    int count = 0;
    for (const GnaLayer *layer = circuit->first; primitives && layer; layer = layer->next)
        primitives[count++] = quantize_layer(&quantizer, layer);
    *network = (GnaNetwork){settings->generation, primitives,      count,
                            constants->data,      quantizer.bytes, circuit->working_bytes};
}
