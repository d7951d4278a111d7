// The kernels that work on blocks of rows: all but the products. See kernels.h.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Extent {
    int64_t rows, columns;
} Extent;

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
    ACTIVATION_IS_NAN,     // 1 or 0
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
    // The rest are only for floats.
    BINARY_DIVIDE,
    BINARY_SQUARED_DIFFERENCE,
    BINARY_PRELU,
    BINARY_POWER,
    BINARY_MOD,       // with the sign of the dividend
    BINARY_FLOOR_MOD, // with the sign of the divisor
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

typedef void ActivateKernel(const Activation *activation, Target to, Source from, Extent extent);
typedef void BinaryKernel(BinaryKind kind, Target to, Source a, Source b, Extent extent);
// Clamps x * scale + shift, for the sources x, scale and shift.
typedef void AffineKernel(const Activation *clamp, Target to, const Source *sources, Extent extent);

// In these two, the data are 32-bit integers, or 64-bit ones if `is_wide`. They wrap.
typedef void WholeBinaryKernel(BinaryKind kind, bool is_wide, Target to, Source a, Source b,
                               Extent extent);
// The second source where the first has any bit set, and else the third. It serves floats too.
typedef void SelectKernel(bool is_wide, Target to, const Source *sources, Extent extent);

// Rounds to one of steps + 1 levels. The limits are the input's low and high, then the output's.
typedef void FakeQuantizeKernel(Target to, Source from, const Source *limits, float steps,
                                Extent extent);

// ---- Copies. They move bits, so they serve any four-byte type. ----

typedef void CopyKernel(Target to, Source from, Extent extent);
// Starts to fetch a block that is about to be written.
typedef void ClaimKernel(Target to, Extent extent);
typedef void WidenKernel(float *to, const void *halves, int64_t count);
// Row r of `from` becomes column r of `to`. The extent is that of `from`.
typedef void TransposeKernel(void *to, int64_t to_step, const void *from, int64_t from_step,
                             Extent extent);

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

// Floats round to f16. To integers they truncate and saturate, and NaN gives 0. Integers wrap.
typedef void ConvertKernel(void *to, NumberType to_type, const void *from, NumberType from_type,
                           int64_t count);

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

typedef void PoolKernel(const PoolBlock *block);
// Row r gives to[r].
typedef void ReduceRowsKernel(ReduceKind kind, float *to, Source from, Extent extent, float scale);
// Each column's sum of squared distances from its entry in `centres`.
typedef void ScatterKernel(float *to, const float *centres, Source from, Extent extent);

// The root of a sum of squares, which is taken in double, raised by `added` and at least `least`.
typedef struct Length {
    double added, least;
} Length;

// One for each column, or for each row if `of_rows`.
typedef void LengthKernel(const Length *how, bool of_rows, float *to, Source from, Extent extent);
// The same for products, which are also taken in double.
typedef void MultiplyOutKernel(bool of_rows, float *to, Source from, Extent extent);
// Each column's largest or smallest value, and the first row that has it. NaN is chosen last.
typedef void BestKernel(bool is_largest, float *values, int32_t *rows, Source from, Extent extent);

// Row r of the target is the sum over its taps of weights[i] * from.data[offsets[i] + column].
// Taps of weight zero are passed over.
typedef struct Blend {
    int64_t taps;
    const int64_t *offsets;
    const float *weights;
} Blend;

typedef void BlendKernel(const Blend *blend, Target to, const float *from, Extent extent);

// ---- Normalising rows ----

typedef struct Normalization {
    bool centres;                   // subtracts the mean first
    float epsilon, epsilon_outside; // of the root
    const float *gamma, *beta;      // by column; each may be NULL
} Normalization;

typedef void NormalizeKernel(const Normalization *how, Target to, Source from, Extent extent);
typedef void SoftmaxKernel(bool is_logarithm, Target to, Source from, Extent extent);

#define FOR_EACH_ROW_KERNEL(X)                                                                     \
    X(ActivateKernel, activate)                                                                    \
    X(BinaryKernel, binary)                                                                        \
    X(FakeQuantizeKernel, fake_quantize)                                                           \
    X(CopyKernel, copy)                                                                            \
    X(ClaimKernel, claim)                                                                          \
    X(WidenKernel, widen)                                                                          \
    X(TransposeKernel, transpose)                                                                  \
    X(TransposeKernel, transpose_halves)                                                           \
    X(PoolKernel, pool)                                                                            \
    X(ReduceRowsKernel, reduce_rows)                                                               \
    X(ScatterKernel, scatter)                                                                      \
    X(BlendKernel, blend)                                                                          \
    X(NormalizeKernel, normalize)                                                                  \
    X(SoftmaxKernel, softmax)                                                                      \
    X(AffineKernel, affine)                                                                        \
    X(WholeBinaryKernel, whole_binary)                                                             \
    X(SelectKernel, select)                                                                        \
    X(ConvertKernel, convert)                                                                      \
    X(LengthKernel, length)                                                                        \
    X(MultiplyOutKernel, multiply_out)                                                             \
    X(BestKernel, best)
