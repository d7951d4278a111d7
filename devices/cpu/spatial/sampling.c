#include "devices/cpu/spatial/sampling.h"

void blender_flush(Blender *blender) {
    const Kernels *kernels = blender->args->kernels;
    const Extent row = {1, blender->args->channels};
    kernels->blend(&(Blend){blender->count, blender->offsets, blender->weights},
                   (Target){blender->has_sum ? blender->spare : blender->pixel}, blender->image,
                   row);
    if (blender->has_sum)
        kernels->binary(BINARY_ADD, (Target){blender->pixel}, (Source){blender->pixel},
                        (Source){blender->spare}, row);
    blender->has_sum = true;
    blender->count = 0;
}

void sampling_emit(Planner *planner, const OpCall *call, SamplingArgs args, Step step,
                   const View *places) {
    const AxisOrder order = order_channels_last(4);
    const View input = input_in_order(planner, call->node->inputs[0], &order);
    const View output = new_in_order(planner, OVR_F32, &call->out[0].shape, &order);
    args.kernels = cpu_of(planner)->kernels;
    args.input = planner_use(planner, &input);
    args.output = planner_use(planner, &output);
    args.places = planner_use(planner, places);
    args.channels = input.shape.dims[1];
    args.height = input.shape.dims[2];
    args.width = input.shape.dims[3];
    step.scratch_bytes = args.channels * sizeof(float);
    step.kernel = "sample";
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
}
