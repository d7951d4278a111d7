// From graph nodes to a circuit.
//
// A value is a wire for each of its elements, so reshapes, slices, concatenations and transposes
// only rearrange wires. Data moves when a layer needs an operand in one piece. Permutations that
// cancel, such as those between NHWC and NCHW around a convolution, so leave no trace.
#pragma once

#include "devices/gna/circuit.h"
#include "ops/window.h"

typedef struct GnaLowering {
    GnaCircuit *circuit;
    GnaWire **wires;   // by value id
    const bool *is_in; // by node id: it is among those being lowered
    const char *name;  // of the one being lowered
    struct GnaSharedWeights *matrices;
} GnaLowering;

// A convolution or a pool that slides along one axis of an input [outer, extent, inner].
typedef struct GnaSlide {
    int64_t outer, extent, inner;
    int64_t kernel, stride, dilation, pad, positions;
    int64_t filters;
} GnaSlide;

// Why GNA cannot run the node, or NULL if it can.
const char *gna_objection(const Node *node, GnaGeneration generation);
// How many of a node's inputs are the data that it only moves; 0 for any other node.
int gna_moved_inputs(const Node *node);
// False if the hardware has no such window.
bool gna_slide_of(const Node *node, GnaSlide *slide);

// The node must be one that GNA can run, and its inputs must be constants or have wires.
void gna_lower_node(GnaLowering *lowering, const Node *node);

// ---- Among the lowerings ----

void gna_lower_matmul(GnaLowering *lowering, const Node *node);
void gna_lower_window(GnaLowering *lowering, const Node *node);
void gna_lower_arithmetic(GnaLowering *lowering, const Node *node);

// These give NULL once the circuit has failed.
GnaWire *gna_new_wires(GnaLowering *lowering, int64_t count);
GnaWire *gna_wires_from(GnaLowering *lowering, GnaWire start, int64_t count);
const GnaWire *gna_wires_of(GnaLowering *lowering, const Value *value);
// Adds a feed from an input of the circuit, and returns its signal.
int gna_add_feed(GnaCircuit *circuit, GnaFeed feed, double pinned_scale);

// The start of an aligned stretch that holds these elements, made by adding layers if there is
// none.
GnaWire gna_gather(GnaLowering *lowering, const GnaWire *wires, int count);
GnaWire gna_transpose(GnaLowering *lowering, GnaWire input, int rows, int columns);
// The aligned stretch that covers wires of one signal. Returns its size.
int gna_cover(const GnaWire *wires, int count, GnaWire *start);

// The one node that reads the value, if it is this op and is being lowered too; else NULL.
const Node *gna_follower(const GnaLowering *lowering, const Value *value, const char *op);
// If the value only has a constant added to it, moves on to that sum and returns the constant. It
// may vary along `axis` only, or along any if that is EVERY_AXIS.
const Value *gna_take_bias(const GnaLowering *lowering, const Value **value, int axis);
