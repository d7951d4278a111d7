#include "tools/ovbench/options.h"

#include "core/integer.h"

#include <stdio.h>

enum { DEFAULT_SECONDS = 5, MOST_STREAMS = 1024 };

static const char USAGE[] =
    "Measures an OpenVINO IR model's latency and throughput, with benchmark_app's flags.\n"
    "\n"
    "Usage: ovbench MODEL.xml [options]\n"
    "       ovbench -m MODEL.xml [options]\n"
    "\n"
    "An option takes one dash or two.\n";

static const char EXAMPLES[] = "  ovbench resnet50.xml -t 10\n"
                               "  ovbench -m resnet50.xml -hint throughput -b 8\n"
                               "  ovbench -m bert.xml -shape [1,128] -nthreads 4 -niter 100 -pc\n"
                               "  ovbench smollm2/openvino_model.xml -prompt 512 -tokens 64\n"
                               "  ovbench resnet50.xml -t 1 -trace trace.json\n";

static const Option MODEL_OPTIONS[] = {
    OPTION(Options, model, "m", "MODEL.xml", "the model"),
    OPTION(Options, model, "model", "", NULL),
    OPTION(Options, inputs, "i", "[NAME=]FILE",
           "an .npy, PNG or JPEG input; may repeat. Others are random"),
    OPTION(Options, inputs, "input", "", NULL),
    OPTION(Options, shape, "shape", "SHAPES", "reshape first: [1,3,512,512], or a[1,?],b[1,8]"),
    OPTION(Options, data_shape, "data_shape", "SHAPES", "the data's sizes, for a dynamic model"),
    OPTION(Options, batch, "b", "N", "reshape to this batch"),
    {0},
};

static const Option DEVICE_OPTIONS[] = {
    OPTION(DeviceFlags, device, "d", "NAME", "CPU (default), GNA or REF"),
    OPTION(DeviceFlags, device, "device", "", NULL),
    OPTION(DeviceFlags, precision, "precision", "NAME",
           "f32 (default) or fast; also spelled -infer_precision"),
    OPTION(DeviceFlags, precision, "infer_precision", "", NULL),
    OPTION(DeviceFlags, threads, "nthreads", "N", "in all; default: every available processor"),
    OPTION(DeviceFlags, threads, "threads", "", NULL),
    OPTION(DeviceFlags, config, "config", "KEY=VALUE", "a setting of the device; may repeat"),
    {0},
};

static const Option RUN_OPTIONS[] = {
    OPTION(Options, hint, "hint", "NAME",
           "latency (default): one request with all the threads\n"
           "throughput: a request for each thread"),
    OPTION(Options, streams, "nstreams", "N", "run N requests at once, which share the threads"),
    OPTION(Options, requests, "nireq", "N", "the same; with both, the smaller number holds"),
    OPTION(Options, api, "api", "sync|async", "sync allows only one request"),
    OPTION(Options, budget.seconds, "t", "SECONDS", "run for this long; default: 5"),
    OPTION(Options, budget.iterations, "niter", "N", "run N times; with -t, until both are met"),
    OPTION(Options, percentile, "latency_percentile", "N", "report this instead of the median"),
    OPTION(Options, profile, "pc", NULL, "show each step's kernel, time, GFLOP/s and share"),
    OPTION(Options, trace, "trace", "FILE.json", "write a timeline of the steps, for Perfetto"),
    {0},
};

static const Option TOKEN_OPTIONS[] = {
    OPTION(Options, prompt, "prompt", "N", "the prompt's length in tokens; default: 128"),
    OPTION(Options, tokens, "tokens", "N", "how many to decode after it; default: 128"),
    {0},
};

static Status wants_throughput(const char *hint, bool *throughput, Error *error) {
    static const char *const HINTS[] = {
        "latency", "none", "throughput", "tput", "ctput", "cumulative_throughput", NULL};
    int choice = 0;
    if (hint)
        TRY(cli_choose("-hint", hint, HINTS, &choice, error));
    *throughput = choice >= 2;
    return OVR_OK;
}

static Status plan_streams(Options *options, Error *error) {
    static const char *const APIS[] = {"async", "sync", NULL};
    bool throughput;
    int synchronous = 0;
    TRY(wants_throughput(options->hint, &throughput, error));
    if (options->api)
        TRY(cli_choose("-api", options->api, APIS, &synchronous, error));
    const int threads = options->device.threads ? options->device.threads : ovr_available_threads();
    const bool counted = options->streams || options->requests;
    if (!options->streams)
        options->streams = throughput || options->requests ? threads : 1;
    if (options->requests)
        options->streams = (int)min_i64(options->streams, options->requests);
    if (synchronous)
        options->streams = 1;
    REQUIRE(options->streams <= MOST_STREAMS, error, "%d streams are more than the limit of %d",
            options->streams, MOST_STREAMS);
    options->device.threads = (int)max_i64(threads / options->streams, 1);
    if (!options->hint && !counted && !options->json)
        fputs("[ INFO ] No -hint is given, so this measures latency.\n", stderr);
    options->hint = counted ? "none" : (throughput ? "throughput" : "latency");
    return OVR_OK;
}

Status options_parse(int argc, char **argv, Arena *arena, Options *options, Error *error) {
    *options = (Options){.percentile = 50, .tokens = -1};
    const Command command = {"ovbench",
                             USAGE,
                             EXAMPLES,
                             {{"Model and inputs", MODEL_OPTIONS, options},
                              {"Device", DEVICE_OPTIONS, &options->device},
                              {"Measuring", RUN_OPTIONS, options},
                              {"Language models", TOKEN_OPTIONS, options}},
                             .single_dash = true};
    Arguments arguments;
    TRY(cli_parse(&command, argc, argv, arena, &arguments, error));
    options->json = arguments.json;
    options->answered = arguments.answered;
    if (arguments.answered)
        return OVR_OK;
    REQUIRE(arguments.operands.count + (options->model != NULL) == 1, error,
            "give one model; see ovbench --help");
    if (!options->model)
        options->model = arguments.operands.items[0];
    REQUIRE(options->percentile <= 100, error, "-latency_percentile must be from 1 to 100");
    if (!options->budget.iterations && options->budget.seconds == 0)
        options->budget.seconds = DEFAULT_SECONDS;
    return plan_streams(options, error);
}
