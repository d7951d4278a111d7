// A network of GNA 2.0 and 3.0 primitives: what the compiler makes and an executor runs.
#pragma once

#include "core/status.h"

#include <stdbool.h>

// The hardware's limits, the same in both generations but for the number of primitives.
enum {
    GNA_ALIGNMENT = 64, // in bytes, of both regions and of every operand's offset
    GNA_MOST_BYTES = 256 << 20,
    GNA_MOST_PRIMITIVES_2_0 = 4096,
    GNA_MOST_PRIMITIVES_3_0 = 8192,
    GNA_MOST_BATCH = 8,
    GNA_LENGTH_MULTIPLE = 8, // a "length" is a positive multiple of this
    GNA_MOST_LENGTH = 65528,
    GNA_MOST_OUTPUTS = 65535,
    GNA_FEWEST_SEGMENTS = 2,
    GNA_MOST_SEGMENTS = 128,
    GNA_FILTER_MULTIPLE = 4,
    GNA_MOST_FILTERS = 65532,
    GNA_MOST_TAPS = 768,
    GNA_MOST_POOL_WINDOW = 6,
};

typedef enum GnaGeneration { GNA_3_0, GNA_2_0 } GnaGeneration;

typedef enum GnaRegion { GNA_NOWHERE, GNA_CONSTANT, GNA_WORKING } GnaRegion;

// A zeroed operand is absent.
typedef struct GnaOperand {
    GnaRegion region;
    size_t offset; // in bytes
} GnaOperand;

// A piece of an activation. It starts at x0 = x_base & ~3, and its shift is 8 * ((x_base & 3) + 1).
// The last piece with x0 <= x gives y = clamp16(y_base + floor((x - x0) * slope / 2^shift)), in 64
// bits. Left of the first piece, y is its y_base. Starts must rise strictly.
typedef struct GnaSegment {
    int32_t x_base;
    int16_t y_base;
    int16_t slope;
} GnaSegment;

// What each row of int8 weights has for a bias.
typedef struct GnaCompoundBias {
    int32_t bias;
    uint8_t multiplier; // of the row's weights, not of the bias
    uint8_t padding[3];
} GnaCompoundBias;

// Inputs are int16. Arrays are dense and row-major. Sums are exact in 64 bits between clamps.
typedef enum GnaKind {
    // input [inputs][batch], weights [outputs][inputs], biases [outputs], output [outputs][batch]:
    //   sum[o][b] = biases[o] + multiplier[o] * (weights[o][:] . input[:][b]),
    // clamped to int32 after each gna_chunk_length() inputs and at the end. `inputs` is a length.
    GNA_AFFINE,
    // input [inputs][batch], weights [inputs], biases [inputs], output [inputs][batch]:
    //   sum[i][b] = clamp32(biases[i] + multiplier[i] * weights[i] * input[i][b]).
    // `inputs` is a length, and `outputs` equals it.
    GNA_DIAGONAL,
    // input [inputs], int16 weights [outputs][taps], biases [outputs]. There are
    // (inputs - taps) / stride + 1 positions p, and output is [positions][outputs]:
    //   sum[p][o] = clamp32(biases[o] + weights[o][:] . input[p * stride + :]).
    // `inputs` and `taps` are lengths, stride <= taps <= inputs, and `batch` is 1.
    // Pooling needs an activation. It comes before the clamp, and makes (positions - 1) /
    // pool_stride + 1 rows; row r covers those of `pool_window` positions from r * pool_stride that
    // exist. pool_stride <= pool_window. Only a 2.0 network may have one.
    GNA_CONVOLUTION,
    // int16 output[r * output_stride + c] = input[r * input_stride + c] for r < rows, c < columns.
    // rows <= GNA_MOST_BATCH. `columns` and both strides are lengths, and no stride is less.
    GNA_COPY,
    // int16 output[c][r] = input[r][c]. Of `rows` and `columns`, one is at most GNA_MOST_BATCH and
    // the other is a length.
    GNA_TRANSPOSITION,
} GnaKind;

typedef enum GnaPooling { GNA_NO_POOLING, GNA_MAX_POOLING, GNA_SUM_POOLING } GnaPooling;

// The output is in the working region and overlaps nothing that the primitive reads. Segments, and
// the weights and compound biases of all but a diagonal, are constant. The rest may be either.
typedef struct GnaPrimitive {
    GnaKind kind;
    const char *name; // for messages, or NULL
    GnaOperand input, output;

    // Affine, diagonal and convolution.
    int inputs, outputs, batch;
    GnaOperand weights, biases; // both required
    bool has_int8_weights;      // then biases are GnaCompoundBias; else int32, with multiplier 1
    GnaOperand segments;        // GnaSegment [segment_count]
    int segment_count;          // 0: the output is the int32 sums; else their int16 activations

    // Convolution.
    int taps, stride;
    GnaPooling pooling;
    int pool_window, pool_stride;

    // Copy and transposition. Only a copy has strides, which count elements.
    int rows, columns;
    int input_stride, output_stride;
} GnaPrimitive;

// Primitives run in order. A run changes only their outputs, so state is simply a part of the
// working region that is read before it is written.
typedef struct GnaNetwork {
    GnaGeneration generation;
    const GnaPrimitive *primitives;
    int primitive_count;
    const void *constants; // aligned for int32 at least
    size_t constant_bytes;
    size_t working_bytes;
} GnaNetwork;

// Fails with the name of the first primitive that breaks a rule above, and the rule.
Status gna_network_check(const GnaNetwork *network, Error *error);

int gna_most_primitives(GnaGeneration generation);
// How many inputs an affine primitive adds between clamps.
int gna_chunk_length(GnaGeneration generation, int batch);
// A convolution's positions, and its rows of output after any pooling.
int gna_position_count(const GnaPrimitive *convolution);
int gna_pooled_count(const GnaPrimitive *convolution);
// From the first byte that a primitive writes to the last.
size_t gna_output_bytes(const GnaPrimitive *primitive);

static inline bool gna_has_weights(const GnaPrimitive *primitive) {
    return primitive->kind != GNA_COPY && primitive->kind != GNA_TRANSPOSITION;
}

// How many weights each of its sums has.
static inline int gna_row_length(const GnaPrimitive *primitive) {
    if (primitive->kind == GNA_DIAGONAL)
        return 1;
    return primitive->kind == GNA_AFFINE ? primitive->inputs : primitive->taps;
}

static inline int32_t gna_segment_start(GnaSegment segment) {
    return segment.x_base & ~3;
}

static inline int gna_segment_shift(GnaSegment segment) {
    return 8 * ((segment.x_base & 3) + 1);
}
