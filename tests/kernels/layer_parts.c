#include "tests/kernels/layer_parts.h"

#include <math.h>

Shape random_shape(Script *s, int rank, int most) {
    Shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = between(s, 1, 6);
    shape.dims[between(s, 0, rank - 1)] = channels(s, most);
    return shape;
}

Shape broadcastable(Script *s, Shape shape) {
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = sometimes(s) ? 1 : shape.dims[axis];
    return shape;
}

void wholes(Script *s, const char *name, Shape shape, const char *type) {
    input(s, "unit", shape);
    say(s, "k = Const f32[] 64; unit = Multiply(unit, k); unit = Floor(unit);");
    say(s, "%s = Convert(unit) destination_type=%s;", name, type);
}

void weights(Script *s, const char *name, Shape shape, int64_t depth) {
    const double bound = 1 / sqrt((double)depth);
    const int form = between(s, 0, 4);
    if (form == 0) {
        input(s, "raw", shape);
        say(s, "bound = Const f32[] %g; %s = Multiply(raw, bound);", bound, name);
    } else {
        say(s, "kept = Const %s%s random %g %g; %s = Convert(kept) destination_type=f32;",
            form > 2 ? "f16" : "f32", shape_text(&shape).text, -bound, bound, name);
    }
}

void epilogue(Script *s, int axis, bool may_add) {
    const Shape shape = shape_of(s, "y");
    Shape by_channel = shape;
    for (int i = 0; i < shape.rank; i++)
        by_channel.dims[i] = i == (axis < 0 ? axis + shape.rank : axis) ? shape.dims[i] : 1;
    say(s, "c = Const f32%s random; d = Const f32%s random;", shape_text(&by_channel).text,
        shape_text(&by_channel).text);
    say(s, "%s", ONE_OF(s, "", "y = Add(y, c);", "y = Multiply(y, c); y = Add(y, d);"));
    if (may_add && sometimes(s)) {
        input(s, "residual", sometimes(s) ? by_channel : shape);
        say(s, "y = Add(residual, y);");
    }
    say(s, "%s",
        ONE_OF(s, "", "y = Relu(y);", "y = Clamp(y) min=0 max=0.6;", "y = HSwish(y);",
               "y = Swish(y);", "y = Gelu(y);", "y = PRelu(y, d);"));
}

void result(Script *s) {
    Shape shape = shape_of(s, "y");
    if (shape.rank && sometimes(s)) {
        const int axis = between(s, 0, shape.rank - 1);
        shape.dims[axis] = between(s, 1, 3);
        input(s, "beside", shape);
        say(s, "y = Concat(beside, y) axis=%d;", axis);
    }
    say(s, "Result(y)");
}

Sliding random_sliding(Script *s, int rank, int widest, int spare) {
    Sliding w = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        w.kernel[axis] = between(s, 1, widest);
        w.stride[axis] = sometimes(s) ? between(s, 2, 3) : 1;
        w.dilation[axis] = between(s, 0, 5) ? 1 : 2;
        w.before[axis] = between(s, 0, (int)w.kernel[axis] - 1);
        w.after[axis] = between(s, 0, (int)w.kernel[axis] - 1);
        w.size[axis] = (w.kernel[axis] - 1) * w.dilation[axis] + between(s, 1, spare);
    }
    return w;
}

void say_sliding(Script *s, const Sliding *w) {
    say_list(s, " strides=", w->stride, w->rank);
    say_list(s, " dilations=", w->dilation, w->rank);
    say_list(s, " pads_begin=", w->before, w->rank);
    say_list(s, " pads_end=", w->after, w->rank);
    say(s, ";");
}

Shape followed_by(Shape shape, const int64_t *dims, int count) {
    for (int i = 0; i < count; i++)
        shape.dims[shape.rank++] = dims[i];
    return shape;
}

void image(Script *s, const char *name, int planes, const Sliding *w) {
    const int batch = sometimes(s) ? 2 : 1;
    input(s, name, followed_by(SHAPE(batch, planes), w->size, w->rank));
}
