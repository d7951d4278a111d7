#include "core/clock.h"
#include "tools/common/ports.h"
#include "tools/ovrun/describe.h"
#include "tools/ovrun/draw.h"
#include "tools/ovrun/report.h"
#include "tools/ovrun/saturation.h"
#include "tools/ovrun/saving.h"
#include "tools/ovrun/speech.h"

static const char USAGE[] = "Runs an OpenVINO IR model once, and prints or saves its results.\n"
                            "\n"
                            "Usage: ovrun MODEL.xml --input [NAME=]FILE ... [options]\n"
                            "       ovrun MODEL.xml --info\n"
                            "       ovrun --list-ops\n";

static const char EXAMPLES[] =
    "  ovrun examples/digits.xml --input examples/seven.png\n"
    "  ovrun resnet50.xml --input cat.jpg --preset imagenet --labels imagenet.txt\n"
    "  ovrun face-detection.xml --input crowd.png --draw faces.png\n"
    "  ovrun speech.xml --input feats.ark --output scores.ark\n"
    "  ovrun bert.xml --input input_ids=ids.npy --input attention_mask=mask.npy --output out.npz\n";

static const Option MODEL_OPTIONS[] = {
    OPTION(Options, inputs, "input", "[NAME=]FILE",
           "an .npy, PNG, JPEG, .ark or .npz file; may repeat.\nFiles without a name go in the "
           "model's order"),
    OPTION(Options, random, "random", NULL, "make up the inputs that have no file"),
    OPTION(Options, shape, "shape", "SHAPES", "reshape first: [1,3,512,512], or a[1,?],b[1,8]"),
    OPTION(Options, weights, "weights", "FILE", "default: the .bin beside the .xml"),
    OPTION(Options, info, "info", NULL, "describe the model, and do not run it"),
    OPTION(Options, list_ops, "list-ops", NULL, "list the supported operations"),
    {0},
};

static const Option RESULT_OPTIONS[] = {
    OPTION(Options, outputs, "output", "[NAME=]FILE",
           "save one output as .npy or .png, or all as .npz; may repeat"),
    OPTION(Options, output_folder, "output-dir", "DIR", "save output_0.npy, output_1.npy, ..."),
    OPTION(Options, labels, "labels", "FILE", "class names, one a line; default: from rt_info"),
    OPTION(Options, top, "top", "N", "how many classes to list; default: 5"),
    OPTION(Options, threshold, "threshold", "SCORE",
           "the least score of a detection; default: 0.5"),
    OPTION(Options, draw, "draw", "FILE.png", "save the picture with the detections drawn on it"),
    {0},
};

static Status gather_inputs(Run *run, Error *error) {
    const Options *options = &run->options;
    TRY(inputs_load(run->model, &options->inputs, &options->image, &run->arena, &run->inputs,
                    error));
    if (options->random)
        TRY(inputs_fill_random(run->model, run->inputs, NULL, "--shape", 0, &run->arena, error));
    TRY(inputs_require_all(run->model, run->inputs, error));
    for (int i = 0; i < ovr_model_input_count(run->model); i++) {
        const Input *input = &run->inputs[i];
        if (!input->image.pixels)
            continue;
        fprintf(stderr, "%s: %s\n", printable(input->path).text, input->applied.text);
        if (!run->picture)
            run->picture = input;
    }
    REQUIRE(run->picture || !options->draw, error, "--draw needs a PNG or JPEG as an input");
    return OVR_OK;
}

static Status infer(Run *run, double start_ms, Error *error) {
    const int input_count = ovr_model_input_count(run->model);
    Tensor *inputs = ARENA_NEW(&run->arena, Tensor, input_count);
    REQUIRE_MEMORY(inputs, error);
    for (int i = 0; i < input_count; i++)
        inputs[i] = run->inputs[i].tensor;
    ovr_options device = device_options_for_api(&run->options.device);
    device.calibration = inputs;
    device.calibration_runs = 1;
    TRY(ovr_compile(run->model, &device, &run->compiled, error));
    TRY(ovr_request_create(run->compiled, &run->request, error));
    saturation_watch(run);
    TRY(inputs_bind(run->model, run->inputs, run->request, error));
    run->load_ms = now_ms() - start_ms;
    TRY(ovr_request_run(run->request, error));
    run->run_ms = now_ms() - start_ms - run->load_ms;
    fprintf(stderr, "%s: loaded in %.1f ms, ran in %.1f ms\n",
            ovr_compiled_description(run->compiled), run->load_ms, run->run_ms);
    run->outputs = ARENA_NEW(&run->arena, Tensor, run->output_count);
    REQUIRE_MEMORY(run->outputs, error);
    for (int i = 0; i < run->output_count; i++)
        run->outputs[i] = *ovr_request_output(run->request, i);
    return OVR_OK;
}

static Status describe(Run *run, Error *error) {
    const ovr_options device = device_options_for_api(&run->options.device);
    if (run->options.device.device)
        TRY(ovr_compile(run->model, &device, &run->compiled, error));
    return describe_model(run->model, run->compiled, run->options.json, &run->arena, error);
}

static Status run_model(Run *run, Error *error) {
    const Options *options = &run->options;
    const double start_ms = now_ms();
    TRY(ovr_model_read(run->model_path, options->weights, &run->model, error));
    TRY(reshape_to_list(run->model, options->shape, &run->arena, error));
    if (options->info)
        return describe(run, error);
    run->output_count = ovr_model_output_count(run->model);

    if (is_speech_run(options))
        return speech_run(run, error);

    // Whatever can be refused is refused before the work.
    Labels labels;
    Destinations destinations;
    TRY(labels_load(options->labels, run->model, &run->arena, &labels, error));
    TRY(gather_inputs(run, error));
    TRY(destinations_plan(run, &destinations, error));

    Findings findings;
    TRY(infer(run, start_ms, error));
    TRY(findings_make(run, &labels, &findings, error));
    TRY(destinations_write(run, &destinations, error));
    if (options->draw)
        TRY(draw_detections(&run->picture->image, &findings.detections, options->draw, &run->arena,
                            error));
    return report_findings(run, &findings, error);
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
    REQUIRE(arguments.operands.count == 1, error,
            "%s follows the model; each input file needs its own --input",
            arguments.operands.items[1]);
    run->model_path = arguments.operands.items[0];
    return run_model(run, error);
}

int main(int argc, char **argv) {
    Run run = {.options.threshold = 0.5};
    Error error;
    const int exit_status = cli_finish("ovrun", obey(&run, argc, argv, &error), &error);
    saturation_report(&run);
    ovr_request_free(run.request);
    ovr_compiled_free(run.compiled);
    ovr_model_free(run.model);
    arena_free(&run.arena);
    return exit_status;
}
