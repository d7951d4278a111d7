#include "ops/conv_patches.h"

static Status patches_init(const OpCall *call, const Window *window, int64_t channels,
                           Patches *patches) {
    const int64_t rows = channels * window_volume(window->kernel);
    const int64_t positions = window_volume(window->output);
    const int64_t capacity = min_i64(max_i64(MATRIX_CHUNK / max_i64(rows, 1), 1), positions);
    *patches = (Patches){*window, channels, rows, positions, .capacity = capacity};
    return matrix_scratch(call, SHAPE(rows, capacity), &patches->columns);
}

// Moves on to the next positions. After the last ones it returns false, and starts over.
static bool patches_next(Patches *patches) {
    patches->first += patches->count;
    patches->count = min_i64(patches->capacity, patches->positions - patches->first);
    if (patches->count == 0)
        patches->first = 0;
    return patches->count != 0;
}

static Matrix patches_matrix(const Patches *patches) {
    return matrix_at(&patches->columns, 0, patches->capacity);
}

typedef enum { UNFOLD, FOLD } Direction;

// Adds what one tap sees along part of one output line to the columns, or the other way round.
static void add_line(const Patches *patches, Direction direction, const Tensor *images,
                     int64_t image, int64_t tap, int64_t position, int64_t length) {
    const Window *window = &patches->window;
    const int64_t taps = window_volume(window->kernel);
    const int64_t plane = window_volume(window->input);
    int64_t at[WINDOW_AXES];
    for (int64_t axis = WINDOW_AXES - 1, outer = position, outer_tap = tap; axis >= 0; axis--) {
        at[axis] = outer % window->output[axis] * window->stride[axis] - window->pad_begin[axis] +
                   outer_tap % window->kernel[axis] * window->dilation[axis];
        outer /= window->output[axis];
        outer_tap /= window->kernel[axis];
    }
    const Span inside = window_clip(at[2], window->stride[2], length, window->input[2]);
    if (at[0] < 0 || at[0] >= window->input[0] || at[1] < 0 || at[1] >= window->input[1] ||
        inside.begin == inside.end)
        return;
    const int64_t pixel = image + (at[0] * window->input[1] + at[1]) * window->input[2] + at[2] +
                          inside.begin * window->stride[2];
    const int64_t column = position - patches->first + inside.begin;
    for (int64_t channel = 0; channel < patches->channels; channel++) {
        const Matrix pixels = matrix_at(images, pixel + channel * plane, window->stride[2]);
        const Matrix cells =
            matrix_at(&patches->columns, (channel * taps + tap) * patches->capacity + column, 1);
        matrix_add_column(direction == UNFOLD ? cells : pixels,
                          direction == UNFOLD ? pixels : cells, inside.end - inside.begin);
    }
}

static void add_patches(const Patches *patches, Direction direction, const Tensor *images,
                        int64_t group) {
    const Window *window = &patches->window;
    const int64_t image = group * patches->channels * window_volume(window->input);
    const int64_t end = patches->first + patches->count;
    for (int64_t position = patches->first, length; position < end; position += length) {
        length = min_i64(window->output[2] - position % window->output[2], end - position);
        for (int64_t tap = 0; patches->channels && tap < window_volume(window->kernel); tap++)
            add_line(patches, direction, images, image, tap, position, length);
    }
}

void patches_unfold(Patches *patches, const Tensor *images, int64_t group) {
    add_patches(patches, UNFOLD, images, group);
}

// The positions held, in the group's planes of a tensor with `planes` of them to a group.
static Matrix held_positions(const Patches *patches, const Tensor *tensor, int64_t group,
                             int64_t planes) {
    return matrix_at(tensor, group * planes * patches->positions + patches->first,
                     patches->positions);
}

Status patches_convolve(OpCall *call, const ConvGeometry *geometry, const Tensor *weights,
                        PatchSource *source, const void *context) {
    const int64_t filters = geometry->out_channels / geometry->groups;
    Patches patches;
    Tensor result;
    TRY(patches_init(call, &geometry->window, geometry->in_channels / geometry->groups, &patches));
    TRY(matrix_result(call, &result));
    for (int64_t group = 0; group < geometry->batch * geometry->groups; group++) {
        const Matrix kernels =
            matrix_at(weights, group % geometry->groups * filters * patches.rows, patches.rows);
        while (patches_next(&patches)) {
            source(&patches, group, context);
            matrix_multiply(call->blas, filters, patches.count, patches.rows, kernels,
                            patches_matrix(&patches),
                            held_positions(&patches, &result, group, filters));
        }
    }
    matrix_finish(call, &result);
    return OVR_OK;
}

Status patches_deconvolve(OpCall *call, const ConvGeometry *geometry, const Tensor *weights,
                          const Tensor *images) {
    const int64_t channels = geometry->in_channels / geometry->groups;
    Window reversed = geometry->window;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        reversed.input[axis] = geometry->window.output[axis];
        reversed.output[axis] = geometry->window.input[axis];
    }
    Patches patches;
    Tensor result;
    TRY(patches_init(call, &reversed, geometry->out_channels / geometry->groups, &patches));
    TRY(matrix_result(call, &result));
    tensor_clear(&result);
    for (int64_t group = 0; channels && group < geometry->batch * geometry->groups; group++) {
        const Matrix kernels =
            matrix_at(weights, group % geometry->groups * channels * patches.rows, patches.rows);
        while (patches_next(&patches)) {
            matrix_multiply(
                call->blas, patches.rows, patches.count, channels, matrix_transposed(kernels),
                held_positions(&patches, images, group, channels), patches_matrix(&patches));
            add_patches(&patches, FOLD, &result, group);
        }
    }
    matrix_finish(call, &result);
    return OVR_OK;
}
