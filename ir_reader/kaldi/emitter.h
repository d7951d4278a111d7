// Emits ops on [frames, columns] matrices.
#pragma once

#include "ir_reader/emitter.h"
#include "ir_reader/kaldi/nnet.h"

enum { TIME_AXIS, COLUMN_AXIS };

// Zeroed, and counted against `spare_floats`.
float *emitter_floats(Emitter *emitter, int64_t count);

// The number of columns, or 0 for NULL.
int64_t width_of(const Value *value);

// The elements are not copied.
Value *emit_matrix(Emitter *emitter, KaldiMatrix matrix);
Value *emit_scalar(Emitter *emitter, double value);
Value *emit_scaled(Emitter *emitter, Value *value, double factor);
// Multiplies each row by weights that are laid out as [out, in].
Value *emit_linear(Emitter *emitter, Value *value, KaldiMatrix weights);
Value *emit_concat(Emitter *emitter, int axis, Value *const *parts, int count);
Value *emit_columns(Emitter *emitter, Value *value, int64_t first, int64_t count);

// A new variable, which starts as zeros.
Value *emit_read_state(Emitter *emitter, ElementType type, Shape shape);
void emit_write_state(Emitter *emitter, const Value *read, Value *next);

// What a component makes of its input.
Value *emit_component(Emitter *emitter, const Component *component, Value *input);
// The share of an affine component's output that is due to `input`, which is its input's columns
// from `first` on. The share that starts at column 0 has the bias.
Value *emit_affine_share(Emitter *emitter, const Component *component, Value *input, int64_t first);
