// The kinds of layer that the old engine had, and what each becomes.
#pragma once

#include "core/graph.h"

typedef struct Translation Translation;

typedef struct LayerForm {
    const char *type;
    // A letter for each input, which says what it is converted to. Those after '?' are optional,
    // and a final '+' repeats the last.
    //   .  its own type   o  the output's type   f  f32   i  i64   b  boolean
    // A capital makes it a scalar, which old files store as a vector of one element.
    char inputs[8];
    // A pattern for apply(), which is the whole translation if there is no function.
    const char *op;
    // Gives the first output. Others follow it on its node, unless they are put in `out`.
    Value *(*translate)(Translation *t);
} LayerForm;

// Each ends with {0}.
extern const LayerForm ARITHMETIC_FORMS[], DETECTION_FORMS[], MOVEMENT_FORMS[], RECURRENT_FORMS[],
    RESIZING_FORMS[], SELECTION_FORMS[], WINDOW_FORMS[];
// All of those, and then NULL.
extern const LayerForm *const LAYER_FAMILIES[];

// In any letter case. NULL if there is none.
const LayerForm *catalogue_find(const char *type);
