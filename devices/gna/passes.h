// The GNA compiler's passes, one a file, in the order in which they run.
#pragma once

#include "devices/gna/circuit.h"
#include "devices/gna/settings.h"
#include "transforms/passes.h"

// ---- On the graph, before it is split between devices ----

// Unrolling stops once a graph has had this many nodes. What is left goes to the CPU.
enum { GNA_MOST_UNROLLED_NODES = 1 << 15 };

// Repeats the body of a TensorIterator, or of a Loop, whose number of passes is known.
Pass gna_unroll_loops;
// Turns an RNN, GRU or LSTM sequence into a cell for each step, if its lengths are constant and
// full.
Pass gna_unroll_sequences;
// Spells out RNN, GRU and LSTM cells, with a matrix product for each gate.
Pass gna_unroll_cells;
// Whether that is possible for a cell, or for the cells of a sequence.
bool gna_can_spell_cell(const Node *cell);
// Puts a MaxPool before the rising activation that it follows, as the hardware pools sums.
Pass gna_reorder_pooling;

// ---- On a circuit, until every operand has the width that its primitive needs ----

typedef void GnaPass(GnaCircuit *circuit);

// Moves an activation ahead of the transposition that parts it from its sums.
GnaPass gna_hoist_activations;
// Narrows sums that are needed as int16.
GnaPass gna_insert_identities;
// Makes an activation part of the layer whose sums nothing else reads, not even the model's user.
GnaPass gna_fuse_activations;
// Gives each activation that is left a diagonal layer of its own, and widens int16 addends.
GnaPass gna_insert_diagonals;
// Has a layer write straight into a concatenation, in place of a copy. A signal can lie in only
// one, so its other copies stay.
GnaPass gna_share_concat_memory;

// ---- From a circuit to a network ----

// Gives the signals their addresses. In compact mode, those not in use at once share memory.
void gna_lay_out(GnaCircuit *circuit, bool is_compact);
// Estimates the ranges that calibration has not measured, and chooses every signal's scale.
void gna_choose_scales(GnaCircuit *circuit, const GnaSettings *settings);
// The network's primitives are the layers, in order. Its constants are put in `constants`.
void gna_quantize(GnaCircuit *circuit, const GnaSettings *settings, Buffer *constants,
                  GnaNetwork *network);

// Runs the circuit in floats. The signal at address A starts at working[A / 2]. If it `measures`,
// it raises the signals' ranges to what they reach, and only one thread may run it.
void gna_simulate(GnaCircuit *circuit, float *working, bool measures);
