// Kaldi models through ovconvert and ovrun. The expected scores are worked out by hand.
#include "ir_reader/kaldi/reader.h"
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"
#include "tools/common/npy.h"

#include <string.h>

#define NNET(nodes, count, components)                                                             \
    "<Nnet3>\ninput-node name=input dim=1\n" nodes "\n\n<NumComponents> " #count "\n" components   \
    "\n</Nnet3>"
#define OUTPUT(descriptor) "output-node name=output input=" descriptor
#define NODE(descriptor) "component-node name=a component=c input=" descriptor "\n"
#define COMPONENT(type, fields)                                                                    \
    "<ComponentName> c <" type "Component> " fields " </" type "Component>"
#define NO_OP COMPONENT("NoOp", "<Dim> 1")

static const char TDNN[] = NNET(
    NODE("input") OUTPUT("a"), 1,
    COMPONENT("Tdnn", "<TimeOffsets> [ -1 1 ] <LinearParams> [\n 1 10 ] <BiasParams> [ 0.5 ]"));

static void convert(const char *model) {
    save_text("m.raw", model);
    save_text("in.ark", "u [\n 1\n 2\n 3 ]\nv [ 4 ]\n");
    CHECK_PRINTS("ovconvert m.raw m.xml", "Wrote m.xml");
}

static void check_scores(const char *inputs, const char *expected) {
    save_text("expected.ark", expected);
    for (int frames = 1; frames <= 8; frames *= 2) {
        const Outcome *outcome =
            run_program("ovrun m.xml %s --frames %d --reference expected.ark", inputs, frames);
        CHECK_CONTAINS(outcome->out, "error: maximum 0, mean 0, RMS 0\n");
    }
}

static void edges_are_padded_and_scores_saved(void **state) {
    (void)state;
    convert(TDNN);
    check_scores("--input in.ark", "u [\n 21.5\n 31.5\n 32.5 ] v [ 44.5 ]");
    CHECK_PRINTS("ovrun m.xml --input in.ark --output b.ark", "utterances: 2, frames: 4");
    CHECK_PRINTS("ovrun m.xml --input in.ark --output t.ark --text --reference b.ark",
                 "maximum 0,");
    CHECK_PRINTS("ovrun m.xml --input in.ark --reference t.ark", "maximum 0,");
    save_text("off.ark", "u [\n 21.5\n 31.5\n 32.5 ] v [ 40.5 ]");
    CHECK_PRINTS("ovrun m.xml --input in.ark --reference off.ark", "maximum 4, mean 1, RMS 2");
    CHECK_REFUSES("ovrun m.xml --input in.ark --output in.ark", "will not be overwritten");
}

// a(t) = x(t - 1) + 1 + a(t - 1), from t = -1, the first time that the padded input allows.
static void a_recurrence_starts_where_its_input_does(void **state) {
    (void)state;
    convert(NNET(NODE("Sum(Sum(Offset(input, -1), Const(1, 1)), IfDefined(Offset(a, -1)))")
                     OUTPUT("Append(Offset(a, -1), a)"),
                 1, NO_OP));
    check_scores("--input in.ark", "u [\n 2 4\n 4 6\n 6 9 ] v [ 5 10 ]");
}

static void round_holds_frames_and_ivectors_go_by_key(void **state) {
    (void)state;
    convert(NNET("input-node name=ivector dim=1\n" OUTPUT(
                     "Append(Round(input, 2), Scale(2, ReplaceIndex(ivector, t, 0)))"),
                 0, ""));
    save_text("iv.ark", "v [ 8 ]\nu [ 7 ]\n");
    check_scores("--input in.ark --input ivector=iv.ark", "u [\n 1 14\n 1 14\n 3 14 ] v [ 4 16 ]");
    CHECK_REFUSES("ovrun m.xml --input in.ark", "ivector needs an .ark");
}

static void columns_are_permuted(void **state) {
    (void)state;
    convert(NNET(NODE("Append(input, Scale(2, input), Scale(3, input))") OUTPUT("a"), 1,
                 COMPONENT("Permute", "<ColumnMap> [ 2 0 1 ]")));
    check_scores("--input in.ark", "u [\n 3 1 2\n 6 2 4\n 9 3 6 ] v [ 12 4 8 ]");
}

// With a context of 1, Round starts at t = 0. With a context of 2, it starts at t = -2.
static void if_defined_follows_the_phase_of_round(void **state) {
    (void)state;
    convert(NNET(NODE("Round(input, 2)") OUTPUT("Append(a, IfDefined(Offset(a, -1)))"), 1, NO_OP));
    check_scores("--input in.ark", "u [\n 1 0\n 1 1\n 3 1 ] v [ 4 0 ]");
    convert(NNET(NODE("Round(input, 2)") OUTPUT("Append(Offset(a, -1), IfDefined(Offset(a, -3)))"),
                 1, NO_OP));
    check_scores("--input in.ark", "u [\n 1 0\n 1 1\n 1 1 ] v [ 4 0 ]");
}

static void a_static_model_takes_compressed_and_npz_frames(void **state) {
    (void)state;
    // 3 by 1, with 1 as the least value and a range of 255.
    static const char PACKED[] = "u \0BCM3 \0\0\x80\x3f\0\0\x7f\x43\3\0\0\0\1\0\0\0\0\1\2";
    Error error;
    save_model("m", model_from_text("x = Parameter f32[2,1]; y = Add(x, x); Result(y)"));
    save_bytes("packed.ark", PACKED, sizeof PACKED - 1);
    check_scores("--input packed.ark", "u [\n 2\n 4\n 6 ]");
    CHECK_OK(npz_write("in.npz", (const char *[]){"u"},
                       &(Tensor){OVR_F64, SHAPE(3, 1), (double[]){1, 2, 3}}, 1, &error));
    check_scores("--input in.npz", "u [\n 2\n 4\n 6 ]");
    check_scores("--input in.npz --right-context 1", "u [\n 4\n 6\n 6 ]");
}

// Mean 1, variance 4 and a target RMS of 4 give 2 (x - 1).
static void binary_models_and_compressed_columns_are_read(void **state) {
    (void)state;
    static const char MODEL[] =
        "\0B<TransitionModel> </TransitionModel> <Nnet3> \ninput-node name=input dim=1\n" NODE(
            "input")
            OUTPUT(
                "a") "\n\n<NumComponents> \4\1\0\0\0<ComponentName> c <BatchNormComponent> "
                     "<Dim> \4\1\0\0\0<Epsilon> \4\0\0\0\0<TargetRms> \4\0\0\x80\x40<TestMode> F"
                     "<Count> \10\0\0\0\0\0\0\xf0\x3f<StatsMean> FV \4\1\0\0\0\0\0\x80\x3f"
                     "<StatsVar> DV \4\1\0\0\0\0\0\0\0\0\0\x10\x40</BatchNormComponent> </Nnet3> ";
    // From 0, with a range of 65535. The quantiles are 0, 2, 6 and 9, and the codes 32, 128 and
    // 255.
    static const char PACKED[] = "u \0BCM \0\0\0\0\0\xff\x7f\x47\3\0\0\0\1\0\0\0"
                                 "\0\0\2\0\6\0\11\0\x20\x80\xff";
    save_bytes("final.mdl", MODEL, sizeof MODEL - 1);
    save_bytes("packed.ark", PACKED, sizeof PACKED - 1);
    CHECK_PRINTS("ovconvert final.mdl m.xml", "Wrote m.xml");
    check_scores("--input packed.ark", "u [\n 0\n 6\n 16 ]");
    CHECK_REFUSES("ovrun final.mdl --input packed.ark", "convert it with `ovconvert`");
}

static void what_cannot_be_converted_is_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {NNET(OUTPUT("Failover(input, input)"), 0, ""), "Failover is not supported"},
        {NNET(OUTPUT("ReplaceIndex(input, t, 0)"), 0, ""), "anything but the i-vector"},
        {NNET(OUTPUT("Sum(input, Const(1, 2))"), 0, ""), "Sum of dimensions 1 and 2"},
        {NNET(OUTPUT("input"), 1, COMPONENT("Pnorm", "")), "<PnormComponent>, is not supported"},
        {NNET(NODE("Sum(input, a)") OUTPUT("a"), 1, NO_OP), "depends on itself"},
        {NNET(NODE("Sum(input, Offset(a, -1))") OUTPUT("a"), 1, NO_OP), "no IfDefined"},
        {NNET(NODE("Sum(input, IfDefined(Offset(a, 1)))") OUTPUT("a"), 1, NO_OP), "later frames"},
        {"<Nnet> <AffineTransform>", "only nnet3"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        save_text("m.raw", CASES[i][0]);
        CHECK_REFUSES("ovconvert m.raw m.xml", CASES[i][1]);
    }
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    for (size_t size = 0; size < strlen(TDNN); size++) {
        Model *model;
        Error error;
        assert_int_not_equal(kaldi_read_memory(TDNN, size, &model, &error), OVR_OK);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(edges_are_padded_and_scores_saved),
        SCRATCH_TEST(a_recurrence_starts_where_its_input_does),
        SCRATCH_TEST(round_holds_frames_and_ivectors_go_by_key),
        SCRATCH_TEST(columns_are_permuted),
        SCRATCH_TEST(if_defined_follows_the_phase_of_round),
        SCRATCH_TEST(a_static_model_takes_compressed_and_npz_frames),
        SCRATCH_TEST(binary_models_and_compressed_columns_are_read),
        SCRATCH_TEST(what_cannot_be_converted_is_named),
        cmocka_unit_test(every_truncation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
