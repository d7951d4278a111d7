// Ops that cut each region of a feature map into bins, and pool every channel alike.
#include "ops/roi_align.h"

#include <math.h>

// Channels go through in groups, which share the work of placing each sample.
enum { LANES = 16 };

typedef struct {
    double lane[LANES];
} Pixel;

// One group of channels of one image.
typedef struct {
    Pixel *pixels;
    int64_t width, height;
} Planes;

typedef struct Pooling Pooling;

// Fills the bins of a box, which is in the planes' own coordinates.
typedef void Pooler(const Pooling *attrs, const Planes *planes, const Box *box, Pixel *bins);

struct Pooling {
    Pooler *pool;
    int64_t rows, columns;
    double scale;
    // The rest is for the ops that align.
    int samples; // along each axis of a bin, or 0 for about one a cell
    bool take_max;
    double shift_before, shift_after; // added to coordinates around `scale`
    bool at_least_one_cell;
    double turn;  // 1 if angles are clockwise, else -1
    Ints strides; // of a pyramid's levels
};

// ---- Arithmetic on groups of channels ----

static Pixel pixel_of(double value) {
    Pixel pixel;
    for (int i = 0; i < LANES; i++)
        pixel.lane[i] = value;
    return pixel;
}

static void pixel_raise(Pixel *restrict largest, const Pixel *restrict other) {
    for (int i = 0; i < LANES; i++) {
        const double x = other->lane[i];
        largest->lane[i] = x > largest->lane[i] || isnan(x) ? x : largest->lane[i];
    }
}

static void pixel_add_sample(Pixel *restrict sum, const Planes *planes, Bilinear at, double share) {
    const Pixel *a = &planes->pixels[at.cells[0]], *b = &planes->pixels[at.cells[1]];
    const Pixel *c = &planes->pixels[at.cells[2]], *d = &planes->pixels[at.cells[3]];
    for (int i = 0; i < LANES; i++)
        sum->lane[i] += share * (at.weights[0] * a->lane[i] + at.weights[1] * b->lane[i] +
                                 at.weights[2] * c->lane[i] + at.weights[3] * d->lane[i]);
}

// ---- The walk over images, channels and regions ----

static void load_lanes(Pixel *pixels, int64_t count, int lanes, const Tensor *from, int64_t index,
                       double *plane) {
    for (int lane = 0; lane < lanes; lane++) {
        tensor_read(from, index + lane * count, count, OVR_F64, plane);
        for (int64_t i = 0; i < count; i++)
            pixels[i].lane[lane] = plane[i];
    }
}

static void store_lanes(const Pixel *pixels, int64_t count, int lanes, Tensor *to, int64_t index,
                        double *plane) {
    for (int lane = 0; lane < lanes; lane++) {
        for (int64_t i = 0; i < count; i++)
            plane[i] = pixels[i].lane[lane];
        tensor_write(to, index + lane * count, count, OVR_F64, plane);
    }
}

// Pools those regions whose image is `first_image` plus one of the images of `features`.
static Status pool_regions(OpCall *call, const Tensor *features, const Region *regions,
                           int64_t first_image) {
    const Pooling *attrs = call->attrs;
    const int64_t *dims = features->shape.dims, channels = dims[1], cells = dims[2] * dims[3];
    const int64_t count = call->out[0].shape.dims[0], bin_count = attrs->rows * attrs->columns;
    const Planes planes = {OP_SCRATCH(call, Pixel, cells), dims[3], dims[2]};
    Pixel *bins = OP_SCRATCH(call, Pixel, bin_count);
    double *plane = OP_SCRATCH(call, double, max_i64(cells, bin_count));
    REQUIRE_MEMORY(planes.pixels && bins && plane, call->error);
    for (int64_t image = 0; image < dims[0]; image++) {
        for (int64_t channel = 0; channel < channels; channel += LANES) {
            const int lanes = (int)min_i64(LANES, channels - channel);
            bool loaded = false;
            for (int64_t i = 0; i < count; i++) {
                if (regions[i].image != first_image + image)
                    continue;
                if (!loaded)
                    load_lanes(planes.pixels, cells, lanes, features,
                               (image * channels + channel) * cells, plane);
                loaded = true;
                attrs->pool(attrs, &planes, &regions[i].box, bins);
                store_lanes(bins, bin_count, lanes, &call->out[0],
                            (i * channels + channel) * bin_count, plane);
            }
        }
    }
    return OVR_OK;
}

// Padding comes last, so the last region tells whether there is any.
static Status pool_batch(OpCall *call, const Region *regions) {
    if (regions[call->out[0].shape.dims[0] - 1].image < 0)
        tensor_clear(&call->out[0]);
    return pool_regions(call, &call->in[0], regions, 0);
}

static Status infer_bins(OpCall *call, int features, int boxes, int box_size) {
    const Pooling *attrs = call->attrs;
    TRY(regions_require_features(call, features));
    TRY(op_require_shape(call, boxes, SHAPE(DYNAMIC, box_size)));
    call->out[0].shape = SHAPE(call->in[boxes].shape.dims[0], call->in[features].shape.dims[1],
                               attrs->rows, attrs->columns);
    return OVR_OK;
}

// A region takes its bins' samples, or else about one for each cell that it can reach.
static int64_t regions_work(const OpCall *call) {
    const Pooling *attrs = call->attrs;
    const int64_t *out = call->out[0].shape.dims, samples = max_i64(attrs->samples, 1);
    int64_t reach = 0;
    for (int i = 0; i < call->in_count; i++) {
        const Shape *map = &call->in[i].shape;
        if (map->rank == 4)
            reach = max_i64(reach, map->dims[0] + map->dims[2] + map->dims[3]);
    }
    return shape_span(&SHAPE(out[0], round_up(out[1], LANES), out[2] * samples + reach,
                             out[3] * samples + reach));
}

static void parse_bins(AttributeReader *reader, Pooling *attrs) {
    attrs->rows = attr_int_from(reader, attr_required(reader, "pooled_h"), 1, 1);
    attrs->columns = attr_int_from(reader, attr_required(reader, "pooled_w"), 1, 1);
    attrs->scale = (float)attr_float(reader, attr_required(reader, "spatial_scale"), 1);
}

// ---- ROIPooling ----

// The cells of one bin along an axis, where the box's ends are rounded to cells and included.
static Span bin_cells(double from, double to, double scale, int64_t bin, int64_t bins,
                      int64_t extent) {
    const double first = roundf((float)(from * scale));
    const double size = fmax(roundf((float)(to * scale)) - first + 1, 1);
    return span_covering(first + bin * size / bins, first + (bin + 1) * size / bins, extent);
}

static void pool_cells(const Pooling *attrs, const Planes *planes, const Box *box, Pixel *bins) {
    for (int64_t row = 0; row < attrs->rows; row++) {
        const Span ys =
            bin_cells(box->top, box->bottom, attrs->scale, row, attrs->rows, planes->height);
        for (int64_t column = 0; column < attrs->columns; column++, bins++) {
            const Span xs = bin_cells(box->left, box->right, attrs->scale, column, attrs->columns,
                                      planes->width);
            *bins = pixel_of(ys.begin < ys.end && xs.begin < xs.end ? -INFINITY : 0);
            for (int64_t y = ys.begin; y < ys.end; y++)
                for (int64_t x = xs.begin; x < xs.end; x++)
                    pixel_raise(bins, &planes->pixels[y * planes->width + x]);
        }
    }
}

// Here a box is normalised, and each bin is one sample.
static void pool_points(const Pooling *attrs, const Planes *planes, const Box *box, Pixel *bins) {
    for (int64_t row = 0; row < attrs->rows; row++) {
        const double y = regions_spread(box->top, box->bottom, row, attrs->rows, planes->height);
        for (int64_t column = 0; column < attrs->columns; column++, bins++) {
            const double x =
                regions_spread(box->left, box->right, column, attrs->columns, planes->width);
            *bins = pixel_of(0);
            if (bilinear_reaches(x, y, planes->width, planes->height, 0))
                pixel_add_sample(bins, planes, bilinear_at(x, y, planes->width, planes->height), 1);
        }
    }
}

static void parse_roi_pooling(AttributeReader *reader, void *memory) {
    Pooling *attrs = memory;
    parse_bins(reader, attrs);
    attrs->pool = attr_enum(reader, "method", "max|bilinear", 0) ? pool_points : pool_cells;
}

static Status infer_roi_pooling(OpCall *call) {
    return infer_bins(call, 0, 1, 5);
}

static Status evaluate_roi_pooling(OpCall *call) {
    Region *regions;
    TRY(regions_read(call, &regions));
    return pool_batch(call, regions);
}

// ---- ROIAlign and ROIAlignRotated ----

typedef struct {
    const Planes *planes;
    bool take_max;
    Pixel *bins;
} Aligning;

static void take_sample(void *context, int64_t bin, const Bilinear *at, double share) {
    const Aligning *aligning = context;
    if (aligning->take_max) {
        Pixel sample = pixel_of(0);
        if (at)
            pixel_add_sample(&sample, aligning->planes, *at, 1);
        pixel_raise(&aligning->bins[bin], &sample);
    } else if (at) {
        pixel_add_sample(&aligning->bins[bin], aligning->planes, *at, share);
    }
}

static RoiBins bins_on(const Pooling *attrs, int64_t width, int64_t height) {
    return (RoiBins){width, height, attrs->rows, attrs->columns, attrs->samples};
}

static void pool_aligned(const Pooling *attrs, const Planes *planes, const Box *box, Pixel *bins) {
    const RoiBins grid = bins_on(attrs, planes->width, planes->height);
    for (int64_t i = 0; i < attrs->rows * attrs->columns; i++)
        bins[i] = pixel_of(attrs->take_max ? -INFINITY : 0);
    roi_align_visit(&grid, box, take_sample, &(Aligning){planes, attrs->take_max, bins});
}

static Box box_on_planes(const Pooling *attrs, Box box, double scale) {
    box = box_shift(box, attrs->shift_before, attrs->shift_before);
    box = box_scale(box, (Box){scale, scale, scale, scale});
    box = box_shift(box, attrs->shift_after, attrs->shift_after);
    if (attrs->at_least_one_cell && box.right < box.left + 1)
        box.right = box.left + 1;
    if (attrs->at_least_one_cell && box.bottom < box.top + 1)
        box.bottom = box.top + 1;
    return box;
}

static void parse_sampling(AttributeReader *reader, Pooling *attrs) {
    attrs->pool = pool_aligned;
    attrs->samples = regions_parse_samples(reader, attr_required(reader, "sampling_ratio"), 0, 0);
}

static void parse_align(AttributeReader *reader, void *memory) {
    enum { ASYMMETRIC, HALF_PIXEL_FOR_NN, HALF_PIXEL };
    Pooling *attrs = memory;
    parse_bins(reader, attrs);
    parse_sampling(reader, attrs);
    attrs->take_max = attr_enum(reader, attr_required(reader, "mode"), "avg|max", 0);
    const int mode = reader->version < 9 ? ASYMMETRIC
                                         : attr_enum(reader, "aligned_mode",
                                                     "asymmetric|half_pixel_for_nn|half_pixel", 0);
    attrs->shift_before = mode == HALF_PIXEL ? 0.5 : 0;
    attrs->shift_after = mode == ASYMMETRIC ? 0 : -0.5;
    attrs->at_least_one_cell = mode == ASYMMETRIC;
}

static void parse_rotated(AttributeReader *reader, void *memory) {
    Pooling *attrs = memory;
    parse_bins(reader, attrs);
    parse_sampling(reader, attrs);
    attrs->shift_after = -0.5;
    attrs->turn = attr_bool(reader, "clockwise_mode", false) ? 1 : -1;
}

static Status align_types(OpCall *call) {
    TRY(op_require_floats(call, INPUT(0) | INPUT(1)));
    return op_require_integers(call, INPUT(2));
}

static Status infer_align(OpCall *call) {
    const Pooling *attrs = call->attrs;
    TRY(infer_bins(call, 0, 1, attrs->turn != 0 ? 5 : 4));
    return op_require_shape(call, 2, SHAPE(call->in[1].shape.dims[0]));
}

bool roi_align_bins(const OpCall *call, RoiBins *bins) {
    const Pooling *attrs = call->attrs;
    *bins = bins_on(attrs, call->in[0].shape.dims[3], call->in[0].shape.dims[2]);
    return !attrs->take_max;
}

Status roi_align_regions(const OpCall *call, Region **regions) {
    const Pooling *attrs = call->attrs;
    const Tensor *boxes = &call->in[1];
    TRY(regions_read_images(call, 2, 1, regions));
    for (int64_t i = 0; i < boxes->shape.dims[0]; i++) {
        const Box row = box_read(boxes, i * boxes->shape.dims[1], 1);
        const Box box =
            attrs->turn != 0 ? box_around(row.left, row.top, row.right, row.bottom) : row;
        (*regions)[i].box = box_on_planes(attrs, box, attrs->scale);
        if (attrs->turn != 0)
            (*regions)[i].box.angle = attrs->turn * tensor_get_float(boxes, 5 * i + 4);
    }
    return OVR_OK;
}

static Status evaluate_align(OpCall *call) {
    Region *regions;
    TRY(roi_align_regions(call, &regions));
    return pool_batch(call, regions);
}

// ---- ExperimentalDetectronROIFeatureExtractor: ROIAlign on the levels of a pyramid ----

static void parse_pyramid(AttributeReader *reader, void *memory) {
    Pooling *attrs = memory;
    parse_sampling(reader, attrs);
    attrs->rows = attrs->columns =
        attr_int_from(reader, attr_required(reader, "output_size"), 1, 1);
    attrs->shift_after = attr_bool(reader, "aligned", false) ? -0.5 : 0;
    attrs->at_least_one_cell = true;
    attrs->strides = attr_ints(reader, "pyramid_scales");
    attr_check(reader, attrs->strides.count >= reader->input_count - 1,
               "pyramid_scales needs a value for each level");
    for (int i = 0; i < attrs->strides.count; i++)
        attr_check(reader, attrs->strides.items[i] > 0, "pyramid_scales must be positive");
}

static Status infer_pyramid(OpCall *call) {
    TRY(infer_bins(call, 1, 0, 4));
    for (int i = 1; i < call->in_count; i++) {
        TRY(op_require_shape(call, i, SHAPE(1, call->out[0].shape.dims[1], DYNAMIC, DYNAMIC)));
        TRY(regions_require_features(call, i));
    }
    call->out[1].shape = SHAPE(call->in[0].shape.dims[0], 4);
    return OVR_OK;
}

// A box of 224 x 224 pixels goes to level 2, and each doubling goes one up. Padding has no area.
static int64_t pyramid_level(Box box, int levels) {
    const double area = (box.right - box.left) * (box.bottom - box.top);
    const double level = floor(2 + log2(sqrt(area) / 224 + 1e-6));
    return area > 0 ? clamp_i64(saturating_truncate(level), 0, levels - 1) : -1;
}

static Status evaluate_pyramid(OpCall *call) {
    const Pooling *attrs = call->attrs;
    const int64_t count = call->in[0].shape.dims[0];
    tensor_copy(&call->out[1], 0, &call->in[0], 0, 4 * count);
    if (tensor_count(&call->out[0]) == 0)
        return OVR_OK;
    Region *regions = OP_SCRATCH(call, Region, count);
    REQUIRE_MEMORY(regions, call->error);
    for (int64_t i = 0; i < count; i++) {
        const Box box = box_read(&call->in[0], 4 * i, 1);
        const int64_t level = regions[i].image = pyramid_level(box, call->in_count - 1);
        if (level >= 0)
            regions[i].box = box_on_planes(attrs, box, 1.0 / attrs->strides.items[level]);
    }
    tensor_clear(&call->out[0]);
    for (int level = 0; level < call->in_count - 1; level++)
        TRY(pool_regions(call, &call->in[1 + level], regions, level));
    return OVR_OK;
}

const Op roi_pooling_ops[] = {
    {.name = "ROIPooling",
     .versions = OPSET(2),
     .min_inputs = 2,
     .attrs_size = sizeof(Pooling),
     .parse = parse_roi_pooling,
     .types = op_types_all_float,
     .infer = infer_roi_pooling,
     .work = regions_work,
     .evaluate = evaluate_roi_pooling},
    {.name = "ROIAlign",
     .versions = OPSET(3) | OPSET(9),
     .min_inputs = 3,
     .attrs_size = sizeof(Pooling),
     .parse = parse_align,
     .types = align_types,
     .infer = infer_align,
     .work = regions_work,
     .evaluate = evaluate_align},
    {.name = "ROIAlignRotated",
     .versions = OPSET(15),
     .min_inputs = 3,
     .attrs_size = sizeof(Pooling),
     .parse = parse_rotated,
     .types = align_types,
     .infer = infer_align,
     .work = regions_work,
     .evaluate = evaluate_align},
    {.name = "ExperimentalDetectronROIFeatureExtractor",
     .versions = OPSET(6),
     .min_inputs = 2,
     .max_inputs = OP_ANY,
     .outputs = 2,
     .attrs_size = sizeof(Pooling),
     .parse = parse_pyramid,
     .types = op_types_all_float,
     .infer = infer_pyramid,
     .work = regions_work,
     .evaluate = evaluate_pyramid},
    {0},
};
