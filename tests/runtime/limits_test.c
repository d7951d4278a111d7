// The runtime's side of docs/limits.md. Where a guard against long work fails, its test never ends.
#include "tests/support/body_models.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"
#include "transforms/passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *const DEVICES[] = {"CPU", "GNA", "REF"};

#define CONFIG(setting) .config = ((const char *const[]){setting, NULL})

// `a` and `b` hold a million and a quarter of a million elements, and cost the file nothing.
#define FROM_LITTLE(a_rank, a_dims, b_rank, b_dims)                                                \
    "one = Const f32[] 1; sa = Const i64[" #a_rank "] " a_dims "; a = Broadcast(one, sa);"         \
    "sb = Const i64[" #b_rank "] " b_dims "; b = Broadcast(one, sb);"
#define IMAGES FROM_LITTLE(4, "1 1 1024 1024", 4, "1 1 512 512")
#define BOXES FROM_LITTLE(3, "1 262144 4", 3, "1 1 262144")
#define INDICES "i = Convert(b) destination_type=i32;"

static void long_work_is_left_to_the_run(void **state) {
    (void)state;
    static const char *const GRAPHS[] = {
        IMAGES "y = Convolution(a, b)",
        IMAGES "y = ConvolutionBackpropData(a, b) pads_begin=256,256 pads_end=256,256",
        IMAGES "y = MaxPool-1(a) kernel=512,512",
        IMAGES "y = Einsum(a, a, a) equation=abij,abjk,abki",
        IMAGES "s = Const i64[1] -1; z = Reshape(a, s); k = Const i64[1] 0;"
               "y = LRN(z, k) alpha=1 beta=1 bias=1 size=1000000",
        IMAGES "s = Const i64[2] -1 1; q = Reshape(a, s); y = ScaledDotProductAttention(q, q, q)",
        IMAGES "c = Convolution(a, b); k = Const i64[4] 0 1 2 3; m = ReduceMin(c, k);"
               "n = Convert(m) destination_type=i64; y = Broadcast(one, n)",
        FROM_LITTLE(2, "1 1048576", 2, "1 262144") INDICES "y = EmbeddingBagPackedSum(a, i)",
        FROM_LITTLE(3, "1 262144 3", 2, "1 262144") INDICES "n = Const i32[1] 262144;"
                                                            "y = CTCLoss(a, n, i, n)",
        BOXES "k = Const i64[] 1000000; t = Const f32[] 1; y = NonMaxSuppression-9(a, b, k, t)",
        BOXES "y = MatrixNms(a, b)",
        "x = Const f32[1] 1; id = Const i64[1] 100000000000; y = SegmentMax(x, id) fill_mode=zero",
    };
    for (int i = 0; i < COUNT_OF(GRAPHS); i++) {
        Model *model = model_from_text("%s; Result(y)", GRAPHS[i]);
        for (int device = 0; device < COUNT_OF(DEVICES); device++) {
            Error error;
            ovr_request_free(request_for(model, &(ovr_options){.device = DEVICES[device]}));
            ovr_request *request = request_for(
                model, &(ovr_options){.device = DEVICES[device], CONFIG("WORK_LIMIT=1e9")});
            CHECK_ERROR(ovr_request_run(request, &error), "WORK_LIMIT");
            ovr_request_free(request);
        }
        model_release(model);
    }
}

// Each op reads 100 elements and writes 100.
static void folding_stops_when_its_work_is_spent(void **state) {
    (void)state;
    Model *model =
        model_from_text("k = Const f32[100] 1; a = Abs(k); b = Exp(a); c = Sin(b); Result(c)");
    Error error;
    model->graph->spare_work = 599;
    CHECK_OK(fold_constants(model->graph, &error));
    assert_string_equal(graph_op_names(model->graph), "Sin");
    model_release(model);
}

// Two rows take 16 elements and 12 multiplications, and then 8 elements for the Result.
static void the_work_limit_is_for_each_run(void **state) {
    (void)state;
    Model *model = model_from_text("x = Parameter f32[?,3]; y = MatMul(x, x) transpose_b=true;"
                                   "Result(y)");
    ovr_request *request = request_for(model, &(ovr_options){CONFIG("WORK_LIMIT=50")});
    Error error;
    for (int run = 0; run < 3; run++) {
        bind_input(request, model, 0, "f32[4,3] 1");
        CHECK_ERROR(ovr_request_run(request, &error), "WORK_LIMIT");
        bind_input(request, model, 0, "f32[2,3] 1");
        CHECK_OK(ovr_request_run(request, &error));
        check_tensor(ovr_request_output(request, 0), "f32[2,2] 3");
    }
    ovr_request_free(request);
    ovr_compiled *compiled;
    CHECK_ERROR(ovr_compile(model, &(ovr_options){CONFIG("WORK_LIMIT=0")}, &compiled, &error),
                "WORK_LIMIT is a number from 1 up");
    model_release(model);
}

// Its tensors hold 200,000 elements, and it makes 17 million multiplications.
static void a_compressed_product_counts_as_work(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[256,256]; w = Const u8[256,256] 1; s = Const f32[256,1] 1;"
        "z = Const u8[256,1] 0; y = CompressedMatMul(x, w, s, z) transpose_b=true; Result(y)");
    ovr_request *request = request_for(model, &(ovr_options){CONFIG("WORK_LIMIT=1e6")});
    Error error;
    bind_input(request, model, 0, "f32[256,256] 1");
    CHECK_ERROR(ovr_request_run(request, &error), "WORK_LIMIT");
    ovr_request_free(request);
    model_release(model);
}

// Counts its passes, for as long as `condition` holds of the count `y`.
static Model *counting_loop(const char *condition) {
    Model *body = model_from_text("x = Parameter i64[]; one = Const i64[] 1; y = Add(x, one);"
                                  "more = %s; Result(y); Result(more)",
                                  condition);
    return around("trips = Parameter i64[]; go = Parameter boolean[]; x = Parameter i64[]", "Loop",
                  &body,
                  &(Body){INPUTS({2, 0}), OUTPUTS({0, 0}), CARRIES(0, 0), .iteration_parameter = -1,
                          .condition_result = 1},
                  1);
}

static Status count_passes(ovr_request *request, Model *model, const char *trips, Error *error) {
    bind_input(request, model, 0, trips);
    bind_input(request, model, 1, "boolean[] 1");
    bind_input(request, model, 2, "i64[] 0");
    return ovr_request_run(request, error);
}

static void every_loop_ends(void **state) {
    (void)state;
    Model *endless = counting_loop("Const boolean[] 1"), *hopeful = counting_loop("Less(x, y)");
    for (int device = 0; device < COUNT_OF(DEVICES); device++) {
        Error error;
        ovr_request *request = request_for(endless, &(ovr_options){.device = DEVICES[device]});
        CHECK_ERROR(count_passes(request, endless, "i64[] -1", &error), "over 10000000 passes");
        ovr_request_free(request);

        request = request_for(hopeful,
                              &(ovr_options){.device = DEVICES[device], CONFIG("LOOP_LIMIT=50")});
        CHECK_ERROR(count_passes(request, hopeful, "i64[] -1", &error), "iteration 50: the run");
        CHECK_OK(count_passes(request, hopeful, "i64[] 50", &error));
        check_tensor(ovr_request_output(request, 0), "i64[] 50");
        ovr_request_free(request);
    }
    model_release(endless);
    model_release(hopeful);
}

// Seven passes of seven each, and themselves, are 56.
static void nested_loops_share_the_limit(void **state) {
    (void)state;
    Model *inner = counting_loop("Less(x, y)");
    Model *model = around(
        "trips = Parameter i64[]; go = Parameter boolean[]; x = Parameter i64[]", "Loop", &inner,
        &(Body){INPUTS({0, 0}, {1, 1}, {2, 2}), OUTPUTS({0, 0}), CARRIES(0, 2), NO_COUNTER}, 1);
    Error error;
    ovr_request *request = request_for(model, &(ovr_options){CONFIG("LOOP_LIMIT=56")});
    CHECK_ERROR(count_passes(request, model, "i64[] 8", &error), "LOOP_LIMIT");
    CHECK_OK(count_passes(request, model, "i64[] 7", &error));
    check_tensor(ovr_request_output(request, 0), "i64[] 49");
    ovr_request_free(request);
    model_release(model);
}

// A model that spreads one number over `elements`, and then computes `rest`.
static void check_too_large(const char *elements, const char *rest, const char *words) {
    Model *model = model_from_text(
        "x = Parameter f32[]; n = Const i64[1] %s; a = Broadcast(x, n); %s", elements, rest);
    for (int device = 0; device < COUNT_OF(DEVICES); device++) {
        Error error;
        ovr_compiled *compiled;
        ovr_request *request = NULL;
        Status status =
            ovr_compile(model, &(ovr_options){.device = DEVICES[device]}, &compiled, &error);
        if (status == OVR_OK) {
            CHECK_OK(ovr_request_create(compiled, &request, &error));
            bind_input(request, model, 0, "f32[] 1");
            status = ovr_request_run(request, &error);
        }
        CHECK(status == OVR_NO_MEMORY);
        CHECK_ERROR(status, words);
        ovr_request_free(request);
        ovr_compiled_free(compiled);
    }
    model_release(model);
}

// Compiling either would fill gigabytes with offsets and weights.
static void tables_are_not_made_for_huge_tensors(void **state) {
    (void)state;
    Model *product = model_from_text("x = Parameter f32[]; n = Const i64[1] 1000000000;"
                                     "a = Broadcast(x, n); y = MatMul(a, a); Result(y)");
    Model *resize = model_from_text("x = Parameter f32[2]; n = Const i64[1] 20000000;"
                                    "y = Interpolate-11(x, n) mode=cubic; Result(y)");
    Error error;
    ovr_compiled *compiled;
    struct rusage before, after;
    CHECK(getrusage(RUSAGE_SELF, &before) == 0);
    CHECK_ERROR(ovr_compile(resize, NULL, &compiled, &error), "more than 2^26 weights");
    const Status status = ovr_compile(product, NULL, &compiled, &error);
    CHECK(status == OVR_OK || status == OVR_NO_MEMORY); // by the size of the machine
    CHECK(getrusage(RUSAGE_SELF, &after) == 0 && after.ru_maxrss - before.ru_maxrss < 100000);
    ovr_compiled_free(compiled);
    model_release(product);
    model_release(resize);
}

static void tensors_must_fit_in_memory(void **state) {
    (void)state;
    check_too_large("1099511627776", "y = Exp(a); Result(y)", "4194304 MiB are needed");
}

static int64_t mapped_bytes(void) {
    char pages[64];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
    return strtoll(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

// Each tensor would fit alone.
static void ulimit_counts_as_the_size_of_memory(void **state) {
    (void)state;
    if (mapped_bytes() > 256 << 20)
        skip(); // a sanitizer has reserved terabytes
    struct rlimit before;
    CHECK(getrlimit(RLIMIT_AS, &before) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)1 << 30, before.rlim_max}) == 0);
    check_too_large("134217728",
                    "b = Exp(a); c = Abs(a); d = Sin(a); Result(b); Result(c); Result(d)",
                    "this process can have 1024");

    Model *model = model_from_text("x = Const f32[2,2] 3; y = MatMul(x, x); Result(y)");
    ovr_compiled *compiled;
    Error error;
    CHECK_OK(ovr_compile(model, &(ovr_options){.device = "REF"}, &compiled, &error));
    CHECK(!strstr(ovr_compiled_description(compiled), "OpenBLAS")); // which would hang
    ovr_compiled_free(compiled);
    model_release(model);
    CHECK(setrlimit(RLIMIT_AS, &before) == 0);
}

static void indices_from_data_are_bounded(void **state) {
    (void)state;
#define TABLE "x = Parameter f32[3,2]; i = Parameter i64[1,1]; zero = Const i64[] 0;"
#define PLANES "t = Parameter f32[3,2]; s = Const i64[4] 1 1 3 2; x = Reshape(t, s);"
#define BINS " pooled_h=1 pooled_w=1 spatial_scale=1"
    static const char *const FAR[] = {"3", "-4", "4294967296", "9223372036854775807",
                                      "-9223372036854775808"};
    // With no expected output, the run must fail.
    static const char *const CASES[][2] = {
        {TABLE "y = Gather-8(x, i, zero)", "f32[1,1,2] 0"},
        {TABLE "y = GatherElements(x, i) axis=0"},
        {TABLE "y = GatherND(x, i)"},
        {TABLE "y = EmbeddingBagPackedSum(x, i)"},
        {TABLE "u = Const f32[1,1,2] 1; y = ScatterUpdate(x, i, u, zero)"},
        {TABLE "u = Const f32[1,1] 1; y = ScatterElementsUpdate(x, i, u, zero)"},
        {TABLE "u = Const f32[1,2] 1; y = ScatterNDUpdate(x, i, u)"},
        {PLANES "i = Parameter i64[1,1]; one = Const i64[1] 1; n = Reshape(i, one);"
                "box = Const f32[1,4] 0; y = ROIAlign(x, box, n) sampling_ratio=0 mode=avg" BINS},
        {PLANES
         "i = Parameter i64[1,1]; f = Convert(i) destination_type=f32; g = Multiply(f, f);"
         "n = Const f32[1,1] 0; box = Concat(n, g, g, g, g) axis=1; y = ROIPooling(x, box)" BINS,
         "f32[1,1,1,1] 0"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Model *model = model_from_text("%s; Result(y)", CASES[i][0]);
        for (int device = 0; device < COUNT_OF(DEVICES); device++) {
            ovr_request *request = request_for(model, &(ovr_options){.device = DEVICES[device]});
            for (int far = 0; far < COUNT_OF(FAR); far++) {
                Error error;
                bind_input(request, model, 0, "f32[3,2] 1");
                bind_input(request, model, 1, arena_printf(&model->arena, "i64[1,1] %s", FAR[far]));
                CHECK(ovr_request_run(request, &error) == (CASES[i][1] ? OVR_OK : OVR_INVALID));
                if (CASES[i][1])
                    check_tensor(ovr_request_output(request, 0), CASES[i][1]);
            }
            ovr_request_free(request);
        }
        model_release(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ulimit_counts_as_the_size_of_memory), // before OpenBLAS maps much
        cmocka_unit_test(long_work_is_left_to_the_run),
        cmocka_unit_test(folding_stops_when_its_work_is_spent),
        cmocka_unit_test(the_work_limit_is_for_each_run),
        cmocka_unit_test(a_compressed_product_counts_as_work),
        cmocka_unit_test(every_loop_ends),
        cmocka_unit_test(nested_loops_share_the_limit),
        cmocka_unit_test(tables_are_not_made_for_huge_tensors),
        cmocka_unit_test(tensors_must_fit_in_memory),
        cmocka_unit_test(indices_from_data_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
