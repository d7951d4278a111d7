// The public API for requests and their state.
#include "core/bounds.h"
#include "runtime/compiled.h"
#include "runtime/stages.h"

#include <stdlib.h>

struct ovr_request {
    ovr_compiled *compiled;
    Arena arena;
    Session session;
    Frame *frame;
    Buffer *previous_outputs; // by output: last run's data, while this run reads it as an input
    bool has_outputs;
};

static const Graph *graph_of(const ovr_request *request) {
    return request->compiled->program->graph;
}

static Status open_request(ovr_request *request, Error *error) {
    Arena *arena = &request->arena;
    request->session.variables = ARENA_NEW(arena, Variable, request->compiled->variable_count);
    request->session.variable_infos = request->compiled->variables;
    request->previous_outputs = ARENA_NEW(arena, Buffer, graph_of(request)->result_count);
    REQUIRE_MEMORY(request->session.variables && request->previous_outputs, error);
    return frame_open(request->compiled->program, &request->session, false, arena, &request->frame,
                      error);
}

ovr_status ovr_request_create(const ovr_compiled *compiled, ovr_request **request,
                              ovr_error *error) {
    *request = calloc(1, sizeof **request);
    REQUIRE_MEMORY(*request, error);
    (*request)->compiled = compiled_retain(compiled);
    const Status status = open_request(*request, error);
    if (status != OVR_OK) {
        ovr_request_free(*request);
        *request = NULL;
    }
    return status;
}

void ovr_request_free(ovr_request *request) {
    if (!request)
        return;
    frame_close(request->frame);
    for (int i = 0; request->session.variables && i < request->compiled->variable_count; i++)
        variable_free(&request->session.variables[i]);
    for (int i = 0; request->previous_outputs && i < graph_of(request)->result_count; i++)
        buffer_free(&request->previous_outputs[i]);
    buffer_free(&request->session.arena);
    arena_free(&request->session.evaluation.scratch);
    arena_free(&request->arena);
    ovr_compiled_free(request->compiled);
    free(request);
}

static Status check_index(int index, int count, const char *kind, Error *error) {
    REQUIRE(index >= 0 && index < count, error, "there is no %s %d; the model has %d", kind, index,
            count);
    return OVR_OK;
}

static Status check_alignment(ElementType type, const void *data, Error *error) {
    const size_t alignment = clamp_i64(type_bits(type) / 8, 1, 8);
    REQUIRE((uintptr_t)data % alignment == 0, error, "%s data must be aligned to %zu bytes",
            type_name(type), alignment);
    return OVR_OK;
}

// A converter may have simplified the graph in ways that hold only within them.
static Status check_bounds(const Node *parameter, const Shape *shape, Error *error) {
    const char *spelled = parameter_bounded_shape(parameter);
    for (int axis = 0; spelled && axis < shape->rank; axis++) {
        const Bounds bounds = parameter_bounds(parameter, axis);
        REQUIRE(shape->dims[axis] >= bounds.low && shape->dims[axis] <= bounds.high, error,
                "the model takes shape \"%.200s\", not %s", spelled, shape_text(shape).text);
    }
    return OVR_OK;
}

static Status check_input(const Value *port, const Tensor *tensor, Error *error) {
    REQUIRE(tensor->type == port->type, error, "the model takes %s, not %s", type_name(port->type),
            type_name(tensor->type));
    TRY(shape_check(&tensor->shape, error));
    REQUIRE(shape_is_static(&tensor->shape) && shapes_compatible(&tensor->shape, &port->shape),
            error, "the model takes shape %s, not %s", shape_text(&port->shape).text,
            shape_text(&tensor->shape).text);
    TRY(check_bounds(port->producer, &tensor->shape, error));
    REQUIRE(tensor_has_values(tensor), error, "the tensor has no data");
    return check_alignment(tensor->type, tensor->data, error);
}

static Status blame_input(const ovr_request *request, int index, Status status, Error *error) {
    if (status != OVR_OK)
        error_prefix(error, "input %d \"%s\"", index,
                     port_name(frame_parameter(request->frame, index)));
    return status;
}

ovr_status ovr_request_set_input(ovr_request *request, int index, const ovr_tensor *tensor,
                                 ovr_error *error) {
    TRY(check_index(index, graph_of(request)->parameter_count, "input", error));
    const Value *port = frame_parameter(request->frame, index);
    TRY(blame_input(request, index, check_input(port, tensor, error), error));
    Tensor *bound = frame_tensor(request->frame, port);
    *bound = *tensor;
    if (!bound->data)
        bound->data = request; // an empty tensor counts as known, and is never read
    return OVR_OK;
}

ovr_status ovr_request_set_output(ovr_request *request, int index, void *data, size_t capacity,
                                  ovr_error *error) {
    TRY(check_index(index, graph_of(request)->result_count, "output", error));
    const Value *port = frame_result(request->frame, index);
    TRY(check_alignment(port->type, data, error));
    Slot *slot = &request->frame->slots[frame_slot_index(request->frame, port)];
    slot->bound = data;
    slot->bound_capacity = capacity;
    return OVR_OK;
}

// An input may be an output of the last run, which this run must then not overwrite.
static void protect_input(ovr_request *request, const void *data) {
    for (int i = 0; i < graph_of(request)->result_count; i++) {
        Buffer *storage = frame_storage(request->frame, frame_result(request->frame, i));
        if ((uintptr_t)data - (uintptr_t)storage->data < storage->capacity)
            buffer_swap(storage, &request->previous_outputs[i]);
    }
}

// The Assign whose value a variable takes after this run, or NULL.
static const Node *active_writer(const ovr_request *request, int variable) {
    const Node *writer = request->compiled->variables[variable].writer;
    const bool was_skipped = writer && request->session.is_initialised &&
                             request->compiled->program->only_initialises[writer->id];
    return was_skipped ? NULL : writer;
}

static Status commit_state(ovr_request *request, Error *error) {
    const ovr_compiled *compiled = request->compiled;
    for (int i = 0; i < compiled->variable_count; i++) {
        const VariableInfo *info = &compiled->variables[i];
        if (active_writer(request, i))
            TRY(variable_check_shape(
                info, &frame_tensor(request->frame, &info->writer->outputs[0])->shape, error));
    }
    for (int i = 0; i < compiled->variable_count; i++) {
        const Node *writer = active_writer(request, i);
        Variable *variable = &request->session.variables[i];
        if (compiled->variables[i].is_cached) {
            variable->is_set = true;
            cached_state_commit(&variable->cached);
        }
        if (!writer)
            continue;
        variable->is_set = true;
        variable->tensor = *frame_tensor(request->frame, &writer->outputs[0]);
        buffer_swap(&variable->storage, frame_storage(request->frame, &writer->outputs[0]));
    }
    return OVR_OK;
}

ovr_status ovr_request_run(ovr_request *request, ovr_error *error) {
    request->has_outputs = false;
    request->session.evaluation.error = error;
    request->session.evaluation.spare_work = request->compiled->options.work_limit;
    request->session.evaluation.spare_passes = request->compiled->options.loop_limit;
    for (int i = 0; i < graph_of(request)->parameter_count; i++) {
        const void *data = frame_tensor(request->frame, frame_parameter(request->frame, i))->data;
        if (!data)
            return blame_input(request, i, INVALID(error, "it has not been set"), error);
        protect_input(request, data);
    }
    request->session.is_initialised = true;
    for (int i = 0; i < request->compiled->variable_count; i++)
        request->session.is_initialised &= request->session.variables[i].is_set;
    TRY(frame_run(request->frame));
    TRY(commit_state(request, error));
    request->has_outputs = true;
    return OVR_OK;
}

const ovr_tensor *ovr_request_output(const ovr_request *request, int index) {
    if (!request->has_outputs || index < 0 || index >= graph_of(request)->result_count)
        return NULL;
    return frame_tensor(request->frame, frame_result(request->frame, index));
}

void ovr_request_swap_output(ovr_request *request, int index, ovr_buffer *buffer) {
    if (index < 0 || index >= graph_of(request)->result_count)
        return;
    Buffer *storage = frame_storage(request->frame, frame_result(request->frame, index));
    const Buffer given = {buffer->data, buffer->capacity};
    *buffer = (ovr_buffer){storage->data, storage->capacity};
    *storage = given;
}

void ovr_buffer_free(ovr_buffer *buffer) {
    if (!buffer)
        return;
    buffer_free(&(Buffer){buffer->data, buffer->capacity});
    *buffer = (ovr_buffer){0};
}

static bool has_variable(const ovr_request *request, int index) {
    return index >= 0 && index < request->compiled->variable_count;
}

int ovr_request_state_count(const ovr_request *request) {
    return request->compiled->variable_count;
}

const char *ovr_request_state_name(const ovr_request *request, int index) {
    return has_variable(request, index) ? request->compiled->variables[index].id : NULL;
}

ovr_type ovr_request_state_type(const ovr_request *request, int index) {
    return has_variable(request, index)
               ? variable_declaration(&request->compiled->variables[index])->type
               : OVR_UNDEFINED;
}

ovr_status ovr_request_get_state(ovr_request *request, int index, ovr_tensor *tensor,
                                 ovr_error *error) {
    TRY(check_index(index, request->compiled->variable_count, "variable", error));
    return variable_get(&request->session.variables[index], &request->compiled->variables[index],
                        tensor, error);
}

ovr_status ovr_request_set_state(ovr_request *request, int index, const ovr_tensor *tensor,
                                 ovr_error *error) {
    TRY(check_index(index, request->compiled->variable_count, "variable", error));
    return variable_set(&request->session.variables[index], &request->compiled->variables[index],
                        request->compiled->options.precision, tensor, error);
}

void ovr_request_reset_variable(ovr_request *request, int index) {
    if (has_variable(request, index))
        request->session.variables[index].is_set = false;
}

void ovr_request_reset_state(ovr_request *request) {
    for (int i = 0; i < request->compiled->variable_count; i++)
        ovr_request_reset_variable(request, i);
}

void ovr_request_observe(ovr_request *request, const ovr_observer *observer) {
    request->session.observer = observer ? *observer : (ovr_observer){0};
}
