#include "core/shape.h"

#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>

int64_t dim_add(int64_t a, int64_t b) {
    return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : saturating_add(a, b);
}

int64_t dim_multiply(int64_t a, int64_t b) {
    if (a == 0 || b == 0)
        return 0;
    return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : saturating_multiply(a, b);
}

Status axis_check(int64_t axis, int rank, int *normal, Error *error) {
    REQUIRE(axis >= -rank && axis < rank, error, "axis %" PRId64 " is out of range for rank %d",
            axis, rank);
    *normal = axis_from_start(axis, rank);
    return OVR_OK;
}

bool dim_merge(int64_t *into, int64_t other) {
    if (*into == DYNAMIC)
        *into = other;
    return dims_compatible(*into, other);
}

Shape shape_of_rank(int rank) {
    Shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = DYNAMIC;
    return shape;
}

Shape shape_emptied(const Shape *shape) {
    Shape emptied = shape->rank == DYNAMIC ? SHAPE(0) : *shape;
    for (int axis = 0; axis < emptied.rank; axis++)
        emptied.dims[axis] = max_i64(emptied.dims[axis], 0);
    return emptied;
}

bool shape_is_static(const Shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] == DYNAMIC)
            return false;
    return shape->rank != DYNAMIC;
}

bool shape_equal(const Shape *a, const Shape *b) {
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] != b->dims[axis])
            return false;
    return true;
}

bool shapes_compatible(const Shape *a, const Shape *b) {
    if (a->rank != b->rank)
        return a->rank == DYNAMIC || b->rank == DYNAMIC;
    for (int axis = 0; axis < a->rank; axis++)
        if (!dims_compatible(a->dims[axis], b->dims[axis]))
            return false;
    return true;
}

int64_t shape_product(const Shape *shape, int begin, int end) {
    int64_t product = 1;
    for (int axis = begin; axis < end; axis++)
        product = dim_multiply(product, shape->dims[axis]);
    return product;
}

int64_t shape_count(const Shape *shape) {
    return shape->rank == DYNAMIC ? DYNAMIC : shape_product(shape, 0, shape->rank);
}

int64_t shape_span(const Shape *shape) {
    int64_t span = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        span = saturating_multiply(span, max_i64(shape->dims[axis], 1));
    return span;
}

static Status rank_too_high(Error *error) {
    return UNSUPPORTED(error, "a tensor has more than %d dimensions", MAX_RANK);
}

Status shape_check(const Shape *shape, Error *error) {
    if (shape->rank < DYNAMIC || shape->rank > MAX_RANK)
        return rank_too_high(error);
    for (int axis = 0; axis < shape->rank; axis++)
        REQUIRE(shape->dims[axis] >= DYNAMIC, error, "shape %s has a negative dimension",
                shape_text(shape).text);
    // Zeros are passed over, so that the strides of an empty tensor cannot overflow either.
    if (shape_span(shape) > MAX_ELEMENTS)
        return UNSUPPORTED(error, "shape %s has more than 2^40 elements", shape_text(shape).text);
    return OVR_OK;
}

Status shape_append(Shape *shape, int64_t dim, Error *error) {
    if (shape->rank == MAX_RANK)
        return rank_too_high(error);
    shape->dims[shape->rank++] = dim;
    return OVR_OK;
}

bool shape_broadcast(const Shape *a, const Shape *b, Shape *out) {
    if (a->rank == DYNAMIC || b->rank == DYNAMIC) {
        *out = UNKNOWN_SHAPE;
        return true;
    }
    const Shape *shorter = a->rank < b->rank ? a : b;
    Shape result = shorter == a ? *b : *a;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *dim = &result.dims[axis + result.rank - shorter->rank];
        if (*dim == 1)
            *dim = shorter->dims[axis];
        else if (shorter->dims[axis] != 1 && !dim_merge(dim, shorter->dims[axis]))
            return false;
    }
    *out = result;
    return true;
}

static ShapeText dims_text(const Shape *shape, const char *opening, const char *closing) {
    ShapeText result;
    char *end =
        result.text + sprintf(result.text, "%s%s", opening, shape->rank == DYNAMIC ? "..." : "");
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axis)
            *end++ = ',';
        if (shape->dims[axis] == DYNAMIC)
            *end++ = '?';
        else
            end += sprintf(end, "%" PRId64, shape->dims[axis]);
    }
    sprintf(end, "%s", closing);
    return result;
}

ShapeText shape_text(const Shape *shape) {
    return dims_text(shape, "[", "]");
}

ShapeText shape_list_text(const Shape *shape) {
    return dims_text(shape, "", "");
}

static bool take_dimension(const char **cursor, int64_t *dim, Bounds *bounds) {
    int64_t low = 0;
    int64_t high;
    *dim = DYNAMIC;
    *bounds = (Bounds){0, INT64_MAX};
    if (text_take(cursor, "?"))
        return true;
    const bool has_low = text_take_int(cursor, &low);
    if (!text_take(cursor, "..")) {
        *dim = low;
        return has_low;
    }
    const bool has_high = text_take_int(cursor, &high);
    if (has_low)
        bounds->low = max_i64(low, 0);
    if (has_high && high >= 0)
        bounds->high = max_i64(high, bounds->low);
    if (has_low && has_high && low == high)
        *dim = low;
    return true;
}

Status shape_parse_bounded(const char *text, Shape *shape, Bounds bounds[MAX_RANK], Error *error) {
    const char *cursor = text;
    const char *closing = text_take(&cursor, "[") ? "]" : "";
    text_take(&cursor, "");
    *shape = text_take(&cursor, "...") ? UNKNOWN_SHAPE : SCALAR_SHAPE;
    bool valid = true;
    if (shape->rank == 0 && *cursor != *closing) {
        do {
            const int axis = shape->rank;
            TRY(shape_append(shape, DYNAMIC, error));
            valid = take_dimension(&cursor, &shape->dims[axis], &bounds[axis]);
        } while (valid && text_take(&cursor, ","));
    }
    REQUIRE(valid && text_take(&cursor, closing) && !*cursor, error, "\"%s\" is not a shape", text);
    return shape_check(shape, error);
}

Status shape_parse(const char *text, Shape *shape, Error *error) {
    Bounds unwanted[MAX_RANK];
    return shape_parse_bounded(text, shape, unwanted, error);
}

AxisSplit shape_split(const Shape *shape, int axis) {
    return (AxisSplit){shape_product(shape, 0, axis), shape->dims[axis],
                       shape_product(shape, axis + 1, shape->rank)};
}

bool index_next(int64_t *index, const Shape *shape) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (++index[axis] < shape->dims[axis])
            return true;
        index[axis] = 0;
    }
    return false;
}
