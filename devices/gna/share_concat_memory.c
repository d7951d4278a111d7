#include "devices/gna/passes.h"

void gna_share_concat_memory(GnaCircuit *circuit) {
    for (GnaLayer **link = &circuit->first; *link;) {
        GnaLayer *layer = *link;
        GnaSignal *source = &circuit->signals[layer->input.signal];
        if (layer->primitive.kind == GNA_COPY && !source->home.signal &&
            gna_output_count(layer) == source->size) {
            source->home = layer->output;
            gna_remove_layer(circuit, link);
        } else {
            link = &layer->next;
        }
    }
}
