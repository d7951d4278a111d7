#include "ops/resize.h"

#include "ops/support.h"

#include <math.h>

typedef struct {
    int64_t input, pad_begin, padded, output;
    float scale; // as the op gives it, or 0 if it gives a size
    bool listed;
} Axis;

static int64_t pad_at(Ints pads, int axis) {
    return axis < pads.count ? pads.items[axis] : 0;
}

// Converters count on this f32 arithmetic, and on the nudge that lets 3 * (1 / 3.F) reach 1.
static int64_t scaled_extent(int64_t extent, float scale) {
    if (extent == DYNAMIC || scale == 1)
        return extent;
    const float nudged = scale + 1e-6F;
    return saturating_truncate((float)extent * nudged);
}

static Status read_target(const OpCall *call, int item, Axis *axis) {
    const ResizeAttrs *attrs = call->attrs;
    const Tensor *target = &call->in[attrs->target_input];
    if (!target->data) {
        axis->output = DYNAMIC;
    } else if (attrs->by_scales) {
        axis->scale = (float)tensor_get_float(target, item);
        REQUIRE(axis->scale > 0 && isfinite(axis->scale), call->error,
                "the scale %g is not a positive number", axis->scale);
        axis->output = scaled_extent(axis->padded, axis->scale);
    } else {
        axis->output = tensor_get_int(target, item);
        REQUIRE(axis->output >= 0, call->error, "the size %" PRId64 " is negative", axis->output);
    }
    return OVR_OK;
}

static Status read_axes(const OpCall *call, Axis *axes) {
    const ResizeAttrs *attrs = call->attrs;
    const Shape *data = &call->in[0].shape;
    const bool known = !attrs->axes_input || op_has_values(call, INPUT(attrs->axes_input));
    for (int i = 0; i < data->rank; i++) {
        const int64_t before = pad_at(attrs->pads_begin, i);
        const int64_t padded = dim_add(data->dims[i], before + pad_at(attrs->pads_end, i));
        axes[i] = (Axis){data->dims[i], before, padded, known ? padded : DYNAMIC};
    }
    if (!known)
        return OVR_OK;
    // They are read in place, so that estimating the work cannot run out of memory.
    const Tensor listed =
        attrs->axes_input ? call->in[attrs->axes_input]
                          : (Tensor){OVR_I64, SHAPE(attrs->axes.count), (void *)attrs->axes.items};
    const bool all = !attrs->axes_input && !attrs->axes.count;
    const int64_t count = all ? data->rank : tensor_count(&listed);
    const Shape *target = &call->in[attrs->target_input].shape;
    REQUIRE(dims_compatible(shape_count(target), count), call->error,
            "it resizes %" PRId64 " axes, but its %s have shape %s", count,
            attrs->by_scales ? "scales" : "sizes", shape_text(target).text);
    unsigned seen = 0;
    for (int item = 0; item < count; item++) {
        int axis;
        TRY(op_axis_once(call, all ? item : tensor_get_int(&listed, item), data->rank, &seen,
                         &axis));
        axes[axis].listed = true;
        TRY(read_target(call, item, &axes[axis]));
    }
    return OVR_OK;
}

Status resize_output_shape(const OpCall *call, Shape *shape) {
    Axis axes[MAX_RANK];
    *shape = call->in[0].shape;
    const int rank = shape->rank;
    TRY(read_axes(call, axes));
    for (int i = 0; i < rank; i++)
        shape->dims[i] = axes[i].output;
    REQUIRE(shape_count(&call->in[0].shape) != 0 || shape_count(shape) <= 0, call->error,
            "an empty input cannot be resized to %s", shape_text(shape).text);
    return OVR_OK;
}

// Between two axes the tensor may be as long as either side along each. The nudge above can keep
// pixels that a tiny scale would drop, each with the whole axis under its kernel.
int64_t resize_work(const OpCall *call) {
    enum { MOST_TAPS = 4, PIXELS_PER_NUDGE = 1000000 };
    Axis axes[MAX_RANK];
    int64_t work = MOST_TAPS;
    if (read_axes(call, axes) != OVR_OK)
        return 0;
    for (int i = 0; i < call->in[0].shape.rank; i++) {
        work = saturating_multiply(work, max_i64(max_i64(axes[i].padded, axes[i].output), 1));
        if (axes[i].scale != 0)
            work = saturating_multiply(work, 1 + axes[i].padded / PIXELS_PER_NUDGE);
    }
    return work;
}

// One axis, with the attributes as they apply to it.
typedef struct {
    ResizeAttrs attrs;
    Axis axis;
    double radius;  // of the kernel, in input pixels
    double stretch; // input pixels to one unit of the kernel
} Sampler;

// A length on the output's axis as one on the input's. From sizes, this is exact wherever the
// result is a tie. A scale such as 0.6F is itself rounded, and dividing in f32 restores its ties.
static double unscale(const Sampler *sampler, double length) {
    const Axis *axis = &sampler->axis;
    if (axis->scale == 0 || resize_is_pillow(sampler->attrs.mode))
        return length * (double)axis->padded / (double)axis->output;
    const double result = length / axis->scale;
    return sampler->attrs.mode == RESIZE_NEAREST ? (float)result : result;
}

static double source_coordinate(const Sampler *sampler, int64_t output) {
    const Axis *axis = &sampler->axis;
    const double x = (double)output;
    if (axis->padded == axis->output)
        return x;
    switch (sampler->attrs.coordinates) {
    case RESIZE_ASYMMETRIC: return unscale(sampler, x);
    case RESIZE_TF_HALF_PIXEL: return unscale(sampler, x + 0.5);
    case RESIZE_ALIGN_CORNERS:
        return x * (double)(axis->padded - 1) / (double)max_i64(axis->output - 1, 1);
    case RESIZE_PYTORCH_HALF_PIXEL: return axis->output > 1 ? unscale(sampler, x + 0.5) - 0.5 : 0;
    default: return unscale(sampler, x + 0.5) - 0.5;
    }
}

static double nearest_pixel(const Sampler *sampler, double x) {
    switch (sampler->attrs.rounding) {
    case RESIZE_PREFER_FLOOR: return ceil(x - 0.5);
    case RESIZE_PREFER_CEIL: return floor(x + 0.5);
    case RESIZE_FLOOR: return floor(x);
    case RESIZE_CEIL: return ceil(x);
    default: return sampler->axis.output < sampler->axis.padded ? ceil(x) : trunc(x);
    }
}

double resize_cubic_weight(double distance, double a) {
    const double x = fabs(distance);
    if (x < 1)
        return ((a + 2) * x - (a + 3)) * x * x + 1;
    return x >= 2 ? 0 : a * (x - 1) * (x - 2) * (x - 2);
}

static bool is_cubic(ResizeMode mode) {
    return mode == RESIZE_CUBIC || mode == RESIZE_BICUBIC_PILLOW;
}

// Some modes repeat the border's pixels; the others leave out what lies beyond it.
static bool repeats_border(ResizeMode mode) {
    return mode != RESIZE_LINEAR && !resize_is_pillow(mode);
}

// The sources count from the start of the padding, and may lie outside it.
static void weigh_neighbours(const Sampler *sampler, double x, int64_t taps, int64_t *sources,
                             double *weights) {
    const ResizeMode mode = sampler->attrs.mode;
    const int64_t lowest = saturating_truncate(floor(x - sampler->radius) + 1);
    const int64_t first = repeats_border(mode) ? lowest : max_i64(lowest, 0);
    double sum = 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        sources[tap] = first + tap;
        const double distance = ((double)sources[tap] - x) / sampler->stretch;
        if (repeats_border(mode) || sources[tap] < sampler->axis.padded)
            weights[tap] = is_cubic(mode)
                               ? resize_cubic_weight(distance, sampler->attrs.cube_coefficient)
                               : fmax(1 - fabs(distance), 0);
        sum += weights[tap];
    }
    for (int64_t tap = 0; !repeats_border(mode) && sum != 0 && tap < taps; tap++)
        weights[tap] /= sum;
}

static Status make_filter(const Sampler *sampler, Arena *arena, ResizeFilter *filter,
                          Error *error) {
    const Axis *axis = &sampler->axis;
    const bool nearest = sampler->attrs.mode == RESIZE_NEAREST;
    int64_t taps = nearest ? 1 : saturating_truncate(ceil(2 * sampler->radius));
    if (!repeats_border(sampler->attrs.mode))
        taps = min_i64(taps, axis->padded);
    const int64_t count = saturating_multiply(axis->output, taps);
    if (count > 1 << 26)
        return UNSUPPORTED(error, "axis %d needs more than 2^26 weights", filter->axis);
    int64_t *sources = ARENA_NEW(arena, int64_t, count);
    double *weights = ARENA_NEW(arena, double, count);
    REQUIRE_MEMORY(sources && weights, error);
    for (int64_t i = 0; i < axis->output; i++) {
        const double x = source_coordinate(sampler, i);
        if (nearest) {
            sources[i] = saturating_truncate(nearest_pixel(sampler, x));
            weights[i] = 1;
        } else {
            // A tiny scale can point far beyond the input, where all pixels are alike.
            weigh_neighbours(sampler, fmin(x, 2.0 * MAX_ELEMENTS), taps, sources + i * taps,
                             weights + i * taps);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t source = clamp_i64(sources[i], 0, axis->padded - 1) - axis->pad_begin;
        sources[i] = clamp_i64(source, 0, axis->input - 1);
        if (sources[i] != source)
            weights[i] = 0;
    }
    *filter = (ResizeFilter){filter->axis, axis->input, axis->output, taps, sources, weights};
    return OVR_OK;
}

// Settles the attributes that depend on all axes together.
static ResizeAttrs effective_attrs(const ResizeAttrs *given, const Axis *axes, int rank) {
    ResizeAttrs attrs = *given;
    bool shrinks = false, is_padded = false;
    unsigned listed = 0;
    for (int i = 0; i < rank; i++) {
        shrinks |= axes[i].output < axes[i].padded;
        is_padded |= axes[i].padded != axes[i].input;
        listed |= (unsigned)axes[i].listed << i;
    }
    attrs.antialias =
        resize_is_pillow(attrs.mode) || (attrs.antialias && shrinks && attrs.mode == RESIZE_LINEAR);
    if (attrs.coordinates == RESIZE_BY_LAYOUT) {
        const bool is_image = rank == 4 && listed == (1U << 2 | 1U << 3);
        attrs.coordinates = is_image || is_padded ? RESIZE_ASYMMETRIC : RESIZE_HALF_PIXEL;
    }
    return attrs;
}

Status resize_describe(const OpCall *call, Arena *arena, Resize *resize) {
    const int rank = call->in[0].shape.rank;
    Axis axes[MAX_RANK];
    TRY(read_axes(call, axes));
    Sampler sampler = {.attrs = effective_attrs(call->attrs, axes, rank)};
    resize->filter_count = 0;
    for (int i = 0; i < rank; i++) {
        if (axes[i].input == axes[i].padded && axes[i].padded == axes[i].output)
            continue;
        sampler.axis = axes[i];
        sampler.stretch = sampler.attrs.antialias ? unscale(&sampler, 1) : 1;
        if (resize_is_pillow(sampler.attrs.mode))
            sampler.stretch = fmax(sampler.stretch, 1);
        sampler.radius = sampler.stretch * (is_cubic(sampler.attrs.mode) ? 2 : 1);
        ResizeFilter *filter = &resize->filters[resize->filter_count++];
        filter->axis = i;
        TRY(make_filter(&sampler, arena, filter, call->error));
    }
    return OVR_OK;
}
