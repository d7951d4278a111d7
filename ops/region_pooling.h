// What the ops share that cut each region of a feature map into bins, and pool every channel alike.
#pragma once

#include "ops/regions.h"

// Channels go through in groups, which share the work of placing each sample.
enum { PIXEL_LANES = 16 };

typedef struct {
    double lane[PIXEL_LANES];
} Pixel;

// One group of channels of one image.
typedef struct {
    Pixel *pixels;
    int64_t width, height;
} Planes;

typedef struct RegionPooling RegionPooling;

// Fills the bins of a box, which is in the planes' own coordinates.
typedef void Pooler(const RegionPooling *attrs, const Planes *planes, const Box *box, Pixel *bins);

struct RegionPooling {
    Pooler *pool;
    int64_t rows, columns;
    double scale;
    bool take_max;
    // The rest is for the ops that align.
    int samples;                      // along each axis of a bin, or 0 for about one a cell
    double shift_before, shift_after; // added to coordinates around `scale`
    bool at_least_one_cell;
    double turn;  // 1 if angles are clockwise, else -1
    Ints strides; // of a pyramid's levels
};

static inline Pixel pixel_of(double value) {
    Pixel pixel;
    for (int i = 0; i < PIXEL_LANES; i++)
        pixel.lane[i] = value;
    return pixel;
}

static inline void pixel_raise(Pixel *restrict largest, const Pixel *restrict other) {
    for (int i = 0; i < PIXEL_LANES; i++) {
        const double x = other->lane[i];
        largest->lane[i] = x > largest->lane[i] || isnan(x) ? x : largest->lane[i];
    }
}

static inline void pixel_add_sample(Pixel *restrict sum, const Planes *planes, Bilinear at,
                                    double share) {
    const Pixel *a = &planes->pixels[at.cells[0]], *b = &planes->pixels[at.cells[1]];
    const Pixel *c = &planes->pixels[at.cells[2]], *d = &planes->pixels[at.cells[3]];
    for (int i = 0; i < PIXEL_LANES; i++)
        sum->lane[i] += share * (at.weights[0] * a->lane[i] + at.weights[1] * b->lane[i] +
                                 at.weights[2] * c->lane[i] + at.weights[3] * d->lane[i]);
}

// Pools those regions whose image is `first_image` plus one of the images of `features`.
Status pool_regions(OpCall *call, const Tensor *features, const Region *regions,
                    int64_t first_image);
// The same for all the images of input 0.
Status pool_batch_regions(OpCall *call, const Region *regions);
// For `infer`, given which inputs hold the features and the boxes.
Status infer_region_bins(OpCall *call, int features, int boxes, int box_size);
int64_t regions_work(const OpCall *call);
void parse_region_bins(AttributeReader *reader, RegionPooling *attrs);
// The cells of one bin along an axis, where the box's ends are rounded to cells and included.
Span region_bin_cells(double from, double to, double scale, int64_t bin, int64_t bins,
                      int64_t extent);
