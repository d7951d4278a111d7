// One use of the program: what was asked for, and what has been made of it so far.
#pragma once

#include "tools/common/footprint.h"
#include "tools/common/inputs.h"

typedef struct SpeechOptions {
    const char *reference;
    int frames;                          // 0 unless given
    int64_t left_context, right_context; // -1 unless given
    bool text;
} SpeechOptions;

typedef struct Options {
    TextList inputs, outputs;
    TextList files; // those after the model
    const char *weights, *shape, *output_folder, *labels, *draw, *graph, *compiled_graph;
    int top, jobs; // 0 unless given
    double threshold;
    bool random, info, list_ops, json;
    DeviceFlags device;
    ImageOptions image;
    SpeechOptions speech;
} Options;

typedef struct Run {
    Options options;
    const char *model_path;
    ovr_model *model;
    ovr_compiled *compiled;
    ovr_request *request;
    Input *inputs;
    const Input *picture; // the first input that came from an image file, or NULL
    Tensor *outputs;
    int output_count;
    double start_ms, load_ms, run_ms;
    struct Saturation *saturations;
    FILE *notes; // for what has been done to pictures
    Arena arena;
} Run;

bool run_is_on_gna(const Run *run);
// Every file that the options name for reading.
void run_add_reads(const Run *run, Footprint *footprint);
// Makes up the inputs that have no file, if that was asked for. Fails if any is then missing.
Status run_complete_inputs(Run *run, Error *error);
// Sets `picture`, and notes what was done to each image file.
Status run_note_pictures(Run *run, Error *error);
// Runs the request on the inputs, and sets `outputs` and `run_ms`.
Status run_infer(Run *run, Error *error);
