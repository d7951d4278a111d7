// The geometry of boxes, for the detection ops.
#pragma once

#include "core/tensor.h"

typedef struct Box {
    double left, top, right, bottom;
    double angle; // in radians about the centre, clockwise when y points down
} Box;

// How the overlap of upright boxes is measured.
typedef struct BoxMetric {
    double pixel; // added to each extent: 1 where `right` and `bottom` name a box's last pixel
    double reach; // boxes that are further apart than this do not overlap
} BoxMetric;

// Four elements, `step` apart, as left, top, right and bottom.
Box box_read(const Tensor *tensor, int64_t index, int64_t step);
void box_write(Tensor *tensor, int64_t index, Box box);

Box box_around(double x, double y, double width, double height);
Box box_shift(Box box, double x, double y);
// Multiplies each coordinate by the same one of `factors`.
Box box_scale(Box box, Box factors);
Box box_normalize(Box box, double width, double height);
// Clamps the coordinates to [0, right] and [0, bottom].
Box box_clip(Box box, double right, double bottom);

// Applies a network's prediction to an anchor. The deltas are the centre's shift in x and y, in
// units of the anchor's size, and the logarithms of the growth in width and height.
Box box_decode(Box anchor, Box deltas, double pixel, double most_log_growth);

// Intersection over union. A box with no area overlaps nothing.
double box_overlap(const Box *a, const Box *b, BoxMetric metric);
