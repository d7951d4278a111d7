#include "core/bounds.h"

#include "core/text.h"

#include <string.h>

const char *parameter_bounded_shape(const Node *parameter) {
    const Shape *held = &parameter->outputs[0].shape;
    const char *spelled = spelling_find(&parameter->spelling, "shape");
    Shape shape;
    Error ignored;
    const bool has_bounds = spelled && held->rank != DYNAMIC && strstr(spelled, "..") &&
                            shape_parse(spelled, &shape, &ignored) == OVR_OK &&
                            shape_equal(&shape, held);
    return has_bounds ? spelled : NULL;
}

Bounds parameter_bounds(const Node *parameter, int axis) {
    const char *cursor = parameter_bounded_shape(parameter);
    for (int i = 0; cursor && i < axis; i++)
        cursor = strchr(cursor + 1, ',');
    Bounds bounds = {0, INT64_MAX};
    int64_t low, high;
    if (!cursor)
        return bounds;
    text_take(&cursor, axis ? "," : "[");
    const bool has_low = text_take_int(&cursor, &low);
    if (!text_take(&cursor, ".."))
        return bounds;
    if (has_low)
        bounds.low = max_i64(low, 0);
    if (text_take_int(&cursor, &high) && high >= 0)
        bounds.high = max_i64(high, bounds.low);
    return bounds;
}

void parameter_drop_bounds(Node *parameter) {
    parameter->spelling.attribute_count = 0; // its value has the type and the shape
}
