// Each limit of the hardware is refused by name.
#include "core/integer.h"
#include "devices/gna/network.h"
#include "tests/support/testing.h"

static const GnaSegment CONSTANTS[64] = {{0}, {4}, {7}};

static const GnaPrimitive AFFINE = {
    GNA_AFFINE, "first", .input = {GNA_WORKING, 0}, .output = {GNA_WORKING, 64}, .inputs = 16,
    .outputs = 4, .batch = 1, .weights = {GNA_CONSTANT, 64}, .biases = {GNA_CONSTANT, 256},
    .segments = {GNA_CONSTANT, 0}, .segment_count = 2,
    // For when a test changes the kind.
    .taps = 8, .stride = 8, .pooling = GNA_MAX_POOLING, .pool_window = 2, .pool_stride = 2,
    .rows = 2, .columns = 8, .input_stride = 8, .output_stride = 16};

static GnaNetwork network_of(const GnaPrimitive *primitive) {
    return (GnaNetwork){GNA_2_0, primitive, 1, CONSTANTS, sizeof CONSTANTS, 128};
}

static void sizes_are_limited(void **state) {
    (void)state;
    static const struct {
        GnaKind kind;
        int value;
        size_t field;
        const char *words;
    } CASES[] = {
        {GNA_AFFINE, 12, offsetof(GnaPrimitive, inputs), "12, but GNA takes multiples of 8"},
        {GNA_AFFINE, 65536, offsetof(GnaPrimitive, inputs), "input count is 65536"},
        {GNA_AFFINE, 65536, offsetof(GnaPrimitive, outputs), "output count is 65536"},
        {GNA_AFFINE, 9, offsetof(GnaPrimitive, batch), "\"first\": the batch is 9"},
        {GNA_AFFINE, 1, offsetof(GnaPrimitive, segment_count), "segment count is 1"},
        {GNA_AFFINE, 129, offsetof(GnaPrimitive, segment_count), "segment count is 129"},
        {GNA_AFFINE, 3, offsetof(GnaPrimitive, segment_count), "segment 2 does not start after"},
        {GNA_DIAGONAL, 8, offsetof(GnaPrimitive, outputs), "16 inputs but 8 outputs"},
        {GNA_CONVOLUTION, 2, offsetof(GnaPrimitive, batch), "convolution's batch"},
        {GNA_CONVOLUTION, 6, offsetof(GnaPrimitive, outputs), "filter count is 6"},
        {GNA_CONVOLUTION, 24, offsetof(GnaPrimitive, taps), "tap count is 24"},
        {GNA_CONVOLUTION, 0, offsetof(GnaPrimitive, stride), "stride is 0"},
        {GNA_CONVOLUTION, 7, offsetof(GnaPrimitive, pool_window), "pooling window is 7"},
        {GNA_CONVOLUTION, 3, offsetof(GnaPrimitive, pool_stride), "pooling stride is 3"},
        {GNA_CONVOLUTION, 0, offsetof(GnaPrimitive, segment_count), "before an activation"},
        {GNA_COPY, 9, offsetof(GnaPrimitive, rows), "row count is 9"},
        {GNA_COPY, 16, offsetof(GnaPrimitive, columns), "column count is 16"},
        {GNA_TRANSPOSITION, 12, offsetof(GnaPrimitive, rows), "longer side is 12"},
        {GNA_TRANSPOSITION, 0, offsetof(GnaPrimitive, rows), "shorter side is 0"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Error error;
        GnaPrimitive p = AFFINE;
        const GnaNetwork network = network_of(&p);
        p.kind = CASES[i].kind;
        p.outputs = p.kind == GNA_DIAGONAL ? p.inputs : p.outputs;
        CHECK_OK(gna_network_check(&network, &error));
        *(int *)((char *)&p + CASES[i].field) = CASES[i].value;
        CHECK_ERROR(gna_network_check(&network, &error), CASES[i].words);
    }
}

static void operands_must_be_well_placed(void **state) {
    (void)state;
    static const struct {
        size_t field;
        GnaOperand operand;
        const char *words;
    } CASES[] = {
        {offsetof(GnaPrimitive, biases), {0}, "biases operand is absent"},
        {offsetof(GnaPrimitive, input), {GNA_WORKING, 2}, "input operand is not aligned"},
        {offsetof(GnaPrimitive, input), {GNA_WORKING, 64}, "overlaps the input"},
        {offsetof(GnaPrimitive, output), {GNA_WORKING, 128}, "output operand ends outside"},
        {offsetof(GnaPrimitive, output), {GNA_CONSTANT, 0}, "output operand is in the wrong"},
        {offsetof(GnaPrimitive, weights), {GNA_WORKING, 0}, "weights operand is in the wrong"},
        {offsetof(GnaPrimitive, weights), {GNA_CONSTANT, SIZE_MAX - 63}, "ends outside"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Error error;
        GnaPrimitive p = AFFINE;
        const GnaNetwork network = network_of(&p);
        *(GnaOperand *)((char *)&p + CASES[i].field) = CASES[i].operand;
        CHECK_ERROR(gna_network_check(&network, &error), CASES[i].words);
    }
}

static void networks_are_limited(void **state) {
    (void)state;
    Error error;
    GnaNetwork network = network_of(&AFFINE);
    network.working_bytes = GNA_MOST_BYTES;
    CHECK_ERROR(gna_network_check(&network, &error), "256 MiB");
    network.primitive_count = 4097;
    CHECK_ERROR(gna_network_check(&network, &error), "count is 4097, but GNA takes 1 to 4096");
    GnaPrimitive convolution = AFFINE;
    convolution.kind = GNA_CONVOLUTION;
    network = network_of(&convolution);
    network.generation = GNA_3_0;
    CHECK_ERROR(gna_network_check(&network, &error), "only GNA 2.0 has this convolution");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_limited),
        cmocka_unit_test(operands_must_be_well_placed),
        cmocka_unit_test(networks_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
