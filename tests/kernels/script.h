// Writing a graph as text, from seeded random choices.
#pragma once

#include "core/shape.h"

typedef struct Script {
    char text[16384]; // as for model_from_text
    size_t length;
    uint64_t seed;
} Script;

void say(Script *s, const char *format, ...) PRINTF_LIKE(2);
// With commas after a name that has a '=', and else with spaces.
void say_list(Script *s, const char *name, const int64_t *items, int count);
// A parameter, half of the time behind a Transpose, so that it arrives in any layout.
void input(Script *s, const char *name, Shape shape);
Shape shape_of(const Script *s, const char *name);

int between(Script *s, int low, int high);
bool sometimes(Script *s);
// Around the edges of vectors and panels.
int channels(Script *s, int most);
const char *one_of(Script *s, const char *const *choices, int count);

#define ONE_OF(s, ...)                                                                             \
    one_of(s, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
