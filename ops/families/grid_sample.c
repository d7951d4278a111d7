// Samples images [N,C,H,W] at a grid [N,rows,columns,2] of points (x, y), each from -1 to 1.
#include "ops/grid_sample.h"
#include "ops/support.h"

#include <math.h>

static void parse_grid_sample(AttributeReader *reader, void *attrs) {
    GridSampleAttrs *sample = attrs;
    sample->mode = attr_enum(reader, "mode", "bilinear|bicubic|nearest", SAMPLE_BILINEAR);
    sample->padding = attr_enum(reader, "padding_mode", "zeros|border|reflection", PADDING_ZEROS);
    sample->align_corners = attr_bool(reader, "align_corners", false);
}

static Status grid_sample_types(OpCall *call) {
    return op_require_floats(call, INPUT(1));
}

static Status infer_grid_sample(OpCall *call) {
    const int64_t *data = call->in[0].shape.dims, *grid = call->in[1].shape.dims;
    TRY(op_require_rank(call, 0, 4, 4));
    TRY(op_require_shape(call, 1, SHAPE(data[0], DYNAMIC, DYNAMIC, 2)));
    REQUIRE(data[2] != 0 && data[3] != 0, call->error, "its images have no pixels");
    call->out[0].shape = SHAPE(data[0] == DYNAMIC ? grid[0] : data[0], data[1], grid[1], grid[2]);
    return OVR_OK;
}

// `plane` counts through the channels of all images.
static void store_sample(OpCall *call, int64_t plane, const SampleTaps *rows,
                         const SampleTaps *columns, int64_t output) {
    const Tensor *data = &call->in[0];
    const int64_t height = data->shape.dims[2], width = data->shape.dims[3];
    double sum = 0;
    for (int y = 0; y < rows->count; y++) {
        for (int x = 0; x < columns->count; x++) {
            const int64_t pixel = (plane * height + rows->pixels[y]) * width + columns->pixels[x];
            if (((const GridSampleAttrs *)call->attrs)->mode == SAMPLE_NEAREST) {
                tensor_copy(&call->out[0], output, data, pixel, 1);
                return;
            }
            sum += rows->weights[y] * columns->weights[x] * tensor_get_float(data, pixel);
        }
    }
    tensor_set_float(&call->out[0], output, type_is_float(data->type) ? sum : nearbyint(sum));
}

static Status evaluate_grid_sample(OpCall *call) {
    const int64_t *dims = call->in[0].shape.dims;
    const Tensor *grid = &call->in[1];
    const int64_t points = grid->shape.dims[1] * grid->shape.dims[2];
    for (int64_t point = 0; point < dims[0] * points; point++) {
        const SampleTaps columns =
            grid_sample_taps(call->attrs, tensor_get_float(grid, 2 * point), dims[3]);
        const SampleTaps rows =
            grid_sample_taps(call->attrs, tensor_get_float(grid, 2 * point + 1), dims[2]);
        const int64_t first_plane = point / points * dims[1];
        for (int64_t plane = first_plane; plane < first_plane + dims[1]; plane++)
            store_sample(call, plane, &rows, &columns, plane * points + point % points);
    }
    return OVR_OK;
}

const Op grid_sample_ops[] = {
    {.name = "GridSample",
     .versions = OPSET(9),
     .min_inputs = 2,
     .attrs_size = sizeof(GridSampleAttrs),
     .parse = parse_grid_sample,
     .types = grid_sample_types,
     .infer = infer_grid_sample,
     .evaluate = evaluate_grid_sample},
    {0},
};
