#include "devices/gna/passes.h"

// The filter for the next piece wipes the block that they share, and only a copy would restore it.
static bool shares_its_last_block(const GnaCircuit *circuit, const GnaLayer *copy) {
    const int end = copy->output.offset + gna_output_count(copy);
    return end % GNA_BLOCK != 0 && end < circuit->signals[copy->output.signal].size;
}

void gna_share_concat_memory(GnaCircuit *circuit) {
    for (GnaLayer **link = &circuit->first; *link;) {
        GnaLayer *layer = *link;
        GnaSignal *source = &circuit->signals[layer->input.signal];
        if (layer->primitive.kind == GNA_COPY && !source->home.signal &&
            gna_output_count(layer) == source->size && !shares_its_last_block(circuit, layer)) {
            source->home = layer->output;
            gna_remove_layer(circuit, link);
        } else {
            link = &layer->next;
        }
    }
}
