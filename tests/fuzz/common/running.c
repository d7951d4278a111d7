#include "tests/fuzz/common/running.h"

#include "core/text.h"
#include "ops/call.h"
#include "tests/fuzz/common/target.h"

#include <string.h>

enum { MOST_INPUT_ELEMENTS = 1 << 18, MOST_WORK = 4000000 };

// Takes one of `count` choices out of a number.
static int choose(uint32_t *choices, int count) {
    const int choice = (int)(*choices % count);
    *choices /= count;
    return choice;
}

static bool take_element(const char **cursor, Tensor *tensor, int64_t index) {
    const char *start = *cursor;
    int64_t whole;
    double real;
    if (tensor->type == OVR_STRING) {
        *cursor = strchrnul(start, ',');
        ((ovr_string *)tensor->data)[index] = (ovr_string){start, *cursor - start};
    } else if (text_take_int(cursor, &whole) && (**cursor == ',' || **cursor == '\0')) {
        tensor_set_int(tensor, index, whole);
    } else {
        text_take_float(&start, &real);
        tensor_set_float(tensor, index, real);
        *cursor = start;
    }
    return text_take(cursor, ",");
}

void fill_with_list(Tensor *tensor, const char *list) {
    const int64_t count = tensor_count(tensor);
    int64_t filled = 0;
    for (bool has_more = true; has_more && filled < count; filled++)
        has_more = take_element(&list, tensor, filled);
    for (; filled < count; filled *= 2)
        tensor_copy(tensor, filled, tensor, 0, min_i64(filled, count - filled));
}

// Neighbours in the .bin would hide an overrun, so each constant moves to a block that ends with
// it. It stays as misaligned as it was.
static void isolate_constants(Graph *graph) {
    for (Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->body_count; i++)
            isolate_constants(node->bodies[i].graph);
        if (!node_is(node, "Constant"))
            continue;
        const Tensor held = value_tensor(&node->outputs[0]);
        const size_t lead = (uintptr_t)held.data % 8, size = tensor_bytes(&held);
        char *block = arena_alloc(graph->arena, (int64_t)(lead + size), 1);
        if (block && held.data)
            node->outputs[0].data = memcpy(block + lead, held.data, size);
    }
}

static Tensor *make_inputs(const Model *model, int64_t free_size, Arena *arena) {
    const Graph *graph = model->graph;
    Tensor *inputs = ARENA_NEW(arena, Tensor, graph->parameter_count);
    for (int i = 0; inputs && i < graph->parameter_count; i++) {
        const Node *node = graph->parameters[i];
        const char *values = spelling_find(&node->spelling, "values");
        Tensor *input = &inputs[i];
        *input = (Tensor){node->outputs[0].type, node->outputs[0].shape};
        if (input->shape.rank == DYNAMIC)
            input->shape = shape_of_rank(2);
        for (int axis = 0; axis < input->shape.rank; axis++)
            dim_merge(&input->shape.dims[axis], free_size);
        if (shape_check(&input->shape, &(Error){0}) != OVR_OK ||
            tensor_count(input) > MOST_INPUT_ELEMENTS ||
            tensor_allocate(input, arena, &(Error){0}) != OVR_OK)
            return NULL;
        fill_with_list(input, values ? values : "1,0,2");
    }
    return inputs;
}

// A plan's tensors share one block. Here each has its own, so an op's overrun by one byte shows.
// It stops at the first node that fails, or that only the runtime can run.
static void evaluate_apart(const Graph *graph, const Tensor *inputs, Arena *arena) {
    Tensor *tensors = ARENA_NEW(arena, Tensor, graph->value_ids);
    for (int i = 0; tensors && i < graph->parameter_count; i++)
        tensors[graph->parameters[i]->outputs[0].id] = inputs[i];
    int64_t work = 0;
    for (const Node *node = graph->first; node && tensors; node = node->next) {
        if (node_is(node, "Constant"))
            tensors[node->outputs[0].id] = value_tensor(&node->outputs[0]);
        if (!node->op->infer)
            continue;
        OpCall call;
        Error error;
        if (!node->op->evaluate || op_call_init(&call, node, OVR_F32, arena, &error) != OVR_OK)
            return;
        for (int i = 0; i < node->input_count; i++)
            ((Tensor *)call.in)[i] = tensors[node->inputs[i]->id];
        if (op_call_infer(&call) != OVR_OK)
            return;
        work = saturating_add(work, op_call_work(&call));
        if (work > MOST_WORK || op_call_compute(&call, arena) != OVR_OK)
            return;
        for (int i = 0; i < node->output_count; i++)
            tensors[node->outputs[i].id] = call.out[i];
    }
}

static void hide_shapes(Model *model, Arena *arena) {
    Error error = {0};
    Shape *shapes = ARENA_NEW(arena, Shape, model->graph->parameter_count);
    for (int i = 0; shapes && i < model->graph->parameter_count; i++)
        shapes[i] = shape_of_rank(ovr_model_input(model, i).shape.rank);
    if (shapes)
        succeeded(ovr_model_reshape(model, shapes, &error), &error);
}

static void on_activation(void *user, const ovr_activation *activation) {
    (void)user;
    touch_tensor(&activation->tensor);
}

static Status run_once(const Model *model, ovr_request *request, const Tensor *inputs,
                       Error *error) {
    for (int i = 0; i < ovr_model_input_count(model); i++)
        TRY(ovr_request_set_input(request, i, &inputs[i], error));
    TRY(ovr_request_run(request, error));
    for (int i = 0; i < ovr_model_output_count(model); i++) {
        const ovr_port port = ovr_model_output(model, i);
        const Tensor *output = ovr_request_output(request, i);
        touch_tensor(output);
        expect(output->type == port.type && shapes_compatible(&output->shape, &port.shape),
               "an output is what its port says");
    }
    for (int i = 0; i < ovr_request_state_count(request); i++) {
        Tensor state;
        TRY(ovr_request_get_state(request, i, &state, error));
        touch_tensor(&state);
    }
    return OVR_OK;
}

// The second run meets the state, plans and buffers that the first has left, even by failing.
static void run_twice(const Model *model, const ovr_options *options, Tensor *const inputs[2],
                      bool observes) {
    Error error = {0};
    ovr_compiled *compiled;
    ovr_request *request;
    if (!succeeded(ovr_compile(model, options, &compiled, &error), &error))
        return;
    if (succeeded(ovr_request_create(compiled, &request, &error), &error)) {
        ovr_request_observe(request, observes ? &(ovr_observer){NULL, on_activation} : NULL);
        for (int run = 0; run < 2 && inputs[run]; run++)
            succeeded(run_once(model, request, inputs[run], &error), &error);
    }
    ovr_request_free(request);
    ovr_compiled_free(compiled);
}

void run_everywhere(Model *model, uint32_t choices) {
    static const char *const INSTRUCTION_SETS[] = {NULL, "CPU_MAX_ISA=avx2",
                                                   "CPU_MAX_ISA=portable"};
    static const char *const REFERENCE_PRECISIONS[] = {"f32", "f64", "f16"};
    // With these, whatever is slow is a fault.
    const char *config[] = {"WORK_LIMIT=4e6", "LOOP_LIMIT=100", NULL, NULL};
    ovr_options options = {.device = "REF", .threads = 1, .config = config};
    Arena arena = {0};
    Tensor *inputs[] = {make_inputs(model, (choose(&choices, 8) + 1) % 8, &arena),
                        make_inputs(model, (choose(&choices, 8) + 1) % 8, &arena)};
    const bool observes = choose(&choices, 4) == 1;
    isolate_constants(model->graph);
    if (inputs[0])
        evaluate_apart(model->graph, inputs[0], &arena);
    if (choose(&choices, 4) == 1)
        hide_shapes(model, &arena);
    options.precision = REFERENCE_PRECISIONS[choose(&choices, COUNT_OF(REFERENCE_PRECISIONS))];
    run_twice(model, &options, inputs, observes);

    options.device = "GNA";
    options.precision = choose(&choices, 4) == 1 ? "fast" : "f32";
    if (choose(&choices, 8) == 1)
        run_twice(model, &options, inputs, observes);

    options.device = "CPU";
    config[2] = INSTRUCTION_SETS[choose(&choices, COUNT_OF(INSTRUCTION_SETS))];
    run_twice(model, &options, inputs, observes);
    arena_free(&arena);
}
