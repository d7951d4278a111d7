#include "devices/cpu/layout/layout.h"

#include "ops/builder.h"

typedef struct {
    const Kernels *kernels;
    const Tensor *tensor;
} Widening;

static void make_floats(void *context, void *data) {
    const Widening *widening = context;
    const Tensor *tensor = widening->tensor;
    if (tensor->type == OVR_F16)
        widening->kernels->widen(data, tensor->data, tensor_count(tensor));
    else
        tensor_read(tensor, 0, tensor_count(tensor), OVR_F32, data);
}

const float *known_floats(Planner *planner, const Value *value) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    if (!tensor->data || (tensor->type == OVR_F32 && (uintptr_t)tensor->data % sizeof(float) == 0))
        return tensor->data;
    Widening widening = {cpu_of(planner)->kernels, tensor};
    const FormRequest request = {value,       "",       0, tensor_count(tensor) * sizeof(float),
                                 make_floats, &widening};
    void *data = NULL;
    if (value_is_constant(value))
        planner_check(planner,
                      weight_store_get(&cpu_of(planner)->weights, &request, &data, planner->error));
    else if ((data = planner_alloc(planner, (int64_t)request.size, 1)))
        make_floats(&widening, data);
    return data;
}

View input_as(Planner *planner, const Value *value, ElementType type) {
    const float *known = type == OVR_F32 ? known_floats(planner, value) : NULL;
    if (known) {
        const Shape *shape = planner_shape(planner, value);
        return planner_constant(planner, &(Tensor){OVR_F32, *shape, (void *)known});
    }
    const View view = planner_view(planner, value);
    if (view.type == type)
        return view;
    const AxisOrder order = order_of(&view);
    const Strides strides = order_strides(&order, &view.shape);
    return planner_view_as(planner, value, type, &strides);
}

View input_floats(Planner *planner, const Value *value) {
    return input_as(planner, value, OVR_F32);
}

View input_in_order(Planner *planner, const Value *value, const AxisOrder *order) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    const Strides strides = order_strides(order, &tensor->shape);
    if (!tensor->data)
        return planner_view_as(planner, value, OVR_F32, &strides);
    const View view = input_floats(planner, value);
    return view_has_strides(&view, &strides) ? view : copy_in_order(planner, &view, OVR_F32, order);
}

View input_contiguous(Planner *planner, const Value *value, int axis) {
    const View view = planner_view(planner, value);
    if (view_is_contiguous(&view, axis) && view.type == OVR_F32)
        return input_floats(planner, value);
    const AxisOrder order = order_with_innermost(order_of(&view), 1U << axis);
    return input_in_order(planner, value, &order);
}

View new_in_order(Planner *planner, ElementType type, const Shape *shape, const AxisOrder *order) {
    const Strides strides = order_strides(order, shape);
    return planner_new_view(planner, type, shape, &strides);
}

View copy_in_order(Planner *planner, const View *view, ElementType type, const AxisOrder *order) {
    const View copy = new_in_order(planner, type, &view->shape, order);
    lower_copy(planner, &copy, view);
    return copy;
}

int64_t tasks_over(const Planner *planner, const View *input, int64_t worthwhile, int64_t parts) {
    enum { FEWEST_PER_TASK = 1 << 10, MOST_PER_THREAD = 16 };
    const Plan *plan = planner->plan;
    const int64_t writers = input->buffer ? plan_writers(plan, &plan->buffers[input->buffer]) : 1;
    const int64_t holders =
        min_i64(min_i64(writers, planner->threads), shape_count(&input->shape) / FEWEST_PER_TASK);
    return task_count_for(planner, min_i64(max_i64(worthwhile, holders), parts), MOST_PER_THREAD);
}
