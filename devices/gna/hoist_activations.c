#include "devices/gna/passes.h"

static bool can_swap(const GnaCircuit *circuit, const GnaLayer *transposition,
                     const GnaLayer *activation) {
    return activation->input.offset == 0 && circuit->signals[transposition->input.signal].is_wide &&
           circuit->signals[activation->input.signal].readers == 1 &&
           gna_output_count(activation) == gna_output_count(transposition);
}

// The two exchange their work, and keep their places and signals.
static void swap(GnaLayer *first, GnaLayer *second) {
    const GnaLayer was_first = *first, was_second = *second;
    *first = was_second;
    first->input = was_first.input;
    first->output = was_first.output;
    first->next = was_first.next;
    *second = was_first;
    second->input = was_second.input;
    second->output = was_second.output;
    second->next = was_second.next;
}

void gna_hoist_activations(GnaCircuit *circuit) {
    GnaLayer **transpositions = // by the signal that they write
        gna_circuit_alloc(circuit, &circuit->weights, circuit->signal_count, sizeof(GnaLayer *));
    gna_count_readers(circuit);
    for (GnaLayer *layer = circuit->first; transpositions && layer; layer = layer->next) {
        GnaLayer *before = transpositions[layer->input.signal];
        if (layer->primitive.kind == GNA_TRANSPOSITION)
            transpositions[layer->output.signal] = layer;
        else if (layer->is_lone_activation && before && can_swap(circuit, before, layer))
            swap(before, layer);
    }
}
