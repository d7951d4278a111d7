// The executor against plain 64-bit arithmetic, with each instruction set that this machine has.
#include "core/integer.h"
#include "devices/gna/executor.h"
#include "kernels/integer/kernels.h"
#include "tests/support/gna_networks.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

enum { SEEDS = 400 };

static const int CHUNKS[][GNA_MOST_BATCH] = {
    [GNA_2_0] = {12288, 6144, 4032, 3072, 2400, 2016, 1728, 1536},
    [GNA_3_0] = {16384, 8192, 5440, 4096, 3264, 2688, 2304, 2048}};

typedef struct Plain {
    const GnaSample *sample;
    const GnaPrimitive *p;
    const int16_t *input;
    const void *weights, *biases;
    void *output;
    int64_t saturations;
} Plain;

static int64_t saturate(Plain *plain, int64_t x, int64_t most) {
    plain->saturations += x > most || x < -most - 1;
    return clamp_i64(x, -most - 1, most);
}

static int64_t bias(const Plain *plain, int row) {
    return plain->p->has_int8_weights ? ((const GnaCompoundBias *)plain->biases)[row].bias
                                      : ((const int32_t *)plain->biases)[row];
}

static int64_t weight(const Plain *plain, int row, int index) {
    if (!plain->p->has_int8_weights)
        return ((const int16_t *)plain->weights)[index];
    return ((const GnaCompoundBias *)plain->biases)[row].multiplier *
           ((const int8_t *)plain->weights)[index];
}

static void emit(Plain *plain, int index, int64_t sum) {
    const int64_t x = saturate(plain, sum, INT32_MAX);
    if (!plain->p->segment_count) {
        ((int32_t *)plain->output)[index] = (int32_t)x;
        return;
    }
    const GnaSegment *segments = gna_sample_address(plain->sample, plain->p->segments);
    int64_t y = segments[0].y_base;
    for (int i = 0; i < plain->p->segment_count && gna_segment_start(segments[i]) <= x; i++)
        y = segments[i].y_base + floor_div((x - gna_segment_start(segments[i])) * segments[i].slope,
                                           (int64_t)1 << gna_segment_shift(segments[i]));
    ((int16_t *)plain->output)[index] = (int16_t)saturate(plain, y, INT16_MAX);
}

static int64_t affine_sum(Plain *plain, int row, int column) {
    const GnaPrimitive *p = plain->p;
    const int chunk = CHUNKS[plain->sample->network.generation][p->batch - 1];
    int64_t sum = bias(plain, row);
    for (int begin = 0; begin < p->inputs; begin += chunk) {
        for (int k = begin; k < min_i64(begin + chunk, p->inputs); k++)
            sum += weight(plain, row, row * p->inputs + k) * plain->input[k * p->batch + column];
        sum = saturate(plain, sum, INT32_MAX);
    }
    return sum;
}

static int64_t convolution_sum(const Plain *plain, int row, int filter) {
    const GnaPrimitive *p = plain->p;
    const int first = p->pooling ? row * p->pool_stride : row;
    const int end = first + (p->pooling ? p->pool_window : 1);
    int64_t total = 0, largest = INT64_MIN;
    for (int at = first; at < end && at * p->stride + p->taps <= p->inputs; at++) {
        int64_t sum = bias(plain, filter);
        for (int k = 0; k < p->taps; k++)
            sum += weight(plain, filter, filter * p->taps + k) * plain->input[at * p->stride + k];
        total += sum;
        largest = max_i64(largest, sum);
    }
    return p->pooling == GNA_MAX_POOLING ? largest : total;
}

static int64_t run_plainly(const GnaSample *sample, const GnaPrimitive *p) {
    Plain plain = {sample, p, gna_sample_address(sample, p->input),
                   .output = gna_sample_address(sample, p->output)};
    if (p->kind == GNA_COPY || p->kind == GNA_TRANSPOSITION) {
        const bool copies = p->kind == GNA_COPY;
        for (int r = 0; r < p->rows; r++)
            for (int c = 0; c < p->columns; c++)
                ((int16_t *)plain.output)[copies ? r * p->output_stride + c : c * p->rows + r] =
                    plain.input[r * (copies ? p->input_stride : p->columns) + c];
        return 0;
    }
    plain.weights = gna_sample_address(sample, p->weights);
    plain.biases = gna_sample_address(sample, p->biases);
    const int count = p->outputs * (p->kind == GNA_CONVOLUTION ? gna_pooled_count(p) : p->batch);
    for (int i = 0; i < count; i++) {
        const int row = i / p->batch;
        if (p->kind == GNA_AFFINE)
            emit(&plain, i, affine_sum(&plain, row, i % p->batch));
        else if (p->kind == GNA_DIAGONAL)
            emit(&plain, i, bias(&plain, row) + weight(&plain, row, row) * plain.input[i]);
        else
            emit(&plain, i, convolution_sum(&plain, i / p->outputs, i % p->outputs));
    }
    return plain.saturations;
}

// Returns whether anything saturated.
static bool compare(GnaSample actual, GnaSample expected, int seed) {
    const int64_t *saturations = gna_sample_execute(&actual);
    int64_t total = 0;
    for (int i = 0; i < expected.network.primitive_count; i++) {
        const int64_t count = run_plainly(&expected, &expected.network.primitives[i]);
        if (saturations[i] != count)
            FAIL("seed %d: primitive %d has %d saturations, not %d", seed, i, (int)saturations[i],
                 (int)count);
        total += count;
    }
    gna_sample_expect_same(&actual, &expected, seed);
    gna_sample_free(&actual);
    gna_sample_free(&expected);
    return total > 0;
}

static GnaOperand repeated(GnaSample *sample, int16_t value, int count) {
    const GnaOperand operand = gna_sample_reserve(sample, GNA_CONSTANT, count * sizeof value);
    for (int i = 0; i < count; i++)
        ((int16_t *)gna_sample_address(sample, operand))[i] = value;
    return operand;
}

// Weights parallel to the input, so that the sum meets the bound by which spans are cut. The least
// bias brings a sum of up to 2^32 back into range, where a wrapped one would show.
static GnaSample parallel_sample(int16_t weight_value, int16_t input_value, int inputs) {
    GnaSample sample = {0};
    GnaPrimitive p = {GNA_AFFINE, .inputs = inputs, .outputs = 1, .batch = 1};
    p.input = repeated(&sample, input_value, inputs);
    p.weights = repeated(&sample, weight_value, inputs);
    p.biases = gna_sample_store(&sample, GNA_CONSTANT, &(int32_t){INT32_MIN}, sizeof(int32_t));
    gna_sample_append(&sample, p);
    return sample;
}

static void matches_plain_arithmetic(void **state) {
    const char *isa = *state;
    const IntegerKernels *kernels = integer_kernels_up_to(isa);
    if (!kernels || strcmp(kernels->isa, isa) != 0)
        skip();
    setenv("OVRUN_MAX_ISA", isa, 1);
    int saturating = 0;
    for (int seed = 0; seed < SEEDS; seed++)
        saturating += compare(gna_sample_random(seed), gna_sample_random(seed), seed);
    assert_in_range(saturating, SEEDS / 10, SEEDS * 9 / 10);

    for (int16_t x = 8170; x < 8200; x++)
        for (int inputs = 32; inputs <= 256; inputs *= 2) {
            const int16_t w = (int16_t)(8193 * 32 / inputs + 1);
            compare(parallel_sample(w, x, inputs), parallel_sample(w, x, inputs), x);
        }
    compare(parallel_sample(INT16_MIN, INT16_MIN, GNA_MOST_LENGTH),
            parallel_sample(INT16_MIN, INT16_MIN, GNA_MOST_LENGTH), 0);
    compare(parallel_sample(INT16_MIN, INT16_MAX, GNA_MOST_LENGTH),
            parallel_sample(INT16_MIN, INT16_MAX, GNA_MOST_LENGTH), 0);
}

static void an_unknown_instruction_set_is_refused(void **state) {
    (void)state;
    GnaSample sample = parallel_sample(1, 1, 1024);
    Error error;
    const GnaExecutor *executor;
    setenv("OVRUN_MAX_ISA", "mmx", 1);
    CHECK_ERROR(gna_executor_prepare(&sample.network, &sample.arena, &executor, &error), "\"mmx\"");
    gna_sample_free(&sample);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"portable", matches_plain_arithmetic, .initial_state = "portable"},
        {"avx2", matches_plain_arithmetic, .initial_state = "avx2"},
        {"avx512", matches_plain_arithmetic, .initial_state = "avx512"},
        {"neon", matches_plain_arithmetic, .initial_state = "neon"},
        cmocka_unit_test(an_unknown_instruction_set_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
