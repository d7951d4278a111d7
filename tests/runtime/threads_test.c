// Sharing a compiled model between threads and processes. CI also runs this under ThreadSanitizer.
#include "core/allowance.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 96, MOST_ROWS = 120, WORKERS = 4 };

// Ones in give ones out. Its weights are packed by whichever run comes first.
static Model *averager(void) {
    return model_from_text("x = Parameter f32[?,96]; w = Const f32[96,96] 0.125; m = MatMul(x, w);"
                           "twelve = Const f32[] 12; y = Divide(m, twelve); Result(y)");
}

static bool gives_ones(ovr_request *request, int64_t rows) {
    float ones[MOST_ROWS * WIDTH];
    for (int i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    Error error;
    const Tensor input = {OVR_F32, SHAPE(rows, WIDTH), ones};
    return ovr_request_set_input(request, 0, &input, &error) == OVR_OK &&
           ovr_request_run(request, &error) == OVR_OK &&
           tensors_match(ovr_request_output(request, 0), &input, 1e-6, &error) == OVR_OK;
}

// More shapes than the plan cache holds, so plans are dropped while other threads still run them.
static void *work(void *compiled) {
    Error error;
    ovr_request *request;
    bool is_right = ovr_request_create(compiled, &request, &error) == OVR_OK;
    for (int i = 0; is_right && i < 200; i++)
        is_right = gives_ones(request, MOST_ROWS - i * 7 % 40);
    ovr_request_free(request);
    return is_right ? compiled : NULL;
}

static void check_workers(int threads_each) {
    Model *model = averager();
    Error error;
    ovr_compiled *compiled;
    CHECK_OK(ovr_compile(model, &(ovr_options){.threads = threads_each}, &compiled, &error));
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        CHECK(pthread_create(&workers[i], NULL, work, compiled) == 0);
    for (int i = 0; i < WORKERS; i++) {
        void *outcome;
        CHECK(pthread_join(workers[i], &outcome) == 0 && outcome);
    }
    ovr_compiled_free(compiled);
    model_release(model);
}

static void requests_share_a_compiled_model(void **state) {
    (void)state;
    check_workers(1);
}

static void each_request_can_have_its_own_team(void **state) {
    (void)state;
    check_workers(3);
}

static void a_forked_child_can_run(void **state) {
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); // ThreadSanitizer does not allow new threads after a fork
#endif
    Model *model = averager();
    ovr_request *request = request_for(model, &(ovr_options){.threads = 2});
    CHECK(gives_ones(request, MOST_ROWS));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!gives_ones(request, MOST_ROWS));
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(gives_ones(request, MOST_ROWS));
    ovr_request_free(request);
    model_release(model);
}

static void the_tightest_quota_counts(void **state) {
    (void)state;
    CHECK(!mkdir("root", 0700) && !mkdir("root/pod", 0700) && !mkdir("root/pod/job", 0700) &&
          !mkdir("root/cpu", 0700));
    save_text("unified", "0::/pod/job\n");
    save_text("root/pod/job/cpu.max", "max 100000\n");
    CHECK(cgroup_limit(CGROUP_PROCESSORS, "unified", "root") == INT64_MAX);
    save_text("root/pod/cpu.max", "250000 100000\n");
    CHECK(cgroup_limit(CGROUP_PROCESSORS, "unified", "root") == 3);

    save_text("older", "5:cpuset:/pod\n4:cpu,cpuacct:/outside/the/container\n");
    save_text("root/cpu/cpu.cfs_quota_us", "200000\n");
    save_text("root/cpu/cpu.cfs_period_us", "100000\n");
    CHECK(cgroup_limit(CGROUP_PROCESSORS, "older", "root") == 2);
    CHECK(cgroup_limit(CGROUP_PROCESSORS, "missing", "root") == INT64_MAX);

    save_text("root/memory.max", "max\n");
    CHECK(cgroup_limit(CGROUP_BYTES, "unified", "root") == INT64_MAX);
    save_text("root/pod/memory.max", "8589934592\n");
    CHECK(cgroup_limit(CGROUP_BYTES, "unified", "root") == 8589934592);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_share_a_compiled_model),
        cmocka_unit_test(each_request_can_have_its_own_team),
        cmocka_unit_test(a_forked_child_can_run),
        SCRATCH_TEST(the_tightest_quota_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
