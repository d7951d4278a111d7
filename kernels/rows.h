// The arguments of the kernels that work on blocks of rows: all but the products. See kernels.h.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Extent {
    int64_t rows, columns;
} Extent;

// Columns are reduced in strips of so many, whose running results stay in the nearest cache.
enum { STRIP_COLUMNS = 256 };

// ---- Elementwise ----

typedef enum ActivationKind {
    ACTIVATION_NONE,
    ACTIVATION_CLAMP, // to [alpha, beta]
    ACTIVATION_LEAKY, // with the slope alpha
    ACTIVATION_ELU,   // with the scale alpha
    ACTIVATION_SWISH, // x * sigmoid(alpha * x)
    ACTIVATION_HSIGMOID,
    ACTIVATION_HSWISH,
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_GELU,
    ACTIVATION_GELU_TANH,
    ACTIVATION_MISH,
    ACTIVATION_EXP,
    ACTIVATION_SQRT,
    ACTIVATION_ABS,
    ACTIVATION_NEGATE,
    ACTIVATION_SQUARE,
    ACTIVATION_CUBE,
    ACTIVATION_RECIPROCAL,
    ACTIVATION_LINEAR,    // alpha * x + beta
    ACTIVATION_THRESHOLD, // zero up to alpha
    ACTIVATION_SOFTPLUS,
    ACTIVATION_SOFTSIGN,
    ACTIVATION_LOG,
    ACTIVATION_ERF,
    ACTIVATION_SINE, // of x + alpha * pi, where alpha is 0 or a half
    ACTIVATION_SIGN,
    ACTIVATION_FLOOR,
    ACTIVATION_CEILING,
    ACTIVATION_ROUND,      // ties go to even
    ACTIVATION_ROUND_AWAY, // from zero
    ACTIVATION_NOT,        // 1 - x, or each bit of an integer
    // These give 1 or 0.
    ACTIVATION_IS_NAN,
    ACTIVATION_IS_WITHIN,  // [alpha, beta]
    ACTIVATION_IS_OUTSIDE, // the same, which NaN is not either
} ActivationKind;

typedef struct Activation {
    ActivationKind kind;
    float alpha, beta;
} Activation;

typedef enum BinaryKind {
    BINARY_ADD,
    BINARY_SUBTRACT,
    BINARY_MULTIPLY,
    BINARY_MAXIMUM,
    BINARY_MINIMUM,
    // Comparisons give 1 or 0.
    BINARY_EQUAL,
    BINARY_NOT_EQUAL,
    BINARY_LESS,
    BINARY_LESS_EQUAL,
    BINARY_GREATER,
    BINARY_GREATER_EQUAL,
    // Integers round toward zero, and give zero for a divisor of zero.
    BINARY_DIVIDE,
    BINARY_MOD,       // with the sign of the dividend
    BINARY_FLOOR_MOD, // with the sign of the divisor
    // These are only for integers.
    BINARY_FLOOR_DIVIDE,
    BINARY_DISTANCE, // the larger less the smaller
    BINARY_AND,
    BINARY_OR,
    BINARY_XOR,
    // The rest are only for floats.
    BINARY_SQUARED_DIFFERENCE,
    BINARY_PRELU,
    BINARY_POWER,
} BinaryKind;

typedef struct Source {
    const float *data;
    int64_t row_step;
    bool repeats; // one value serves a whole row
} Source;

// In elementwise kernels, the target may be one of the sources.
typedef struct Target {
    float *data;
    int64_t row_step;
} Target;

// ---- Conversion ----

typedef enum NumberType {
    NUMBER_F32,
    NUMBER_F16,
    NUMBER_I64,
    NUMBER_I32,
    NUMBER_I8,
    NUMBER_U8,
    NUMBER_BOOLEAN,
} NumberType;

enum { CONVERT_RUN = 128 }; // multiples of so many elements convert fastest

// In bytes.
static inline int number_size(NumberType type) {
    return type >= NUMBER_I8 ? 1 : type == NUMBER_F16 ? 2 : type == NUMBER_I64 ? 8 : 4;
}

typedef struct ColorMatrix {
    float luma_zero, chroma_zero;
    float thousandths[3][3]; // of Y, U and V, for each channel of the result
} ColorMatrix;

// Two pixels in a row share their chroma.
typedef struct ColorLine {
    bool has_bytes;        // else floats
    const char *y, *u, *v; // without `v`, U and V take turns in `u`
    char *rgb;
    int64_t plane_step; // or 0, for a pixel's channels side by side
} ColorLine;

// ---- Reductions ----

typedef enum ReduceKind { REDUCE_SUM, REDUCE_MAXIMUM, REDUCE_MINIMUM } ReduceKind;

// For each of `pixels` windows, reduces every channel over three axes and multiplies by `scale`.
typedef struct PoolBlock {
    ReduceKind kind;
    int64_t pixels, channels;
    const float *input;
    int64_t input_step; // from one window to the next
    int64_t taps[3], tap_steps[3];
    float scale;
    float *output;
    int64_t output_step;
} PoolBlock;

// Lines of outputs from one plane. `across` reduces the other axes: its pixels are the lines, and
// its channels their length. Its scale and its output are those of the final lines.
typedef struct PlanePool {
    PoolBlock across;
    int64_t kernel, stride, dilation, padding; // along a line
    int64_t outputs;
    const float *scales; // for each output, besides that scale
    float *room;         // plane_pool_room floats for each line
} PlanePool;

// A line and its padding, up to where a whole vector of windows ends.
static inline int64_t plane_pool_room(const PlanePool *pool) {
    const int64_t read = (pool->outputs + 16) * pool->stride + pool->kernel * pool->dilation;
    const int64_t written = pool->padding + pool->across.channels;
    return read > written ? read : written;
}

// The root of a sum of squares, which is taken in double, raised by `added` and at least `least`.
typedef struct Length {
    double added, least;
} Length;

enum { MOST_BEST = 8 }; // that best_of_columns keeps

typedef struct BestBlock {
    Source from;
    Extent extent;
    float sign; // 1 for the largest, or -1 for the smallest
    int32_t *positions;
    int64_t step; // between the rows of those
} BestBlock;

// Row r of the target is the sum over its taps of weights[i] * from.data[offsets[i] + column].
// Taps of weight zero are passed over.
typedef struct Blend {
    int64_t taps;
    const int64_t *offsets;
    const float *weights;
} Blend;

// ---- Sampling ----

typedef enum SampleEdge {
    EDGE_FADES,   // the image lies among zeros
    EDGE_REPEATS, // its outer pixels go on for ever
    EDGE_CUTS,    // the same up to `extent`, but points beyond that or below 0 give zero
} SampleEdge;

// Point i lies at pixel positions[i] * scale + origin + i * origin_step. To cut, the scale is 1.
typedef struct SampleAxis {
    const float *positions;
    float scale, origin, origin_step;
    int32_t extent, step;
} SampleAxis;

typedef struct SampleBlock {
    SampleAxis axes[2];
    SampleEdge edge;
    const float *gains; // for each point, or NULL
    int64_t points, channels;
    const float *image;
    int64_t channel_step;
    // Whether the output's rows are channels. Else they are points, and `channel_step` is 1.
    bool by_planes;
    float *output;
    int64_t output_step;
} SampleBlock;

// ---- Fourier transforms ----

// Each point is a vector of real parts and then one of imaginary parts.
typedef struct FourierLines {
    int64_t length;
    const float *roots; // the cosine and the sine for each step round the circle, in either sense
    bool mirrors;       // the upper half of the input follows from the lower, as for a real signal
    float scale;
} FourierLines;

// Of the next stage, when the stages to come have this product.
static inline int64_t fourier_radix(int64_t rest) {
    int64_t radix = rest % 4 ? 2 : 4;
    while (rest % radix)
        radix++;
    return radix;
}

// ---- Normalising rows ----

typedef struct Normalization {
    bool centres;                   // subtracts the mean first
    float epsilon, epsilon_outside; // of the root
    const float *gamma, *beta;      // by column; each may be NULL
} Normalization;
