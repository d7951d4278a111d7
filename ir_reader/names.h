// The names of a tensor, kept as a sorted set.
#pragma once

#include "core/memory.h"

typedef struct Names {
    const char *const *items;
    int count;
} Names;

// Reads IR's list: commas separate, and "\," is a comma within a name.
Status names_parse(const char *text, Arena *arena, Names *names, Error *error);
// Leaves the old array as it was, for others that share it. `name` is not copied.
Status names_add(Names *names, const char *name, Arena *arena, Error *error);
// The list that names_parse reads, or NULL if memory runs out.
const char *names_text(const Names *names, Arena *arena);
