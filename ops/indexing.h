// What the ops that take indices, axes or sizes as inputs have in common.
#pragma once

#include "ops/support.h"

// `types`: every input but the first is an integer.
Status op_types_indexed(OpCall *call);
// `types`: input 1, if it is there, holds numbers of any type, which are read as integers.
Status op_types_loosely_indexed(OpCall *call);

// An element of an integer tensor. A u64 beyond the range of i64 saturates instead of turning
// negative.
int64_t index_value(const Tensor *indices, int64_t element);
// The same for a run of elements.
void index_values(const Tensor *indices, int64_t first, int64_t count, int64_t *values);
// An element as a position in [0, extent). A negative one counts from the end.
Status op_read_position(const OpCall *call, int input, int64_t element, int64_t extent,
                        int64_t *position);
// The same, but a negative one is an error.
Status op_read_offset(const OpCall *call, int input, int64_t element, int64_t extent,
                      int64_t *offset);
// A one-element input that gives a dimension, or DYNAMIC without its value.
Status op_read_extent(const OpCall *call, int input, int64_t *extent);

// Appends dims [begin, end) of `from`.
Status shape_append_dims(Shape *shape, const Shape *from, int begin, int end, Error *error);
// Sets `count` elements from `index` on to the one element of `value`, or to zero if that is NULL.
void tensor_fill(Tensor *tensor, int64_t index, int64_t count, const Tensor *value);
// Fills `to`, from `index` on, with `count` runs of `length` elements. A run begins at its entry of
// `starts` in `from`, or is zeros if that is negative.
void tensor_pick(Tensor *to, int64_t index, const Tensor *from, const int64_t *starts,
                 int64_t count, int64_t length);
// The opposite: the runs go to `starts` in `to`. They lie `step` apart in `from`.
void tensor_put(Tensor *to, const int64_t *starts, int64_t count, int64_t length,
                const Tensor *from, int64_t step);

// For GatherND and ScatterNDUpdate. Input 1 lists tuples that index the axes of input 0 from
// `first_axis` on. Gives, for each, where its slice starts within those axes. The list is in
// scratch memory.
Status op_locate_tuples(const OpCall *call, int first_axis, int64_t **starts);
// For GatherElements and ScatterElementsUpdate: input 1 must have the rank of input 0, and be no
// larger on any axis but `axis`.
Status op_require_elements_fit(const OpCall *call, int axis);
// For each element of input 1, the element of input 0 that it picks along `axis`. The list is in
// scratch memory.
Status op_locate_elements(const OpCall *call, int axis, int64_t **elements);
