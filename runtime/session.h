// What all the frames of a request share.
#pragma once

#include "core/parallel.h"
#include "runtime/state.h"

typedef struct Session {
    Buffer arena; // nothing in it outlives a segment, so all segments share it
    Evaluation evaluation;
    ovr_observer observer;
    const VariableInfo *variable_infos;
    Variable *variables;
    bool is_initialised; // every variable has a value
    Contention contention;
} Session;
