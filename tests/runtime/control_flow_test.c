// Loops and branches, on both devices.
#include "tests/support/body_models.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

// Each run lists its inputs and then its outputs. They all go through one request.
static void check_runs(Model *model, const char *const (*runs)[6], int count) {
    const int inputs = model->graph->parameter_count;
    for (int device = 0; device < 2; device++) {
        ovr_request *request = request_for(model, &(ovr_options){.device = device ? "REF" : "CPU"});
        for (int run = 0; run < count; run++) {
            Error error;
            for (int i = 0; i < inputs; i++)
                bind_input(request, model, i, runs[run][i]);
            CHECK_OK(ovr_request_run(request, &error));
            for (int i = 0; i < model->graph->result_count; i++)
                check_tensor(ovr_request_output(request, i), runs[run][inputs + i]);
        }
        ovr_request_free(request);
    }
    model_release(model);
}

static void an_iterator_slices_carries_and_concatenates(void **state) {
    (void)state;
    static const char *const FORWARD[][6] = {
        {"f32[2,3] 1 2 3 10 20 30", "f32[2,1] 0 100", "f32[2,3] 1 3 6 110 130 160",
         "f32[2,1] 6 160"},
        {"f32[1,2] 1 2", "f32[1,1] 5", "f32[1,2] 6 8", "f32[1,1] 8"},
        {"f32[1,0]", "f32[1,1] 5", "f32[1,0]", "f32[1,1] 5"}};
    static const char *const BACKWARD[][6] = {
        {"f32[2,3] 1 2 3 10 20 30", "f32[2,1] 0", "f32[2,3] 6 5 3 60 50 30", "f32[2,1] 6 60"}};
    check_runs(running_sum(1), FORWARD, COUNT_OF(FORWARD));
    check_runs(running_sum(-1), BACKWARD, COUNT_OF(BACKWARD));
}

static void a_loop_stops_by_count_or_by_condition(void **state) {
    (void)state;
    static const char *const RUNS[][6] = {{"i64[] -1", "boolean[] 1", "i64[1] 9", "i64[4] 9 0 1 2"},
                                          {"i64[] 2", "boolean[] 1", "i64[1] 9", "i64[3] 9 0 1"},
                                          {"i64[] 0", "boolean[] 1", "i64[1] 8", "i64[1] 8"},
                                          {"i64[] 5", "boolean[] 0", "i64[1] 7", "i64[1] 7"}};
    Model *model = growing_list();
    CHECK(ovr_model_output(model, 0).shape.dims[0] == DYNAMIC);
    check_runs(model, RUNS, COUNT_OF(RUNS));
}

static void bodies_nest(void **state) {
    (void)state;
    static const char *const RUNS[][6] = {
        {"boolean[] 1", "f32[1,3] 1 2 3", "f32[1,1] 0", "f32[1,3] 1 3 6"},
        {"boolean[] 0", "f32[1,3] 1 2 3", "f32[1,1] 0", "f32[1,3] -1 -2 -3"}};
    check_runs(running_sum_or_negative(), RUNS, COUNT_OF(RUNS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_iterator_slices_carries_and_concatenates),
        cmocka_unit_test(a_loop_stops_by_count_or_by_condition),
        cmocka_unit_test(bodies_nest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
