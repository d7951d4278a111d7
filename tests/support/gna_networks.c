#include "tests/support/gna_networks.h"

#include "core/integer.h"
#include "devices/gna/executor.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

GnaOperand gna_sample_reserve(GnaSample *sample, GnaRegion region, size_t bytes) {
    Error error;
    const bool is_working = region == GNA_WORKING;
    size_t *used = is_working ? &sample->network.working_bytes : &sample->network.constant_bytes;
    const GnaOperand operand = {region, round_up(*used, GNA_ALIGNMENT)};
    Buffer *buffer = is_working ? &sample->working : &sample->constants;
    CHECK_OK(buffer_extend(buffer, operand.offset + bytes, &error));
    memset((char *)buffer->data + *used, 0, operand.offset + bytes - *used);
    *used = operand.offset + bytes;
    sample->network.constants = sample->constants.data;
    return operand;
}

GnaOperand gna_sample_store(GnaSample *sample, GnaRegion region, const void *data, size_t bytes) {
    const GnaOperand operand = gna_sample_reserve(sample, region, bytes);
    memcpy(gna_sample_address(sample, operand), data, bytes);
    return operand;
}

void *gna_sample_address(const GnaSample *sample, GnaOperand operand) {
    const Buffer *buffer = operand.region == GNA_WORKING ? &sample->working : &sample->constants;
    return (char *)buffer->data + operand.offset;
}

GnaOperand gna_sample_append(GnaSample *sample, GnaPrimitive primitive) {
    GnaNetwork *network = &sample->network;
    primitive.output = gna_sample_reserve(sample, GNA_WORKING, gna_output_bytes(&primitive));
    GnaPrimitive *primitives = arena_grow(&sample->arena, (void *)network->primitives,
                                          network->primitive_count, sizeof primitive);
    CHECK(primitives);
    primitives[network->primitive_count++] = primitive;
    network->primitives = primitives;
    return primitive.output;
}

void gna_sample_free(GnaSample *sample) {
    buffer_free(&sample->constants);
    buffer_free(&sample->working);
    arena_free(&sample->arena);
}

static int64_t between(GnaSample *s, int64_t low, int64_t high) {
    return low + random_below(&s->seed, high - low + 1);
}

static bool one_in(GnaSample *s, int n) {
    return random_below(&s->seed, n) == 0;
}

static int length_up_to(GnaSample *s, int most) {
    return GNA_LENGTH_MULTIPLE * (int)between(s, 1, most / GNA_LENGTH_MULTIPLE);
}

static GnaRegion any_region(GnaSample *s) {
    return one_in(s, 2) ? GNA_WORKING : GNA_CONSTANT;
}

typedef enum Spread { UNIFORM, NEAR_LEAST, EXTREMES, BURSTS, SPREAD_COUNT } Spread;

// NEAR_LEAST makes every product large and positive, which is when bounds on sums are tight.
static int64_t draw(GnaSample *s, Spread spread, int bits, int64_t index) {
    const int64_t limit = (int64_t)1 << (bits - 1);
    if (spread == NEAR_LEAST)
        return -limit + one_in(s, 8);
    if (spread == EXTREMES)
        return one_in(s, 2) ? -limit : limit - 1;
    return between(s, -limit, limit - 1) / (spread == BURSTS && index / 100 % 3 ? 64 : 1);
}

static GnaOperand random_values(GnaSample *s, GnaRegion region, int64_t count, int bytes) {
    const GnaOperand operand = gna_sample_reserve(s, region, count * bytes);
    const Spread spread = (Spread)random_below(&s->seed, SPREAD_COUNT);
    const int bits = 8 * bytes - (int)(one_in(s, 3) ? 0 : between(s, 0, 7));
    void *data = gna_sample_address(s, operand);
    for (int64_t i = 0; i < count; i++) {
        const int64_t value = draw(s, spread, bits, i);
        if (bytes == 1)
            ((int8_t *)data)[i] = (int8_t)value;
        else if (bytes == 2)
            ((int16_t *)data)[i] = (int16_t)value;
        else
            ((int32_t *)data)[i] = (int32_t)value;
    }
    return operand;
}

// New values, or often the bytes that the last primitive wrote.
static GnaOperand random_input(GnaSample *s, int64_t count) {
    if (s->network.primitive_count && one_in(s, 2)) {
        const GnaPrimitive *last = &s->network.primitives[s->network.primitive_count - 1];
        if (gna_output_bytes(last) >= count * sizeof(int16_t))
            return last->output;
    }
    return random_values(s, any_region(s), count, sizeof(int16_t));
}

static void add_activation(GnaSample *s, GnaPrimitive *p) {
    GnaSegment segments[GNA_MOST_SEGMENTS];
    p->segment_count = (int)between(s, 2, one_in(s, 2) ? 9 : GNA_MOST_SEGMENTS);
    const int64_t reach = (int64_t)1 << between(s, 18, 31);
    const int64_t width = 2 * reach / p->segment_count & ~3;
    const int slope_bits = (int)between(s, 1, 16);
    for (int i = 0; i < p->segment_count; i++) {
        // Any start within its own share of the reach, with any shift.
        const int64_t x_base = -reach + i * width + random_below(&s->seed, width);
        segments[i] = (GnaSegment){(int32_t)x_base, (int16_t)draw(s, UNIFORM, 16, 0),
                                   (int16_t)draw(s, UNIFORM, slope_bits, 0)};
    }
    if (one_in(s, 2))
        segments[0].x_base = INT32_MIN + (int32_t)between(s, 0, 3);
    p->segments = gna_sample_store(s, GNA_CONSTANT, segments, p->segment_count * sizeof *segments);
}

static void add_parameters(GnaSample *s, GnaPrimitive *p, int depth) {
    const GnaRegion region = p->kind == GNA_DIAGONAL ? any_region(s) : GNA_CONSTANT;
    p->input = random_input(s, p->inputs * p->batch);
    p->has_int8_weights = p->kind != GNA_CONVOLUTION && one_in(s, 3);
    p->weights = random_values(s, region, p->outputs * depth, p->has_int8_weights ? 1 : 2);
    if (p->has_int8_weights) {
        p->biases = random_values(s, region, 2 * p->outputs, sizeof(int32_t));
        GnaCompoundBias *biases = gna_sample_address(s, p->biases);
        for (int i = 0; i < p->outputs; i++)
            biases[i] = (GnaCompoundBias){biases[i].bias, (uint8_t)between(s, 0, UINT8_MAX)};
    } else {
        p->biases = random_values(s, any_region(s), p->outputs, sizeof(int32_t));
    }
    if (p->pooling || one_in(s, 2))
        add_activation(s, p);
}

static void make_affine(GnaSample *s, GnaPrimitive *p) {
    const bool has_chunks = one_in(s, 5), has_tasks = !has_chunks && one_in(s, 5);
    p->batch = (int)between(s, 1, GNA_MOST_BATCH);
    p->inputs = length_up_to(s, has_chunks ? GNA_MOST_LENGTH / p->batch : has_tasks ? 1024 : 320);
    p->outputs = (int)between(s, 1, has_chunks ? 9 : has_tasks ? 700 : 100);
    add_parameters(s, p, p->inputs);
}

static void make_diagonal(GnaSample *s, GnaPrimitive *p) {
    p->batch = (int)between(s, 1, GNA_MOST_BATCH);
    p->inputs = p->outputs = length_up_to(s, 600);
    add_parameters(s, p, 1);
}

static void make_convolution(GnaSample *s, GnaPrimitive *p) {
    s->network.generation = GNA_2_0;
    p->batch = 1;
    p->outputs = GNA_FILTER_MULTIPLE * (int)between(s, 1, 12);
    p->taps = length_up_to(s, one_in(s, 3) ? GNA_MOST_TAPS : 64);
    p->stride = (int)between(s, 1, p->taps);
    p->inputs = p->taps + (int)round_up(between(s, 0, 60 * p->stride), GNA_LENGTH_MULTIPLE);
    p->pooling = (GnaPooling)between(s, GNA_NO_POOLING, GNA_SUM_POOLING);
    p->pool_window = (int)between(s, 1, GNA_MOST_POOL_WINDOW);
    p->pool_stride = (int)between(s, 1, p->pool_window);
    add_parameters(s, p, p->taps);
}

static void make_moving(GnaSample *s, GnaPrimitive *p) {
    const int few = (int)between(s, 1, GNA_MOST_BATCH), many = length_up_to(s, 200);
    const bool is_tall = p->kind == GNA_TRANSPOSITION && one_in(s, 2);
    p->rows = is_tall ? many : few;
    p->columns = is_tall ? few : many;
    p->input_stride = p->columns + GNA_LENGTH_MULTIPLE * (int)between(s, 0, 3);
    p->output_stride = p->columns + GNA_LENGTH_MULTIPLE * (int)between(s, 0, 3);
    p->input = random_input(s, p->rows * p->input_stride);
}

GnaSample gna_sample_random(uint64_t seed) {
    static const GnaKind KINDS[] = {GNA_AFFINE,      GNA_AFFINE, GNA_AFFINE,       GNA_DIAGONAL,
                                    GNA_CONVOLUTION, GNA_COPY,   GNA_TRANSPOSITION};
    GnaSample sample = {.seed = seed};
    sample.network.generation = one_in(&sample, 5) ? GNA_2_0 : GNA_3_0;
    for (int64_t left = between(&sample, 1, 4); left > 0; left--) {
        GnaPrimitive p = {KINDS[random_below(&sample.seed, COUNT_OF(KINDS))]};
        if (p.kind == GNA_AFFINE)
            make_affine(&sample, &p);
        else if (p.kind == GNA_DIAGONAL)
            make_diagonal(&sample, &p);
        else if (p.kind == GNA_CONVOLUTION)
            make_convolution(&sample, &p);
        else
            make_moving(&sample, &p);
        gna_sample_append(&sample, p);
    }
    return sample;
}

const int64_t *gna_sample_execute(GnaSample *sample) {
    Error error;
    const GnaExecutor *executor = NULL;
    CHECK_OK(gna_executor_prepare(&sample->network, &sample->arena, &executor, &error));
    int64_t *saturations = ARENA_NEW(&sample->arena, int64_t, sample->network.primitive_count);
    // Of the exact size, so that a sanitizer sees any excess.
    void *scratch = NULL;
    CHECK(saturations &&
          !posix_memalign(&scratch, CACHE_LINE, gna_executor_scratch_bytes(executor)));
    memset(scratch, 0x7f, gna_executor_scratch_bytes(executor));
    gna_executor_run(executor, sample->working.data, scratch, saturations);
    free(scratch);
    return saturations;
}

void gna_sample_expect_same(const GnaSample *actual, const GnaSample *expected, int seed) {
    for (int i = 0; i < actual->network.primitive_count; i++) {
        const GnaPrimitive *p = &actual->network.primitives[i];
        if (memcmp(gna_sample_address(actual, p->output), gna_sample_address(expected, p->output),
                   gna_output_bytes(p)) != 0)
            FAIL("seed %d: primitive %d differs (kind %d, %d inputs, %d outputs, batch %d, %d "
                 "segments)",
                 seed, i, p->kind, p->inputs, p->outputs, p->batch, p->segment_count);
    }
    if (memcmp(actual->working.data, expected->working.data, actual->network.working_bytes) != 0)
        FAIL("seed %d: bytes outside the outputs differ", seed);
}

bool gna_library_is_installed(void) {
    void *library = dlopen("libgna.so.3", RTLD_NOW | RTLD_NODELETE);
    return library && dlclose(library) == 0;
}
