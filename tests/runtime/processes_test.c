// Forked children, and processes that cannot start threads.
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <glob.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

typedef struct {
    Model *model;
    Tensor ones;
    ovr_compiled *compiled;
    ovr_request *request;
} Parent;

static bool gives_ones(const Parent *parent, ovr_request *request) {
    Error error;
    return ovr_request_set_input(request, 0, &parent->ones, &error) == OVR_OK &&
           ovr_request_run(request, &error) == OVR_OK &&
           tensors_match(ovr_request_output(request, 0), &parent->ones, 0, &error) == OVR_OK;
}

static int start_parent(void **state) {
    static Parent parent;
    Error error;
    parent.model = model_from_text("x = Parameter f32[?,128]; w = Const f32[128,128] 0.0078125;"
                                   "y = MatMul(x, w); Result(y)");
    CHECK_OK(tensor_from_text("f32[512,128] 1", &parent.model->arena, &parent.ones, &error));
    CHECK_OK(
        ovr_compile(parent.model, &(ovr_options){.threads = THREADS}, &parent.compiled, &error));
    CHECK_OK(ovr_request_create(parent.compiled, &parent.request, &error));
    CHECK(gives_ones(&parent, parent.request));
    *state = &parent;
    return 0;
}

static int stop_parent(void **state) {
    Parent *parent = *state;
    CHECK(gives_ones(parent, parent->request));
    ovr_request_free(parent->request);
    ovr_compiled_free(parent->compiled);
    model_release(parent->model);
    return 0;
}

static bool succeeds_in_child(bool work(const Parent *parent), const Parent *parent) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(600);
        _exit(!work(parent));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static size_t thread_count(void) {
    glob_t threads;
    const size_t count = glob("/proc/self/task/*", 0, NULL, &threads) == 0 ? threads.gl_pathc : 0;
    globfree(&threads);
    return count;
}

static bool runs_anew(const Parent *parent) {
    ovr_request *request;
    Error error;
    const bool is_right = ovr_request_create(parent->compiled, &request, &error) == OVR_OK &&
                          gives_ones(parent, request);
    ovr_request_free(request);
    return is_right;
}

static bool runs_with_a_whole_team(const Parent *parent) {
    return thread_count() == 1 && runs_anew(parent) && thread_count() >= THREADS &&
           gives_ones(parent, parent->request);
}

static bool runs_and_forks_again(const Parent *parent) {
    return runs_with_a_whole_team(parent) && succeeds_in_child(runs_with_a_whole_team, parent);
}

static void children_and_grandchildren_have_teams_of_their_own(void **state) {
    CHECK(thread_count() >= THREADS);
    CHECK(succeeds_in_child(runs_and_forks_again, *state));
}

static bool runs_where_no_thread_can_start(const Parent *parent) {
    pthread_attr_t impossible;
    return pthread_attr_init(&impossible) == 0 &&
           pthread_attr_setstacksize(&impossible, (size_t)1 << 60) == 0 &&
           pthread_setattr_default_np(&impossible) == 0 && runs_anew(parent) && thread_count() == 1;
}

static void a_request_runs_alone_if_no_thread_can_start(void **state) {
    CHECK(succeeds_in_child(runs_where_no_thread_can_start, *state));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_and_grandchildren_have_teams_of_their_own),
        cmocka_unit_test(a_request_runs_alone_if_no_thread_can_start),
    };
    return cmocka_run_group_tests(tests, start_parent, stop_parent);
}
