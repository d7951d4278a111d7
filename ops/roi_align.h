// Where ROIAlign and its kin take their samples.
#pragma once

#include "ops/region_pooling.h"

typedef struct RoiBins {
    int64_t width, height; // of the planes
    int64_t rows, columns;
    int samples; // along each axis of a bin, or 0 for about one a cell
} RoiBins;

// `at` is NULL for a sample that counts as zero. `share` is its weight in the bin's mean.
typedef void SampleVisitor(void *context, int64_t bin, const Bilinear *at, double share);

// Goes through the bins in order, each with at least one sample. If the box is not finite, their
// weights are NaN.
void roi_align_visit(const RoiBins *bins, const Box *box, SampleVisitor *visit, void *context);

RoiBins roi_bins_on(const RegionPooling *attrs, int64_t width, int64_t height);
Box roi_box_on_planes(const RegionPooling *attrs, Box box, double scale);

// These two are for ROIAlign and ROIAlignRotated. The first is false if a bin is not a mean.
bool roi_align_bins(const OpCall *call, RoiBins *bins);
// The boxes in the planes' own coordinates, in scratch memory. It does not read input 0's elements.
Status roi_align_regions(const OpCall *call, Region **regions);
