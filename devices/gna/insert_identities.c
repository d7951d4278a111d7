#include "devices/gna/passes.h"

typedef struct {
    const char *name;  // of the layer that makes the sums
    bool is_convolved; // and so cannot be stored without an activation
    int narrowed;      // their int16 form, or 0
} Sums;

// Any new layer goes at `*link`, which is left pointing past it.
static void narrow(GnaCircuit *circuit, Sums *all, GnaWire *wire, GnaLayer ***link) {
    const GnaSignal signal = circuit->signals[wire->signal];
    if (!signal.is_wide)
        return;
    Sums *sums = &all[wire->signal];
    if (!sums->narrowed) {
        const GnaLayer identity =
            gna_lone_activation(sums->name, (GnaWire){wire->signal}, signal.size, gna_identity());
        sums->narrowed = gna_insert_layer(circuit, *link, identity).signal;
        if (sums->narrowed)
            *link = &(**link)->next;
    }
    wire->signal = sums->narrowed;
}

static bool can_read_sums(const GnaCircuit *circuit, const Sums *all, const GnaLayer *layer) {
    const GnaWire input = layer->input;
    const bool will_fuse = circuit->signals[input.signal].readers == 1 && input.offset == 0;
    return layer->is_lone_activation && (will_fuse || !all[input.signal].is_convolved);
}

void gna_insert_identities(GnaCircuit *circuit) {
    Sums *all = gna_circuit_alloc(circuit, &circuit->weights, circuit->signal_count, sizeof *all);
    if (!all)
        return;
    gna_count_readers(circuit);
    GnaLayer **link = &circuit->first;
    for (GnaLayer *layer; (layer = *link); link = &layer->next) {
        all[layer->sums] = (Sums){layer->primitive.name, layer->primitive.kind == GNA_CONVOLUTION};
        if (!can_read_sums(circuit, all, layer))
            narrow(circuit, all, &layer->input, &link);
        narrow(circuit, all, &layer->factor, &link);
        // An addend's scale must suit the weights of what is added to it, and a product's is fixed.
        const int addend = layer->addend.signal;
        if (circuit->signals[addend].is_product || all[addend].is_convolved)
            narrow(circuit, all, &layer->addend, &link);
    }
    for (int i = 0; i < circuit->output_count; i++) {
        for (int j = 0; j < circuit->outputs[i].count; j++) {
            GnaWire *wire = &circuit->outputs[i].wires[j];
            if (all[wire->signal].narrowed || all[wire->signal].is_convolved)
                narrow(circuit, all, wire, &link);
        }
    }
}
