// The names of a model's classes.
#pragma once

#include "core/memory.h"

typedef struct Labels {
    const char **names;
    int count;
    const char *path; // NULL if they came from the model
} Labels;

// From a file with one name a line or, if `path` is NULL, from the model's rt_info, if any.
Status labels_load(const char *path, const ovr_model *model, Arena *arena, Labels *labels,
                   Error *error);

// NULL for a class without a name.
static inline const char *label_of(const Labels *labels, int64_t index) {
    return index >= 0 && index < labels->count && labels->names[index][0] ? labels->names[index]
                                                                          : NULL;
}
