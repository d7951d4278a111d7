// The steps that need no kernel: an op's own `evaluate`, and a plain strided copy.
#include "devices/fallback.h"

#include "ops/call.h"

View *evaluation_views(Planner *planner, const Node *node, int first_input) {
    View *views = planner_scratch(planner, node->input_count + node->output_count, sizeof *views);
    if (!views)
        return NULL;
    for (int i = 0; i < node->input_count; i++) {
        const Tensor *input = &planner_placement(planner, node->inputs[i])->tensor;
        views[i] = i < first_input ? (View){0, input->type, input->shape}
                                   : planner_view_dense(planner, node->inputs[i]);
    }
    for (int i = 0; i < node->output_count; i++) {
        const Tensor *output = &planner_placement(planner, &node->outputs[i])->tensor;
        views[node->input_count + i] = planner_new_dense(planner, output->type, &output->shape);
    }
    return views;
}

StepCall step_call_use(Planner *planner, const Node *node, const View *views) {
    const int count = node->input_count + node->output_count;
    Tensor *tensors = planner_alloc(planner, count, sizeof *tensors);
    Ref *refs = planner_alloc(planner, count, sizeof *refs);
    for (int i = 0; tensors && refs && i < count; i++) {
        tensors[i] = (Tensor){views[i].type, views[i].shape, NULL};
        refs[i] = planner_use(planner, &views[i]);
    }
    return (StepCall){node, NULL, tensors, refs};
}

Status step_call_open(const StepCall *step_call, const StepContext *context, Arena *scratch,
                      Error *error, OpCall *call) {
    TRY(op_call_init(call, step_call->node, OVR_F32, scratch, error));
    call->blas = step_call->blas;
    for (int i = 0; i < call->in_count + call->out_count; i++) {
        Tensor *tensor =
            i < call->in_count ? (Tensor *)&call->in[i] : &call->out[i - call->in_count];
        *tensor = step_call->tensors[i];
        tensor->data = step_address(context, step_call->refs[i]);
    }
    return OVR_OK;
}

void run_evaluation(const void *args, const StepContext *context, int64_t task) {
    (void)task;
    Evaluation *evaluation = context->evaluation;
    OpCall call;
    const Status status =
        step_call_open(args, context, &evaluation->scratch, evaluation->error, &call);
    evaluation->status = status == OVR_OK ? op_call_evaluate(&call) : status;
    arena_reset(&evaluation->scratch);
}

void evaluation_place(Planner *planner, const Node *node, const View *views) {
    for (int i = 0; i < node->output_count; i++)
        planner_place(planner, &node->outputs[i], &views[node->input_count + i]);
}

void lower_by_evaluation(Planner *planner, const Node *node, const Blas *blas) {
    const View *views = evaluation_views(planner, node, 0);
    if (!views)
        return;
    StepCall args = step_call_use(planner, node, views);
    args.blas = blas;
    const Step step = {.run = run_evaluation, .task_count = 1, .kernel = "reference", .node = node};
    planner_add_step(planner, step, &args, sizeof args);
    evaluation_place(planner, node, views);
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
