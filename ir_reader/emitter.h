// Adds ops to a graph in the style of expressions, for readers of formats that have other layers.
//
// The first failure is kept in the emitter. From then on every function returns NULL, and any
// accepts NULL for a value, so only the end of a formula needs a check.
#pragma once

#include "ops/builder.h"

typedef struct Emitter {
    Graph *graph;
    const char *origin;   // what the file calls the part that new layers are named after
    int line;             // of that part, or 0
    int64_t spare_floats; // how many more constants may be made beyond the file's own
    Status status;
    Error *error;
} Emitter;

// Keeps the status unless there is an earlier failure. Returns whether all is well.
bool emitter_note(Emitter *emitter, Status status);
#define EMITTER_TRY(emitter, expression)                                                           \
    ((emitter)->status == OVR_OK && emitter_note(emitter, expression))
// The same for a bad file, as REQUIRE, and for something that is not supported.
#define EMITTER_REQUIRE(emitter, condition, ...)                                                   \
    EMITTER_TRY(emitter, (condition) ? OVR_OK : INVALID((emitter)->error, __VA_ARGS__))
bool emitter_support(Emitter *emitter, bool condition, const char *what);
// The same for an allocation. Returns the memory if all is well.
void *emitter_has(Emitter *emitter, void *memory);
// Names a new layer after its origin, and gives its first output.
Value *emitter_adopt(Emitter *emitter, Node *node);

// `op` is spelled as for graph_add_op.
Value *emit_op(Emitter *emitter, const char *op, Value *const *inputs, int count);
#define EMIT(emitter, op, ...)                                                                     \
    emit_op(emitter, op, (Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__})))

// The elements are not copied.
Value *emit_constant(Emitter *emitter, const Tensor *data);
Value *emit_copy(Emitter *emitter, Tensor data);
// A vector or scalar of i64.
Value *emit_integers(Emitter *emitter, Shape shape, const int64_t *values);
Value *emit_index(Emitter *emitter, int64_t value);

Value *emit_add(Emitter *emitter, Value *a, Value *b);
Value *emit_multiply(Emitter *emitter, Value *a, Value *b);
// Negative bounds count from the end, and INT64_MAX is the end.
Value *emit_slice(Emitter *emitter, Value *value, int axis, int64_t begin, int64_t end);
