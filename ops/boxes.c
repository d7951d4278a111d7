#include "ops/boxes.h"

#include <math.h>

// Unlike fmin and fmax these are one instruction, and they keep a NaN in `x`.
static double at_most(double x, double limit) {
    return x > limit ? limit : x;
}

static double at_least(double x, double limit) {
    return x < limit ? limit : x;
}

Box box_read(const Tensor *tensor, int64_t index, int64_t step) {
    return (Box){tensor_get_float(tensor, index), tensor_get_float(tensor, index + step),
                 tensor_get_float(tensor, index + 2 * step),
                 tensor_get_float(tensor, index + 3 * step)};
}

void box_write(Tensor *tensor, int64_t index, Box box) {
    tensor_write(tensor, index, 4, OVR_F64, (double[]){box.left, box.top, box.right, box.bottom});
}

Box box_around(double x, double y, double width, double height) {
    return (Box){x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

Box box_shift(Box box, double x, double y) {
    return (Box){box.left + x, box.top + y, box.right + x, box.bottom + y};
}

Box box_scale(Box box, Box factors) {
    return (Box){box.left * factors.left, box.top * factors.top, box.right * factors.right,
                 box.bottom * factors.bottom};
}

Box box_normalize(Box box, double width, double height) {
    return (Box){box.left / width, box.top / height, box.right / width, box.bottom / height};
}

Box box_clip(Box box, double right, double bottom) {
    return (Box){at_least(at_most(box.left, right), 0), at_least(at_most(box.top, bottom), 0),
                 at_least(at_most(box.right, right), 0), at_least(at_most(box.bottom, bottom), 0)};
}

Box box_decode(Box anchor, Box deltas, double pixel, double most_log_growth) {
    const double width = anchor.right - anchor.left + pixel;
    const double height = anchor.bottom - anchor.top + pixel;
    Box box = box_around(anchor.left + (0.5 + deltas.left) * width,
                         anchor.top + (0.5 + deltas.top) * height,
                         exp(at_most(deltas.right, most_log_growth)) * width,
                         exp(at_most(deltas.bottom, most_log_growth)) * height);
    box.right -= pixel;
    box.bottom -= pixel;
    return box;
}

static double area(const Box *box, double pixel) {
    return at_least(box->right - box->left + pixel, 0) *
           at_least(box->bottom - box->top + pixel, 0);
}

static double upright_intersection(const Box *a, const Box *b, BoxMetric metric) {
    const double width = at_most(a->right, b->right) - at_least(a->left, b->left);
    const double height = at_most(a->bottom, b->bottom) - at_least(a->top, b->top);
    if (at_most(width, height) < -metric.reach)
        return 0;
    return (width + metric.pixel) * (height + metric.pixel);
}

typedef struct {
    double x, y;
} Point;

// A cut adds at most one corner to a convex polygon, and at most doubles one that rounding has
// bent. There are four cuts.
typedef struct {
    Point corners[4 << 4];
    int count;
} Polygon;

static Point rotate(Point point, double angle) {
    const double cosine = cos(angle), sine = sin(angle);
    return (Point){point.x * cosine - point.y * sine, point.x * sine + point.y * cosine};
}

// Keeps the part where x <= limit, and gives it a quarter turn to face the next cut.
static void cut_and_turn(const Polygon *polygon, double limit, Polygon *rest) {
    rest->count = 0;
    for (int i = 0; i < polygon->count; i++) {
        const Point from = polygon->corners[i], to = polygon->corners[(i + 1) % polygon->count];
        if (from.x <= limit)
            rest->corners[rest->count++] = (Point){from.y, -from.x};
        if ((from.x <= limit) != (to.x <= limit))
            rest->corners[rest->count++] =
                (Point){from.y + (to.y - from.y) * (limit - from.x) / (to.x - from.x), -limit};
    }
}

static double polygon_area(const Polygon *polygon) {
    double twice = 0;
    for (int i = 0; i < polygon->count; i++) {
        const Point from = polygon->corners[i], to = polygon->corners[(i + 1) % polygon->count];
        twice += from.x * to.y - from.y * to.x;
    }
    return fabs(twice) / 2;
}

// Works in the frame where `a` is upright and centred, and cuts `b` along each of its sides.
static double rotated_intersection(const Box *a, const Box *b) {
    const Point a_half = {(a->right - a->left) / 2, (a->bottom - a->top) / 2};
    const Point b_half = {(b->right - b->left) / 2, (b->bottom - b->top) / 2};
    const Point apart = {b->left + b_half.x - a->left - a_half.x,
                         b->top + b_half.y - a->top - a_half.y};
    if (at_least(fabs(apart.x), fabs(apart.y)) > a_half.x + a_half.y + b_half.x + b_half.y)
        return 0;
    const Point centre = rotate(apart, -a->angle);
    Polygon polygon = {.count = 4}, rest;
    for (int i = 0; i < 4; i++) {
        const Point corner = {i % 3 ? b_half.x : -b_half.x, i < 2 ? -b_half.y : b_half.y};
        const Point turned = rotate(corner, b->angle - a->angle);
        polygon.corners[i] = (Point){centre.x + turned.x, centre.y + turned.y};
    }
    for (int half_turn = 0; half_turn < 2; half_turn++) {
        cut_and_turn(&polygon, a_half.x, &rest);
        cut_and_turn(&rest, a_half.y, &polygon);
    }
    return polygon_area(&polygon);
}

double box_overlap(const Box *a, const Box *b, BoxMetric metric) {
    const double shared = a->angle == 0 && b->angle == 0 ? upright_intersection(a, b, metric)
                                                         : rotated_intersection(a, b);
    if (shared == 0)
        return 0;
    const double a_area = area(a, metric.pixel), b_area = area(b, metric.pixel);
    return a_area > 0 && b_area > 0 ? shared / (a_area + b_area - shared) : 0;
}
