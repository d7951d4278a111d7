// Loops and branches, on both devices.
#include "tests/support/body_models.h"
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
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

static void a_body_assigns_its_state_at_each_pass(void **state) {
    (void)state;
    static const char *const RUNS[][6] = {{"f32[3] 1 2 3", "f32[3] 101 103 106"},
                                          {"f32[0]", "f32[0]"},
                                          {"f32[3] 1 2 3", "f32[3] 107 109 112"}};
    Model *model = stateful_sum();
    check_runs(model_rewritten(model, NULL), RUNS, COUNT_OF(RUNS));
    check_runs(model, RUNS, COUNT_OF(RUNS));
}

static Model *branches_on_a_list(Model *then_branch, Model *else_branch) {
    const Body body = {INPUTS({1, 0}), OUTPUTS({0, 0}), NO_COUNTER};
    return around("c = Parameter boolean[]; x = Parameter f32[?]", "If",
                  (Model *[]){then_branch, else_branch}, (Body[]){body, body}, 2);
}

static void a_branch_that_is_not_taken_keeps_its_state(void **state) {
    (void)state;
    static const char *const RUNS[][6] = {{"boolean[] 0", "f32[1] 5", "f32[1] -5"},
                                          {"boolean[] 1", "f32[2] 1 2", "f32[2] 101 103"},
                                          {"boolean[] 0", "f32[1] 5", "f32[1] -5"},
                                          {"boolean[] 1", "f32[1] 4", "f32[1] 107"}};
    Model *negative = model_from_text("x = Parameter f32[?]; y = Negative(x); Result(y)");
    check_runs(branches_on_a_list(stateful_sum(), negative), RUNS, COUNT_OF(RUNS));
}

static void state_that_cannot_leave_its_body_is_refused(void **state) {
    (void)state;
    static const char *const BRANCHES[][2] = {
        {"k = Const f32[1] 0; y = ReadValue-6(k) variable_id=total", "assigned only once"},
        {"y = ReadValue-6(x) variable_id=v", "needs a constant initial value"},
        {"y = Assign-6(x) variable_id=v", "does not read the variable"}};
    for (int i = 0; i < COUNT_OF(BRANCHES); i++) {
        Model *model = branches_on_a_list(
            stateful_sum(), model_from_text("x = Parameter f32[?]; %s; Result(y)", BRANCHES[i][0]));
        ovr_compiled *compiled;
        Error error;
        CHECK_ERROR(ovr_compile(model, NULL, &compiled, &error), BRANCHES[i][1]);
        model_release(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_iterator_slices_carries_and_concatenates),
        cmocka_unit_test(a_loop_stops_by_count_or_by_condition),
        cmocka_unit_test(bodies_nest),
        cmocka_unit_test(a_body_assigns_its_state_at_each_pass),
        cmocka_unit_test(a_branch_that_is_not_taken_keeps_its_state),
        cmocka_unit_test(state_that_cannot_leave_its_body_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
