// Helpers for writing ops.
#pragma once

#include "core/strides.h"
#include "ops/op.h"

#include <inttypes.h>

#include <string.h>

// The declared type of an input, whatever it is held in.
static inline ElementType op_input_type(const OpCall *call, int input) {
    return call->node->inputs[input]->type;
}

// ---- Type checks. `inputs` is a mask of INPUT(n); inputs that are absent are passed over. ----

Status op_require_floats(const OpCall *call, unsigned inputs);
Status op_require_integers(const OpCall *call, unsigned inputs);
Status op_require_booleans(const OpCall *call, unsigned inputs);
Status op_require_same_types(const OpCall *call, unsigned inputs);

// ---- Shape checks ----

Status op_require_rank(const OpCall *call, int input, int min_rank, int max_rank);
// The input's shape must be compatible with `expected`, where DYNAMIC matches anything.
Status op_require_shape(const OpCall *call, int input, Shape expected);
// The input must hold one element, at any rank.
Status op_require_scalar(const OpCall *call, int input);
// Turns an axis in [-rank, rank) into one in [0, rank).
Status op_axis(const OpCall *call, int64_t axis, int rank, int *normal);
// The same for the next axis of a list that may not repeat one. `listed` gains its bit.
Status op_axis_once(const OpCall *call, int64_t axis, int rank, unsigned *listed, int *normal);
// Broadcasts `other` into `shape` by NumPy's rule.
Status op_broadcast(const OpCall *call, Shape *shape, const Shape *other);

// ---- Values of inputs. During inference, ask op_has_values first. ----

bool op_has_values(const OpCall *call, unsigned inputs);
// All of an input's elements, in scratch memory.
Status op_read_floats(const OpCall *call, int input, Floats *list);
// A one-element input as an axis of a tensor of this rank.
Status op_read_axis(const OpCall *call, int input, int rank, int *axis);
// An input that lists axes, as a mask with a bit for each.
Status op_read_axes(const OpCall *call, int input, int rank, unsigned *mask);
// An input that lists dimensions, none negative. Without values, only the rank may be known.
Status op_read_shape(const OpCall *call, int input, Shape *shape);

// ---- Ready-made descriptor functions ----

// `types`: input 0 must be a float.
Status op_types_float(OpCall *call);
// `types`: every input must be a float.
Status op_types_all_float(OpCall *call);
// `types`: every input has the same type.
Status op_types_all_same(OpCall *call);
// `infer`: output 0 has the shape of input 0.
Status op_infer_same_shape(OpCall *call);
// `evaluate`: output 0 has the elements of input 0.
Status op_evaluate_copy(OpCall *call);

// ---- For `work` ----

// `steps` for each element of the tensor. Saturates.
int64_t work_per_element(const Tensor *tensor, int64_t steps);
// `steps` for each line of the tensor along an axis.
int64_t work_per_line(const Tensor *tensor, int axis, int64_t steps);
// For each element of the output, as many steps as a row of the first input is long.
int64_t work_by_row_length(const OpCall *call);

// ---- Memory ----

#define OP_SCRATCH(call, Type, count) ARENA_NEW((call)->scratch, Type, count)

// For OP_DATA_DEPENDENT ops: gives an output its shape and uninitialised data.
Status op_allocate_output(OpCall *call, int output, Shape shape);
// The same with `tail_bytes` more after the elements, for the characters of strings.
Status op_allocate_output_with_tail(OpCall *call, int output, Shape shape, size_t tail_bytes);

// An element of f32 data, which need not be aligned.
static inline float float_at(const void *data, int64_t index) {
    float value;
    memcpy(&value, (const char *)data + index * sizeof value, sizeof value);
    return value;
}
