#include "devices/gna/passes.h"

void gna_fuse_activations(GnaCircuit *circuit) {
    GnaLayer **makers = // by the signal of their sums
        gna_circuit_alloc(circuit, &circuit->weights, circuit->signal_count, sizeof(GnaLayer *));
    gna_count_readers(circuit);
    for (GnaLayer **link = &circuit->first; makers && *link;) {
        GnaLayer *layer = *link;
        const GnaSignal *input = &circuit->signals[layer->input.signal];
        if (layer->is_lone_activation && input->is_wide && input->readers == 1 &&
            layer->input.offset == 0) {
            GnaLayer *maker = makers[layer->input.signal];
            maker->function = layer->function;
            maker->output = layer->output;
            circuit->signals[layer->output.signal].size = input->size;
            gna_remove_layer(circuit, link);
        } else {
            makers[layer->sums] = layer;
            link = &layer->next;
        }
    }
}
