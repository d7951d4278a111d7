// Brings scattered elements together. Aligned blocks are copied. Others go through an aligning
// filter: an affine layer of ones and zeros. A filter must start writing at an aligned place, and
// so wipes the end of the piece before its own; therefore pieces are written from last to first.
#include "devices/gna/lowering.h"

enum { MOST_FILTER_ROWS = 4 * GNA_BLOCK };

static int block_start(int offset) {
    return offset / GNA_BLOCK * GNA_BLOCK;
}

int gna_cover(const GnaWire *wires, int count, GnaWire *start) {
    int low = INT32_MAX, high = 0;
    *start = (GnaWire){0};
    for (int i = 0; i < count; i++) {
        if (!wires[i].signal)
            continue;
        low = (int)min_i64(low, wires[i].offset);
        high = (int)max_i64(high, wires[i].offset);
        *start = (GnaWire){wires[i].signal, block_start(low)};
    }
    return gna_padded(high + 1 - start->offset);
}

// Whether they read an aligned matrix with this many rows, column by column.
static bool reads_columns(const GnaWire *wires, int count, int rows) {
    if (!wires[0].signal || wires[0].offset % GNA_BLOCK || count % rows)
        return false;
    for (int i = 0; i < count; i++)
        if (wires[i].signal != wires[0].signal ||
            wires[i].offset != wires[0].offset + i % rows * (count / rows) + i / rows)
            return false;
    return true;
}

static bool is_in_place(const GnaWire *wires, int count) {
    return reads_columns(wires, count, 1);
}

GnaWire gna_transpose(GnaLowering *lowering, GnaWire input, int rows, int columns) {
    const GnaLayer layer = {{GNA_TRANSPOSITION, lowering->name, .rows = rows, .columns = columns},
                            .input = input};
    return rows == 1 || columns == 1 ? input : gna_append_layer(lowering->circuit, layer);
}

// Where the last stretch starts that has no more than one signal in it.
static int piece_start(const GnaWire *wires, int end) {
    int begin = end;
    for (int signal = 0; begin > 0; begin--) {
        if (signal && wires[begin - 1].signal && wires[begin - 1].signal != signal)
            break;
        signal = signal ? signal : wires[begin - 1].signal;
    }
    return begin;
}

// The host quantises an input anyway, and can put it in any order as it does. Returns 0 otherwise.
static int feed_again(GnaLowering *lowering, const GnaWire *wires, int count) {
    GnaCircuit *circuit = lowering->circuit;
    GnaWire source;
    gna_cover(wires, count, &source);
    for (int i = 0; i < circuit->feed_count; i++) {
        if (circuit->feeds[i].signal != source.signal || circuit->feeds[i].picks ||
            piece_start(wires, count) > 0)
            continue;
        GnaWire *picks = gna_circuit_alloc(circuit, &circuit->memory, count, sizeof *picks);
        for (int j = 0; picks && j < count; j++)
            picks[j] = wires[j];
        return gna_add_feed(circuit, (GnaFeed){circuit->feeds[i].input, 0, count, picks},
                            circuit->signals[source.signal].pinned_scale);
    }
    return 0;
}

// A copy cannot change the scale, so an input with a given one goes through a diagonal layer.
static void add_copy(GnaLowering *lowering, GnaWire from, GnaWire to, int count) {
    GnaCircuit *circuit = lowering->circuit;
    GnaLayer layer = {{GNA_COPY, lowering->name, .rows = 1, .columns = count, .input_stride = count,
                       .output_stride = count},
                      .input = from,
                      .output = to};
    if (circuit->signals[from.signal].pinned_scale) {
        layer.primitive = gna_diagonal(lowering->name, count);
        layer.weights = gna_uniform_weights(circuit, count, 1);
        layer.function = gna_identity();
    }
    gna_append_layer(circuit, layer);
}

static void add_filter(GnaLowering *lowering, const GnaWire *wires, int begin, int end,
                       int signal) {
    const GnaWire to = {signal, block_start(begin)};
    GnaWire from;
    const int64_t length = gna_cover(wires + begin, end - begin, &from);
    float *weights = gna_new_weights(lowering->circuit, (end - to.offset) * length);
    for (int i = begin; weights && i < end; i++)
        if (wires[i].signal)
            weights[(i - to.offset) * length + wires[i].offset - from.offset] = 1;
    const GnaLayer layer = {
        {GNA_AFFINE, lowering->name, .inputs = (int)length, .outputs = end - to.offset, .batch = 1},
        .input = from,
        .output = to,
        .weights = weights,
        .function = gna_identity()};
    gna_append_layer(lowering->circuit, layer);
}

// Writes the last of the elements before `end`, as many as one layer can. Returns where they start.
static int write_tail(GnaLowering *lowering, const GnaWire *wires, int count, int end, int signal) {
    const int piece = piece_start(wires, end);
    int begin = block_start(end - 1);
    if (end % GNA_LENGTH_MULTIPLE == 0 &&
        is_in_place(wires + begin, (int)min_i64(end, count) - begin)) {
        while (begin > 0 && is_in_place(wires + begin - GNA_BLOCK, GNA_BLOCK + 1))
            begin -= GNA_BLOCK;
        add_copy(lowering, wires[begin], (GnaWire){signal, begin}, end - begin);
        return begin;
    }
    while (begin > piece && end - begin + GNA_BLOCK <= MOST_FILTER_ROWS &&
           !is_in_place(wires + begin - GNA_BLOCK, GNA_BLOCK))
        begin -= GNA_BLOCK;
    begin = (int)max_i64(begin, piece);
    add_filter(lowering, wires, begin, end, signal);
    return begin;
}

GnaWire gna_gather(GnaLowering *lowering, const GnaWire *wires, int count) {
    GnaWire *padded = gna_new_wires(lowering, gna_padded(count));
    if (!padded)
        return (GnaWire){0};
    if (is_in_place(wires, count))
        return wires[0];
    const int fed = feed_again(lowering, wires, count);
    if (fed)
        return (GnaWire){fed};
    for (int few = 2; few <= GNA_MOST_BATCH && count >= few; few++) {
        if (count % (few * GNA_LENGTH_MULTIPLE))
            continue;
        if (reads_columns(wires, count, few))
            return gna_transpose(lowering, wires[0], few, count / few);
        if (reads_columns(wires, count, count / few))
            return gna_transpose(lowering, wires[0], count / few, few);
    }
    for (int i = 0; i < count; i++)
        padded[i] = wires[i];
    const int signal = gna_new_signal(lowering->circuit, count, false);
    for (int end = gna_padded(count); end > 0 && lowering->circuit->status == OVR_OK;)
        end = write_tail(lowering, padded, count, end, signal);
    return (GnaWire){signal};
}
