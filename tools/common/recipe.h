// How a picture is prepared for a model. Each setting comes from the first of these that has it: a
// flag, the preset, the model's rt_info, OpenVINO's convention (BGR, 0 to 255, stretched).
#pragma once

#include "tools/common/cli.h"
#include "tools/common/image.h"

// The flags as given. A zeroed struct means none.
typedef struct ImageOptions {
    const char *preset, *color, *mean, *scale, *resize, *crop_fraction, *filter, *pad, *layout;
    bool draft;
} ImageOptions;

OptionGroup image_option_group(ImageOptions *options);

typedef enum ResizeMode {
    RESIZE_STRETCH,
    RESIZE_CROP,      // keeps the aspect, and cuts off what overhangs
    RESIZE_FIT,       // keeps the aspect, and pads to the right or below
    RESIZE_LETTERBOX, // keeps the aspect, and pads evenly
} ResizeMode;

typedef struct Recipe {
    bool rgb;
    double mean[3], scale[3]; // (pixel - mean) / scale, in the model's channel order
    ResizeMode resize;
    double crop_fraction; // how much of the tighter side a crop keeps
    Filter filter;
    int pad_value;
    int width, height;  // for an input that does not fix them; 0 keeps the picture's
    const char *layout; // or NULL to go by the input
    bool from_model, from_preset, from_flags;
} Recipe;

Status recipe_resolve(const ovr_model *model, const ImageOptions *options, Recipe *recipe,
                      Error *error);
// Fails if a flag is malformed.
Status recipe_check_options(const ImageOptions *options, Error *error);
const char *filter_name(Filter filter);
