#include "ops/region_pooling.h"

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

Status pool_regions(OpCall *call, const Tensor *features, const Region *regions,
                    int64_t first_image) {
    const RegionPooling *attrs = call->attrs;
    const int64_t *dims = features->shape.dims, channels = dims[1], cells = dims[2] * dims[3];
    const int64_t count = call->out[0].shape.dims[0], bin_count = attrs->rows * attrs->columns;
    const Planes planes = {OP_SCRATCH(call, Pixel, cells), dims[3], dims[2]};
    Pixel *bins = OP_SCRATCH(call, Pixel, bin_count);
    double *plane = OP_SCRATCH(call, double, max_i64(cells, bin_count));
    REQUIRE_MEMORY(planes.pixels && bins && plane, call->error);
    for (int64_t image = 0; image < dims[0]; image++) {
        for (int64_t channel = 0; channel < channels; channel += PIXEL_LANES) {
            const int lanes = (int)min_i64(PIXEL_LANES, channels - channel);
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
Status pool_batch_regions(OpCall *call, const Region *regions) {
    if (regions[call->out[0].shape.dims[0] - 1].image < 0)
        tensor_clear(&call->out[0]);
    return pool_regions(call, &call->in[0], regions, 0);
}

Status infer_region_bins(OpCall *call, int features, int boxes, int box_size) {
    const RegionPooling *attrs = call->attrs;
    TRY(regions_require_features(call, features));
    TRY(op_require_shape(call, boxes, SHAPE(DYNAMIC, box_size)));
    call->out[0].shape = SHAPE(call->in[boxes].shape.dims[0], call->in[features].shape.dims[1],
                               attrs->rows, attrs->columns);
    return OVR_OK;
}

// A region takes its bins' samples, or else about one for each cell that it can reach.
int64_t regions_work(const OpCall *call) {
    const RegionPooling *attrs = call->attrs;
    const int64_t *out = call->out[0].shape.dims, samples = max_i64(attrs->samples, 1);
    int64_t reach = 0;
    for (int i = 0; i < call->in_count; i++) {
        const Shape *map = &call->in[i].shape;
        if (map->rank == 4)
            reach = max_i64(reach, map->dims[0] + map->dims[2] + map->dims[3]);
    }
    return shape_span(&SHAPE(out[0], round_up(out[1], PIXEL_LANES), out[2] * samples + reach,
                             out[3] * samples + reach));
}

void parse_region_bins(AttributeReader *reader, RegionPooling *attrs) {
    attrs->rows = attr_int_from(reader, attr_required(reader, "pooled_h"), 1, 1);
    attrs->columns = attr_int_from(reader, attr_required(reader, "pooled_w"), 1, 1);
    attrs->scale = (float)attr_float(reader, attr_required(reader, "spatial_scale"), 1);
}

Span region_bin_cells(double from, double to, double scale, int64_t bin, int64_t bins,
                      int64_t extent) {
    const double first = roundf((float)(from * scale));
    const double size = fmax(roundf((float)(to * scale)) - first + 1, 1);
    return span_covering(first + bin * size / bins, first + (bin + 1) * size / bins, extent);
}
