#include "tools/ovrun/saving.h"

#include "core/strides.h"
#include "tools/common/files.h"
#include "tools/common/npy.h"
#include "tools/common/ports.h"
#include "tools/ovrun/statistics.h"

#include <math.h>
#include <string.h>

static Status plan_output(const Run *run, const char *argument, Destination *destination,
                          Error *error) {
    const Ports outputs = output_ports(run->model);
    const char *path;
    const int named = split_port_argument(&outputs, argument, &path);
    const char *equals = named < 0 ? strchr(argument, '=') : NULL;
    // A folder such as lr=0.1/ may be part of a path, but "logit=out.npy" is a misspelt name.
    REQUIRE(!equals || strchr(equals, '/'), error,
            "the model has no output \"%.*s\"; its outputs are: %s", (int)(equals - argument),
            argument, ports_describe(&outputs).text);
    *destination = (Destination){path, named};
    if (has_extension(path, ".npz"))
        return OVR_OK;
    if (has_extension(path, ".ark"))
        return INVALID(error, "--output %s needs utterances: give .ark or .npz inputs", argument);
    REQUIRE(has_extension(path, ".npy") || has_extension(path, ".png"), error,
            "--output %s must end in .npy, .npz or .png", argument);
    REQUIRE(named >= 0 || run->output_count == 1, error,
            "%s can hold one output; choose it with --output NAME=FILE, or use .npz or "
            "--output-dir. The outputs are: %s",
            path, ports_describe(&outputs).text);
    destination->output = named >= 0 ? named : 0;
    return OVR_OK;
}

Status check_not_read(Run *run, const char *path, Error *error) {
    const char *weights = run->options.weights;
    if (!weights)
        weights = with_extension(&run->arena, run->model_path, ".bin");
    REQUIRE_MEMORY(weights, error);
    bool read = same_file(path, run->model_path) || same_file(path, weights) ||
                (run->options.labels && same_file(path, run->options.labels)) ||
                (run->options.speech.reference && same_file(path, run->options.speech.reference));
    for (int i = 0; i < ovr_model_input_count(run->model); i++)
        read = read || (run->inputs[i].path && same_file(path, run->inputs[i].path));
    REQUIRE(!read, error, "%s is an input of this run, and will not be overwritten", path);
    return OVR_OK;
}

// Checks a path against what is read, and against the first `count` destinations.
static Status check_path(Run *run, const char *path, const Destination *earlier, int count,
                         Error *error) {
    for (int i = 0; i < count; i++)
        REQUIRE(strcmp(path, earlier[i].path) != 0, error, "%s would be written twice", path);
    return check_not_read(run, path, error);
}

Status destinations_plan(Run *run, Destinations *destinations, Error *error) {
    const Options *options = &run->options;
    const int numbered = options->output_folder ? run->output_count : 0;
    const int count = numbered + options->outputs.count;
    Destination *items = ARENA_NEW(&run->arena, Destination, count);
    REQUIRE_MEMORY(items, error);
    *destinations = (Destinations){items, count};
    for (int i = 0; i < count; i++) {
        if (i < numbered)
            items[i] = (Destination){
                arena_printf(&run->arena, "%s/output_%d.npy", options->output_folder, i), i};
        else
            TRY(plan_output(run, options->outputs.items[i - numbered], &items[i], error));
        REQUIRE_MEMORY(items[i].path, error);
        TRY(check_path(run, items[i].path, items, i, error));
    }
    if (!options->draw)
        return OVR_OK;
    REQUIRE(has_extension(options->draw, ".png"), error, "--draw %s must end in .png",
            options->draw);
    return check_path(run, options->draw, items, count, error);
}

// A name that could lead out of the folder that the archive is unpacked in, or that is taken, is
// not used.
static bool is_usable_key(const char *name, const char *const *taken, int taken_count) {
    enum { LONGEST_KEY = 1024 };
    bool usable = name[0] && name[0] != '/' && !strstr(name, "..") && !strchr(name, '\\') &&
                  strlen(name) <= LONGEST_KEY;
    for (int i = 0; i < taken_count; i++)
        usable = usable && strcmp(name, taken[i]) != 0;
    return usable;
}

static Status save_archive(Run *run, const Destination *destination, Error *error) {
    const bool all = destination->output == ALL_OUTPUTS;
    const int first = all ? 0 : destination->output, count = all ? run->output_count : 1;
    const char **keys = ARENA_NEW(&run->arena, const char *, count);
    REQUIRE_MEMORY(keys, error);
    for (int i = 0; i < count; i++) {
        keys[i] = ovr_model_output(run->model, first + i).name;
        for (int number = first + i; !is_usable_key(keys[i], keys, i); number++) {
            keys[i] = arena_printf(&run->arena, "output_%d", number);
            REQUIRE_MEMORY(keys[i], error);
        }
    }
    return npz_write(destination->path, keys, run->outputs + first, count, error);
}

typedef struct {
    double black, white;
} Range;

// Models overshoot their nominal range a little, so each usual one is given room.
static Range guess_range(const Tensor *tensor) {
    const Statistics values = statistics_of(tensor);
    if (type_is_integer(tensor->type) || values.max > 2 || values.min < -2)
        return (Range){0, 255};
    return (Range){values.min < -0.5 ? -1 : 0, 1};
}

static void fill_image(const Tensor *tensor, const ImageAxes *axes, Range range, bool rgb,
                       Image *image) {
    const Strides strides = strides_dense(&tensor->shape);
    const int64_t channel_step = axes->channel < 0 ? 0 : strides.step[axes->channel];
    Tensor pixels = {.type = OVR_U8, .data = image->pixels};
    for (int64_t y = 0, at = 0; y < image->height; y++) {
        for (int64_t x = 0; x < image->width; x++) {
            const int64_t start = y * strides.step[axes->row] + x * strides.step[axes->column];
            for (int i = 0; i < image->channels; i++) {
                const int channel = rgb ? i : image->channels - 1 - i;
                const double value = tensor_get_float(tensor, start + channel * channel_step);
                tensor_set_float(&pixels, at++,
                                 round((value - range.black) * 255 / (range.white - range.black)));
            }
        }
    }
}

static Status save_picture(Run *run, const Destination *destination, Error *error) {
    const Tensor *tensor = &run->outputs[destination->output];
    const Shape *shape = &tensor->shape;
    const char *layout = ovr_model_output(run->model, destination->output).layout;
    REQUIRE(tensor->type != OVR_STRING, error, "strings cannot be saved as a picture");
    ImageAxes axes;
    Image image;
    Recipe recipe;
    TRY(image_axes_find(shape, shape->rank == 2 ? "HW" : layout, &axes, error));
    TRY(recipe_resolve(run->model, &run->options.image, &recipe, error));
    TRY(image_create(shape->dims[axes.column], shape->dims[axes.row],
                     axes.channel < 0 ? 1 : (int)shape->dims[axes.channel], &run->arena, &image,
                     error));
    REQUIRE(tensor_count(tensor) == (int64_t)image.width * image.height * image.channels, error,
            "%s is not one picture", shape_text(shape).text);
    const Range range = guess_range(tensor);
    fill_image(tensor, &axes, range, recipe.rgb, &image);
    TRY(image_write_png(destination->path, &image, error));
    fprintf(stderr, "%s: %dx%d, from %s %s, %g to %g\n", printable(destination->path).text,
            image.width, image.height, axes.letters,
            image.channels == 1 ? "grey" : (recipe.rgb ? "RGB" : "BGR"), range.black, range.white);
    return OVR_OK;
}

static Status save(Run *run, const Destination *destination, Error *error) {
    if (has_extension(destination->path, ".npz"))
        return save_archive(run, destination, error);
    if (has_extension(destination->path, ".npy"))
        return npy_write(destination->path, &run->outputs[destination->output], error);
    const Status status = save_picture(run, destination, error);
    if (status != OVR_OK && status != OVR_IO)
        error_prefix(error, "cannot save %s", destination->path);
    return status;
}

Status destinations_write(Run *run, const Destinations *destinations, Error *error) {
    if (run->options.output_folder)
        TRY(folder_create(run->options.output_folder, error));
    for (int i = 0; i < destinations->count; i++)
        TRY(save(run, &destinations->items[i], error));
    return OVR_OK;
}
