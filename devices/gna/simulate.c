// A circuit in floats: GNA_SW_FP32, and how calibration finds each signal's range.
#include "devices/gna/passes.h"

#include <math.h>

typedef struct {
    const GnaLayer *layer;
    const float *input, *factor, *addend; // NULL where absent
    float *output;
    float largest_sum;
} Operands;

static float *floats_at(const GnaCircuit *circuit, float *working, GnaWire wire) {
    return wire.signal ? working + circuit->signals[wire.signal].address / 2 + wire.offset : NULL;
}

static float item(const float *items, int64_t index) {
    return items ? items[index] : 0;
}

static float larger_magnitude(float largest, float x) {
    return fabsf(x) > largest && isfinite(x) ? fabsf(x) : largest;
}

// Zero weights mask padding and neighbours, which may be NaN or infinite.
static float weighed(float weight, float x) {
    return weight * (weight != 0 ? x : 0);
}

static float dot(const float *a, const float *b, int length) {
    float lanes[GNA_LENGTH_MULTIPLE] = {0};
    for (int i = 0; i < length; i += GNA_LENGTH_MULTIPLE)
        for (int lane = 0; lane < GNA_LENGTH_MULTIPLE; lane++)
            lanes[lane] += weighed(a[i + lane], b[i + lane]);
    float sum = 0;
    for (int lane = 0; lane < GNA_LENGTH_MULTIPLE; lane++)
        sum += lanes[lane];
    return sum;
}

static float row_sum(const Operands *operands, int row, int64_t start) {
    const GnaLayer *layer = operands->layer;
    const int length = gna_row_length(&layer->primitive);
    const float bias = item(layer->biases, row);
    if (!layer->weights || !operands->input)
        return bias;
    return bias + dot(layer->weights + (int64_t)row * length, operands->input + start, length);
}

static void sum_batch(const float *weights, const float *input, int length, int batch,
                      float *restrict sums) {
    for (int i = 0; i < length; i++)
        for (int b = 0; b < batch; b++)
            sums[b] += weighed(weights[i], input[i * batch + b]);
}

static void run_affine(Operands *operands) {
    const GnaLayer *layer = operands->layer;
    const int length = layer->primitive.inputs, batch = layer->primitive.batch;
    for (int row = 0; row < layer->primitive.outputs; row++) {
        if (batch == 1) {
            operands->output[row] = row_sum(operands, row, 0);
            continue;
        }
        const float *weights = layer->weights + (int64_t)row * length;
        float sums[GNA_MOST_BATCH] = {0};
        if (batch == GNA_MOST_BATCH) // a constant, so that the loop is vectorised
            sum_batch(weights, operands->input, length, GNA_MOST_BATCH, sums);
        else
            sum_batch(weights, operands->input, length, batch, sums);
        for (int b = 0; b < batch; b++)
            operands->output[row * batch + b] = sums[b] + item(layer->biases, row);
    }
}

static void run_diagonal(Operands *operands) {
    const GnaLayer *layer = operands->layer;
    const float *weights = operands->factor ? operands->factor : layer->weights;
    const float *biases = operands->addend ? operands->addend : layer->biases;
    for (int i = 0; i < layer->primitive.inputs; i++)
        operands->output[i] = item(biases, i) + item(weights, i) * item(operands->input, i);
}

static void run_convolution(Operands *operands) {
    const GnaPrimitive *shape = &operands->layer->primitive;
    const int window = shape->pooling ? shape->pool_window : 1;
    const int step = shape->pooling ? shape->pool_stride : 1;
    for (int row = 0; row < gna_pooled_count(shape); row++) {
        const int64_t end = min_i64(row * step + window, gna_position_count(shape));
        for (int filter = 0; filter < shape->outputs; filter++) {
            float best = -INFINITY;
            for (int position = row * step; position < end; position++) {
                const float sum = row_sum(operands, filter, position * shape->stride);
                operands->largest_sum = larger_magnitude(operands->largest_sum, sum);
                best = sum > best || isnan(sum) ? sum : best;
            }
            operands->output[row * shape->outputs + filter] = best;
        }
    }
}

// A copy has one row, so it is its own transposition.
static void run_transposition(Operands *operands) {
    const GnaPrimitive *shape = &operands->layer->primitive;
    for (int row = 0; row < shape->rows; row++)
        for (int column = 0; column < shape->columns; column++)
            operands->output[column * shape->rows + row] =
                item(operands->input, row * shape->columns + column);
}

static void measure(GnaCircuit *circuit, int signal, const float *values, int count,
                    float largest) {
    for (int i = 0; i < count; i++)
        largest = larger_magnitude(largest, values[i]);
    gna_widen_range(circuit, signal, largest);
}

void gna_simulate(GnaCircuit *circuit, float *working, bool measures) {
    static void (*const RUN[])(Operands *) = {[GNA_AFFINE] = run_affine,
                                              [GNA_DIAGONAL] = run_diagonal,
                                              [GNA_CONVOLUTION] = run_convolution,
                                              [GNA_COPY] = run_transposition,
                                              [GNA_TRANSPOSITION] = run_transposition};
    // Ranges are those that the integers will meet.
    double (*const activate)(const GnaFunction *, double) =
        measures ? gna_function_at : gna_function_exactly;
    for (int i = 0; measures && i < circuit->feed_count; i++) {
        const GnaFeed *feed = &circuit->feeds[i];
        measure(circuit, feed->signal, floats_at(circuit, working, (GnaWire){feed->signal}),
                feed->count, 0);
    }
    for (const GnaLayer *layer = circuit->first; layer; layer = layer->next) {
        Operands operands = {layer, floats_at(circuit, working, layer->input),
                             floats_at(circuit, working, layer->factor),
                             floats_at(circuit, working, layer->addend),
                             floats_at(circuit, working, layer->output)};
        const int count = gna_output_count(layer);
        RUN[layer->primitive.kind](&operands);
        if (measures)
            measure(circuit, layer->sums, operands.output, count, operands.largest_sum);
        for (int i = 0; layer->function.kind != GNA_NO_FUNCTION && i < count; i++)
            operands.output[i] = (float)activate(&layer->function, operands.output[i]);
        if (measures)
            measure(circuit, layer->output.signal, operands.output, count, 0);
    }
}
