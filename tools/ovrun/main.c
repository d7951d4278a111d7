#include "core/clock.h"
#include "tools/common/ports.h"
#include "tools/ovrun/describe.h"
#include "tools/ovrun/info.h"
#include "tools/ovrun/many.h"
#include "tools/ovrun/once.h"
#include "tools/ovrun/saturation.h"
#include "tools/ovrun/speech.h"

static const char USAGE[] =
    "Runs an OpenVINO IR model, and prints or saves its results.\n"
    "\n"
    "Usage: ovrun MODEL.xml --input [NAME=]FILE ... [options]\n"
    "       ovrun MODEL.xml FILE|FOLDER ... [options]\n"
    "       ovrun MODEL.xml --info [options]\n"
    "       ovrun --list-ops\n"
    "\n"
    "Files and folders after the model get one run for each file. Their results are JSON Lines,\n"
    "unless they go to a terminal. A bad file is reported, and the rest go on.\n";

static const char EXAMPLES[] =
    "  ovrun examples/digits.xml --input examples/seven.png\n"
    "  ovrun resnet50.xml --input cat.jpg --preset imagenet --labels imagenet.txt\n"
    "  ovrun resnet50.xml photos --preset imagenet > results.jsonl\n"
    "  ovrun upscale.xml *.jpg --output large/{stem}.png\n"
    "  ovrun resnet50.xml --info --graph before.dot --compiled-graph after.dot\n"
    "  ovrun face-detection.xml --input crowd.png --draw faces.png\n"
    "  ovrun speech.xml --input feats.ark --output scores.ark\n"
    "  ovrun bert.xml --input input_ids=ids.npy --input attention_mask=mask.npy --output out.npz\n";

static const Option MODEL_OPTIONS[] = {
    OPTION(Options, inputs, "input", "[NAME=]FILE",
           "an .npy, PNG, JPEG, .ark or .npz file; may repeat.\nFiles without a name go in the "
           "model's order.\nA folder gives one run for each file in it"),
    OPTION(Options, jobs, "jobs", "N", "files to work on at once; default: one for each thread"),
    OPTION(Options, random, "random", NULL, "make up the inputs that have no file"),
    OPTION(Options, shape, "shape", "SHAPES", "reshape first: [1,3,512,512], or a[1,?],b[1,8]"),
    OPTION(Options, weights, "weights", "FILE", "default: the .bin beside the .xml"),
    OPTION(Options, info, "info", NULL, "describe the model, and do not run it"),
    OPTION(Options, graph, "graph", "FILE", "with --info: write the graph as read, for Graphviz"),
    OPTION(Options, compiled_graph, "compiled-graph", "FILE",
           "with --info: write it after the device's transforms"),
    OPTION(Options, list_ops, "list-ops", NULL, "list the supported operations"),
    {0},
};

static const Option RESULT_OPTIONS[] = {
    OPTION(Options, outputs, "output", "[NAME=]FILE",
           "save one output as .npy or .png, or all as .npz; may repeat.\nFor many files, put "
           "{name} or {stem} in FILE"),
    OPTION(Options, output_folder, "output-dir", "DIR",
           "save output_0.npy, output_1.npy, ...\nFor many files, in a subfolder named after each"),
    OPTION(Options, labels, "labels", "FILE", "class names, one a line; default: from rt_info"),
    OPTION(Options, top, "top", "N", "how many classes to list; default: 5"),
    OPTION(Options, threshold, "threshold", "SCORE",
           "the least score of a detection; default: 0.5"),
    OPTION(Options, draw, "draw", "FILE.png",
           "save the picture with the detections drawn on it.\nFor many files, put {name} or "
           "{stem} in FILE"),
    {0},
};

static Status run_model(Run *run, Error *error) {
    const Options *options = &run->options;
    run->start_ms = now_ms();
    TRY(ovr_model_read(run->model_path, options->weights, &run->model, error));
    TRY(reshape_to_list(run->model, options->shape, &run->arena, error));
    if (options->info)
        return info_run(run, error);
    run->output_count = ovr_model_output_count(run->model);
    TRY(inputs_assign(run->model, &options->inputs, &run->arena, &run->inputs, error));
    if (is_speech_run(options))
        return speech_run(run, error);
    SeriesSet series;
    TRY(series_find(run, &series, error));
    return series.count ? many_run(run, &series, error) : once_run(run, error);
}

static Status obey(Run *run, int argc, char **argv, Error *error) {
    Options *options = &run->options;
    const Command command = {"ovrun",
                             USAGE,
                             EXAMPLES,
                             {{"Model and inputs", MODEL_OPTIONS, options},
                              {"Results", RESULT_OPTIONS, options},
                              image_option_group(&options->image),
                              speech_option_group(&options->speech),
                              device_option_group(&options->device)}};
    Arguments arguments;
    TRY(cli_parse(&command, argc, argv, &run->arena, &arguments, error));
    options->json = arguments.json;
    if (arguments.answered)
        return OVR_OK;
    if (options->list_ops)
        return describe_ops(options->json, error);
    REQUIRE(arguments.operands.count > 0, error, "no model is given; see ovrun --help");
    options->files = (TextList){arguments.operands.items + 1, arguments.operands.count - 1};
    options->image.draft &= !options->draw; // which draws on the whole picture
    options->info |= options->graph || options->compiled_graph;
    REQUIRE(!options->files.count || !options->info, error,
            "%s follows the model, but --info describes one model", options->files.items[0]);
    REQUIRE(!options->files.count || !is_speech_run(options), error,
            "%s follows the model; each file of utterances needs its own --input",
            options->files.items[0]);
    REQUIRE(!options->speech.reference || is_speech_run(options), error,
            "--reference is for .ark or .npz utterances; ovcheck golden compares other outputs");
    run->model_path = arguments.operands.items[0];
    return run_model(run, error);
}

int main(int argc, char **argv) {
    Run run = {.options.threshold = 0.5, .notes = stderr};
    Error error;
    Status status = obey(&run, argc, argv, &error);
    if (status == OVR_OK) // so that the warnings follow the results
        status = cli_flush(&error);
    saturation_report(&run);
    const int exit_status = cli_finish("ovrun", status, &error);
    ovr_request_free(run.request);
    ovr_compiled_free(run.compiled);
    ovr_model_free(run.model);
    arena_free(&run.arena);
    return exit_status;
}
