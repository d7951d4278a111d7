// A circuit: GNA primitives with real weights, between the graph and the integer network.
//
// Every signal's size is a multiple of GNA_LENGTH_MULTIPLE and all of it is written, so the padding
// that a primitive reads is as well defined, and as well scaled, as the rest.
#pragma once

#include "core/memory.h"
#include "devices/gna/function.h"

// Operands start at multiples of this many elements.
enum { GNA_BLOCK = GNA_ALIGNMENT / 2 };
// Leaves room for the signals, and for weights that are quantised at more than one scale.
enum { GNA_MOST_WEIGHTS = GNA_MOST_BYTES / sizeof(int16_t) * 3 / 4 };

// One element of a signal, or the start of several. Signal 0 is no signal, and reads as zeros.
typedef struct GnaWire {
    int32_t signal, offset;
} GnaWire;

typedef struct GnaSignal {
    int size;
    bool is_wide;        // int32 sums, not int16
    bool is_product;     // of two signals, which leaves no choice of scale
    double pinned_scale; // the user's, or 0
    double range;        // the largest magnitude; 0 until it is measured or estimated
    double scale;        // integer = real * scale
    GnaWire home;        // where it lies within another signal, if it does
    size_t address;      // in the working region
    int readers;         // as of the last gna_count_readers; a model output counts as one
} GnaSignal;

typedef struct GnaLayer {
    // Its kind, name and sizes. Quantisation fills in the rest.
    GnaPrimitive primitive;
    bool is_lone_activation; // an unweighted diagonal, until the passes find it sums to work on
    GnaWire input, output;
    const float *weights, *biases; // NULL for zeros
    bool may_have_int8_weights;    // a matrix of the model's, not one that only moves data
    GnaWire factor, addend;        // a diagonal's weights and biases, where they are signals
    int sums;                      // a wide signal: the output, or else one that is never stored
    GnaFunction function;
    struct GnaLayer *next;
} GnaLayer;

// The host fills a signal from an input of the circuit.
typedef struct GnaFeed {
    int input;
    int signal;
    int count;
    const GnaWire *picks; // the offset of each element in that input; or NULL, for all in order
} GnaFeed;

typedef struct GnaOutput {
    GnaWire *wires;
    int count;
    int state_signal; // that it comes back in on the next run, or 0
} GnaOutput;

// The first failure sticks in `status`, and later calls do no harm.
typedef struct GnaCircuit {
    Arena memory;
    Arena weights; // freed once they are quantised
    GnaSignal *signals;
    GnaLayer *first, **end;
    GnaFeed *feeds;
    GnaOutput *outputs;
    int signal_count, layer_count, feed_count, output_count;
    int64_t weight_count;
    int64_t work, most_work; // of compiling it: a step for each item that is allocated
    size_t working_bytes;
    Status status;
    Error *error;
} GnaCircuit;

// It must not move afterwards. Close it whatever happens.
Status gna_circuit_open(GnaCircuit *circuit, int64_t most_work, Error *error);
void gna_circuit_close(GnaCircuit *circuit);
// Records a failure, and says whether all is still well.
bool gna_circuit_check(GnaCircuit *circuit, Status status);
// Zeroed memory in one of the circuit's arenas, or NULL.
void *gna_circuit_alloc(GnaCircuit *circuit, Arena *arena, int64_t count, size_t item_size);
// The same for weights, of which the hardware holds only so many.
float *gna_new_weights(GnaCircuit *circuit, int64_t count);
const float *gna_uniform_weights(GnaCircuit *circuit, int count, float weight);

int gna_new_signal(GnaCircuit *circuit, int64_t size, bool is_wide);
// Adds a layer at `*link`. Unless it has an output, it gets a new signal. Returns the output.
GnaWire gna_insert_layer(GnaCircuit *circuit, GnaLayer **link, GnaLayer layer);
GnaWire gna_append_layer(GnaCircuit *circuit, GnaLayer layer);
void gna_remove_layer(GnaCircuit *circuit, GnaLayer **link);
void gna_count_readers(GnaCircuit *circuit);

// The shapes of layers. `count` is rounded up.
GnaPrimitive gna_diagonal(const char *name, int64_t count);
GnaLayer gna_lone_activation(const char *name, GnaWire input, int count, GnaFunction function);

static inline int gna_padded(int64_t count) {
    return (int)round_up(count, GNA_LENGTH_MULTIPLE);
}

// How many elements a layer writes.
int gna_output_count(const GnaLayer *layer);
// In bytes from the start of the working region.
size_t gna_address(const GnaCircuit *circuit, GnaWire wire);
// Raises the range of a signal, and of those that it lies within.
void gna_widen_range(GnaCircuit *circuit, int signal, double range);
