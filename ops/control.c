#include "ops/control.h"

#include <inttypes.h>
#include <stdlib.h>

Status loop_slicing(const PortMap *map, const Shape *shape, Slicing *slicing, Error *error) {
    const int64_t size = map->part_size;
    REQUIRE(size > 0 && size <= MAX_ELEMENTS, error, "part_size %" PRId64 " is out of range", size);
    if (map->stride != size && map->stride != -size && map->stride != 1 && map->stride != -1)
        return UNSUPPORTED(error, "stride %" PRId64 " differs from part_size %" PRId64, map->stride,
                           size);
    *slicing = (Slicing){.step = map->stride < 0 ? -size : size, .size = size, .count = DYNAMIC};
    if (shape->rank == DYNAMIC)
        return OVR_OK;
    TRY(axis_check(map->axis, shape->rank, &slicing->axis, error));
    const int64_t extent = shape->dims[slicing->axis];
    slicing->count = extent;
    if (extent <= 0)
        return OVR_OK;
    const int64_t start = clamp_i64(map->start + (map->start < 0 ? extent : 0), 0, extent - 1);
    const int64_t end = clamp_i64(map->end + (map->end < 0 ? extent : 0), 0, extent - 1);
    slicing->count = (llabs(end - start) + 1) / size;
    slicing->first = map->stride < 0 ? max_i64(start, end) - size + 1 : min_i64(start, end);
    return OVR_OK;
}

Status loop_parameter_shape(const PortMap *map, const Shape *input, Shape *parameter,
                            Error *error) {
    *parameter = *input;
    if (!map->sliced || input->rank == DYNAMIC)
        return OVR_OK;
    Slicing slicing;
    TRY(loop_slicing(map, input, &slicing, error));
    parameter->dims[slicing.axis] = slicing.size;
    return OVR_OK;
}

static int64_t own_pass_limit(const Tensor *inputs) {
    const Tensor *trips = &inputs[LOOP_TRIP_COUNT];
    const Tensor *condition = &inputs[LOOP_CONDITION];
    if (condition->data && !tensor_get_int(condition, 0))
        return 0;
    if (!trips->data || !condition->data)
        return DYNAMIC;
    return tensor_get_int(trips, 0) < 0 ? INT64_MAX : tensor_get_int(trips, 0);
}

bool loop_may_stop_early(const Body *body) {
    if (body->condition_result < 0)
        return false;
    const Tensor condition = value_tensor(body->graph->results[body->condition_result]->inputs[0]);
    return !condition.data || tensor_count(&condition) != 1 || !tensor_get_int(&condition, 0);
}

// A TensorIterator with no sliced input takes its count from the range of a concatenated output.
static Status limit_from_outputs(const Body *body, int64_t *limit, Error *error) {
    for (int i = 0; i < body->output_count; i++) {
        const PortMap *map = &body->outputs[i];
        if (map->sliced && map->start >= 0 && map->end >= 0 && map->part_size > 0) {
            *limit = llabs(map->end - map->start) / map->part_size;
            return OVR_OK;
        }
    }
    return INVALID(error, "no sliced input or output gives the number of iterations");
}

Status loop_pass_limit(const Node *node, const Tensor *inputs, int64_t *limit, Error *error) {
    const Body *body = &node->bodies[0];
    const bool is_loop = node_is(node, "Loop");
    *limit = is_loop ? own_pass_limit(inputs) : INT64_MAX;
    for (int i = 0; i < body->input_count; i++) {
        Slicing slicing;
        if (!body->inputs[i].sliced)
            continue;
        TRY(loop_slicing(&body->inputs[i], &inputs[body->inputs[i].outer].shape, &slicing, error));
        REQUIRE(is_loop || *limit == INT64_MAX || dims_compatible(*limit, slicing.count), error,
                "its sliced inputs give both %" PRId64 " and %" PRId64 " iterations", *limit,
                slicing.count);
        *limit = min_i64(*limit, slicing.count); // DYNAMIC is the least of all
    }
    return is_loop || *limit != INT64_MAX ? OVR_OK : limit_from_outputs(body, limit, error);
}

Status loop_part_shape(const PortMap *map, const Shape *result, Shape *part, int *axis,
                       Error *error) {
    *part = result->rank == 0 ? SHAPE(1) : *result;
    return axis_check(map->axis, part->rank, axis, error);
}

const BackEdge *body_edge_to(const Body *body, int parameter) {
    for (int i = 0; i < body->back_edge_count; i++)
        if (body->back_edges[i].parameter == parameter)
            return &body->back_edges[i];
    return NULL;
}

const BackEdge *body_edge_from(const Body *body, int result) {
    for (int i = 0; i < body->back_edge_count; i++)
        if (body->back_edges[i].result == result)
            return &body->back_edges[i];
    return NULL;
}

int branch_taken(const Node *node, const Tensor *inputs) {
    if (node->body_count == 1)
        return 0;
    return inputs[0].data && tensor_count(&inputs[0]) == 1 ? !tensor_get_int(&inputs[0], 0) : -1;
}
