// Scale factors. Signals that must share a scale form a group, which takes the largest scale that
// suits every member: first the int16 groups, by their ranges, and then the sums, by their ranges
// and by what their layers' weights can hold.
//
// The scales chosen are powers of two. That costs half a bit on average, and in return an identity
// or a ReLU has an exact slope, and unrolled steps can share their weights and segments.
#include "devices/gna/passes.h"

#include <math.h>

// The range's end is mapped to at most this, which leaves room for data beyond the calibration's.
static const double NARROW_PEAK = INT16_MAX / 1.5;
static const double WIDE_PEAK = INT32_MAX / 2.0;
// Gives OpenVINO's scale for what nothing is known about: 2048, which clips at 16.
static const double USUAL_RANGE = 10;
// By custom, a scale factor maps the largest input to this.
static const double PINNED_PEAK = 16384;
static const double LEAST_RANGE = 1e-12, MOST_RANGE = 1e18;

typedef struct {
    GnaCircuit *circuit;
    int *leaders;      // by signal: another of its group, or 0 for the one that stands for it
    bool *is_measured; // by signal
} Scaler;

typedef struct {
    double largest;        // weight
    double norm_1, norm_2; // the largest of any row
    double bias;
} Weights;

static Weights weigh(const GnaLayer *layer) {
    Weights found = {0};
    const int length = gna_row_length(&layer->primitive);
    for (int row = 0; row < layer->primitive.outputs; row++) {
        double sum = 0, squares = 0;
        for (int i = 0; layer->weights && i < length; i++) {
            const double weight = fabsf(layer->weights[(int64_t)row * length + i]);
            found.largest = weight > found.largest ? weight : found.largest;
            sum += weight;
            squares += weight * weight;
        }
        const double bias = layer->biases ? fabsf(layer->biases[row]) : 0;
        found.norm_1 = isfinite(sum + bias) ? fmax(found.norm_1, sum) : INFINITY;
        found.norm_2 = fmax(found.norm_2, sqrt(squares));
        found.bias = fmax(found.bias, bias);
    }
    return found;
}

static void estimate(const Scaler *scaler, int signal, double range) {
    if (!scaler->is_measured[signal])
        gna_widen_range(scaler->circuit, signal, fmin(range, MOST_RANGE));
}

// The worst case grows too fast with depth to be of use, so beyond the usual range a sum is taken
// to grow as one of independent terms does.
static void estimate_layer(const Scaler *scaler, const GnaLayer *layer, const Weights *weights) {
    const GnaSignal *signals = scaler->circuit->signals;
    const double input = signals[layer->input.signal].range;
    if (!gna_has_weights(&layer->primitive)) {
        estimate(scaler, layer->output.signal, input);
        return;
    }
    const double weighted =
        fmin(weights->norm_1 * input, fmax(USUAL_RANGE, weights->norm_2 * input));
    estimate(scaler, layer->sums,
             weighted + weights->bias + signals[layer->factor.signal].range * input +
                 signals[layer->addend.signal].range);
    const double sums = signals[layer->sums].range;
    for (int sign = -1; sign <= 1; sign++)
        estimate(scaler, layer->output.signal,
                 fabs(gna_function_at(&layer->function, sign * sums)));
}

static int leader_of(const Scaler *scaler, int signal) {
    int leader = signal;
    while (scaler->leaders[leader])
        leader = scaler->leaders[leader];
    if (leader != signal)
        scaler->leaders[signal] = leader;
    return leader;
}

static void join(const Scaler *scaler, int a, int b) {
    if (a && b && leader_of(scaler, a) != leader_of(scaler, b))
        scaler->leaders[leader_of(scaler, a)] = leader_of(scaler, b);
}

// With one scale at both its ends, a state comes back as the very integers that went out.
static void join_state(const Scaler *scaler, const GnaOutput *output) {
    GnaCircuit *circuit = scaler->circuit;
    for (int i = 0; output->state_signal && i < output->count; i++) {
        const GnaSignal *source = &circuit->signals[output->wires[i].signal];
        if (!source->is_wide && !source->pinned_scale)
            join(scaler, output->state_signal, output->wires[i].signal);
        else if (scaler->is_measured[output->wires[i].signal])
            gna_widen_range(circuit, output->state_signal, source->range);
    }
}

static void form_groups(const Scaler *scaler) {
    const GnaCircuit *circuit = scaler->circuit;
    for (int i = 1; i < circuit->signal_count; i++)
        join(scaler, i, circuit->signals[i].home.signal);
    for (const GnaLayer *layer = circuit->first; layer; layer = layer->next) {
        join(scaler, layer->sums, layer->addend.signal);
        if (!gna_has_weights(&layer->primitive))
            join(scaler, layer->input.signal, layer->output.signal);
    }
    for (int i = 0; i < circuit->output_count; i++)
        join_state(scaler, &circuit->outputs[i]);
}

static GnaSignal *group_of(const Scaler *scaler, int signal) {
    return &scaler->circuit->signals[leader_of(scaler, signal)];
}

// Lowers the group's scale until `magnitude` maps to no more than `peak`.
static void limit(const Scaler *scaler, int signal, double magnitude, double peak) {
    GnaSignal *group = group_of(scaler, signal);
    const double scale = exp2(floor(log2(peak / fmax(magnitude, LEAST_RANGE))));
    group->scale = group->scale ? fmin(group->scale, scale) : scale;
}

static void limit_by_ranges(const Scaler *scaler) {
    const GnaCircuit *circuit = scaler->circuit;
    for (int i = 1; i < circuit->signal_count; i++) {
        const GnaSignal *signal = &circuit->signals[i];
        limit(scaler, i, signal->range, signal->is_wide ? WIDE_PEAK : NARROW_PEAK);
    }
    for (int i = 1; i < circuit->signal_count; i++)
        if (circuit->signals[i].pinned_scale)
            group_of(scaler, i)->scale = circuit->signals[i].pinned_scale;
}

static void limit_by_weights(const Scaler *scaler, const GnaLayer *layer, const Weights *weights,
                             bool has_int8_weights) {
    const double input_scale = group_of(scaler, layer->input.signal)->scale;
    if (layer->factor.signal) {
        group_of(scaler, layer->sums)->scale =
            input_scale * group_of(scaler, layer->factor.signal)->scale;
        return;
    }
    const bool is_int8 = has_int8_weights && layer->may_have_int8_weights;
    if (weights->largest > 0)
        limit(scaler, layer->sums, weights->largest,
              input_scale * (is_int8 ? INT8_MAX * UINT8_MAX : INT16_MAX));
    if (weights->bias > 0)
        limit(scaler, layer->sums, weights->bias, WIDE_PEAK);
}

// A state that calibration saw only as zeros is left to take the range of its other end.
static void estimate_feeds(const Scaler *scaler) {
    const GnaCircuit *circuit = scaler->circuit;
    for (int i = 0; i < circuit->output_count; i++) {
        const GnaOutput *output = &circuit->outputs[i];
        scaler->is_measured[output->state_signal] |= scaler->is_measured[output->wires[0].signal];
    }
    for (int i = 0; i < circuit->feed_count; i++) {
        const int signal = circuit->feeds[i].signal;
        const double pinned = circuit->signals[signal].pinned_scale;
        estimate(scaler, signal, pinned ? PINNED_PEAK / pinned : USUAL_RANGE);
    }
}

void gna_choose_scales(GnaCircuit *circuit, const GnaSettings *settings) {
    const int count = circuit->signal_count;
    const Scaler scaler = {circuit,
                           gna_circuit_alloc(circuit, &circuit->weights, count, sizeof(int)),
                           gna_circuit_alloc(circuit, &circuit->weights, count, sizeof(bool))};
    Weights *weights = gna_circuit_alloc(circuit, &circuit->weights, count, sizeof *weights);
    if (!scaler.leaders || !scaler.is_measured || !weights)
        return;
    for (int i = 0; i < count; i++)
        scaler.is_measured[i] = circuit->signals[i].range > 0;
    circuit->signals[0].scale = 1;
    estimate_feeds(&scaler);
    for (const GnaLayer *layer = circuit->first; layer; layer = layer->next) {
        weights[layer->sums] = weigh(layer);
        if (isinf(weights[layer->sums].norm_1)) {
            circuit->status =
                UNSUPPORTED(circuit->error,
                            "layer \"%.200s\" has weights that are not finite, as GNA's must be",
                            layer->primitive.name);
            return;
        }
        estimate_layer(&scaler, layer, &weights[layer->sums]);
    }
    form_groups(&scaler);
    limit_by_ranges(&scaler);
    for (const GnaLayer *layer = circuit->first; layer; layer = layer->next)
        if (gna_has_weights(&layer->primitive))
            limit_by_weights(&scaler, layer, &weights[layer->sums], settings->has_int8_weights);
    for (int i = 1; i < count; i++)
        circuit->signals[i].scale = group_of(&scaler, i)->scale;
}
