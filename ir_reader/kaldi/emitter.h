// Adds ops on [frames, columns] matrices to a graph, in the style of expressions.
//
// The first failure is kept in the emitter. From then on every function returns NULL, and any
// accepts NULL for a value, so only the end of a formula needs a check.
#pragma once

#include "ir_reader/kaldi/nnet.h"
#include "ops/builder.h"

enum { TIME_AXIS, COLUMN_AXIS };

typedef struct Emitter {
    Graph *graph;
    const char *origin;   // the nnet3 node that new layers are named after
    int64_t spare_floats; // how many more constants may be made beyond the file's own
    Status status;
    Error *error;
} Emitter;

// Keeps the status unless there is an earlier failure. Returns whether all is well.
bool emitter_note(Emitter *emitter, Status status);
#define EMITTER_TRY(emitter, expression)                                                           \
    ((emitter)->status == OVR_OK && emitter_note(emitter, expression))
// The same for an allocation. Returns the memory if all is well.
void *emitter_has(Emitter *emitter, void *memory);
// Names a new layer after its origin, and gives its first output.
Value *emitter_adopt(Emitter *emitter, Node *node);
// Removes the layers that nothing reads.
void emitter_prune(Emitter *emitter);
// Zeroed, and counted against `spare_floats`.
float *emitter_floats(Emitter *emitter, int64_t count);

// The number of columns, or 0 for NULL.
int64_t width_of(const Value *value);

// `op` is spelled as for graph_add_op.
Value *emit_op(Emitter *emitter, const char *op, Value *const *inputs, int count);
#define EMIT(emitter, op, ...)                                                                     \
    emit_op(emitter, op, (Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__})))

// The elements are not copied.
Value *emit_matrix(Emitter *emitter, KaldiMatrix matrix);
Value *emit_scalar(Emitter *emitter, double value);
// A vector or scalar of i64.
Value *emit_integers(Emitter *emitter, Shape shape, const int64_t *values);
Value *emit_index(Emitter *emitter, int64_t value);

Value *emit_add(Emitter *emitter, Value *a, Value *b);
Value *emit_multiply(Emitter *emitter, Value *a, Value *b);
Value *emit_scaled(Emitter *emitter, Value *value, double factor);
// Multiplies each row by weights that are laid out as [out, in].
Value *emit_linear(Emitter *emitter, Value *value, KaldiMatrix weights);
Value *emit_concat(Emitter *emitter, int axis, Value *const *parts, int count);
// Negative bounds count from the end, and INT64_MAX is the end.
Value *emit_slice(Emitter *emitter, Value *value, int axis, int64_t begin, int64_t end);
Value *emit_columns(Emitter *emitter, Value *value, int64_t first, int64_t count);

// A new variable, which starts as zeros.
Value *emit_read_state(Emitter *emitter, ElementType type, Shape shape);
void emit_write_state(Emitter *emitter, const Value *read, Value *next);

// What a component makes of its input. In layers.c.
Value *emit_component(Emitter *emitter, const Component *component, Value *input);
// The share of an affine component's output that is due to `input`, which is its input's columns
// from `first` on. The share that starts at column 0 has the bias.
Value *emit_affine_share(Emitter *emitter, const Component *component, Value *input, int64_t first);
