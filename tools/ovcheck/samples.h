// The inputs to try a model on: files where they are given, and otherwise seeded random values.
#pragma once

#include "tools/common/inputs.h"
#include "tools/ovcheck/engine.h"

typedef struct SampleOptions {
    TextList inputs;
    const char *shapes, *range;
    int64_t seed;
    ImageOptions image;
} SampleOptions;

OptionGroup sample_option_group(SampleOptions *options);

// `summary` receives each input's name, type, shape and origin.
Status samples_make(const Model *model, const SampleOptions *options, Arena *arena,
                    Tensors *samples, Line *summary, Error *error);
