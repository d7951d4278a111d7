// The variables of a model, and their values in a request.
#pragma once

#include "runtime/cached_state.h"
#include "runtime/program.h"

typedef struct VariableInfo {
    const char *id;
    const Node *reader; // its first ReadValue; NULL if it is only assigned
    const Node *writer; // its last Assign, or NULL
    bool is_cached;     // its reader is a ReadCache, and it has no writer
} VariableInfo;

typedef struct Variable {
    bool is_set;
    Tensor tensor; // in the type that it is computed in
    Buffer storage;
    CachedState cached; // in place of those two
    Buffer exported;    // for the caller, in the declared type
} Variable;

// Lists the program's variables in the order of its graph, and tells its stages which they read.
Status program_list_variables(Program *program, VariableInfo **variables, int *count, Error *error);

// The value that declares the variable's type and shape.
const Value *variable_declaration(const VariableInfo *info);
Status variable_check_shape(const VariableInfo *info, const Shape *shape, Error *error);
Status variable_get(Variable *variable, const VariableInfo *info, Tensor *tensor, Error *error);
Status variable_set(Variable *variable, const VariableInfo *info, ElementType precision,
                    const Tensor *tensor, Error *error);
void variable_free(Variable *variable);
