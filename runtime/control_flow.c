#include "runtime/control_flow.h"

#include "ops/control.h"
#include "ops/infer.h"
#include "runtime/stages.h"

#include <inttypes.h>

static Status check_one_element(const Tensor *tensor, const char *role, Error *error) {
    REQUIRE(tensor_count(tensor) == 1, error, "its %s must have one element, but its shape is %s",
            role, shape_text(&tensor->shape).text);
    return OVR_OK;
}

static void pass_inputs(const Frame *outer, const Node *node, const Body *body, Frame *inner) {
    for (int i = 0; i < body->input_count; i++)
        *frame_tensor(inner, frame_parameter(inner, body->inputs[i].inner)) =
            *frame_tensor(outer, node->inputs[body->inputs[i].outer]);
}

Status branch_run(Frame *frame, const Node *node, const StageMemory *memory) {
    const Tensor *condition = node->body_count > 1 ? frame_tensor(frame, node->inputs[0]) : NULL;
    if (condition)
        TRY(check_one_element(condition, "condition", frame_error(frame)));
    const int branch = branch_taken(node, condition);
    const Body *body = &node->bodies[branch];
    Frame *inner = memory->bodies[branch];
    REQUIRE(inner, frame_error(frame), "its constant condition changes with the precision");
    pass_inputs(frame, node, body, inner);
    TRY(frame_run(inner));
    for (int i = 0; i < body->output_count; i++)
        *frame_tensor(frame, &node->outputs[body->outputs[i].outer]) =
            *frame_tensor(inner, frame_result(inner, body->outputs[i].inner));
    return OVR_OK;
}

typedef struct {
    Frame *outer, *inner;
    const Node *node;
    const Body *body;
    Buffer *carried, *gathered; // as in StageMemory
    Error *error;
} Loop;

static Status find_pass_limit(const Loop *loop, int64_t *limit) {
    Arena *scratch = &loop->outer->session->evaluation.scratch;
    Tensor *inputs = ARENA_NEW(scratch, Tensor, loop->node->input_count);
    REQUIRE_MEMORY(inputs, loop->error);
    for (int i = 0; i < loop->node->input_count; i++)
        inputs[i] = *frame_tensor(loop->outer, loop->node->inputs[i]);
    if (node_is(loop->node, "Loop")) {
        TRY(check_one_element(&inputs[LOOP_TRIP_COUNT], "trip count", loop->error));
        TRY(check_one_element(&inputs[LOOP_CONDITION], "condition", loop->error));
    }
    const Status status = loop_pass_limit(loop->node, inputs, limit, loop->error);
    arena_reset(scratch);
    return status;
}

static Status feed_slice(const Loop *loop, const PortMap *map, int64_t pass) {
    const Tensor *whole = frame_tensor(loop->outer, loop->node->inputs[map->outer]);
    const Value *parameter = frame_parameter(loop->inner, map->inner);
    Slicing slicing;
    TRY(loop_slicing(map, &whole->shape, &slicing, loop->error));
    Tensor *part = frame_tensor(loop->inner, parameter);
    *part = *whole;
    part->shape.dims[slicing.axis] = slicing.size;
    TRY(tensor_reserve(part, frame_storage(loop->inner, parameter), loop->error));
    const Strides dense = strides_dense(&part->shape);
    Strides source = strides_dense(&whole->shape);
    source.offset = (slicing.first + pass * slicing.step) * source.step[slicing.axis];
    strided_copy(part, &dense, whole, &source, &part->shape);
    return OVR_OK;
}

static Status feed_pass(const Loop *loop, int64_t pass) {
    const Body *body = loop->body;
    for (int i = 0; i < body->input_count; i++)
        if (body->inputs[i].sliced)
            TRY(feed_slice(loop, &body->inputs[i], pass));
    if (body->iteration_parameter < 0)
        return OVR_OK;
    const Value *counter = frame_parameter(loop->inner, body->iteration_parameter);
    TRY(frame_set_zeros(loop->inner, counter, &counter->shape));
    tensor_set_int(frame_tensor(loop->inner, counter), 0, pass);
    return OVR_OK;
}

static void carry_results(const Loop *loop) {
    for (int i = 0; i < loop->body->back_edge_count; i++) {
        const BackEdge *edge = &loop->body->back_edges[i];
        const Value *result = frame_result(loop->inner, edge->result);
        Tensor *value = frame_tensor(loop->inner, result);
        *frame_tensor(loop->inner, frame_parameter(loop->inner, edge->parameter)) = *value;
        if (frame_storage(loop->inner, result)->data == value->data)
            buffer_swap(frame_storage(loop->inner, result), &loop->carried[edge->result]);
    }
}

// The number of passes may not be known ahead, so the parts are laid end to end and interleaved
// afterwards. Until then the output's slot holds the shape of one part.
static Status gather_part(const Loop *loop, int map_index, int64_t pass) {
    const PortMap *map = &loop->body->outputs[map_index];
    const Tensor *part = frame_tensor(loop->inner, frame_result(loop->inner, map->inner));
    Tensor *first = frame_tensor(loop->outer, &loop->node->outputs[map->outer]);
    if (pass == 0)
        *first = *part;
    if (!shape_equal(&first->shape, &part->shape))
        return UNSUPPORTED(loop->error, "the parts of output %d change shape, from %s to %s",
                           map->outer, shape_text(&first->shape).text,
                           shape_text(&part->shape).text);
    const int64_t count = tensor_count(part);
    Buffer *parts = &loop->gathered[map_index];
    TRY(buffer_extend(parts, type_bytes(part->type, (pass + 1) * count), loop->error));
    tensor_copy(&(Tensor){.type = part->type, .data = parts->data}, pass * count, part, 0, count);
    return OVR_OK;
}

static Status concatenate_parts(const Loop *loop, int map_index, int64_t passes) {
    const PortMap *map = &loop->body->outputs[map_index];
    const Value *value = &loop->node->outputs[map->outer];
    Tensor *output = frame_tensor(loop->outer, value);
    int axis;
    TRY(loop_part_shape(map, &output->shape, &output->shape, &axis, loop->error));
    const AxisSplit part = shape_split(&output->shape, axis);
    output->shape.dims[axis] *= passes;
    TRY(tensor_reserve(output, frame_storage(loop->outer, value), loop->error));
    const int64_t run = part.extent * part.inner;
    const Shape block = SHAPE(passes, part.outer, run);
    const Strides from = strides_dense(&block);
    const Strides to = map->stride < 0 ? (Strides){(passes - 1) * run, {-run, passes * run, 1}}
                                       : (Strides){0, {run, passes * run, 1}};
    const Tensor parts = {.type = output->type, .data = loop->gathered[map_index].data};
    strided_copy(output, &to, &parts, &from, &block);
    return OVR_OK;
}

// What one pass would have given, by inferring a copy of the body.
static Status infer_result_shape(const Loop *loop, int result, Arena *scratch, Shape *shape) {
    Graph *copy;
    TRY(graph_clone(loop->body->graph, scratch, &copy, loop->error));
    for (int i = 0; i < loop->body->input_count; i++) {
        const PortMap *map = &loop->body->inputs[i];
        if (map->inner != loop->body->iteration_parameter)
            TRY(loop_parameter_shape(
                map, &frame_tensor(loop->outer, loop->node->inputs[map->outer])->shape,
                &copy->parameters[map->inner]->outputs[0].shape, loop->error));
    }
    bool fits; // a body that never runs need not
    TRY(tolerate(graph_infer(copy, loop->error), &fits));
    if (fits)
        *shape = copy->results[result]->outputs[0].shape;
    return OVR_OK;
}

static Status finish_without_passes(const Loop *loop, const PortMap *map) {
    const Value *output = &loop->node->outputs[map->outer];
    const BackEdge *edge = body_edge_from(loop->body, map->inner);
    if (edge && !map->sliced) {
        *frame_tensor(loop->outer, output) =
            *frame_tensor(loop->inner, frame_parameter(loop->inner, edge->parameter));
        return OVR_OK;
    }
    Shape shape = frame_result(loop->inner, map->inner)->shape;
    if (!shape_is_static(&shape)) {
        Arena *scratch = &loop->outer->session->evaluation.scratch;
        TRY(infer_result_shape(loop, map->inner, scratch, &shape));
        arena_reset(scratch);
    }
    if (map->sliced && shape.rank != DYNAMIC) {
        int axis;
        TRY(loop_part_shape(map, &shape, &shape, &axis, loop->error));
        shape.dims[axis] = 0;
    }
    return frame_set_zeros(loop->outer, output, &shape);
}

static Status finish_output(const Loop *loop, int map_index, int64_t passes) {
    const PortMap *map = &loop->body->outputs[map_index];
    if (passes == 0)
        return finish_without_passes(loop, map);
    if (map->sliced)
        return concatenate_parts(loop, map_index, passes);
    *frame_tensor(loop->outer, &loop->node->outputs[map->outer]) =
        *frame_tensor(loop->inner, frame_result(loop->inner, map->inner));
    return OVR_OK;
}

static Status check_passes(const Loop *loop, int64_t passes) {
    if (passes <= loop->outer->session->evaluation.spare_passes)
        return OVR_OK;
    return UNSUPPORTED(
        loop->error, "the run needs over %" PRId64 " passes through loops, which is the LOOP_LIMIT",
        loop->outer->program->options->loop_limit);
}

static Status run_pass(const Loop *loop, int64_t pass, bool *goes_on) {
    const Body *body = loop->body;
    TRY(check_passes(loop, 1));
    loop->outer->session->evaluation.spare_passes--;
    if (pass > 0)
        carry_results(loop);
    TRY(feed_pass(loop, pass));
    TRY(frame_run(loop->inner));
    for (int i = 0; i < body->output_count; i++)
        if (body->outputs[i].sliced)
            TRY(gather_part(loop, i, pass));
    if (body->condition_result < 0)
        return OVR_OK;
    const Tensor *condition =
        frame_tensor(loop->inner, frame_result(loop->inner, body->condition_result));
    TRY(check_one_element(condition, "body's condition", loop->error));
    *goes_on = tensor_get_int(condition, 0);
    return OVR_OK;
}

Status loop_run(Frame *frame, const Node *node, const StageMemory *memory) {
    const Body *body = &node->bodies[0];
    const Loop loop = {frame,
                       memory->bodies[0],
                       node,
                       body,
                       memory->carried,
                       memory->gathered,
                       frame_error(frame)};
    int64_t limit;
    TRY(find_pass_limit(&loop, &limit));
    if (!loop_may_stop_early(body))
        TRY(check_passes(&loop, limit));
    pass_inputs(frame, node, body, loop.inner);
    int64_t passes = 0;
    for (bool goes_on = true; goes_on && passes < limit; passes++) {
        const Status status = run_pass(&loop, passes, &goes_on);
        if (status != OVR_OK) {
            error_prefix(loop.error, "iteration %" PRId64, passes);
            return status;
        }
    }
    for (int i = 0; i < body->output_count; i++)
        TRY(finish_output(&loop, i, passes));
    return OVR_OK;
}
