#include "devices/gna/passes.h"

// Sums pass through as the biases, and lose nothing. An int16 signal is multiplied by one.
static void give_sums(GnaCircuit *circuit, GnaLayer *activation) {
    activation->is_lone_activation = false;
    if (circuit->signals[activation->input.signal].is_wide) {
        activation->addend = activation->input;
        activation->input = (GnaWire){0};
    } else {
        activation->weights = gna_uniform_weights(circuit, activation->primitive.inputs, 1);
    }
}

void gna_insert_diagonals(GnaCircuit *circuit) {
    for (GnaLayer **link = &circuit->first, *layer; (layer = *link); link = &layer->next) {
        if (layer->is_lone_activation)
            give_sums(circuit, layer);
        if (!layer->addend.signal || circuit->signals[layer->addend.signal].is_wide)
            continue;
        const int count = layer->primitive.inputs;
        const GnaLayer widening = {gna_diagonal(layer->primitive.name, count),
                                   .input = layer->addend,
                                   .weights = gna_uniform_weights(circuit, count, 1)};
        layer->addend = gna_insert_layer(circuit, link, widening);
    }
}
