// The steps that need no kernel: an op's own `evaluate`, and a plain strided copy.
#include "devices/planner.h"
#include "ops/call.h"

typedef struct {
    const Node *node;
    const Blas *blas;
    const Tensor *tensors; // the inputs, then the outputs
    const Ref *refs;
} EvaluationArgs;

static Status evaluate(const EvaluationArgs *args, const StepContext *context) {
    Evaluation *evaluation = context->evaluation;
    OpCall call;
    TRY(op_call_init(&call, args->node, OVR_F32, &evaluation->scratch, evaluation->error));
    call.blas = args->blas;
    for (int i = 0; i < call.in_count + call.out_count; i++) {
        Tensor *tensor = i < call.in_count ? (Tensor *)&call.in[i] : &call.out[i - call.in_count];
        *tensor = args->tensors[i];
        tensor->data = step_address(context, args->refs[i]);
    }
    return op_call_evaluate(&call);
}

static void run_evaluation(const void *args, const StepContext *context, int64_t task) {
    (void)task;
    context->evaluation->status = evaluate(args, context);
    arena_reset(&context->evaluation->scratch);
}

void lower_by_evaluation(Planner *planner, const Node *node, const Blas *blas) {
    const int count = node->input_count + node->output_count;
    Tensor *tensors = planner_alloc(planner, count, sizeof *tensors);
    Ref *refs = planner_alloc(planner, count, sizeof *refs);
    View *views = ARENA_NEW(planner->scratch, View, count);
    if (!tensors || !refs || !views) {
        planner_check(planner, NO_MEMORY(planner->error));
        return;
    }
    for (int i = 0; i < node->input_count; i++)
        views[i] = planner_view_dense(planner, node->inputs[i]);
    View *outputs = views + node->input_count;
    for (int i = 0; i < node->output_count; i++) {
        const Tensor *output = &planner_placement(planner, &node->outputs[i])->tensor;
        outputs[i] = planner_new_dense(planner, output->type, &output->shape);
    }
    for (int i = 0; i < count; i++) {
        tensors[i] = (Tensor){views[i].type, views[i].shape, NULL};
        refs[i] = planner_use(planner, &views[i]);
    }
    const EvaluationArgs args = {node, blas, tensors, refs};
    const Step step = {.run = run_evaluation, .task_count = 1, .kernel = "reference", .node = node};
    planner_add_step(planner, step, &args, sizeof args);
    for (int i = 0; i < node->output_count; i++)
        planner_place(planner, &node->outputs[i], &outputs[i]);
}

typedef struct {
    View to, from;
} CopyArgs;

static void run_copy(const void *step_args, const StepContext *context, int64_t task) {
    (void)task;
    const CopyArgs *args = step_args;
    Tensor to = {.type = args->to.type, .data = step_address(context, (Ref){args->to.buffer, 0})};
    const Tensor from = {.type = args->from.type,
                         .data = step_address(context, (Ref){args->from.buffer, 0})};
    strided_copy(&to, &args->to.strides, &from, &args->from.strides, &args->to.shape);
}

void lower_plain_copy(Planner *planner, const View *to, const View *from) {
    planner_use(planner, to);
    planner_use(planner, from);
    const CopyArgs args = {*to, *from};
    const Step step = {.run = run_copy, .task_count = 1, .kernel = "plain copy"};
    planner_add_step(planner, step, &args, sizeof args);
}
