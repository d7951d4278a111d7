// Shapes, known or partly known, and walking over them.
#pragma once

#include "core/integer.h"
#include "core/status.h"

typedef ovr_shape Shape;

enum { MAX_RANK = OVR_MAX_RANK, DYNAMIC = OVR_DYNAMIC };

// No tensor has more elements, so sizes in bits and products of two extents' offsets fit in i64.
#define MAX_ELEMENTS (INT64_C(1) << 40)

#define SHAPE(...) ((Shape){.rank = COUNT_OF(((int64_t[]){__VA_ARGS__})), .dims = {__VA_ARGS__}})
#define SCALAR_SHAPE ((Shape){.rank = 0})
#define UNKNOWN_SHAPE ((Shape){.rank = DYNAMIC})

// Arithmetic on dimensions: DYNAMIC in gives DYNAMIC out, and overflow saturates.
int64_t dim_add(int64_t a, int64_t b);
int64_t dim_multiply(int64_t a, int64_t b);
// A negative axis counts from the end. The axis must be in range.
static inline int axis_from_start(int64_t axis, int rank) {
    return (int)(axis < 0 ? axis + rank : axis);
}

// The same for an axis that may not be.
Status axis_check(int64_t axis, int rank, int *normal, Error *error);

// Whether the two could be equal.
static inline bool dims_compatible(int64_t a, int64_t b) {
    return a == b || a == DYNAMIC || b == DYNAMIC;
}
// Refines `*into` with what `other` knows. False if they conflict.
bool dim_merge(int64_t *into, int64_t other);

// A shape of this rank with every dimension DYNAMIC.
Shape shape_of_rank(int rank);
// The shape with 0 for each unknown dimension; [0] if the rank is unknown.
Shape shape_emptied(const Shape *shape);
bool shape_is_static(const Shape *shape);
bool shape_equal(const Shape *a, const Shape *b);
bool shapes_compatible(const Shape *a, const Shape *b);
// The product of dims [begin, end), or DYNAMIC.
int64_t shape_product(const Shape *shape, int begin, int end);
// The number of elements, or DYNAMIC.
int64_t shape_count(const Shape *shape);
// The same with 1 for each dimension that is 0 or unknown: how long a loop over it may take.
int64_t shape_span(const Shape *shape);
// Refuses a bad rank, negative dimensions and more than MAX_ELEMENTS.
Status shape_check(const Shape *shape, Error *error);
// Refuses to go past MAX_RANK.
Status shape_append(Shape *shape, int64_t dim, Error *error);
// NumPy's rule. `out` may be `a` or `b`. False if they conflict.
bool shape_broadcast(const Shape *a, const Shape *b, Shape *out);

// For messages: printf("%s", shape_text(&shape).text) gives "[1,?,3]", "[]" or "[...]".
typedef struct {
    char text[MAX_RANK * 21 + 3];
} ShapeText;
ShapeText shape_text(const Shape *shape);
// As an attribute lists it, without the brackets.
ShapeText shape_list_text(const Shape *shape);

// The sizes that a dimension may take.
typedef struct Bounds {
    int64_t low, high; // inclusive; 0 and INT64_MAX where no range says otherwise
} Bounds;

// Reads IR's syntax: "1,?,3", "[1, -1, 2..8]", "" or "...". A range of sizes becomes DYNAMIC.
Status shape_parse(const char *text, Shape *shape, Error *error);
// The same, and gives the bounds of each dimension.
Status shape_parse_bounded(const char *text, Shape *shape, Bounds bounds[MAX_RANK], Error *error);

// A tensor seen as [outer, extent, inner] around one axis.
typedef struct {
    int64_t outer, extent, inner;
} AxisSplit;
AxisSplit shape_split(const Shape *shape, int axis);

// Steps a row-major index, which starts as zeros. Returns false after the last element.
bool index_next(int64_t *index, const Shape *shape);
