#include "tests/kernels/script.h"

#include "tests/support/checks.h"
#include "tests/support/literals.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void say(Script *s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    s->length += vsnprintf(s->text + s->length, sizeof s->text - s->length, format, arguments);
    va_end(arguments);
    CHECK(s->length < sizeof s->text);
}

int between(Script *s, int low, int high) {
    return low + (int)random_below(&s->seed, high - low + 1);
}

bool sometimes(Script *s) {
    return between(s, 0, 2) == 0;
}

const char *one_of(Script *s, const char *const *choices, int count) {
    return choices[between(s, 0, count - 1)];
}

int channels(Script *s, int most) {
    const int near = 8 * between(s, 0, most / 8) + between(s, -1, 1);
    return (int)clamp_i64(sometimes(s) ? between(s, 1, 7) : near, 1, most);
}

void say_list(Script *s, const char *name, const int64_t *items, int count) {
    for (int i = 0; i < count; i++)
        say(s, "%s%s%d", i ? "" : name, i && strchr(name, '=') ? "," : i ? " " : "", (int)items[i]);
}

void input(Script *s, const char *name, Shape shape) {
    if (shape.rank < 2 || between(s, 0, 1)) {
        say(s, "%s = Parameter f32%s;", name, shape_text(&shape).text);
        return;
    }
    int64_t order[MAX_RANK] = {0};
    Shape stored = shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        const int other = between(s, 0, axis);
        order[axis] = order[other];
        order[other] = axis;
    }
    for (int axis = 0; axis < shape.rank; axis++)
        stored.dims[order[axis]] = shape.dims[axis];
    say(s, "stored = Parameter f32%s; order = Const i32[%d]", shape_text(&stored).text, shape.rank);
    say_list(s, " ", order, shape.rank);
    say(s, "; %s = Transpose(stored, order);", name);
}

Shape shape_of(const Script *s, const char *name) {
    Model *model = model_from_text("%s", s->text);
    const Shape shape = graph_node_named(model->graph, name)->outputs[0].shape;
    model_release(model);
    return shape;
}
