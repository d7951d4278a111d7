#include "tools/ovcheck/samples.h"

#include "core/bounds.h"
#include "core/text.h"
#include "ops/op.h"
#include "tools/common/ports.h"
#include "tools/common/random.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const Option OPTIONS[] = {
    OPTION(SampleOptions, inputs, "input", "[NAME=]FILE",
           "an .npy, PNG or JPEG file; inputs without one are random"),
    OPTION(SampleOptions, shapes, "shape", "SHAPES",
           "sizes for dynamic inputs: 'data[1,3,224,224],mask[1,16]'"),
    OPTION(SampleOptions, range, "range", "LOW,HIGH", "of random floats; default 0,1"),
    OPTION(SampleOptions, seed, "seed", "N", "of random inputs; default 0"),
    {0},
};

OptionGroup sample_option_group(SampleOptions *options) {
    return (OptionGroup){"Inputs", OPTIONS, options};
}

typedef struct {
    double low, high;
} Range;

static Status parse_range(const char *text, Range *range, Error *error) {
    *range = (Range){0, 1};
    const char *cursor = text;
    REQUIRE(!text || (text_take_float(&cursor, &range->low) && text_take(&cursor, ",") &&
                      text_take_float(&cursor, &range->high) && !*cursor &&
                      range->low <= range->high && isfinite(range->high - range->low)),
            error, "--range takes LOW,HIGH such as 0,255, not \"%s\"", text);
    return OVR_OK;
}

// A batch of one and three colours. All other sizes are alike, since inputs often must agree.
static void settle_dynamic_dims(const Node *parameter, Shape *shape) {
    enum { COLOURS = 3, SIZE = 64 };
    const int colour_axis = shape->rank != 4 ? -1 : shape->dims[3] == COLOURS ? 3 : 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        const Bounds bounds = parameter_bounds(parameter, axis);
        const int64_t usual = axis == 0 ? 1 : axis == colour_axis ? COLOURS : SIZE;
        if (shape->dims[axis] == DYNAMIC)
            shape->dims[axis] = clamp_i64(usual, bounds.low, bounds.high);
    }
}

// The rows of the smallest table that the value indexes, or INT64_MAX if it indexes none.
static int64_t rows_indexed_by(const Value *value, int depth) {
    int64_t rows = INT64_MAX;
    for (const Use *use = value->uses; use && depth > 0; use = use->next) {
        const Node *node = use->node;
        if (use->input == 1 && node_is(node, "Gather")) {
            const Shape *table = &node->inputs[0]->shape;
            const Tensor axis = value_tensor(node->inputs[2]);
            const bool by_row = axis.data && tensor_count(&axis) == 1 && !tensor_get_int(&axis, 0);
            rows = min_i64(rows, by_row && table->rank > 0 ? max_i64(table->dims[0], 1) : 1);
        } else if (use->input == 0 && (node_is(node, "Convert") || node_is(node, "Reshape") ||
                                       node_is(node, "Squeeze") || node_is(node, "Unsqueeze"))) {
            rows = min_i64(rows, rows_indexed_by(node->outputs, depth - 1));
        }
    }
    return rows;
}

// As for a padded sequence: ones, and zeros in the last quarter.
static Status fill_mask(Tensor *tensor, Arena *arena, Error *error) {
    const int64_t length = tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
    TRY(tensor_allocate(tensor, arena, error));
    for (int64_t i = 0, count = tensor_count(tensor); i < count; i++)
        tensor_set_int(tensor, i, i % length < length - length / 4);
    return OVR_OK;
}

static Status fill_uniform(Tensor *tensor, Range range, uint64_t seed, Arena *arena, Error *error) {
    Tensor unit = {OVR_F64, tensor->shape};
    TRY(random_tensor(&unit, seed, arena, error));
    double *values = unit.data;
    for (int64_t i = 0, count = tensor_count(&unit); i < count; i++)
        values[i] = range.low + values[i] * (range.high - range.low);
    return tensor_duplicate(&unit, tensor->type, arena, tensor, error);
}

static Status fill_random(Tensor *tensor, const Value *port, Range range, uint64_t seed,
                          Arena *arena, Error *error) {
    enum { MOST_OPS_BEFORE_TABLE = 6 };
    const bool is_number = tensor->type != OVR_STRING;
    if (is_number && tensor->shape.rank == 2 && strcasestr(port->producer->name, "mask"))
        return fill_mask(tensor, arena, error);
    const int64_t rows = rows_indexed_by(port, MOST_OPS_BEFORE_TABLE);
    if (is_number && rows != INT64_MAX)
        return fill_uniform(tensor, (Range){0, (double)rows}, seed, arena, error);
    if (type_is_float(tensor->type))
        return fill_uniform(tensor, range, seed, arena, error);
    return random_tensor(tensor, seed, arena, error);
}

Status samples_make(const Model *model, const SampleOptions *options, Arena *arena,
                    Tensors *samples, Line *summary, Error *error) {
    Range range;
    Input *inputs;
    Shape *shapes;
    TRY(parse_range(options->range, &range, error));
    TRY(inputs_assign(model, &options->inputs, arena, &inputs, error));
    TRY(inputs_load(model, &options->image, arena, inputs, error));
    TRY(input_shapes_parse(model, options->shapes, arena, &shapes, error));
    const int count = ovr_model_input_count(model);
    *samples = (Tensors){ARENA_NEW(arena, Tensor, count), count};
    REQUIRE_MEMORY(samples->items, error);
    for (int i = 0; i < count; i++) {
        const ovr_port port = ovr_model_input(model, i);
        const Line label = port_label(&port, i);
        Tensor *tensor = &inputs[i].tensor;
        if (!inputs[i].path) {
            REQUIRE(shapes[i].rank != DYNAMIC, error,
                    "input %s has no fixed rank; give it a file, or sizes with --shape",
                    label.text);
            settle_dynamic_dims(model->graph->parameters[i], &shapes[i]);
            REQUIRE(shapes_compatible(&port.shape, &shapes[i]), error, "input %s takes %s, not %s",
                    label.text, shape_text(&port.shape).text, shape_text(&shapes[i]).text);
            TRY(shape_check(&shapes[i], error));
            *tensor = (Tensor){port.type, shapes[i]};
            TRY(fill_random(tensor, model->graph->parameters[i]->outputs, range,
                            (uint64_t)options->seed + ((uint64_t)i << 32), arena, error));
        }
        samples->items[i] = *tensor;
        line_append(summary, "%s%s %s%s ", i ? ", " : "", label.text, type_name(tensor->type),
                    shape_text(&tensor->shape).text);
        if (inputs[i].path)
            line_append(summary, "(%s%s%s)", inputs[i].path, *inputs[i].applied.text ? ": " : "",
                        inputs[i].applied.text);
        else
            line_append(summary, "(random, seed %" PRId64 ")", options->seed);
    }
    return OVR_OK;
}
