#include "tools/ovrun/saving.h"

#include "core/strides.h"
#include "tools/common/files.h"
#include "tools/common/npy.h"
#include "tools/ovrun/draw.h"
#include "tools/ovrun/statistics.h"

#include <math.h>
#include <string.h>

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
        bool is_usable = is_usable_key(keys[i], keys, i);
        for (int number = first + i; !is_usable; number++) {
            keys[i] = arena_printf(&run->arena, "output_%d", number);
            REQUIRE_MEMORY(keys[i], error);
            is_usable =
                is_usable_key(keys[i], keys, i) && ovr_model_find_output(run->model, keys[i]) < 0;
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
    fprintf(run->notes, "%s: %dx%d, from %s %s, %g to %g\n", printable(destination->path).text,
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

static Status make_folder_for(const char *path, Arena *arena, Error *error) {
    const char *folder = arena_strndup(arena, path, folder_length(path));
    REQUIRE_MEMORY(folder, error);
    return folder[0] ? folder_create(folder, error) : OVR_OK;
}

Status destinations_write(Run *run, const Destinations *destinations, const Detections *detections,
                          Error *error) {
    for (int i = 0; i < destinations->count; i++) {
        const Destination *destination = &destinations->items[i];
        if (destination->makes_folder)
            TRY(make_folder_for(destination->path, &run->arena, error));
        TRY(destination->output == DRAWING ? draw_detections(&run->picture->image, detections,
                                                             destination->path, &run->arena, error)
                                           : save(run, destination, error));
    }
    return OVR_OK;
}
