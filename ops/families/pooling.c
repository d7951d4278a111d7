// Maxima and averages over sliding windows, or over the bins of an adaptive pool.
#include "ops/pooling.h"
#include "ops/number.h"
#include "ops/support.h"

#include <math.h>

// The input coordinates that one output coordinate gathers along one axis.
typedef struct {
    int64_t first, step, count, divisor;
} Bin;

// What tells the four ops apart.
typedef struct {
    Status (*geometry)(const OpCall *call, Window *window);
    Bin (*bin)(const PoolAttrs *attrs, const Window *window, int axis, int64_t output);
    bool averages;
} PoolKind;

// One channel of one image.
typedef struct {
    const int64_t *extents;
    ElementType kind;
    Number *numbers;
} Plane;

static Bin sliding_bin(const PoolAttrs *attrs, const Window *window, int axis, int64_t output) {
    const Span taps = window_taps(window, axis, output);
    const int64_t start = output * window->stride[axis] - window->pad_begin[axis];
    return (Bin){start + taps.begin * window->dilation[axis], window->dilation[axis],
                 taps.end - taps.begin, pool_divisor(window, attrs->exclude_pad, axis, output)};
}

static Bin adaptive_bin(const PoolAttrs *attrs, const Window *window, int axis, int64_t output) {
    (void)attrs;
    const int64_t first = output * window->input[axis] / window->output[axis];
    const int64_t end = ceil_div((output + 1) * window->input[axis], window->output[axis]);
    return (Bin){first, 1, end - first, max_i64(end - first, 1)};
}

static Status adaptive_geometry(const OpCall *call, Window *window) {
    TRY(op_require_rank(call, 0, 3, 2 + WINDOW_AXES));
    *window = (Window){.rank = call->in[0].shape.rank - 2};
    window_extents(&call->in[0].shape, window->rank, window->input);
    TRY(window_read_output(call, 1, window));
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        REQUIRE(dim_multiply(window->input[axis], window->output[axis]) < INT64_MAX, call->error,
                "its output is too large");
    return OVR_OK;
}

static int64_t line_start(const Plane *plane, const Bin *bins, int64_t z, int64_t y) {
    const int64_t depth = bins[0].first + z * bins[0].step;
    const int64_t row = bins[1].first + y * bins[1].step;
    return (depth * plane->extents[1] + row) * plane->extents[2] + bins[2].first;
}

static double average(const Plane *plane, const Bin *bins) {
    double sum = 0;
    for (int64_t z = 0; z < bins[0].count; z++)
        for (int64_t y = 0; y < bins[1].count; y++)
            for (int64_t x = 0; x < bins[2].count; x++)
                sum += plane->numbers[line_start(plane, bins, z, y) + x * bins[2].step].real;
    return sum / ((double)bins[0].divisor * (double)bins[1].divisor * (double)bins[2].divisor);
}

static bool beats(ElementType kind, Number a, Number b) {
    return number_less(kind, b, a) || (number_is_nan(kind, a) && !number_is_nan(kind, b));
}

// The position of the first maximum, or -1 if the bins are empty.
static int64_t find_maximum(const Plane *plane, const Bin *bins) {
    int64_t best = -1;
    for (int64_t z = 0; z < bins[0].count; z++) {
        for (int64_t y = 0; y < bins[1].count; y++) {
            for (int64_t x = 0; x < bins[2].count; x++) {
                const int64_t at = line_start(plane, bins, z, y) + x * bins[2].step;
                if (best < 0 || beats(plane->kind, plane->numbers[at], plane->numbers[best]))
                    best = at;
            }
        }
    }
    return best;
}

// `index_base` is what output 1 says for the plane's first element; it wraps at `index_limit`.
static void store_maximum(OpCall *call, const Plane *plane, const Bin *bins, int64_t output,
                          int64_t index_base, int64_t index_limit) {
    const int64_t best = find_maximum(plane, bins);
    if (best < 0)
        tensor_set_float(&call->out[0], output, -INFINITY);
    else
        tensor_write(&call->out[0], output, 1, plane->kind, &plane->numbers[best]);
    if (call->out_count > 1)
        tensor_set_int(&call->out[1], output, (index_base + max_i64(best, 0)) % index_limit);
}

static Status make_bins(const OpCall *call, const Window *window, Bin **bins) {
    const PoolKind *kind = call->node->op->variant;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        bins[axis] = OP_SCRATCH(call, Bin, window->output[axis]);
        REQUIRE_MEMORY(bins[axis], call->error);
        for (int64_t i = 0; i < window->output[axis]; i++)
            bins[axis][i] = kind->bin(call->attrs, window, axis, i);
    }
    return OVR_OK;
}

static Status evaluate_pool(OpCall *call) {
    const PoolKind *kind = call->node->op->variant;
    const Tensor *data = &call->in[0];
    Window window;
    Bin *bins[WINDOW_AXES];
    int index_axis;
    TRY(kind->geometry(call, &window));
    TRY(make_bins(call, &window, bins));
    TRY(op_axis(call, ((const PoolAttrs *)call->attrs)->index_axis, data->shape.rank, &index_axis));
    const int64_t index_limit =
        max_i64(shape_product(&data->shape, index_axis, data->shape.rank), 1);
    const bool is_float = type_is_float(data->type);
    const int64_t size = window_volume(window.input);
    const Plane plane = {window.input, kind->averages ? OVR_F64 : number_kind(data->type),
                         OP_SCRATCH(call, Number, size)};
    REQUIRE_MEMORY(plane.numbers, call->error);
    const Shape positions = SHAPE(window.output[0], window.output[1], window.output[2]);
    int64_t output = 0;
    for (int64_t channel = 0; channel < shape_product(&data->shape, 0, 2); channel++) {
        tensor_read(data, channel * size, size, plane.kind, plane.numbers);
        int64_t at[WINDOW_AXES] = {0};
        do {
            const Bin box[] = {bins[0][at[0]], bins[1][at[1]], bins[2][at[2]]};
            if (kind->averages) {
                const double mean = average(&plane, box);
                tensor_set_float(&call->out[0], output++, is_float ? mean : nearbyint(mean));
            } else {
                store_maximum(call, &plane, box, output++, channel * size, index_limit);
            }
        } while (index_next(at, &positions));
    }
    return OVR_OK;
}

static Status infer_pool(OpCall *call) {
    const PoolKind *kind = call->node->op->variant;
    const Shape *data = &call->in[0].shape;
    Window window;
    int index_axis;
    TRY(kind->geometry(call, &window));
    TRY(op_axis(call, ((const PoolAttrs *)call->attrs)->index_axis, data->rank, &index_axis));
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = window_output_shape(&window, data->dims[0], data->dims[1]);
    return OVR_OK;
}

static int64_t pool_work(const OpCall *call) {
    const PoolKind *kind = call->node->op->variant;
    Window window;
    Shape bin = {.rank = WINDOW_AXES};
    if (kind->geometry(call, &window) != OVR_OK)
        return 0;
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        bin.dims[axis] = kind->bin == sliding_bin
                             ? window.kernel[axis]
                             : ceil_div(window.input[axis], max_i64(window.output[axis], 1));
    return work_per_element(&call->out[0], shape_span(&bin));
}

static Status pool_types(OpCall *call) {
    if (call->out_count > 1)
        call->out[1].type = ((const PoolAttrs *)call->attrs)->index_type;
    return op_require_integers(call, INPUT(1));
}

static void parse_sliding(AttributeReader *reader, PoolAttrs *pool) {
    window_parse(reader, &pool->window);
    window_parse_list(reader, &pool->window, attr_required(reader, "kernel"), 1, 1, pool->kernel);
    pool->window.rounding = attr_enum(reader, "rounding_type", "floor|ceil|ceil_torch", 0);
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        attr_check(reader, pool->window.pad_begin[axis] >= 0 && pool->window.pad_end[axis] >= 0,
                   "its pads must not be negative");
}

static void parse_indices_output(AttributeReader *reader, PoolAttrs *pool) {
    pool->index_type = attr_index_type(reader, "index_element_type", OVR_I64);
    reader->output_count = 2;
}

static void parse_max_pool(AttributeReader *reader, void *attrs) {
    PoolAttrs *pool = attrs;
    parse_sliding(reader, pool);
    if (reader->version == 1)
        return;
    parse_indices_output(reader, pool);
    pool->index_axis = attr_int(reader, "axis", 0);
}

static void parse_avg_pool(AttributeReader *reader, void *attrs) {
    PoolAttrs *pool = attrs;
    parse_sliding(reader, pool);
    pool->exclude_pad = attr_bool(reader, "exclude-pad", true);
}

static void parse_adaptive_max_pool(AttributeReader *reader, void *attrs) {
    PoolAttrs *pool = attrs;
    parse_indices_output(reader, pool);
    pool->index_axis = 2;
}

#define POOL_FUNCTIONS                                                                             \
    .attrs_size = sizeof(PoolAttrs), .types = pool_types, .infer = infer_pool, .work = pool_work,  \
    .evaluate = evaluate_pool

const Op pooling_ops[] = {
    {.name = "MaxPool",
     .versions = OPSET(1) | OPSET(8) | OPSET(14),
     .min_inputs = 1,
     .variant = &(const PoolKind){pool_geometry, sliding_bin, false},
     .parse = parse_max_pool,
     POOL_FUNCTIONS},
    {.name = "AvgPool",
     .versions = OPSET(1) | OPSET(14) | OPSET(16),
     .min_inputs = 1,
     .variant = &(const PoolKind){pool_geometry, sliding_bin, true},
     .parse = parse_avg_pool,
     POOL_FUNCTIONS},
    {.name = "AdaptiveMaxPool",
     .versions = OPSET(8),
     .min_inputs = 2,
     .shape_inputs = INPUT(1),
     .variant = &(const PoolKind){adaptive_geometry, adaptive_bin, false},
     .parse = parse_adaptive_max_pool,
     POOL_FUNCTIONS},
    {.name = "AdaptiveAvgPool",
     .versions = OPSET(8),
     .min_inputs = 2,
     .shape_inputs = INPUT(1),
     .variant = &(const PoolKind){adaptive_geometry, adaptive_bin, true},
     POOL_FUNCTIONS},
    {0},
};
