#include "tools/common/recipe.h"

#include "core/text.h"

#include <math.h>
#include <string.h>

static const Option IMAGE_OPTIONS[] = {
    OPTION(ImageOptions, preset, "preset", "imagenet",
           "torchvision's: RGB, its mean and scale, the central 224 of 256"),
    OPTION(ImageOptions, color, "color", "rgb|bgr", "the model's channel order"),
    OPTION(ImageOptions, mean, "mean", "A[,B,C]", "subtracted from pixels of 0 to 255"),
    OPTION(ImageOptions, scale, "scale", "A[,B,C]", "then divides them; 255 gives 0 to 1"),
    OPTION(ImageOptions, resize, "resize", "MODE", "stretch, crop, fit or letterbox"),
    OPTION(ImageOptions, crop_fraction, "crop-fraction", "F",
           "the part that a crop keeps, up to 1"),
    OPTION(ImageOptions, filter, "filter", "NAME", "bilinear, bicubic or nearest"),
    OPTION(ImageOptions, pad, "pad", "VALUE", "the pixel value around fit and letterbox"),
    OPTION(ImageOptions, layout, "layout", "LETTERS",
           "such as NCHW or NHWC, where the input's shape leaves doubt"),
    OPTION(ImageOptions, draft, "draft", NULL,
           "decode a large JPEG at a smaller size: quicker,\nbut the pixels differ a little"),
    {0},
};

OptionGroup image_option_group(ImageOptions *options) {
    return (OptionGroup){"Images (default: the model's rt_info, else BGR, 0 to 255, stretched)",
                         IMAGE_OPTIONS, options};
}

static const char *const FILTER_NAMES[] = {"bilinear", "bicubic", "nearest", NULL};

const char *filter_name(Filter filter) {
    return FILTER_NAMES[filter];
}

// One setting's text, and what to call it in a message. A NULL or blank text leaves the recipe be.
typedef struct {
    const char *what;
    const char *text;
} Setting;

static bool is_set(Setting setting) {
    return setting.text && setting.text[strspn(setting.text, " []()")];
}

static Status read_choice(Setting setting, const char *const *choices, int *value, Error *error) {
    return is_set(setting) ? cli_choose(setting.what, setting.text, choices, value, error) : OVR_OK;
}

static Status read_truth(Setting setting, bool *value, Error *error) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", "0", "1", NULL};
    int word = *value;
    TRY(read_choice(setting, WORDS, &word, error));
    *value = word % 2;
    return OVR_OK;
}

static Status read_number(Setting setting, double lowest, double highest, double *value,
                          Error *error) {
    const char *cursor = setting.text;
    REQUIRE(!is_set(setting) || (text_take_float(&cursor, value) && !*cursor && *value >= lowest &&
                                 *value <= highest),
            error, "%s is \"%s\", but must be a number from %g to %g", setting.what, setting.text,
            lowest, highest);
    return OVR_OK;
}

static Status read_whole(Setting setting, int highest, int *value, Error *error) {
    double number = *value;
    TRY(read_number(setting, 0, highest, &number, error));
    *value = (int)number;
    return OVR_OK;
}

// Takes "1", "1 2 3", "1,2,3" or "[1, 2, 3]".
static Status read_channels(Setting setting, bool divides, double values[3], Error *error) {
    if (!is_set(setting))
        return OVR_OK;
    const char *cursor = setting.text + strspn(setting.text, " [(");
    int count = 0;
    bool usable = true;
    for (; count < 3 && text_take_float(&cursor, &values[count]); text_take(&cursor, ",")) {
        usable = usable && isfinite(values[count]) && !(divides && values[count] == 0);
        count++;
    }
    REQUIRE(usable && (count == 1 || count == 3) && !cursor[strspn(cursor, " ])")], error,
            "%s is \"%s\", but must be one or three numbers%s", setting.what, setting.text,
            divides ? " other than 0" : "");
    if (count == 1)
        values[1] = values[2] = values[0];
    return OVR_OK;
}

// The settings that flags, presets and rt_info share, each under its own names.
typedef struct {
    Setting mean, scale, resize, crop_fraction, filter, pad;
    const char *const *resize_names;
} Settings;

static Status apply(const Settings *settings, Recipe *recipe, bool *any, Error *error) {
    int resize = recipe->resize, filter = recipe->filter;
    TRY(read_channels(settings->mean, false, recipe->mean, error));
    TRY(read_channels(settings->scale, true, recipe->scale, error));
    TRY(read_choice(settings->resize, settings->resize_names, &resize, error));
    TRY(read_number(settings->crop_fraction, 0.01, 1, &recipe->crop_fraction, error));
    TRY(read_choice(settings->filter, FILTER_NAMES, &filter, error));
    TRY(read_whole(settings->pad, 255, &recipe->pad_value, error));
    recipe->resize = resize;
    recipe->filter = filter;
    *any = *any || is_set(settings->mean) || is_set(settings->scale) || is_set(settings->resize) ||
           is_set(settings->crop_fraction) || is_set(settings->filter) || is_set(settings->pad);
    return OVR_OK;
}

#define MODEL_INFO(key) ((Setting){"rt_info's " key, ovr_model_info(model, "model_info/" key)})

// The keys are those of OpenVINO's Model API, apart from crop_fraction and interpolation.
static Status apply_model_info(const ovr_model *model, Recipe *recipe, Error *error) {
    static const char *const RESIZE_NAMES[] = {"standard", "crop", "fit_to_window",
                                               "fit_to_window_letterbox", NULL};
    TRY(read_truth(MODEL_INFO("embedded_processing"), &recipe->from_model, error));
    if (recipe->from_model) // the graph does it all, and takes plain BGR
        return OVR_OK;
    const Setting reverse = MODEL_INFO("reverse_input_channels");
    recipe->from_model = is_set(reverse);
    TRY(read_truth(reverse, &recipe->rgb, error));
    TRY(read_whole(MODEL_INFO("orig_width"), MAX_IMAGE_SIDE, &recipe->width, error));
    TRY(read_whole(MODEL_INFO("orig_height"), MAX_IMAGE_SIDE, &recipe->height, error));
    const Settings settings = {MODEL_INFO("mean_values"),
                               MODEL_INFO("scale_values"),
                               MODEL_INFO("resize_type"),
                               MODEL_INFO("crop_fraction"),
                               MODEL_INFO("interpolation"),
                               MODEL_INFO("pad_value"),
                               RESIZE_NAMES};
    return apply(&settings, recipe, &recipe->from_model, error);
}

static Status apply_flags(const ImageOptions *options, Recipe *recipe, Error *error) {
    static const char *const RESIZE_NAMES[] = {"stretch", "crop", "fit", "letterbox", NULL};
    static const char *const ORDERS[] = {"bgr", "rgb", NULL};
    int order = recipe->rgb;
    TRY(read_choice((Setting){"--color", options->color}, ORDERS, &order, error));
    recipe->rgb = order;
    recipe->layout = options->layout;
    recipe->from_flags = options->color || options->layout;
    if (options->crop_fraction)
        recipe->resize = RESIZE_CROP;
    const Settings settings = {{"--mean", options->mean},
                               {"--scale", options->scale},
                               {"--resize", options->resize},
                               {"--crop-fraction", options->crop_fraction},
                               {"--filter", options->filter},
                               {"--pad", options->pad},
                               RESIZE_NAMES};
    return apply(&settings, recipe, &recipe->from_flags, error);
}

Status recipe_resolve(const ovr_model *model, const ImageOptions *options, Recipe *recipe,
                      Error *error) {
    static const char *const PRESET_NAMES[] = {"imagenet", NULL};
    static const Recipe PRESETS[] = {{.rgb = true,
                                      .mean = {123.675, 116.28, 103.53},
                                      .scale = {58.395, 57.12, 57.375},
                                      .resize = RESIZE_CROP,
                                      .crop_fraction = 0.875,
                                      .width = 224,
                                      .height = 224,
                                      .from_preset = true}};
    *recipe = (Recipe){.scale = {1, 1, 1}, .crop_fraction = 1};
    if (options->preset) {
        int preset;
        TRY(cli_choose("--preset", options->preset, PRESET_NAMES, &preset, error));
        *recipe = PRESETS[preset];
    } else if (model) {
        TRY(apply_model_info(model, recipe, error));
    }
    return apply_flags(options, recipe, error);
}

Status recipe_check_options(const ImageOptions *options, Error *error) {
    return recipe_resolve(NULL, options, &(Recipe){0}, error);
}
