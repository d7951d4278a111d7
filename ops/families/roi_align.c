// The ops that pool each bin of a region from samples that need not lie on cells.
#include "ops/roi_align.h"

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

static void pool_aligned(const RegionPooling *attrs, const Planes *planes, const Box *box,
                         Pixel *bins) {
    const RoiBins grid = roi_bins_on(attrs, planes->width, planes->height);
    for (int64_t i = 0; i < attrs->rows * attrs->columns; i++)
        bins[i] = pixel_of(attrs->take_max ? -INFINITY : 0);
    roi_align_visit(&grid, box, take_sample, &(Aligning){planes, attrs->take_max, bins});
}

static void parse_sampling(AttributeReader *reader, RegionPooling *attrs) {
    attrs->pool = pool_aligned;
    attrs->samples = regions_parse_samples(reader, attr_required(reader, "sampling_ratio"), 0, 0);
}

static void parse_align(AttributeReader *reader, void *memory) {
    enum { ASYMMETRIC, HALF_PIXEL_FOR_NN, HALF_PIXEL };
    RegionPooling *attrs = memory;
    parse_region_bins(reader, attrs);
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
    RegionPooling *attrs = memory;
    parse_region_bins(reader, attrs);
    parse_sampling(reader, attrs);
    attrs->shift_after = -0.5;
    attrs->turn = attr_bool(reader, "clockwise_mode", false) ? 1 : -1;
}

static Status align_types(OpCall *call) {
    TRY(op_require_floats(call, INPUT(0) | INPUT(1)));
    return op_require_integers(call, INPUT(2));
}

static Status infer_align(OpCall *call) {
    const RegionPooling *attrs = call->attrs;
    TRY(infer_region_bins(call, 0, 1, attrs->turn != 0 ? 5 : 4));
    return op_require_shape(call, 2, SHAPE(call->in[1].shape.dims[0]));
}

static Status evaluate_align(OpCall *call) {
    Region *regions;
    TRY(roi_align_regions(call, &regions));
    return pool_batch_regions(call, regions);
}

// ---- ExperimentalDetectronROIFeatureExtractor: ROIAlign on the levels of a pyramid ----

static void parse_pyramid(AttributeReader *reader, void *memory) {
    RegionPooling *attrs = memory;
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
    TRY(infer_region_bins(call, 1, 0, 4));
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
    const RegionPooling *attrs = call->attrs;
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
            regions[i].box = roi_box_on_planes(attrs, box, 1.0 / attrs->strides.items[level]);
    }
    tensor_clear(&call->out[0]);
    for (int level = 0; level < call->in_count - 1; level++)
        TRY(pool_regions(call, &call->in[1 + level], regions, level));
    return OVR_OK;
}

const Op roi_align_ops[] = {
    {.name = "ROIAlign",
     .versions = OPSET(3) | OPSET(9),
     .min_inputs = 3,
     .attrs_size = sizeof(RegionPooling),
     .parse = parse_align,
     .types = align_types,
     .infer = infer_align,
     .work = regions_work,
     .evaluate = evaluate_align},
    {.name = "ROIAlignRotated",
     .versions = OPSET(15),
     .min_inputs = 3,
     .attrs_size = sizeof(RegionPooling),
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
     .attrs_size = sizeof(RegionPooling),
     .parse = parse_pyramid,
     .types = op_types_all_float,
     .infer = infer_pyramid,
     .work = regions_work,
     .evaluate = evaluate_pyramid},
    {0},
};
