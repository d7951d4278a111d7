#include "devices/gna/circuit.h"

#include <math.h>

Status gna_circuit_open(GnaCircuit *circuit, int64_t most_work, Error *error) {
    *circuit = (GnaCircuit){.end = &circuit->first, .most_work = most_work, .error = error};
    gna_new_signal(circuit, 0, false);
    return circuit->status;
}

void gna_circuit_close(GnaCircuit *circuit) {
    arena_free(&circuit->memory);
    arena_free(&circuit->weights);
}

bool gna_circuit_check(GnaCircuit *circuit, Status status) {
    if (circuit->status == OVR_OK)
        circuit->status = status;
    return circuit->status == OVR_OK;
}

void *gna_circuit_alloc(GnaCircuit *circuit, Arena *arena, int64_t count, size_t item_size) {
    circuit->work += count;
    if (circuit->status == OVR_OK && circuit->work > circuit->most_work)
        circuit->status = UNSUPPORTED(
            circuit->error,
            "compiling for GNA needs more work than the size of the .bin, or WORK_LIMIT, allows");
    if (circuit->status != OVR_OK)
        return NULL;
    void *memory = arena_alloc(arena, count, item_size);
    if (!memory)
        circuit->status = NO_MEMORY(circuit->error);
    return memory;
}

float *gna_new_weights(GnaCircuit *circuit, int64_t count) {
    circuit->weight_count += count;
    if (circuit->status == OVR_OK && circuit->weight_count > GNA_MOST_WEIGHTS)
        circuit->status = UNSUPPORTED(circuit->error, "its weights do not fit in GNA's memory");
    return gna_circuit_alloc(circuit, &circuit->weights, count, sizeof(float));
}

const float *gna_uniform_weights(GnaCircuit *circuit, int count, float weight) {
    float *weights = gna_new_weights(circuit, count);
    for (int i = 0; weights && i < count; i++)
        weights[i] = weight;
    return weights;
}

int gna_new_signal(GnaCircuit *circuit, int64_t size, bool is_wide) {
    GnaSignal *signals =
        arena_grow(&circuit->memory, circuit->signals, circuit->signal_count, sizeof *signals);
    if (!signals) {
        gna_circuit_check(circuit, NO_MEMORY(circuit->error));
        return 0;
    }
    circuit->signals = signals;
    signals[circuit->signal_count] = (GnaSignal){.size = gna_padded(size), .is_wide = is_wide};
    return circuit->signal_count++;
}

GnaWire gna_insert_layer(GnaCircuit *circuit, GnaLayer **link, GnaLayer layer) {
    GnaLayer *added = gna_circuit_alloc(circuit, &circuit->memory, 1, sizeof *added);
    if (!added)
        return (GnaWire){0};
    const int count = gna_output_count(&layer);
    if (gna_has_weights(&layer.primitive))
        layer.sums = gna_new_signal(circuit, count, true);
    circuit->signals[layer.sums].is_product = layer.factor.signal != 0;
    if (!layer.output.signal)
        layer.output.signal = layer.sums && layer.function.kind == GNA_NO_FUNCTION
                                  ? layer.sums
                                  : gna_new_signal(circuit, count, false);
    *added = layer;
    added->next = *link;
    *link = added;
    circuit->layer_count++;
    if (circuit->end == link)
        circuit->end = &added->next;
    return layer.output;
}

GnaWire gna_append_layer(GnaCircuit *circuit, GnaLayer layer) {
    return gna_insert_layer(circuit, circuit->end, layer);
}

void gna_remove_layer(GnaCircuit *circuit, GnaLayer **link) {
    if (circuit->end == &(*link)->next)
        circuit->end = link;
    *link = (*link)->next;
    circuit->layer_count--;
}

void gna_count_readers(GnaCircuit *circuit) {
    GnaSignal *signals = circuit->signals;
    for (int i = 0; i < circuit->signal_count; i++)
        signals[i].readers = 0;
    for (int i = 0; i < circuit->output_count; i++)
        for (int j = 0; j < circuit->outputs[i].count; j++)
            signals[circuit->outputs[i].wires[j].signal].readers = 1;
    for (const GnaLayer *layer = circuit->first; layer; layer = layer->next) {
        signals[layer->input.signal].readers++;
        signals[layer->factor.signal].readers++;
        signals[layer->addend.signal].readers++;
    }
}

GnaPrimitive gna_diagonal(const char *name, int64_t count) {
    return (GnaPrimitive){GNA_DIAGONAL, name, .inputs = gna_padded(count),
                          .outputs = gna_padded(count), .batch = 1};
}

GnaLayer gna_lone_activation(const char *name, GnaWire input, int count, GnaFunction function) {
    return (GnaLayer){gna_diagonal(name, count), .is_lone_activation = true, .input = input,
                      .function = function};
}

int gna_output_count(const GnaLayer *layer) {
    const GnaPrimitive *primitive = &layer->primitive;
    if (!gna_has_weights(&layer->primitive))
        return primitive->rows * primitive->columns;
    return primitive->outputs *
           (primitive->kind == GNA_CONVOLUTION ? gna_pooled_count(primitive) : primitive->batch);
}

size_t gna_address(const GnaCircuit *circuit, GnaWire wire) {
    const GnaSignal *signal = &circuit->signals[wire.signal];
    return signal->address + wire.offset * (signal->is_wide ? sizeof(int32_t) : sizeof(int16_t));
}

void gna_widen_range(GnaCircuit *circuit, int signal, double range) {
    for (; signal; signal = circuit->signals[signal].home.signal)
        circuit->signals[signal].range = fmax(circuit->signals[signal].range, range);
}
