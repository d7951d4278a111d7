// Lowers data movement and activations, and hands other nodes on.
#include "devices/gna/lowering.h"
#include "ops/call.h"
#include "transforms/support.h"

_Static_assert(sizeof(GnaWire) == sizeof(int64_t), "ops move wires as i64 elements");

GnaWire *gna_new_wires(GnaLowering *lowering, int64_t count) {
    return gna_circuit_alloc(lowering->circuit, &lowering->circuit->weights, count,
                             sizeof(GnaWire));
}

GnaWire *gna_wires_from(GnaLowering *lowering, GnaWire start, int64_t count) {
    GnaWire *wires = gna_new_wires(lowering, count);
    for (int i = 0; wires && i < count; i++)
        wires[i] = (GnaWire){start.signal, start.offset + i};
    return wires;
}

// A constant that is needed as data is the biases of a layer with no input.
static GnaWire *wire_constant(GnaLowering *lowering, const Value *constant) {
    const Tensor tensor = value_tensor(constant);
    const int64_t count = tensor_count(&tensor);
    float *biases = gna_new_weights(lowering->circuit, gna_padded(count));
    if (!biases)
        return NULL;
    tensor_read(&tensor, 0, count, OVR_F32, biases);
    const GnaLayer layer = {gna_diagonal(lowering->name, count), .biases = biases};
    for (int i = 0; i < count; i++)
        if (biases[i] != 0)
            return gna_wires_from(lowering, gna_append_layer(lowering->circuit, layer), count);
    return gna_new_wires(lowering, count);
}

const GnaWire *gna_wires_of(GnaLowering *lowering, const Value *value) {
    if (!lowering->wires[value->id] && value_is_constant(value))
        lowering->wires[value->id] = wire_constant(lowering, value);
    return lowering->circuit->status == OVR_OK ? lowering->wires[value->id] : NULL;
}

int gna_add_feed(GnaCircuit *circuit, GnaFeed feed, double pinned_scale) {
    GnaFeed *feeds = arena_grow(&circuit->memory, circuit->feeds, circuit->feed_count, sizeof feed);
    if (!gna_circuit_check(circuit, feeds ? OVR_OK : NO_MEMORY(circuit->error)) || !feeds)
        return 0;
    feed.signal = gna_new_signal(circuit, feed.count, false);
    circuit->signals[feed.signal].pinned_scale = pinned_scale;
    circuit->feeds = feeds;
    feeds[circuit->feed_count++] = feed;
    return feed.signal;
}

const Node *gna_follower(const GnaLowering *lowering, const Value *value, const char *op) {
    const Node *next = value_sole_consumer(value);
    return next && node_is(next, op) && lowering->is_in[next->id] ? next : NULL;
}

const Value *gna_take_bias(const GnaLowering *lowering, const Value **value, int axis) {
    const Node *sum = gna_follower(lowering, *value, "Add");
    const Value *bias = sum ? sum->inputs[sum->inputs[0] == *value] : NULL;
    if (!bias || !constant_fits(bias, &(*value)->shape))
        return NULL;
    const int varies_along = constant_axis(bias, &(*value)->shape);
    if (axis != EVERY_AXIS && varies_along != EVERY_AXIS && varies_along != axis)
        return NULL;
    *value = &sum->outputs[0];
    return bias;
}

// The op itself moves the wires. Where it would put zeros, it puts wires to no signal.
static Status move_wires(GnaLowering *lowering, const Node *node) {
    GnaCircuit *circuit = lowering->circuit;
    OpCall call;
    TRY(op_call_init(&call, node, OVR_F32, &circuit->weights, circuit->error));
    for (int i = 0; i < gna_moved_inputs(node); i++)
        ((Tensor *)call.in)[i] = (Tensor){OVR_I64, node->inputs[i]->shape,
                                          (void *)gna_wires_of(lowering, node->inputs[i])};
    for (int i = 0; i < node->output_count; i++) {
        call.out[i].type = OVR_I64;
        call.out[i].data = lowering->wires[node->outputs[i].id] =
            gna_new_wires(lowering, tensor_count(&call.out[i]));
    }
    TRY(circuit->status);
    return op_call_evaluate(&call);
}

static int stretch_end(const GnaWire *wires, int begin, int count) {
    int end = begin;
    while (end < count && wires[end].signal == wires[begin].signal)
        end++;
    return end;
}

// Whether the wires run to a few signals, and fill most of what they span there.
static bool is_compact(const GnaWire *wires, int count) {
    int64_t covered = 0;
    for (int begin = 0, end; begin < count; begin = end) {
        GnaWire start;
        end = stretch_end(wires, begin, count);
        if (!wires[begin].signal)
            return false;
        covered += gna_cover(wires + begin, end - begin, &start) + GNA_LENGTH_MULTIPLE;
    }
    return covered <= 2 * count + GNA_BLOCK;
}

// An activation does not mind the order, so it is applied where the elements lie.
static void lower_activation(GnaLowering *lowering, const Node *node) {
    const int count = (int)shape_count(&node->outputs[0].shape);
    const GnaWire *in = gna_wires_of(lowering, node->inputs[0]);
    if (in && !is_compact(in, count))
        in = gna_wires_from(lowering, gna_gather(lowering, in, count), count);
    GnaWire *out = lowering->wires[node->outputs[0].id] = gna_new_wires(lowering, count);
    for (int begin = 0, end; in && out && begin < count; begin = end) {
        GnaWire start;
        end = stretch_end(in, begin, count);
        const int size = gna_cover(in + begin, end - begin, &start);
        const GnaWire result = gna_append_layer(
            lowering->circuit, gna_lone_activation(node->name, start, size, gna_function_of(node)));
        for (int i = begin; i < end; i++)
            out[i] = (GnaWire){result.signal, in[i].offset - start.offset};
    }
}

static bool was_taken_along(const GnaLowering *lowering, const Node *node) {
    const Value *value = &node->outputs[0];
    const Node *next = value_sole_consumer(value);
    return lowering->wires[value->id] ||
           (next && node_is(next, "MaxPool") && lowering->wires[next->outputs[0].id]);
}

void gna_lower_node(GnaLowering *lowering, const Node *node) {
    lowering->name = node->name;
    if (lowering->circuit->status != OVR_OK || was_taken_along(lowering, node))
        return;
    if (gna_moved_inputs(node))
        gna_circuit_check(lowering->circuit, move_wires(lowering, node));
    else if (gna_function_of(node).kind != GNA_NO_FUNCTION)
        lower_activation(lowering, node);
    else if (node_is(node, "MatMul"))
        gna_lower_matmul(lowering, node);
    else if (node_is_any(node, "Convolution MaxPool"))
        gna_lower_window(lowering, node);
    else
        gna_lower_arithmetic(lowering, node);
}
