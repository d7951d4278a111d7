// Position-sensitive pooling: each bin of a region reads channels of its own.
#include "ops/regions.h"

#include <math.h>

enum { FEATURES, BOXES, OFFSETS };

// One element of the output.
typedef struct {
    const OpCall *call;
    const double *image; // the features of the region's image
    int64_t width, height;
    Box box;
    int64_t region, channel, row, column;
} Bin;

typedef struct {
    double (*pool)(const Bin *bin);
    int64_t channels, size; // of the output, which is square
    int64_t planes_per_channel;
    float scale;
    int across, down; // samples in a bin
    double offset_scale;
    int64_t offset_size;
} PsPooling;

static const double *plane_at(const Bin *bin, int64_t plane) {
    return bin->image + plane * bin->height * bin->width;
}

static const double *own_plane(const Bin *bin) {
    const PsPooling *attrs = bin->call->attrs;
    return plane_at(bin, (bin->channel * attrs->size + bin->row) * attrs->size + bin->column);
}

static double sample(const Bin *bin, const double *plane, double x, double y) {
    const Bilinear at = bilinear_at(x, y, bin->width, bin->height);
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += at.weights[i] * plane[at.cells[i]];
    return sum;
}

// Where a bin starts along an axis, for a box whose ends are rounded to pixels and included. This
// is in f32, as in Caffe: edges often fall on whole cells, where the rounding decides what is
// pooled.
static float bin_edge(const PsPooling *attrs, double from, double to, int64_t bin) {
    const float start = roundf((float)from) * attrs->scale;
    const float end = (roundf((float)to) + 1) * attrs->scale;
    const float advance = (float)bin * (fmaxf(end - start, 0.1F) / (float)attrs->size);
    return start + advance;
}

static Span bin_cells(const PsPooling *attrs, double from, double to, int64_t bin, int64_t extent) {
    return span_covering(bin_edge(attrs, from, to, bin), bin_edge(attrs, from, to, bin + 1),
                         extent);
}

static double pool_average(const Bin *bin) {
    const PsPooling *attrs = bin->call->attrs;
    const Span xs = bin_cells(attrs, bin->box.left, bin->box.right, bin->column, bin->width);
    const Span ys = bin_cells(attrs, bin->box.top, bin->box.bottom, bin->row, bin->height);
    const double *plane = own_plane(bin);
    double sum = 0;
    for (int64_t y = ys.begin; y < ys.end; y++)
        for (int64_t x = xs.begin; x < xs.end; x++)
            sum += plane[y * bin->width + x];
    return sum == 0 ? 0 : sum / ((ys.end - ys.begin) * (xs.end - xs.begin));
}

// The box is normalised and cut into tiles, each with its own planes. Every tile is resized to the
// output's size, and the results are averaged.
static double pool_bilinear(const Bin *bin) {
    const PsPooling *attrs = bin->call->attrs;
    const double width = (bin->box.right - bin->box.left) * attrs->scale / attrs->across;
    const double height = (bin->box.bottom - bin->box.top) * attrs->scale / attrs->down;
    double sum = 0;
    for (int tile = 0; tile < attrs->across * attrs->down; tile++) {
        const int tile_row = tile / attrs->across, tile_column = tile % attrs->across;
        const double left = bin->box.left * attrs->scale + tile_column * width;
        const double top = bin->box.top * attrs->scale + tile_row * height;
        const double x = regions_spread(left, left + width, bin->column, attrs->size, bin->width);
        const double y = regions_spread(top, top + height, bin->row, attrs->size, bin->height);
        if (bilinear_reaches(x, y, bin->width, bin->height, 0))
            sum += sample(bin, plane_at(bin, tile * attrs->channels + bin->channel), x, y);
    }
    return sum / (attrs->across * attrs->down);
}

// How far a bin moves, in sizes of its box. The channels share each pair of offsets evenly.
static double bin_offset(const Bin *bin, int axis) {
    const PsPooling *attrs = bin->call->attrs;
    if (bin->call->in_count <= OFFSETS)
        return 0;
    const Tensor *offsets = &bin->call->in[OFFSETS];
    const int64_t pairs = offsets->shape.dims[1] / 2, size = attrs->offset_size;
    const int64_t pair = bin->region * pairs + bin->channel * pairs / attrs->channels;
    const int64_t row = bin->row * size / attrs->size, column = bin->column * size / attrs->size;
    return attrs->offset_scale *
           tensor_get_float(offsets, ((2 * pair + axis) * size + row) * size + column);
}

static double pool_deformable(const Bin *bin) {
    const PsPooling *attrs = bin->call->attrs;
    const Box box = {round(bin->box.left), round(bin->box.top), round(bin->box.right) + 1,
                     round(bin->box.bottom) + 1};
    const double width = fmax((box.right - box.left) * attrs->scale, 0.1);
    const double height = fmax((box.bottom - box.top) * attrs->scale, 0.1);
    const double left = box.left * attrs->scale - 0.5 + bin_offset(bin, 0) * width;
    const double top = box.top * attrs->scale - 0.5 + bin_offset(bin, 1) * height;
    const double *plane = own_plane(bin);
    double sum = 0;
    int count = 0;
    for (int row = 0; row < attrs->down; row++) {
        const double y = top + (bin->row + (double)row / attrs->down) * height / attrs->size;
        for (int column = 0; column < attrs->across; column++) {
            const double x =
                left + (bin->column + (double)column / attrs->across) * width / attrs->size;
            if (bilinear_reaches(x, y, bin->width, bin->height, 0.5F)) {
                sum += sample(bin, plane, x, y);
                count++;
            }
        }
    }
    return count ? sum / count : 0;
}

static void parse_common(AttributeReader *reader, PsPooling *attrs) {
    attrs->channels = attr_int_from(reader, attr_required(reader, "output_dim"), 1, 1);
    attrs->size = attr_int_from(reader, "group_size", 1, 1);
    attrs->planes_per_channel = attrs->size * attrs->size;
    attrs->scale = (float)attr_float(reader, attr_required(reader, "spatial_scale"), 1);
}

static void parse_samples(AttributeReader *reader, PsPooling *attrs) {
    attrs->across = regions_parse_samples(reader, "spatial_bins_x", 1, 1);
    attrs->down = regions_parse_samples(reader, "spatial_bins_y", 1, 1);
}

static void parse_plain(AttributeReader *reader, void *memory) {
    PsPooling *attrs = memory;
    parse_common(reader, attrs);
    attrs->pool = pool_average;
    if (attr_enum(reader, "mode", "average|bilinear", 0)) {
        attrs->pool = pool_bilinear;
        parse_samples(reader, attrs);
        attrs->planes_per_channel = (int64_t)attrs->across * attrs->down;
    }
}

static void parse_deformable(AttributeReader *reader, void *memory) {
    PsPooling *attrs = memory;
    parse_common(reader, attrs);
    parse_samples(reader, attrs);
    attr_enum(reader, "mode", "bilinear_deformable", 0);
    attrs->pool = pool_deformable;
    attrs->offset_scale = attr_float(reader, "trans_std", 1);
    attrs->offset_size = attr_int_from(reader, "part_size", 1, 1);
}

static Status infer(OpCall *call) {
    const PsPooling *attrs = call->attrs;
    const int64_t planes = dim_multiply(attrs->channels, attrs->planes_per_channel);
    TRY(op_require_shape(call, FEATURES, SHAPE(DYNAMIC, planes, DYNAMIC, DYNAMIC)));
    TRY(regions_require_features(call, FEATURES));
    TRY(op_require_shape(call, BOXES, SHAPE(DYNAMIC, 5)));
    const int64_t regions = call->in[BOXES].shape.dims[0];
    if (call->in_count > OFFSETS) {
        TRY(op_require_shape(call, OFFSETS,
                             SHAPE(regions, DYNAMIC, attrs->offset_size, attrs->offset_size)));
        const int64_t offsets = call->in[OFFSETS].shape.dims[1];
        REQUIRE(offsets == DYNAMIC ||
                    (offsets > 0 && offsets % 2 == 0 && attrs->channels % (offsets / 2) == 0),
                call->error, "the offsets must be pairs, whose number divides output_dim");
    }
    call->out[0].shape = SHAPE(regions, attrs->channels, attrs->size, attrs->size);
    return OVR_OK;
}

static int64_t work(const OpCall *call) {
    const PsPooling *attrs = call->attrs;
    const Shape *features = &call->in[FEATURES].shape;
    return work_per_element(&call->out[0], attrs->pool == pool_average
                                               ? shape_product(features, 2, 4)
                                               : attrs->across * attrs->down);
}

static Status evaluate(OpCall *call) {
    const PsPooling *attrs = call->attrs;
    Region *regions;
    Floats features;
    TRY(regions_read(call, &regions));
    TRY(op_read_floats(call, FEATURES, &features));
    const Shape *shape = &call->in[FEATURES].shape;
    Tensor *out = &call->out[0];
    tensor_clear(out);
    Bin bin = {call, .width = shape->dims[3], .height = shape->dims[2]};
    int64_t at = 0;
    for (; bin.region < out->shape.dims[0] && regions[bin.region].image >= 0; bin.region++) {
        bin.box = regions[bin.region].box;
        bin.image = features.items + regions[bin.region].image * shape_product(shape, 1, 4);
        for (bin.channel = 0; bin.channel < attrs->channels; bin.channel++)
            for (bin.row = 0; bin.row < attrs->size; bin.row++)
                for (bin.column = 0; bin.column < attrs->size; bin.column++)
                    tensor_set_float(out, at++, attrs->pool(&bin));
    }
    return OVR_OK;
}

const Op psroi_pooling_ops[] = {
    {.name = "PSROIPooling",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(PsPooling),
     .parse = parse_plain,
     .types = op_types_all_float,
     .infer = infer,
     .work = work,
     .evaluate = evaluate},
    {.name = "DeformablePSROIPooling",
     .versions = OPSET(1),
     .min_inputs = 2,
     .max_inputs = 3,
     .attrs_size = sizeof(PsPooling),
     .parse = parse_deformable,
     .types = op_types_all_float,
     .infer = infer,
     .work = work,
     .evaluate = evaluate},
    {0},
};
