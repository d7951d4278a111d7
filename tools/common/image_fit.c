#include "tools/common/image_fit.h"

#include "core/strides.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static int letter_position(const char *letters, char letter) {
    const char *found = strchr(letters, letter);
    return found ? (int)(found - letters) : -1;
}

// Takes "NCHW" or "[N,C,H,W]". False unless there is one letter for each axis, H and W among them.
static bool read_layout(const char *layout, int rank, ImageAxes *axes) {
    *axes = (ImageAxes){0};
    int count = 0;
    for (; *layout && count < MAX_RANK; layout++)
        if (!strchr("[], ", *layout))
            axes->letters[count++] = isalpha((uint8_t)*layout) ? toupper((uint8_t)*layout) : '?';
    axes->channel = letter_position(axes->letters, 'C');
    axes->row = letter_position(axes->letters, 'H');
    axes->column = letter_position(axes->letters, 'W');
    return (count == rank || rank == DYNAMIC) && axes->row >= 0 && axes->column >= 0;
}

static bool is_channel_count(int64_t dim) {
    return dim == 1 || dim == 3;
}

static const char *layout_from_shape(const Shape *shape) {
    if (shape->rank != 3 && shape->rank != 4)
        return "";
    const int64_t before = shape->dims[shape->rank - 3], after = shape->dims[shape->rank - 1];
    const int without_batch = shape->rank == 3;
    if (is_channel_count(before) && !(before == 1 && after == 3))
        return &"NCHW"[without_batch];
    return is_channel_count(after) ? &"NHWC"[without_batch] : "";
}

Status image_axes_find(const Shape *shape, const char *layout, ImageAxes *axes, Error *error) {
    REQUIRE(read_layout(layout, shape->rank, axes) ||
                read_layout(layout_from_shape(shape), shape->rank, axes),
            error, "%s is not the shape of a grey or colour image, NCHW or NHWC",
            shape_text(shape).text);
    const int64_t channels =
        axes->channel < 0 || shape->rank == DYNAMIC ? DYNAMIC : shape->dims[axes->channel];
    REQUIRE(channels == DYNAMIC || is_channel_count(channels), error,
            "%s as %s does not have 1 or 3 channels", shape_text(shape).text, axes->letters);
    return OVR_OK;
}

static Status find_input_axes(const ovr_port *port, const Recipe *recipe, ImageAxes *axes,
                              Error *error) {
    REQUIRE(port->type != OVR_STRING && port->type != OVR_BOOLEAN, error,
            "the input takes %s, not an image", type_name(port->type));
    REQUIRE(!recipe->layout || read_layout(recipe->layout, port->shape.rank, axes), error,
            "--layout %s must have a letter for each axis of %s, with H and W among them",
            recipe->layout, shape_text(&port->shape).text);
    const char *layout = recipe->layout ? recipe->layout : port->layout;
    const Status status = image_axes_find(&port->shape, layout, axes, error);
    if (status != OVR_OK && !recipe->layout)
        error_prefix(error, "give --layout, or an .npy file");
    return status;
}

static void settle(int64_t *dim, int64_t value) {
    if (*dim == DYNAMIC)
        *dim = value;
}

static Shape settle_shape(const ovr_port *port, const ImageAxes *axes, const Recipe *recipe,
                          const Image *image) {
    Shape shape =
        port->shape.rank == DYNAMIC ? shape_of_rank((int)strlen(axes->letters)) : port->shape;
    int64_t *width = &shape.dims[axes->column], *height = &shape.dims[axes->row];
    // Where the model fixes only one side, as text recognisers do, the other keeps the aspect.
    double zoom = 1;
    if (*height != DYNAMIC)
        zoom = (double)*height / image->height;
    else if (*width != DYNAMIC)
        zoom = (double)*width / image->width;
    settle(width, recipe->width ? recipe->width : max_i64(llround(image->width * zoom), 1));
    settle(height, recipe->height ? recipe->height : max_i64(llround(image->height * zoom), 1));
    if (axes->channel >= 0)
        settle(&shape.dims[axes->channel], 3);
    for (int axis = 0; axis < shape.rank; axis++)
        settle(&shape.dims[axis], 1);
    return shape;
}

int image_least_side(const ovr_port *port, const Recipe *recipe) {
    ImageAxes axes;
    if (find_input_axes(port, recipe, &axes, &(Error){0}) != OVR_OK || port->shape.rank == DYNAMIC)
        return MAX_IMAGE_SIDE;
    int64_t width = port->shape.dims[axes.column], height = port->shape.dims[axes.row];
    settle(&width, recipe->width ? recipe->width : MAX_IMAGE_SIDE);
    settle(&height, recipe->height ? recipe->height : MAX_IMAGE_SIDE);
    return (int)fmin(2 * (double)max_i64(width, height) / recipe->crop_fraction, MAX_IMAGE_SIDE);
}

static int scale_side(int side, int64_t numerator, int64_t denominator) {
    return (int)clamp_i64(side * numerator / denominator, 1, INT32_MAX);
}

// Sizes truncate and a crop's offset rounds to even, as in torchvision.
static Rectangle place_picture(const Image *image, const Recipe *recipe, int width, int height) {
    if (recipe->resize == RESIZE_STRETCH)
        return (Rectangle){0, 0, width, height};
    const bool crop = recipe->resize == RESIZE_CROP;
    const double fraction = crop ? recipe->crop_fraction : 1;
    Rectangle place = {0, 0, (int)(width / fraction), (int)(height / fraction)};
    const bool wider = (int64_t)image->width * place.height > (int64_t)place.width * image->height;
    if (wider == crop)
        place.width = scale_side(image->width, place.height, image->height);
    else
        place.height = scale_side(image->height, place.width, image->width);
    if (recipe->resize != RESIZE_FIT) {
        place.left = crop ? (int)nearbyint((width - place.width) / 2.0) : (width - place.width) / 2;
        place.top =
            crop ? (int)nearbyint((height - place.height) / 2.0) : (height - place.height) / 2;
    }
    return place;
}

static Status draw_canvas(const Image *image, const Recipe *recipe, Rectangle place, Arena *arena,
                          Image *canvas, Error *error) {
    Image source;
    TRY(image_convert(image, canvas->channels, arena, &source, error));
    if (place.width == source.width && place.width == canvas->width &&
        place.height == source.height && place.height == canvas->height) {
        *canvas = source;
        return OVR_OK;
    }
    memset(canvas->pixels, recipe->pad_value,
           (size_t)canvas->width * canvas->height * canvas->channels);
    return image_resize(&source, recipe->filter, place, canvas, error);
}

// Writes one channel of the first picture of an f32 tensor.
static void normalise_channel(const Image *canvas, const Recipe *recipe, const ImageAxes *axes,
                              int channel, const Tensor *tensor) {
    float levels[256];
    for (int level = 0; level < 256; level++)
        levels[level] = (float)((level - recipe->mean[channel]) / recipe->scale[channel]);
    const Strides strides = strides_dense(&tensor->shape);
    const int64_t row_step = strides.step[axes->row], column_step = strides.step[axes->column];
    const int channels = canvas->channels;
    float *plane = (float *)tensor->data + (channel ? channel * strides.step[axes->channel] : 0);
    const uint8_t *from = canvas->pixels + (recipe->rgb ? channel : channels - 1 - channel);
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++, from += channels)
            plane[y * row_step + x * column_step] = levels[*from];
}

static Status check_integer_range(const Tensor *floats, ElementType type, Error *error) {
    const float *values = floats->data;
    for (int64_t i = 0, count = tensor_count(floats); i < count; i++)
        REQUIRE(values[i] == truncf(values[i]) && values[i] >= type_lowest(type) &&
                    values[i] <= type_highest(type),
                error, "the input takes %s, but with this mean and scale a pixel becomes %g",
                type_name(type), values[i]);
    return OVR_OK;
}

// Converts one picture of floats to the tensor's type, and repeats it over the batch.
static Status spread(const Tensor *floats, Arena *arena, Tensor *tensor, Error *error) {
    if (tensor->type == OVR_F32 && shape_equal(&tensor->shape, &floats->shape)) {
        *tensor = *floats;
        return OVR_OK;
    }
    if (type_is_integer(tensor->type))
        TRY(check_integer_range(floats, tensor->type, error));
    TRY(tensor_allocate(tensor, arena, error));
    const Strides to = strides_dense(&tensor->shape);
    const Strides from = strides_dense_broadcast(&floats->shape, &tensor->shape);
    strided_copy(tensor, &to, floats, &from, &tensor->shape);
    return OVR_OK;
}

static bool is_uniform(const double values[3]) {
    return values[0] == values[1] && values[1] == values[2];
}

Status image_fit(const Image *image, const ovr_port *port, const Recipe *recipe, Arena *arena,
                 Tensor *tensor, Framing *framing, Error *error) {
    ImageAxes axes;
    TRY(find_input_axes(port, recipe, &axes, error));
    const Shape shape = settle_shape(port, &axes, recipe, image);
    TRY(shape_check(&shape, error));
    const int channels = axes.channel < 0 ? 1 : (int)shape.dims[axes.channel];
    REQUIRE(channels == 3 || (is_uniform(recipe->mean) && is_uniform(recipe->scale)), error,
            "the input is grey, but the mean or scale is for three channels");
    Image canvas;
    TRY(image_create(shape.dims[axes.column], shape.dims[axes.row], channels, arena, &canvas,
                     error));
    *framing = (Framing){canvas.width, canvas.height, channels, axes,
                         place_picture(image, recipe, canvas.width, canvas.height)};
    TRY(draw_canvas(image, recipe, framing->picture, arena, &canvas, error));

    Tensor floats = {OVR_F32, shape};
    for (int axis = 0; axis < shape.rank; axis++)
        if (axis != axes.channel && axis != axes.row && axis != axes.column)
            floats.shape.dims[axis] = 1;
    TRY(tensor_allocate(&floats, arena, error));
    for (int channel = 0; channel < channels; channel++)
        normalise_channel(&canvas, recipe, &axes, channel, &floats);
    *tensor = (Tensor){port->type == OVR_UNDEFINED ? OVR_F32 : port->type, shape};
    return spread(&floats, arena, tensor, error);
}

static void describe_geometry(Line *line, const Recipe *recipe, const Image *image,
                              const Framing *framing) {
    const Rectangle *picture = &framing->picture;
    if (picture->width != image->width || picture->height != image->height)
        line_append(line, ", %s to %dx%d (%s)",
                    recipe->resize == RESIZE_STRETCH ? "stretched" : "scaled", picture->width,
                    picture->height, filter_name(recipe->filter));
    if (picture->width != framing->width || picture->height != framing->height)
        line_append(line, ", %s to %dx%d", recipe->resize == RESIZE_CROP ? "cropped" : "padded",
                    framing->width, framing->height);
}

static void describe_values(Line *line, const char *name, const double values[3]) {
    line_append(line, ", %s %g", name, values[0]);
    if (!is_uniform(values))
        line_append(line, ",%g,%g", values[1], values[2]);
}

Line recipe_describe(const Recipe *recipe, const Image *image, const Framing *framing) {
    Line line = {0};
    line_append(&line, "%dx%d %s%s%s%s%s", image->width, image->height,
                image->channels == 1 ? "grey" : "colour", image->halvings ? " draft" : "",
                image->turned_upright ? ", turned upright" : "",
                image->dropped_low_bits ? ", reduced to 8 bits" : "",
                image->dropped_alpha ? ", alpha dropped" : "");
    describe_geometry(&line, recipe, image, framing);
    line_append(&line, ", as %s %s", framing->axes.letters,
                framing->channels == 1 ? "grey" : (recipe->rgb ? "RGB" : "BGR"));
    const bool shifted = !is_uniform(recipe->mean) || recipe->mean[0] != 0;
    const bool scaled = !is_uniform(recipe->scale) || recipe->scale[0] != 1;
    if (shifted)
        describe_values(&line, "mean", recipe->mean);
    if (scaled)
        describe_values(&line, "scale", recipe->scale);
    const char *source = recipe->from_model ? "the model's rt_info" : "OpenVINO's convention";
    line_append(&line, "%s (%s%s)", shifted || scaled ? "" : ", 0 to 255",
                recipe->from_flags ? "flags, then " : "",
                recipe->from_preset ? "the preset" : source);
    return line;
}
