// Getting operands in the layout that a kernel wants, and making room for its result.
#pragma once

#include "devices/cpu/cpu.h"
#include "devices/cpu/layout/views.h"

// The NumberType by which the kernels know this type, or -1.
int number_type(ElementType type);

// The elements of a value that is known while planning, as aligned f32; else NULL.
const float *known_floats(Planner *planner, const Value *value);
// The value in f32, in whatever layout it has.
View input_floats(Planner *planner, const Value *value);
// The same in any type.
View input_as(Planner *planner, const Value *value, ElementType type);
// The value in f32, without gaps and in this order.
View input_in_order(Planner *planner, const Value *value, const AxisOrder *order);
// The value in f32, with adjacent items along this axis.
View input_contiguous(Planner *planner, const Value *value, int axis);
View new_in_order(Planner *planner, ElementType type, const Shape *shape, const AxisOrder *order);
View copy_in_order(Planner *planner, const View *view, ElementType type, const AxisOrder *order);

// Room for a value whose innermost axis is contiguous. If a Concat or a Pad is to take the value,
// this is its part of that output, so the outer axes may have gaps.
View output_in_order(Planner *planner, const Value *value, const AxisOrder *order);

// For a step that goes through `input` in order, and can be cut into at most `parts`. Every thread
// gets as many, and so stays on the rows that it wrote. Fetching those from another core costs more
// than the work itself, so even a small input is shared out if several tasks wrote it.
int64_t tasks_over(const Planner *planner, const View *input, int64_t worthwhile, int64_t parts);

typedef struct Copy {
    View to, from;
} Copy;

// Copies that do not depend on each other, as one step.
void lower_copies(Planner *planner, const Copy *copies, int count);

// A copy of an f32 view with zeros around it.
View padded_with_zeros(Planner *planner, const View *view, const int64_t *before,
                       const int64_t *after, const AxisOrder *order, int64_t innermost_gap);
