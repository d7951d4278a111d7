// One use of the program: what was asked for, and what has been made of it so far.
#pragma once

#include "tools/common/inputs.h"

typedef struct SpeechOptions {
    const char *reference;
    int frames;                          // 0 unless given
    int64_t left_context, right_context; // -1 unless given
    bool text;
} SpeechOptions;

typedef struct Options {
    TextList inputs, outputs;
    const char *weights, *shape, *output_folder, *labels, *draw;
    int top; // 0 unless given
    double threshold;
    bool random, info, list_ops, json;
    DeviceOptions device;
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
    double load_ms, run_ms;
    struct Saturation *saturations;
    Arena arena;
} Run;
