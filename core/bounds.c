#include "core/bounds.h"

#include <string.h>

static const char *read_bounds(const Node *parameter, Bounds bounds[MAX_RANK]) {
    const Shape *held = &parameter->outputs[0].shape;
    const char *spelled = spelling_find(&parameter->spelling, "shape");
    Shape shape;
    Error ignored;
    const bool has_bounds = spelled && held->rank != DYNAMIC && strstr(spelled, "..") &&
                            shape_parse_bounded(spelled, &shape, bounds, &ignored) == OVR_OK &&
                            shape_equal(&shape, held);
    return has_bounds ? spelled : NULL;
}

const char *parameter_bounded_shape(const Node *parameter) {
    Bounds unwanted[MAX_RANK];
    return read_bounds(parameter, unwanted);
}

Bounds parameter_bounds(const Node *parameter, int axis) {
    Bounds bounds[MAX_RANK];
    return read_bounds(parameter, bounds) ? bounds[axis] : (Bounds){0, INT64_MAX};
}

void parameter_drop_bounds(Node *parameter) {
    parameter->spelling.attribute_count = 0; // its value has the type and the shape
}
