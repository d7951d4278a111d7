#include "runtime/stages.h"

#include "core/clock.h"
#include "ops/call.h"
#include "runtime/control_flow.h"
#include "runtime/execution.h"
#include "runtime/segment.h"
#include "transforms/support.h"

static Status run_read_value(Frame *frame, const Stage *stage) {
    const Node *node = stage->node;
    const Variable *variable = &frame->session->variables[stage->variable];
    if (!variable->is_set && node->input_count == 0)
        return frame_set_zeros(frame, &node->outputs[0], &node->outputs[0].shape);
    *frame_tensor(frame, &node->outputs[0]) =
        variable->is_set ? variable->tensor : *frame_tensor(frame, node->inputs[0]);
    return OVR_OK;
}

static Status run_read_cache(Frame *frame, const Stage *stage) {
    const Node *node = stage->node;
    const VariableInfo *info = &frame->session->variable_infos[stage->variable];
    Variable *variable = &frame->session->variables[stage->variable];
    Error *error = frame_error(frame);
    if (!variable->is_set) {
        const Tensor *initial = frame_tensor(frame, node->inputs[0]);
        TRY(variable_check_shape(info, &initial->shape, error));
        TRY(cached_state_load(&variable->cached, initial, error));
    }
    Cache *cache;
    TRY(cached_state_open(&variable->cached, &((const ReadCacheAttrs *)node->attrs)->gather,
                          node->input_count > 1 ? frame_tensor(frame, node->inputs[1]) : NULL,
                          &cache, error));
    const Value *outputs = node->outputs;
    *frame_tensor(frame, &outputs[READ_CACHE_BEFORE]) =
        (Tensor){OVR_F32, variable->cached.kept.shape, NULL};
    *frame_tensor(frame, &outputs[READ_CACHE_AFTER]) = (Tensor){OVR_F32, cache->shape, NULL};
    *frame_tensor(frame, &outputs[READ_CACHE_HANDLE]) =
        (Tensor){OVR_U8, SHAPE(sizeof *cache), cache};
    return variable_check_shape(info, &cache->shape, error);
}

static Status run_data_dependent(Frame *frame, const Node *node) {
    Evaluation *evaluation = &frame->session->evaluation;
    OpCall call;
    TRY(op_call_init(&call, node, frame->program->options->precision, &evaluation->scratch,
                     evaluation->error));
    call.storage = frame_storage(frame, &node->outputs[0]);
    call.threads = frame->program->options->threads;
    call.contention = &frame->session->contention;
    if (frame->program->device->equip)
        frame->program->device->equip(frame->program->device_state, &call);
    for (int i = 0; i < node->input_count; i++)
        ((Tensor *)call.in)[i] = *frame_tensor(frame, node->inputs[i]);
    TRY(op_call_infer(&call));
    TRY(node_blame(node, spend_work(&evaluation->spare_work, op_call_work(&call), call.error),
                   call.error));
    TRY(op_call_evaluate(&call));
    for (int i = 0; i < node->output_count; i++)
        *frame_tensor(frame, &node->outputs[i]) = call.out[i];
    return OVR_OK;
}

static Status run_host_stage(Frame *frame, const Stage *stage, StageMemory *memory) {
    const Node *node = stage->node;
    if (node->body_count)
        return node_blame(node, (memory->carried ? loop_run : branch_run)(frame, node, memory),
                          frame_error(frame));
    if (node->op->flags & OP_CONTROL)
        return node_is(node, "ReadCache") ? run_read_cache(frame, stage)
                                          : run_read_value(frame, stage);
    const double start = frame->session->observer.on_step ? seconds_now() : 0;
    const Status status = run_data_dependent(frame, node);
    arena_reset(&frame->session->evaluation.scratch);
    report_step(frame->session, &(Step){.kernel = "reference", .node = node, .last_node = node},
                start);
    return status;
}

// Those of ReadCache and ReadMask are no tensors of the model's.
static void report_outputs(const Frame *frame, const Node *node) {
    if (!frame->session->observer.on_activation || frame->is_repeated ||
        node_is_any(node, "ReadCache ReadMask"))
        return;
    for (int i = 0; i < node->output_count; i++)
        report_activation(frame->session, &node->outputs[i],
                          frame_tensor(frame, &node->outputs[i]));
}

Status frame_run(Frame *frame) {
    const Program *program = frame->program;
    for (int i = 0; i < program->stage_count; i++) {
        const Stage *stage = &program->stages[i];
        if (stage->only_initialises && frame->session->is_initialised)
            continue;
        if (stage->segment) {
            TRY(segment_run(frame, stage->segment, &frame->stages[i]));
            continue;
        }
        TRY(run_host_stage(frame, stage, &frame->stages[i]));
        report_outputs(frame, stage->node);
    }
    return OVR_OK;
}
