// Runs a part: quantises its inputs, runs its network, and scales its outputs back.
#include "devices/gna/part.h"

#include <math.h>
#include <string.h>

typedef struct {
    GnaPart *part;
    const Node *node;
    const Ref *ports; // the inputs, then the outputs
    // In the scratch memory, after the working region.
    size_t counts_offset, executor_offset;
} StepArgs;

static bool is_quantized(const GnaPart *part) {
    return part->executor || part->library;
}

static void report(const StepContext *context, const char *layer, int64_t count) {
    const ovr_observer *observer = context->evaluation->observer;
    if (count && observer->on_saturation)
        observer->on_saturation(observer->user, layer, count);
}

// Returns how many values were clipped. NaN is, to zero.
static int64_t write_feed(const GnaPart *part, const GnaFeed *feed, const float *input,
                          void *working) {
    const GnaSignal *signal = &part->circuit.signals[feed->signal];
    const size_t start = signal->address / sizeof(int16_t);
    int64_t clipped = 0;
    for (int i = 0; i < signal->size; i++) {
        const bool is_zero = i >= feed->count || (feed->picks && !feed->picks[i].signal);
        const float x = is_zero ? 0 : input[feed->picks ? feed->picks[i].offset : i];
        if (!is_quantized(part)) {
            ((float *)working)[start + i] = x;
            continue;
        }
        const int64_t whole = saturating_truncate(x * signal->scale + copysign(0.5, x));
        ((int16_t *)working)[start + i] = (int16_t)clamp_i64(whole, INT16_MIN, INT16_MAX);
        clipped += whole < INT16_MIN || whole > INT16_MAX || isnan(x);
    }
    return clipped;
}

static float read_wire(const GnaPart *part, GnaWire wire, const char *working) {
    const GnaSignal *signal = &part->circuit.signals[wire.signal];
    if (!wire.signal)
        return 0;
    if (!is_quantized(part))
        return ((const float *)working)[signal->address / sizeof(int16_t) + wire.offset];
    const void *start = working + signal->address;
    return (float)((signal->is_wide ? ((const int32_t *)start)[wire.offset]
                                    : ((const int16_t *)start)[wire.offset]) /
                   signal->scale);
}

static void run_network(const StepArgs *args, const StepContext *context) {
    GnaPart *part = args->part;
    char *working = context->scratch;
    if (part->library) {
        bool saturated = false;
        context->evaluation->status =
            gna_library_run(part->library, working, &saturated, context->evaluation->error);
        report(context, args->node->name, saturated);
    } else if (part->executor) {
        int64_t *counts = memset(working + args->counts_offset, 0,
                                 part->network.primitive_count * sizeof(int64_t));
        gna_executor_run(part->executor, working, working + args->executor_offset, counts);
        for (int i = 0; i < part->network.primitive_count; i++)
            report(context, part->network.primitives[i].name, counts[i]);
    } else {
        gna_simulate(&part->circuit, context->scratch, part->is_measuring);
    }
}

static void run_part(const void *step_args, const StepContext *context, int64_t task) {
    (void)task;
    const StepArgs *args = step_args;
    const GnaCircuit *circuit = &args->part->circuit;
    for (int i = 0; i < circuit->feed_count; i++) {
        const GnaFeed *feed = &circuit->feeds[i];
        const float *input = step_address(context, args->ports[feed->input]);
        report(context, args->node->inputs[feed->input]->producer->name,
               write_feed(args->part, feed, input, context->scratch));
    }
    run_network(args, context);
    for (int i = 0; i < circuit->output_count; i++) {
        float *output = step_address(context, args->ports[args->node->input_count + i]);
        for (int j = 0; j < circuit->outputs[i].count; j++)
            output[j] = read_wire(args->part, circuit->outputs[i].wires[j], context->scratch);
    }
}

void gna_part_plan(Planner *planner, const Node *node) {
    GnaPart *part = node->attrs;
    const int count = node->input_count + node->output_count;
    Ref *ports = planner_alloc(planner, count, sizeof *ports);
    View *views = planner_alloc(planner, count, sizeof *views);
    if (!ports || !views)
        return;
    View *outputs = views + node->input_count;
    for (int i = 0; i < node->input_count; i++) {
        const Strides dense = strides_dense(&node->inputs[i]->shape);
        views[i] = planner_view_as(planner, node->inputs[i], OVR_F32, &dense);
    }
    for (int i = 0; i < node->output_count; i++)
        outputs[i] = planner_new_dense(planner, OVR_F32, &node->outputs[i].shape);
    for (int i = 0; i < count; i++)
        ports[i] = planner_use(planner, &views[i]);
    StepArgs args = {part, node, ports, part->circuit.working_bytes * (is_quantized(part) ? 1 : 2)};
    args.executor_offset =
        args.counts_offset +
        round_up(part->circuit.layer_count * (int64_t)sizeof(int64_t), CACHE_LINE);
    const Step step = {.run = run_part,
                       .task_count = 1,
                       .scratch_bytes =
                           args.executor_offset +
                           (part->executor ? gna_executor_scratch_bytes(part->executor) : 0),
                       .kernel = is_quantized(part) ? "GNA integers" : "GNA floats"};
    planner_add_step(planner, step, &args, sizeof args);
    for (int i = 0; i < node->output_count; i++)
        planner_place(planner, &node->outputs[i], &outputs[i]);
}
