// The executor against libGNA's bit-exact software device. Skipped where the loader finds none.
#include "core/parallel.h"
#include "devices/gna/library.h"
#include "tests/support/gna_networks.h"
#include "tests/support/testing.h"

enum { SEEDS = 1000, THREADS = 4 };

typedef struct Trial {
    GnaSample sample;
    Status status;
    Error error;
    bool saturated;
} Trial;

static void run_in_library(void *trials, int64_t index) {
    Trial *t = (Trial *)trials + index;
    GnaLibraryModel *model = NULL;
    t->status = gna_library_load(&t->sample.network, GNA_LIBRARY_EXACT, &model, &t->error);
    if (t->status == OVR_OK)
        t->status = gna_library_run(model, t->sample.working.data, &t->saturated, &t->error);
    gna_library_free(model);
}

static void expect_our_results(Trial *trial, int seed) {
    if (trial->status != OVR_OK)
        FAIL("seed %d: %s", seed, trial->error.message);
    GnaSample ours = gna_sample_random(seed);
    const int64_t *saturations = gna_sample_execute(&ours);
    gna_sample_expect_same(&ours, &trial->sample, seed);
    bool saturated = false;
    for (int i = 0; i < ours.network.primitive_count; i++)
        saturated |= saturations[i] > 0;
    if (saturated != trial->saturated)
        FAIL("seed %d: only %s saturates", seed, saturated ? "the executor" : "libGNA");
    gna_sample_free(&ours);
    gna_sample_free(&trial->sample);
}

static void gives_the_same_bytes(void **state) {
    (void)state;
    if (!gna_library_is_installed())
        skip();
    int saturating = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Trial trial = {gna_sample_random(seed)};
        run_in_library(&trial, 0);
        saturating += trial.saturated;
        expect_our_results(&trial, seed);
    }
    assert_in_range(saturating, SEEDS / 10, SEEDS * 9 / 10);
}

static void serves_several_threads(void **state) {
    (void)state;
    if (!gna_library_is_installed())
        skip();
    enum { COUNT = 64 };
    Trial trials[COUNT];
    for (int seed = 0; seed < COUNT; seed++)
        trials[seed] = (Trial){gna_sample_random(seed)};
    parallel_for(THREADS, &(Contention){0}, COUNT, run_in_library, trials);
    for (int seed = 0; seed < COUNT; seed++)
        expect_our_results(&trials[seed], seed);
}

static void uses_hardware_or_says_why_not(void **state) {
    (void)state;
    Trial trial = {gna_sample_random(1)};
    Error error;
    GnaLibraryModel *model = NULL;
    const Status status =
        gna_library_load(&trial.sample.network, GNA_LIBRARY_HARDWARE, &model, &error);
    if (status == OVR_OK) {
        CHECK_OK(gna_library_run(model, trial.sample.working.data, &trial.saturated, &error));
        gna_library_free(model);
        expect_our_results(&trial, 1);
        return;
    }
    assert_int_equal(status, OVR_UNSUPPORTED);
    CHECK_ERROR(status, gna_library_is_installed() ? "no GNA hardware" : "libGNA is not installed");
    assert_null(model);
    gna_sample_free(&trial.sample);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_same_bytes),
        cmocka_unit_test(serves_several_threads),
        cmocka_unit_test(uses_hardware_or_says_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
