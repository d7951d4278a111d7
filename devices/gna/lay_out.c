#include "devices/gna/passes.h"

// Of a signal that has memory of its own. Feeds are written at time 1, and each layer takes one.
typedef struct Tenancy {
    int first_use, last_use;
    size_t begin, end;
    struct Tenancy *next; // by address, among those in use
} Tenancy;

typedef struct {
    GnaCircuit *circuit;
    Tenancy *tenancies; // by signal
    int *arrivals;      // signals, by first use
    int arrival_count;
} Layout;

static GnaWire outermost(const GnaCircuit *circuit, int signal) {
    GnaWire wire = {signal, 0};
    for (GnaWire home; (home = circuit->signals[wire.signal].home).signal;)
        wire = (GnaWire){home.signal, home.offset + wire.offset};
    return wire;
}

static void use(Layout *layout, int signal, int time) {
    if (!signal)
        return;
    signal = outermost(layout->circuit, signal).signal;
    Tenancy *tenancy = &layout->tenancies[signal];
    if (!tenancy->first_use) {
        tenancy->first_use = time;
        layout->arrivals[layout->arrival_count++] = signal;
    }
    tenancy->last_use = time;
}

static void find_lifetimes(Layout *layout) {
    const GnaCircuit *circuit = layout->circuit;
    int time = 1;
    for (int i = 0; i < circuit->feed_count; i++)
        use(layout, circuit->feeds[i].signal, time);
    for (const GnaLayer *layer = circuit->first; layer; layer = layer->next) {
        const GnaWire operands[] = {layer->input, layer->factor, layer->addend, layer->output};
        time++;
        for (int i = 0; i < COUNT_OF(operands); i++)
            use(layout, operands[i].signal, time);
    }
    for (int i = 0; i < circuit->output_count; i++)
        for (int j = 0; j < circuit->outputs[i].count; j++)
            use(layout, circuit->outputs[i].wires[j].signal, time + 1);
}

// Takes the first gap that is large enough, and drops the tenants that have left by then.
static void move_in(Tenancy **tenants, Tenancy *arrival, size_t bytes) {
    Tenancy **link = tenants;
    while (*link) {
        if ((*link)->last_use < arrival->first_use) {
            *link = (*link)->next;
        } else if ((*link)->begin >= arrival->begin + bytes) {
            break;
        } else {
            arrival->begin = (*link)->end;
            link = &(*link)->next;
        }
    }
    arrival->next = *link;
    *link = arrival;
}

void gna_lay_out(GnaCircuit *circuit, bool is_compact) {
    const int count = circuit->signal_count;
    Layout layout = {circuit, gna_circuit_alloc(circuit, &circuit->weights, count, sizeof(Tenancy)),
                     gna_circuit_alloc(circuit, &circuit->weights, count, sizeof(int))};
    if (!layout.tenancies || !layout.arrivals)
        return;
    find_lifetimes(&layout);
    Tenancy *tenants = NULL;
    for (int i = 0; i < layout.arrival_count; i++) {
        GnaSignal *signal = &circuit->signals[layout.arrivals[i]];
        Tenancy *tenancy = &layout.tenancies[layout.arrivals[i]];
        const size_t bytes = round_up(signal->size * (signal->is_wide ? 4 : 2), GNA_ALIGNMENT);
        if (is_compact)
            move_in(&tenants, tenancy, bytes);
        else
            tenancy->begin = circuit->working_bytes;
        tenancy->end = tenancy->begin + bytes;
        signal->address = tenancy->begin;
        circuit->working_bytes = max_i64(circuit->working_bytes, tenancy->end);
    }
    for (int i = 1; i < count; i++)
        circuit->signals[i].address = gna_address(circuit, outermost(circuit, i));
}
