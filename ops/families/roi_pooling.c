// ROIPooling: each bin of a region is the largest of its cells, or one sample.
#include "ops/region_pooling.h"

static void pool_cells(const RegionPooling *attrs, const Planes *planes, const Box *box,
                       Pixel *bins) {
    for (int64_t row = 0; row < attrs->rows; row++) {
        const Span ys =
            region_bin_cells(box->top, box->bottom, attrs->scale, row, attrs->rows, planes->height);
        for (int64_t column = 0; column < attrs->columns; column++, bins++) {
            const Span xs = region_bin_cells(box->left, box->right, attrs->scale, column,
                                             attrs->columns, planes->width);
            *bins = pixel_of(ys.begin < ys.end && xs.begin < xs.end ? -INFINITY : 0);
            for (int64_t y = ys.begin; y < ys.end; y++)
                for (int64_t x = xs.begin; x < xs.end; x++)
                    pixel_raise(bins, &planes->pixels[y * planes->width + x]);
        }
    }
}

// Here a box is normalised, and each bin is one sample.
static void pool_points(const RegionPooling *attrs, const Planes *planes, const Box *box,
                        Pixel *bins) {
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
    RegionPooling *attrs = memory;
    parse_region_bins(reader, attrs);
    attrs->take_max = !attr_enum(reader, "method", "max|bilinear", 0);
    attrs->pool = attrs->take_max ? pool_cells : pool_points;
}

static Status infer_roi_pooling(OpCall *call) {
    return infer_region_bins(call, 0, 1, 5);
}

static Status evaluate_roi_pooling(OpCall *call) {
    Region *regions;
    TRY(regions_read(call, &regions));
    return pool_batch_regions(call, regions);
}

const Op roi_pooling_ops[] = {
    {.name = "ROIPooling",
     .versions = OPSET(2),
     .min_inputs = 2,
     .attrs_size = sizeof(RegionPooling),
     .parse = parse_roi_pooling,
     .types = op_types_all_float,
     .infer = infer_roi_pooling,
     .work = regions_work,
     .evaluate = evaluate_roi_pooling},
    {0},
};
