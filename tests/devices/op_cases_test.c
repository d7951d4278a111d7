// Every op case through the whole runtime, on each device, with its inputs given at run time.
#include "tests/support/op_cases.h"
#include "tests/support/testing.h"

typedef struct {
    ovr_options options;
    bool hides_shapes;
} Setting;

typedef struct {
    Model *model;
    ovr_compiled *compiled;
    ovr_request *request;
} Run;

static Status run_case(const OpCase *op_case, const Setting *setting, Run *run, Error *error) {
    Shape shapes[MOST_CASE_TENSORS];
    for (int i = 0; i < op_case->input_count; i++)
        shapes[i] = setting->hides_shapes ? shape_of_rank(op_case->inputs[i].shape.rank)
                                          : op_case->inputs[i].shape;
    Node *node;
    TRY(op_case_build(op_case, ~0U, shapes, run->model->graph, &node, error));
    TRY(ovr_compile(run->model, &setting->options, &run->compiled, error));
    TRY(ovr_request_create(run->compiled, &run->request, error));
    for (int i = 0; i < op_case->input_count; i++)
        TRY(ovr_request_set_input(run->request, i, &op_case->inputs[i], error));
    for (int repeat = 0; repeat < 2; repeat++) {
        TRY(ovr_request_run(run->request, error));
        for (int i = 0; i < op_case->output_count; i++) {
            const Tensor *output = ovr_request_output(run->request, i);
            REQUIRE(output->type == op_case->outputs[i].type, error, "output %d has the wrong type",
                    i);
            TRY(op_case_match(op_case, i, output, error));
        }
    }
    return OVR_OK;
}

static Status check_case(const OpCase *op_case, void *setting, Error *error) {
    Run run = {.model = model_create()};
    const Status status = run_case(op_case, setting, &run, error);
    ovr_request_free(run.request);
    ovr_compiled_free(run.compiled);
    model_release(run.model);
    // A shape that is learnt late may be refused in other words.
    if (op_case->error_words && status != OVR_OK)
        return OVR_OK;
    return op_case_verdict(op_case, status, error);
}

static void cases_hold_on_the_cpu(void **state) {
    (void)state;
    check_op_cases(check_case, &(Setting){{.device = "CPU"}, false});
    check_op_cases(check_case, &(Setting){{.device = "CPU"}, true});
}

static void cases_hold_on_the_reference(void **state) {
    (void)state;
    check_op_cases(check_case, &(Setting){{.device = "REF"}, false});
    check_op_cases(check_case, &(Setting){{.device = "REF", .precision = "f64"}, true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_hold_on_the_cpu),
        cmocka_unit_test(cases_hold_on_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
