#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include "tools/common/json.h"

#include <math.h>
#include <string.h>

static void save_models(void) {
    save_model("m", model_from_text("x = Parameter f32[1,64]; w = Const f32[64,8] random;"
                                    "y = MatMul-1(x, w); Result(y)"));
    save_model("dynamic", model_from_text("x = Parameter f32[?,4]; y = Relu-1(x); Result(y)"));
}

static double number(const Json *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

static Json *report(const char *flags) {
    Json *root = cJSON_Parse(run_program("ovbench --json %s", flags)->out);
    CHECK(root);
    return root;
}

static void prints_the_lines_of_benchmark_app(void **state) {
    (void)state;
    static const char *const LINES[] = {
        "[ INFO ] Read model took ",      "[ INFO ] Compile model took ",
        "[ INFO ] First inference took ", "[ INFO ] Execution Devices: [ REF ]\n",
        "[ INFO ]    Median: ",           "[ INFO ]    p99: ",
        "[ INFO ] Throughput: ",          "[ INFO ] Peak memory: "};
    save_models();
    const Outcome *outcome =
        CHECK_PRINTS("ovbench -m m.xml -d REF -niter 7", "Count: 7 iterations");
    for (int i = 0; i < COUNT_OF(LINES); i++)
        CHECK_CONTAINS(outcome->out, LINES[i]);
    CHECK_CONTAINS(outcome->err, "measures latency");
    CHECK_PRINTS("ovbench m.xml -niter 2 -latency_percentile 90 -pc", "90 percentile: ");
}

static void figures_agree_with_each_other(void **state) {
    (void)state;
    save_models();
    Json *root = report("m.xml -b 4 -niter 3 -t 0.05 -hint throughput -nthreads 2");
    const Json *latency = cJSON_GetObjectItem(root, "latency_ms");
    const double count = number(root, "count"), duration = number(root, "duration_ms");
    CHECK(count >= 3 && duration >= 50 && number(root, "peak_memory_mib") > 1);
    CHECK(fabs(number(root, "throughput_fps") * duration / 1000 - 4 * count) < 1e-3);
    CHECK(number(latency, "average") * count <= 2 * duration);
    CHECK(number(latency, "min") <= number(latency, "median"));
    CHECK(number(latency, "median") <= number(latency, "p99"));
    CHECK(number(latency, "p99") <= number(latency, "max"));
    cJSON_Delete(root);

    // Of two runs, the median is the faster and the 99th percentile the slower.
    root = report("m.xml -niter 2 -pc");
    latency = cJSON_GetObjectItem(root, "latency_ms");
    CHECK(fabs(number(latency, "median") / number(latency, "min") - 1) < 1e-3);
    CHECK(fabs(number(latency, "p99") / number(latency, "max") - 1) < 1e-3);
    const Json *step = cJSON_GetArrayItem(cJSON_GetObjectItem(root, "steps"), 0);
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(step, "layer")), "y");
    CHECK(number(step, "calls") == 1 && number(step, "ms") > 0);
    cJSON_Delete(root);
}

static void shares_the_threads(void **state) {
    (void)state;
    static const struct {
        const char *flags;
        int streams, threads, batch;
    } CASES[] = {
        {"m.xml -nthreads 4 -niter 9", 1, 4, 1},
        {"m.xml -nthreads 4 -niter 9 -hint tput", 4, 1, 1},
        {"m.xml -nthreads 4 -niter 9 -hint none -nstreams 2 -shape [5,64]", 2, 2, 5},
        {"m.xml -nthreads 4 -niter 9 -nstreams 4 -nireq 3", 3, 1, 1},
        {"dynamic.xml -nthreads 2 -niter 9 -nireq 8 -data_shape x[3,4]", 2, 1, 3},
    };
    save_models();
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Json *root = report(CASES[i].flags);
        CHECK(number(root, "streams") == CASES[i].streams && number(root, "count") == 9);
        CHECK(number(root, "threads_per_stream") == CASES[i].threads);
        CHECK(number(root, "batch") == CASES[i].batch);
        cJSON_Delete(root);
    }
}

static void counts_frames_by_the_layout(void **state) {
    (void)state;
    static const struct {
        const char *layout;
        int batch;
    } CASES[] = {{"[C,N,W]", 3}, {"[...,N,C]", 3}, {"[LENGTH,C,N]", 5}, {"[C,H,W]", 1}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Model *model = model_from_text("x = Parameter f32[2,3,5]; y = Relu-1(x); Result(y)");
        model->graph->parameters[0]->outputs->layout = CASES[i].layout;
        save_model("m", model);
        Json *root = report("m.xml -niter 1");
        CHECK(number(root, "batch") == CASES[i].batch);
        cJSON_Delete(root);
    }
}

static void names_the_cause(void **state) {
    (void)state;
    save_models();
    CHECK_REFUSES("ovbench", "give one model");
    CHECK_REFUSES("ovbench m.xml -hint quick", "-hint is \"quick\", but must be latency,");
    CHECK_REFUSES("ovbench m.xml -t -1", "-t takes a number of at least 0");
    CHECK_REFUSES("ovbench m.xml -cache_dir x", "-cache_dir is not an option");
    CHECK_REFUSES("ovbench dynamic.xml", "sizes with -data_shape 'x[...]'");
    CHECK_REFUSES("ovbench dynamic.xml -data_shape [1,5]", "takes [?,4], not [1,5]");
    CHECK_REFUSES("ovbench m.xml -shape z[1]", "no input \"z\"");
}

static const char *text(const Json *object, const char *key) {
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return value ? value : "";
}

static void traces_steps_inside_their_runs(void **state) {
    (void)state;
    static const char NAME[] = "a\"b\\</c> 猫";
    Model *model = model_from_text("x = Parameter f32[4]; y = Relu-1(x); Result(y)");
    model->graph->results[0]->inputs[0]->producer->name = NAME;
    save_model("m", model);
    CHECK_PRINTS("ovbench m.xml -d REF -nstreams 2 -niter 6 -trace t.json", "6 further runs");
    Json *root;
    Error error;
    CHECK_OK(json_read("t.json", &root, &error));
    int runs = 0, stages = 0;
    const Json *event, *step = NULL;
    cJSON_ArrayForEach(event, cJSON_GetObjectItem(root, "traceEvents")) {
        stages += strcmp(text(event, "ph"), "X") == 0 && number(event, "tid") == 1;
        if (strcmp(text(event, "name"), "Relu") == 0)
            step = event;
        if (strcmp(text(event, "name"), "Inference") != 0)
            continue;
        runs++;
        assert_string_equal(text(cJSON_GetObjectItem(step, "args"), "layer"), NAME);
        const double lead = number(step, "ts") - number(event, "ts");
        CHECK(number(step, "tid") == number(event, "tid") && lead >= 0);
        CHECK(lead + number(step, "dur") < number(event, "dur") + 0.0005);
    }
    CHECK(runs == 6 && stages == 3);
    cJSON_Delete(root);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(prints_the_lines_of_benchmark_app),
        SCRATCH_TEST(traces_steps_inside_their_runs),
        SCRATCH_TEST(figures_agree_with_each_other),
        SCRATCH_TEST(shares_the_threads),
        SCRATCH_TEST(counts_frames_by_the_layout),
        SCRATCH_TEST(names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
